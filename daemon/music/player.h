// Opens music, recorded or sequenced, and keeps a track's feeds filled from a thread of its own.
#ifndef FFSND_PLAYER_H
#define FFSND_PLAYER_H

#include "base/budget.h"
#include "mixer/playback/track_buffer.h"

#define MUSIC_SEQUENCES_MAX 1024

// The music threads, the synthesiser module and the instrument banks that all players share.
struct music;
struct player;

// `filled` is called from a music thread each time it has topped up the feeds.
struct music *music_create(unsigned output_rate, struct budget *budget, void (*filled)(void *),
			   void *context);
// Every player must have been closed.
void music_destroy(struct music *music);
// Closes instrument banks that nothing plays. Gives the bytes that this returns to the budget.
size_t music_evict(struct music *music);

// The system's General MIDI font, and the synthesiser module: a path, or NULL if not installed.
const char *music_default_instruments(void);
const char *music_synth_module(void);

// The strings and bytes are borrowed until the player is gone.
struct music_request {
	const char *paths[TRACK_STEMS_MAX];
	unsigned path_count; // 0 with `bytes`
	const uint8_t *bytes;
	size_t size;

	unsigned sequence;
	const char *instruments; // NULL: the system's
	const char *prelude;     // a sequence whose messages reach the synthesiser first, or NULL
	bool mt32;

	bool loop;
	bool loop_as_written; // a sequence repeats only as its file says, for ever if it says so
	struct loop_request loop_points;
	double offset_ms;
	double bpm; // 0: a recording has no beats
	unsigned beats_per_bar;
};

// For worker threads. On return the track's feeds hold their first frames.
struct player *player_open(struct music *music, const struct music_request *request,
			   struct fault *fault);
struct track_buffer *player_track(struct player *player);
bool player_has_sequence(const struct player *player);
// Whether it would go on until it is stopped, if it looped on request or only as written.
bool player_is_endless(const struct player *player, bool loop_as_written);
bool player_has_branch(const struct player *player, unsigned branch);
// For worker threads: waits for the music thread to let go. The mixer must be done with the track.
void player_close(struct player *player);

struct sequence_info {
	double duration_ms;
	double loop_start_ms, loop_end_ms; // the end is 0 when the file has no loop
	uint64_t notes;
};

struct music_info {
	const char *format; // a decoder's, or "midi", "xmi", "sgt"
	unsigned sequence_count;
	struct sequence_info sequences[MUSIC_SEQUENCES_MAX];
};

// For worker threads. Also readies the instruments.
bool music_inspect(struct music *music, const struct music_request *request,
		   struct music_info *info, struct fault *fault);

#endif
