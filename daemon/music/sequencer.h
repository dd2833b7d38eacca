// Sends a score's events to a synthesiser, and a note-off at the end of each note.
//
// Messages change a midi_state, and the synthesiser is sent the difference once a block and before
// each note. So chasing costs it nothing, and a flood of controllers cannot overrun it.
// An external synthesiser is sent each message as it comes, and a difference only after a jump.
// Frames are those of the stem, which never go back: a note outlasts any jump.
#ifndef FFSND_SEQUENCER_H
#define FFSND_SEQUENCER_H

#include "music/synthesiser.h"

#define SEQUENCER_NOTES_MAX 512

struct sequencer {
	struct synthesiser *synth;
	const struct score *score;
	struct midi_state midi;

	struct sequencer_channel {
		struct midi_channel sent; // what the synthesiser has
		bool has_patch;
		bool changed;
		// After a reset or a jump, changes wait for the next note, to spare fading ones.
		bool deferred;
	} channels[SCORE_CHANNELS_MAX];

	struct held_note {
		double end; // frame
		uint8_t channel, key;
	} notes[SEQUENCER_NOTES_MAX]; // in the order of their ends
	unsigned note_count;

	unsigned sent_in_block; // notes, and other messages that cannot be merged
	float gain;             // negative before the first block
};

// `score` and `synth` must outlive the sequencer.
void sequencer_init(struct sequencer *sequencer, const struct score *score,
		    struct synthesiser *synth);

void sequencer_play(struct sequencer *sequencer, const struct score_event *event, double frame);
// Takes on the MIDI state of another point in the score.
void sequencer_restore(struct sequencer *sequencer, const struct midi_state *midi);
// Releases the notes that end by `frame`.
void sequencer_release_until(struct sequencer *sequencer, double frame);
// Releases all notes, and lifts the pedals.
void sequencer_release_all(struct sequencer *sequencer, double frame);
void sequencer_render(struct sequencer *sequencer, float *block);

#endif
