// A file's content, as the daemon is given it: by its path where that works, else as bytes. It
// outlasts the file, as an open file does in the real library. No lock is needed.
#ifndef FFSND_SDL_MIXER_SOURCE_H
#define FFSND_SDL_MIXER_SOURCE_H

#include <stdatomic.h>

#include "compat/sdl_mixer/mixer.h"

struct source {
	atomic_int references;
	Uint8 *bytes; // all of a small file or a stream; else NULL
	size_t size;
	int file;            // or a descriptor
	char *path;          // of `file`; NULL if the daemon cannot open it
	atomic_int sequence; // of the songs in it
	char *instruments;   // for MIDI; NULL for the daemon's own
	bool is_on_port;     // MIDI that plays on the operator's MIDI port
};

// Both give NULL with SDL's error set. A stream is read from where it is to its end.
struct source *source_from_path(const char *path);
struct source *source_from_stream(SDL_RWops *stream);
struct source *source_share(struct source *source);
void source_release(struct source *source);

bool source_read(const struct source *source, size_t offset, void *bytes, size_t size);
// Whether the file has this text at this place.
bool source_has(const struct source *source, size_t offset, const char *text);

// What one call of libffsnd takes.
struct source_request {
	const char *path;
	struct ffsnd_music_options options;
	void *copy; // to be freed after the call
};

struct source_request source_request(const struct source *source);

#endif
