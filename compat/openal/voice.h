// OpenAL's sources and listener in the daemon's terms, and within its ranges.
#ifndef FFSND_OPENAL_VOICE_H
#define FFSND_OPENAL_VOICE_H

#include "compat/openal/state.h"

// Every parameter that the source's voice should have.
void voice_describe(struct context *context, const struct source *source,
		    struct ffsnd_voice_options *options);
// Gives those of `wanted` that differ from `sent`, and records them there. False if none does.
bool voice_take_changes(struct ffsnd_voice_options *sent, const struct ffsnd_voice_options *wanted,
			struct ffsnd_voice_options *changes);
// What a voice has of the parameters that its play does not name.
extern const struct ffsnd_voice_options voice_defaults_assumed;

bool voice_is_held(const struct source *source);
struct ffsnd_listener_options voice_describe_listener(const struct listener *listener);

#endif
