// Plays a score's events on a synthesiser, and lets go of each note when its time is up.
//
// Messages change a setup, and the synthesiser is told the difference once a block and before each
// note. So chasing costs it nothing, and a flood of controllers cannot overrun it.
// Frames are those of the stem, which never go back: a note outlasts any jump.
#ifndef FFSND_PERFORMER_H
#define FFSND_PERFORMER_H

#include "music/instruments.h"
#include "music/setup.h"

#define PERFORMER_NOTES_MAX 512

struct performer {
	const struct synth_module *module;
	struct synth *synth;
	const struct score *score;
	unsigned rate;
	struct setup setup;

	struct performer_channel {
		struct part told; // what the synthesiser has
		bool has_patch;
		bool changed;
		// After a reset or a jump, what still rings keeps its sound until the next note.
		bool parked;
	} channels[SCORE_CHANNELS_MAX];

	struct held_note {
		double end; // frame
		uint8_t channel, key;
	} notes[PERFORMER_NOTES_MAX];
	unsigned note_count;

	unsigned sent_in_block; // notes, and other messages that cannot be merged
	float gain;             // negative before the first block
};

// `score` and `instruments` must outlive the performer.
bool performer_open(struct performer *performer, const struct score *score,
		    const struct instruments *instruments, unsigned rate, struct fault *fault);
// Also takes one that is all zeros.
void performer_close(struct performer *performer);

void performer_play(struct performer *performer, const struct score_event *event, double frame);
// Takes on the setup of another point in the score.
void performer_restore(struct performer *performer, const struct setup *setup);
// Lets go of the notes that end by `frame`.
void performer_release_until(struct performer *performer, double frame);
// Lets go of all notes, and lifts the pedals.
void performer_release_all(struct performer *performer);
void performer_render(struct performer *performer, float stereo[2 * SYNTH_BLOCK]);

#endif
