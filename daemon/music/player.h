// Opens a track, recorded or sequenced, and keeps its ring buffers filled from a thread of its own.
#ifndef FFSND_PLAYER_H
#define FFSND_PLAYER_H

#include "music/music.h"

struct player;

// For worker threads. On return the track's rings hold their first frames. A player keeps one file
// descriptor open for each recording that it plays from a path, and none for a sequence.
struct player *player_open(struct music *music, const struct music_request *request,
			   struct fault *fault);
// The same without a thread or a mixer, for player_read().
struct player *player_open_for_reading(struct music *music, const struct music_request *request,
				       struct fault *fault);
// Of one pass of the first stem, with no loop.
// Call it before the next two. A `rate` of 0 is the file's own.
void player_start_reading(struct player *player, unsigned rate);
struct audio_shape player_shape(const struct player *player);
// For worker threads. Gives the first stem's next frames, interleaved; at its end it lowers
// `frames`.
bool player_read(struct player *player, float *samples, size_t *frames, struct fault *fault);
struct track_buffer *player_track(struct player *player);
// What was untidy in its files, or NULL.
const char *player_warning(const struct player *player);
bool player_has_sequence(const struct player *player);
// Whether it would go on until it is stopped, if it looped on request or only as written.
bool player_is_endless(const struct player *player, bool loop_as_written);
bool player_has_branch(const struct player *player, unsigned branch);
// For worker threads: waits for the music thread to finish its 20 ms of music, or its read. The
// mixer must be done with the track.
void player_close(struct player *player);

#endif
