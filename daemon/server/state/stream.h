// A sound that the game feeds live.
#ifndef FFSND_STREAM_H
#define FFSND_STREAM_H

#include "server/state/sound.h"

#define STREAMS_MAX 8 // for each client

struct pcm_layout stream_layout_of(const struct args *args);
void stream_pack_shape(const struct stream *stream, struct pack *result);

// Call before ordering a start of the voice. Fails with `busy` if another one still plays it.
bool stream_make_way(struct call *call, struct sound *sound, uint64_t voice);
void stream_supply(struct sound *sound, struct command *start);
void stream_voice_ended(struct sound *sound, const struct command *start);
// The client has stopped or replaced this voice; with 0, any number of them.
void stream_note_stop(struct client *client, uint64_t voice);

// Nothing more can be written to it, so its voice plays out and ends.
void stream_lose_name(struct sound *sound);
// Takes NULL.
void stream_destroy(struct stream *stream);

#endif
