// Steps through a score's loops, branches, markers, beats and end, and says on which frame each is.
// All stems of a track follow one timeline, which is what keeps them in lockstep.
//
// "Frames" count what has been played since the start, at the first stem's rate, and never go
// back. "Times" are seconds in the file.
#ifndef FFSND_TIMELINE_H
#define FFSND_TIMELINE_H

#include "formats/score/score.h"
#include "mixer/playback/track_buffer.h"

// Times that differ by less than this part of a frame differ only by rounding.
#define FRAME_TOLERANCE 1e-3
// How far a loop point that was rounded to a frame may lie from the note or beat that it means.
#define SEAM_TOLERANCE_SECONDS 1e-3

enum loop_mode {
	LOOP_OFF,        // counted repeats only
	LOOP_AS_WRITTEN, // endless loops too
	LOOP_ON,         // for ever, by the main loop or else whole
};

enum jump_kind {
	JUMP_START,  // to where playing begins
	JUMP_LOOP,   // to the start of a loop
	JUMP_REPEAT, // from the very end, to play again
	JUMP_BRANCH,
};

struct jump {
	enum jump_kind kind;
	double time;
	// Events of one tick may lie on both sides of a flow event, so the timeline's own score
	// needs more than times: it plays on up to the event `from`, and continues with the event
	// `to`.
	size_t from, to;
};

// What happens at one point of the timeline.
struct timeline_step {
	bool has_cue, jumps;
	struct cue cue;
	struct jump jump;
};

struct timeline_plan {
	const struct score *score;
	unsigned rate;
	double length; // of the longest stem, in seconds
	enum loop_mode mode;
	unsigned passes; // of what would repeat for ever; 0 is endless
	double offset;   // seconds
	double bpm;      // 0: the score's beats
	unsigned beats_per_bar;
};

struct timeline {
	struct timeline_plan plan;
	double shift; // frame = time * rate + shift
	size_t next_flow;
	uint64_t next_beat;
	unsigned passes_left; // with this one; 0 is endless
	struct open_loop {
		size_t start;
		uint32_t passes; // begun so far
	} loops[SCORE_LOOP_DEPTH];
	unsigned depth;
};

// Whether the score, played in this mode, goes on until it is stopped.
bool timeline_never_ends(const struct score *score, enum loop_mode mode);
// Gives the jump to the plan's offset, on frame 0.
struct timeline_step timeline_begin(struct timeline *timeline, const struct timeline_plan *plan);
// The frame of the next step. The last step is the one with CUE_END.
double timeline_due(const struct timeline *timeline);
struct timeline_step timeline_take(struct timeline *timeline, double frame);
// Without such a branch the step is empty.
struct timeline_step timeline_branch(struct timeline *timeline, unsigned branch, double frame);
// Goes on from `frame` in a score that has the same beats up to there. No jump may have been taken.
void timeline_replace_score(struct timeline *timeline, const struct score *score, double frame);
const struct score_event *timeline_find_branch(const struct score *score, unsigned branch);

#endif
