// Records the present state and then every command, so that a run can be rendered again.
#ifndef FFSND_TRACE_H
#define FFSND_TRACE_H

#include "server/trace/trace_file.h"

struct trace {
	struct trace_file *file;
	uint64_t serial;
	uint64_t calls;                // recorded or on their way; numbers them
	uint64_t underruns, overtaken; // when it started
	bool is_stopping;
};

// NULL when none is being written.
const char *trace_path(const struct server *server);
// The mix now depends on this file. Takes NULL.
void trace_note_file(struct server *server, const char *path);
// When the daemon ends.
void trace_close(struct server *server, uint64_t frame);

// The starting state. The first part is what the server knows, and the second what the mixer does.
void trace_state_write_clients(struct server *server);
void trace_state_write_sounds(struct server *server, const struct mix_snapshot *snapshot);
// Writes the parameters of TRACE_OUTPUT.
void trace_state_pack_output(struct pack *pack, const struct speaker_setup *setup);

#endif
