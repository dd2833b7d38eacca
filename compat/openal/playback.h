// A source's state and its place in its buffers. The state changes inside the game's call; the
// place comes from the daemon, and from the clock while the daemon is away.
#ifndef FFSND_OPENAL_PLAYBACK_H
#define FFSND_OPENAL_PLAYBACK_H

#include "compat/openal/state.h"

// Brings `state` and `frame` up to the present.
void playback_refresh(struct context *context, struct source *source);
// The same for every source, at one moment, so that they stay in step.
void playback_refresh_all(struct context *context);

void playback_play(struct context *context, struct source *source);
void playback_pause(struct context *context, struct source *source);
void playback_stop(struct context *context, struct source *source);
void playback_rewind(struct context *context, struct source *source);
// The voice has ended by itself.
void playback_finish(struct context *context, struct source *source);

// `unit` is AL_SEC_OFFSET, AL_SAMPLE_OFFSET or AL_BYTE_OFFSET.
ALenum playback_seek(struct context *context, struct source *source, ALenum unit, double offset);
double playback_offset(struct context *context, struct source *source, ALenum unit);
double playback_length(const struct source *source, ALenum unit);
size_t playback_processed(struct context *context, struct source *source);

#endif
