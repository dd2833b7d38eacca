// What a Mix_Music is: a file, and what the daemon has said about it.
#ifndef FFSND_SDL_MIXER_MUSIC_FILE_H
#define FFSND_SDL_MIXER_MUSIC_FILE_H

#include "compat/sdl_mixer/source.h"

enum music_tag {
	MUSIC_TITLE,
	MUSIC_ARTIST,
	MUSIC_ALBUM,
	MUSIC_COPYRIGHT,
	MUSIC_TAGS
};

struct music_info {
	bool is_known;
	Mix_MusicType type;
	float gain;                            // which makes it as loud as in the real library
	double duration, loop_start, loop_end; // seconds; the last two are 0 without a loop
	int tracks;                            // 0 unless it is a console's music
	char tags[MUSIC_TAGS][256];
};

struct music_file {
	struct source *source;
	SDL_RWops *stream; // closed with the file
	char name[256];
	struct music_info info; // under the state lock
	double position;        // where it was last stopped
};

// These are called without the state lock. A failure gives NULL with SDL's error set.
struct music_file *music_file_from_path(const char *path);
struct music_file *music_file_from_stream(SDL_RWops *stream, bool closes_stream);
void music_file_destroy(struct music_file *file);
// Chooses the song that plays from now on, and waits for its `info`.
bool music_file_select(struct music_file *file, int track);
// Waits for `info`, if the load did not.
void music_file_learn(struct music_file *file);

#endif
