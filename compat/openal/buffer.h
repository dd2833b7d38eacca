// Buffers. One becomes a sound of the daemon only when a source is given it alone; those that are
// queued go through queue.c.
#ifndef FFSND_OPENAL_BUFFER_H
#define FFSND_OPENAL_BUFFER_H

#include "compat/openal/state.h"

extern const struct kind buffer_kind;

struct sound_name {
	char text[24];
};

struct sound_name sound_name(const char *noun, ALuint name);

// The nearest rate that the daemon takes. The voice's pitch makes up the rest.
int buffer_daemon_rate(const struct buffer *buffer);
// False for a long one, which goes through its source's queue instead.
bool buffer_is_sound(const struct buffer *buffer);
// False if the library has no room for it now.
bool buffer_load(struct context *context, struct buffer *buffer);
void buffer_unload(struct context *context, struct buffer *buffer);

#endif
