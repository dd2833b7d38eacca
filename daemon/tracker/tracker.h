// The player of MOD, S3M, XM, IT and their kin: a module of its own, loaded at first use, so that
// an idle daemon does without libopenmpt and the C++ runtime. It calls nothing in the daemon.
#ifndef FFSND_TRACKER_H
#define FFSND_TRACKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACKER_SYMBOL "ffsnd_tracker"
// A tick is a whole number of frames, so a song's times hold only at the rate that they were
// worked out for, and libopenmpt works them out for this one.
#define TRACKER_RATE 48000
#define TRACKER_HEAD_SIZE 4096

// One open file. Trackers share nothing.
struct tracker;

struct tracker_row {
	double time; // seconds
	unsigned order, row;
};

// Gives false to end the scan.
typedef bool tracker_row_visitor(void *context, struct tracker_row row);

struct tracker_module {
	const char *version; // of ffsnd; it stays first, and the rest is not fixed between versions

	// Whether a file that begins with these bytes looks like a module.
	bool (*recognise)(const uint8_t *head, size_t size, uint64_t file_size);
	// Keeps nothing of `bytes`. Without samples it is silent, and quick to scan. NULL on
	// failure.
	struct tracker *(*open)(const uint8_t *bytes, size_t size, bool with_samples);
	void (*close)(struct tracker *tracker);
	// Copies "title" or "artist", as UTF-8.
	void (*get_text)(struct tracker *tracker, const char *key, char *text, size_t capacity);
	unsigned (*count_songs)(struct tracker *tracker);
	unsigned (*count_orders)(struct tracker *tracker);
	// An order may be a mere separator.
	bool (*has_pattern)(struct tracker *tracker, unsigned order);
	// Goes to the top of a song, and gives the seconds that one pass of it lasts.
	double (*select)(struct tracker *tracker, unsigned song);
	// Visits the rows of one pass of the song just selected, and gives the time of the row that
	// follows the last. The tracker is then of no use until the next `select`.
	double (*scan)(struct tracker *tracker, tracker_row_visitor *visit, void *context);
	void (*seek)(struct tracker *tracker, double time);
	// The song repeats for ever, as its author wrote.
	void (*render)(struct tracker *tracker, float *stereo, size_t frames);
};

#endif
