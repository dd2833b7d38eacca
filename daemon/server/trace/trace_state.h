// A trace's starting state, written as the calls that would bring a new daemon to it.
#ifndef FFSND_TRACE_TRACE_STATE_H
#define FFSND_TRACE_TRACE_STATE_H

#include "server/trace/trace_file.h"

// What the control thread knows, and then what the mixer has reported.
void trace_state_write_clients(struct trace_file *file, struct engine *engine);
void trace_state_write_sounds(struct trace_file *file, struct engine *engine,
			      const struct mix_snapshot *snapshot);

// The parameters of the hello that founds such a client.
void trace_state_pack_volume(struct pack *pack, const struct engine *engine, const char *client,
			     enum bus bus);
void trace_state_pack_hello(struct pack *pack, const struct client *client);
// Writes the parameters of TRACE_OUTPUT into a map that is open.
void trace_state_pack_output(struct pack *pack, const struct speaker_setup *setup);
// Records the files that a start of a voice or of music plays.
void trace_state_note_files(struct trace_file *file, const struct mix_command *start);

#endif
