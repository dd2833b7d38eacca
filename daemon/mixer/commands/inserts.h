// Puts a bus's insert in the way of its audio while its filter is on, and takes it out again.
#ifndef FFSND_INSERTS_H
#define FFSND_INSERTS_H

#include "mixer/state/state.h"

// For a MIX_BUS that names a cutoff.
void inserts_set(struct mixer *mixer, const struct mix_command *command);
// For a client that leaves. Its inserts fade out, tails included, once its sounds have.
void inserts_fade_out(struct mixer *mixer, const struct mix_client *client, uint64_t fade_frames);
// After each block, takes the inserts that have finished out of use; with `all`, every one.
void inserts_retire(struct mixer *mixer, bool all);
// Points each of the client's inserts and sources at the next insert or the output on its way.
void inserts_connect(struct mixer *mixer, struct mix_client *client);

#endif
