// A sound that the game writes while it plays.
#ifndef FFSND_STATE_STREAM_H
#define FFSND_STATE_STREAM_H

#include "server/state/call.h"
#include "server/state/sound.h"

#define STREAMS_MAX 128 // for each client

struct stream {
	struct client *client;
	struct list link; // in the client's streams, while it has its name
	struct pcm_layout layout;
	struct frame_ring *ring;
	uint64_t flushed_to;
	uint64_t mixed, mixed_by; // how many frames were last seen mixed, and on what frame
	uint64_t reported;        // `played` never goes back
	bool is_closed;

	const struct command *start;  // the newest, until it ends
	const struct command *before; // the one that it follows, in case its call fails
	uint64_t voice;
	bool may_have_stopped;
};

// The sound is the client's, and is not held.
struct sound *stream_open(struct call *call, const char *name, struct pcm_layout layout);
bool stream_write(struct call *call, struct sound *sound, struct span data);
bool stream_flush(struct call *call, struct sound *sound);
bool stream_close(struct call *call, struct sound *sound);
// Frames written and not yet mixed, and frames that have reached the speakers.
uint64_t stream_queued(const struct stream *stream);
uint64_t stream_played(struct stream *stream);

// Call before making a start of the voice. Fails with `busy` if another one still plays it.
bool stream_make_way(struct call *call, struct sound *sound, uint64_t voice);
void stream_supply(struct sound *sound, struct command *start);
void stream_voice_ended(struct sound *sound, const struct command *start);
// The client has stopped or replaced this voice; with 0, any number of them.
void stream_note_stop(struct client *client, uint64_t voice);

#endif
