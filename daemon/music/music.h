// What all players share, and the opening and describing of music files.
#ifndef FFSND_MUSIC_H
#define FFSND_MUSIC_H

#include "base/budget.h"
#include "base/warning.h"
#include "formats/audio/tags.h"
#include "mixer/playback/track_buffer.h"
#include "music/installed.h"
#include "music/port_request.h"
#include "music/synth_choice.h"

#define MUSIC_SEQUENCES_MAX 1024

struct music;
struct standby;
struct stem;

// `filled` is called from a music thread each time it has topped up a track's rings.
struct music *music_create(unsigned output_rate, struct budget *budget, void (*filled)(void *),
			   void *context);
// Every player must have been closed.
void music_destroy(struct music *music);
// Closes instrument banks that nothing plays. Gives how many.
size_t music_evict(struct music *music);

// The strings and bytes are borrowed until the player is gone.
struct music_request {
	const char *paths[TRACK_STEMS_MAX];
	unsigned path_count; // 0 with `bytes`
	const uint8_t *bytes;
	size_t size;

	unsigned sequence;
	enum synth_choice synth;
	const char *instruments; // NULL: the system's
	struct port_request port;
	const char *prelude; // a sequence whose messages reach the synthesiser first, or NULL
	bool mt32;

	bool loop;
	bool loop_as_written; // a sequence repeats only as its file says, for ever if it says so
	unsigned loop_count;  // passes while it loops; 0 is endless
	struct loop_request loop_points;
	double offset_ms;
	double bpm; // 0: a recording has no beats
	unsigned beats_per_bar;
};

struct sequence_info {
	double duration_ms;
	double loop_start_ms, loop_end_ms; // the end is 0 when the file has no loop
	uint64_t notes;
};

struct music_info {
	const char *format; // a decoder's, or "midi", "xmi", "sgt"
	unsigned sequence_count;
	struct sequence_info sequences[MUSIC_SEQUENCES_MAX];
	struct tags tags;
	struct warning warning;
};

// For worker threads. Also readies the instruments.
bool music_inspect(struct music *music, const struct music_request *request,
		   struct music_info *info, struct fault *fault);
// For worker threads. Loads the synthesiser and a bank, or with NULL the system's.
bool music_preload(struct music *music, const char *path, struct fault *fault);

// The path of the bank that the request's sequences play on, or NULL.
const char *music_request_bank(const struct music_request *request);

// For players.
struct budget *music_budget(const struct music *music);
struct standby *music_standby(struct music *music);
void music_report_filled(const struct music *music);
// The request's file number `index`, or its bytes.
bool music_open_input(const struct music_request *request, unsigned index, struct input *input,
		      struct fault *fault);
// A recording or a sequence, by its content. `input` must outlive a recording. Adds
// what is untidy in the files to `warning`.
struct stem *music_open_stem(struct music *music, const struct music_request *request,
			     const struct input *input, bool is_first, struct warning *warning,
			     struct fault *fault);

#endif
