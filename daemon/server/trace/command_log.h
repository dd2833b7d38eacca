// Watches calls, for traces and for `command` events.
//
// For each thing that happens to a call, a mark goes to the mixer just ahead of the commands that
// follow from it, and comes back with the frame that they took effect on.
#ifndef FFSND_TRACE_COMMAND_LOG_H
#define FFSND_TRACE_COMMAND_LOG_H

#include "server/trace/trace_file.h"

struct trace {
	struct trace_file *file;
	uint64_t serial;
	uint64_t calls;     // recorded or on their way; numbers them
	uint64_t underruns; // when it started
	bool is_stopping;
};

struct command_log {
	struct observer observer;
	struct trace *trace; // NULL when none is being written
	bool is_creating_trace;
	struct list held; // entries of the replayed calls that wait for replay.land
};

// A call's decisions of one kind. For a replayed call they are given beforehand.
struct choices {
	double *values;
	unsigned count, used;
};

// The `note` of a call that is watched or replayed.
struct log_entry {
	struct engine *engine;
	unsigned holds;
	struct choices choices[CHOICE_KINDS];

	bool is_logged, is_new_client, is_loading, is_pending, has_failed;
	bool is_shown; // as a `command` event
	uint32_t client;
	struct name client_name;
	uint64_t trace, number; // the serial of the trace that holds it, or 0; and its number there
	struct creating_call call;
	uint64_t at;

	// For a replayed call that is held: itself, its number in its trace, and the replay.land
	// that waits for it.
	struct list held_link;
	struct call *held, *landing;
	uint64_t held_number;
};

static inline struct command_log *command_log_of(const struct engine *engine) {
	return CONTAINER_OF(engine->observer, struct command_log, observer);
}

// Makes it the engine's observer.
void command_log_init(struct command_log *log, struct engine *engine);
// The call's note, which is made if need be. NULL when memory runs out.
struct log_entry *command_log_entry(struct call *call);
// Lets a held call have its data, or fail.
void command_log_release(struct log_entry *entry, bool fails);

#endif
