// Maps each of Final Fantasy VIII's song ids to the file that plays it.
#ifndef FFSND_FF8_SONGS_H
#define FFSND_FF8_SONGS_H

#include "ff8/tables.h"
#include "ff8/units.h"
#include "formats/folder.h"

#define FF8_SONG_IDS 255 // all that an AKAO blob can name
#define FF8_CONCERT 43
#define FF8_XG_RESET 115

struct ff8_song {
	char *path;    // NULL if there is no file
	bool streamed; // a recording, and not a segment
};

struct ff8_songs {
	struct ff8_song by_id[FF8_SONG_IDS];
	struct ff8_song parts[FF8_CONCERT_PARTS];
};

// The folders to search. One that does not exist is listed as empty.
struct ff8_song_sources {
	struct folder segments, moved_segments, streams;
	struct folder *replacements; // the first that has a song wins
	size_t replacement_count;
	const struct ff8_tables *tables;
	bool xg;
};

// `songs` starts zeroed, and must be finished even after a failure.
bool ff8_songs_find(struct ff8_songs *songs, const struct ff8_song_sources *sources,
		    struct fault *fault);
void ff8_songs_finish(struct ff8_songs *songs);
// The concert counts as one, and the two XG set-up segments as none.
unsigned ff8_songs_count(const struct ff8_songs *songs);
// Wind, sea, crowds and the like, which the game streams and counts among its effects.
bool ff8_is_ambient(unsigned id);

#endif
