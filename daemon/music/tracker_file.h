// A tracker's file: knows one by its content, and works out its songs' beats, orders and loops.
// These calls block on the disk, and their messages name the file.
#ifndef FFSND_TRACKER_FILE_H
#define FFSND_TRACKER_FILE_H

#include "formats/input.h"
#include "formats/score/score.h"
#include "tracker/tracker.h"

#define TRACKER_FILE_MAX (64 << 20)
#define TRACKER_SECONDS_MAX (2 * 3600)      // of a song
#define TRACKER_FILE_SECONDS_MAX (6 * 3600) // of all that are scanned
#define TRACKER_OPENING_SECONDS 1

struct tracker_file {
	const struct tracker_module *module;
	const char *name;
	const char *format; // "mod", "s3m", "xm", "it", or "module" for their kin
	uint8_t *bytes;
	size_t size;
	struct tracker *silent; // without its samples
	bool is_cut_short;
	unsigned song_count;
	unsigned rows_per_beat, rows_per_bar;
	double seconds_scanned;
};

// MOD, S3M, XM and IT are known by their signatures, even where the module is not installed.
bool input_holds_common_tracker(const struct input *input);
// Loads the module to ask it, so this is for what is nothing else.
bool input_holds_any_tracker(const struct input *input);

// On failure there is nothing to close.
bool tracker_file_open(struct tracker_file *file, const struct input *input, struct fault *fault);
// Leaves it with no `silent`, and takes one that has none.
void tracker_file_close(struct tracker_file *file);
// Gives a score of no notes, with a branch for each order. On failure there is nothing to free.
bool tracker_file_scan(struct tracker_file *file, unsigned song, struct score *form,
		       struct fault *fault);
// Whether a quick scan of the opening will do for a start, with the rest scanned while it plays.
bool tracker_file_can_defer(struct tracker_file *file, unsigned song);
// The same score with only the opening's beats, no loop, and the later branches all at the end.
bool tracker_file_scan_opening(struct tracker_file *file, unsigned song, struct score *form,
			       struct fault *fault);

#endif
