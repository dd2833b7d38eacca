// The commands that put effects on a client's buses, and the routing that follows from them.
#ifndef FFSND_INSERTS_H
#define FFSND_INSERTS_H

#include "mixer/state/state.h"

// Keeps the command until its insert has finished.
void inserts_add(struct mixer *mixer, struct mix_command *command);
// For MIX_INSERT_SET and MIX_INSERT_REMOVE.
void inserts_change(struct mixer *mixer, const struct mix_command *command);
// For a client that leaves. Its inserts fade out, tails included, once its sounds have.
void inserts_fade_out(struct mixer *mixer, const struct mix_client *client, uint64_t fade_frames);
// After each block, gives back the inserts that have finished; with `all`, every one.
void inserts_retire(struct mixer *mixer, bool all);

#endif
