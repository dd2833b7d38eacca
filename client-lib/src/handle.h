// The inside of struct ffsnd, and the way from a call to the daemon.
#ifndef FFSND_HANDLE_H
#define FFSND_HANDLE_H

#include "client-lib/base/pack.h"
#include "client-lib/base/transport.h"
#include "client-lib/peek/notes.h"
#include "client-lib/restore/journal.h"
#include "client-lib/restore/restore_state.h"
#include "client-lib/src/autostart.h"
#include "client-lib/src/sizes.h"
#include "client-lib/src/streams.h"
#include "client-lib/src/uploads.h"
#include "protocol/moves.h"

#define MESSAGE_SIZE 1024
#define MOVES_KEPT 1024
#define RESERVED_PARAMS_BYTES 65536
// How long one step may spend on work that can as well be left for the next.
#define STEP_NS 250000
// What the daemon takes in one message, less room for the envelope.
#define PARAMS_BYTES_MAX (((size_t)64 << 20) - 512)

enum link {
	LINK_CLOSED,
	LINK_GREETING, // connected, perhaps only to systemd's socket, and hello is unanswered
	LINK_OPEN,
};

struct failure {
	int error;
	char message[MESSAGE_SIZE];
};

struct batch {
	bool open;
	bool spoiled; // one of its calls was refused here
	bool only_stops;
	struct buffer bytes;
	struct container params, calls;
};

// The call that is being made.
struct request {
	const char *method;
	struct container map; // in the handle's `params`
	int error;            // why it will fail
	bool is_answered;     // the handle's `result` is its own
};

// What a number from ffsnd_bus_create() stands for.
struct created_bus {
	char name[NAME_BYTES_MAX + 1];
	enum ffsnd_bus parent;
};

struct kept_move {
	struct move move;
	bool is_listed; // in `kept_places`
};

struct moves {
	struct move_ring *ring; // or NULL
	// Positions in the ring. Those between the first two have yet to be flushed.
	uint32_t published, head, tail;
	struct move listener; // its last values among those

	// The last values of each voice, by its id. Noting every move in the restore state would
	// cost several times the rest of it, so these enter only before another call does.
	struct kept_move kept[MOVES_KEPT];
	uint16_t kept_places[MOVES_KEPT];
	unsigned kept_count;
};

struct ffsnd {
	char *socket_path;      // NULL if the environment names none
	struct buffer greeting; // the parameters of hello
	bool once, forgets_sets;
	bool offers_sharing; // the hello under way does
	int timeout_ms;

	struct transport transport;
	enum link link;
	bool connecting;   // ffsnd_connect() has not yet returned
	bool awaits_start; // a daemon is on its way
	bool is_unsettled; // the journal has more that is done than the last step had time for
	bool has_watched;  // a play `is_watched`
	struct buffer hello;
	struct failure absence; // why the link is not open
	int64_t retry_ns, backoff_ns;
	struct autostart autostart;
	int64_t drained_ns; // when the socket was last found empty

	uint32_t last_query;
	uint32_t awaited; // the id of the call that is waiting, until it has its answer
	int answer;
	struct buffer result, result_text, result_warning, layout;
	struct failure failure;

	struct request request;
	struct buffer params;
	_Alignas(max_align_t) char options[STRUCT_SIZE_MAX]; // a copy of options of another size
	struct batch batch;
	uint64_t bulk_end; // where the last command that is itself over the limit ends
	uint32_t voices_started;
	unsigned bus_count;
	struct created_bus buses[CREATED_BUSES_MAX];
	struct stream_level streams[STREAMS_MAX];

	struct journal journal;
	struct restore_state restore;
	struct events events;

	struct plays plays;
	const struct shared_table *table; // or NULL
	struct buffer questions;          // about watched plays, that have no answer yet
	int64_t asked_ns;
	struct uploads uploads;
	struct moves moves;
};

// Each returns the error, for the caller to return in turn.
PRINTF_LIKE(3) int failure_set(struct failure *failure, int error, const char *format, ...);
int fail_offline(struct ffsnd *ffsnd);
int fail_no_memory(struct ffsnd *ffsnd);

// connection.c

// Does all that can be done without waiting: connecting, writing, reading and noting.
void connection_step(struct ffsnd *ffsnd);
// Writes what the socket takes, as far as the journal allows. Returns 0 or an errno value.
int connection_write(struct ffsnd *ffsnd);
// An `errno_value` of 0 means that `absence` already has the reason.
void connection_close(struct ffsnd *ffsnd, int errno_value);
// Sleeps until a step has something to do. False once past the deadline.
bool connection_wait(struct ffsnd *ffsnd, int64_t deadline_ns);
// Queues hello. False for want of memory.
bool connection_greet(struct ffsnd *ffsnd, bool offers_sharing);
// Makes the descriptor readable when ffsnd_update() next has work.
void connection_set_alarm(struct ffsnd *ffsnd);
int64_t deadline_after(int timeout_ms);

// answers.c

// Takes one message of the daemon's. False if that closed the connection.
bool answers_receive(struct ffsnd *ffsnd, struct ffsnd_value message);
// Moves the calls that are done into the restore state, up to the first that is not.
void answers_settle(struct ffsnd *ffsnd);
// The daemon has gone, so whatever it has not answered is taken as done, or given up.
void answers_abandon(struct ffsnd *ffsnd);
// Tells the game that the call's plays are over before they began.
void answers_end_plays(struct ffsnd *ffsnd, const struct call *call);

// moves.c

// Each gives false if the set is no move, or has to be sent as a call this time.
bool moves_add_voice(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_voice_options *options);
bool moves_add_listener(struct ffsnd *ffsnd, const struct ffsnd_listener_options *options);
// Publishes those that were added, or else queues them as calls.
void moves_flush(struct ffsnd *ffsnd);
// Queues them as calls, so that they reach the daemon together with the command that comes next.
void moves_queue(struct ffsnd *ffsnd);
// Journals those that are kept.
void moves_journal(struct ffsnd *ffsnd);

// sharing.c

void sharing_begin(struct ffsnd *ffsnd, struct ffsnd_value hello);
void sharing_end(struct ffsnd *ffsnd);
// Where there is no table: asks about the voices that the game peeks at, and takes the answers.
void sharing_ask(struct ffsnd *ffsnd);
void sharing_take_answer(struct ffsnd *ffsnd, uint32_t id, struct ffsnd_value result);
// For the call that was queued last, or the answer to the request `id`.
struct note sharing_note(struct ffsnd *ffsnd, uint32_t id);
void sharing_take_ending(struct events *events, enum ffsnd_event_type type, int64_t subject,
			 int64_t track, enum ffsnd_reason reason);

// submit.c

// Journals a call and, if there is a daemon, queues it. Returns its id, or 0 for want of memory.
uint32_t submit_call(struct ffsnd *ffsnd, const struct call *call);
// Queues a command that is within the limits, and journals it if a restore follows it. False for
// want of memory.
bool submit_accepted(struct ffsnd *ffsnd, const struct call *call, const char *name);
// `method` is METHOD_OTHER for what the library does not follow.
int submit_command(struct ffsnd *ffsnd, enum method method, const char *name,
		   struct ffsnd_value params);
// Queues a request that the journal does not follow. Returns its id, or 0 for want of memory.
uint32_t submit_query(struct ffsnd *ffsnd, const char *name, struct ffsnd_value params);
// Counts bytes that are about to be written to a stream, or fails if it has no room for them.
int submit_stream_bytes(struct ffsnd *ffsnd, const char *sound, size_t size);
// Waits, and leaves the answer in `result`.
int submit_request(struct ffsnd *ffsnd, const char *name, struct ffsnd_value params,
		   int timeout_ms);

#endif
