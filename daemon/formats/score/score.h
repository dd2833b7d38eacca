// A score: one piece of sequenced music as a list of timed events, whichever format it came from.
#ifndef FFSND_SCORE_H
#define FFSND_SCORE_H

#include <stdint.h>

#include "base/budget.h"
#include "base/warning.h"

#define SCORE_FILE_MAX (16 << 20)
#define RMI_FILE_MAX (1 << 30) // with its instrument bank
#define SCORE_EVENTS_MAX (1 << 20)
#define SCORE_SEQUENCES_MAX 1024
#define SCORE_SECONDS_MAX (24 * 3600)
#define SCORE_CHANNELS_MAX 256
#define SCORE_LOOP_DEPTH 8

enum score_kind {
	// For the synthesiser.
	SCORE_NOTE,    // a whole note: `data` is the key and the velocity
	SCORE_MESSAGE, // any other channel message
	SCORE_DRUMS,   // `value` is the channel's score_drums from now on
	SCORE_SYSEX,   // `value` bytes at `blob`; they have F0 and F7 only for a port
	SCORE_RESET,   // a GM, GS or XG reset; `value` says whether it is XG's
	SCORE_VOLUME,  // the master volume, a `value` of 14 bits

	// Flow events, for the timeline.
	SCORE_LOOP_START, // `value` passes in all; 0 is endless
	SCORE_LOOP_END,   // `value` is the index of its start
	SCORE_MARKER,     // its text is at `blob`
	SCORE_CALLBACK,   // `value`
	SCORE_BRANCH,     // a place to jump to, with the id `value`
	SCORE_NOTHING,    // what is left of a loop that cannot be played
};

enum score_drums {
	DRUMS_OFF,
	DRUMS_ON,
	DRUMS_PREFERRED, // a melodic instrument if only that has the bank and program
};

struct score_event {
	double time, length; // seconds; only a note has a length
	uint32_t value, blob;
	uint32_t order;     // among events of the same time
	uint32_t plain_run; // so many events from this one on are neither flow events nor
			    // SCORE_SYSEX
	uint8_t kind;       // enum score_kind
	uint8_t channel;
	uint8_t status; // a message's, without the channel
	uint8_t data[2];
};

struct score_beat {
	double time;
	unsigned bar, beat; // from 0
};

// Loops nest properly, at most SCORE_LOOP_DEPTH deep, and time passes in each.
struct score {
	const char *format;      // "midi", "xmi", "mus", "sq" or "sgt"
	unsigned sequence_count; // in the file
	unsigned channel_count;
	bool drum_channels[SCORE_CHANNELS_MAX]; // at the start
	uint64_t notes;
	double start, length; // seconds

	struct score_event *events; // in the order of play
	size_t event_count;
	struct score_beat *beats;
	size_t beat_count;
	uint8_t *blobs;

	// The end of the loop that repeats for ever on request, or NULL if that is the whole piece.
	const struct score_event *main_loop;
	bool plays_once;        // the whole piece cannot be repeated, or asks not to be
	bool loops_carry_state; // controllers keep their values across the jump of a loop
	bool has_bands;         // programs, volumes and pans are a band's, and outlast a reset

	bool is_from_mt32;      // its programs and pans were converted to General MIDI's
	bool has_tunings;       // there is a SCORE_SYSEX
	bool selects_drum_bank; // makes drums of a melodic channel by a bank number

	// The instrument bank inside an RMI file, unless its size is 0.
	struct embedded_bank {
		uint64_t start, size; // bytes of the file
		unsigned bank_offset; // the score's bank number for its bank 0
	} embedded_bank;

	struct warning warning; // what was untidy in the file

	struct budget *budget;
	size_t reserved;
};

struct score_options {
	unsigned sequence;
	bool mt32;     // the programs, the pan and the bend range are those of a Roland MT-32
	bool for_port; // every system-exclusive message is kept, as a SCORE_SYSEX
};

void score_free(struct score *score);

static inline bool score_is_flow(const struct score_event *event) {
	return event->kind >= SCORE_LOOP_START;
}

// The index of the first flow event or SCORE_SYSEX from `index` on, or the count of events.
static inline size_t score_skip_plain(const struct score *score, size_t index) {
	return index < score->event_count ? index + score->events[index].plain_run
					  : score->event_count;
}

// The index of the first event at or after `time`.
static inline size_t score_find(const struct score *score, double time) {
	size_t low = 0;
	for (size_t high = score->event_count; low < high;) {
		size_t middle = (low + high) / 2;
		if (score->events[middle].time < time) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

#endif
