// The life of a source: taken from its pool, started, changed, faded out and retired.
#ifndef FFSND_SOURCE_H
#define FFSND_SOURCE_H

#include "mixer/state/state.h"

// Takes a source for a start, with the start's controls and fade-in. It is silent until the caller
// has added its inputs and called source_begin(). This never fails: if the pool is empty, the
// oldest source that has no slot, and so is only fading out, is cut short.
struct source *source_take(struct mixer *mixer, struct mix_command *start);
// Lets it sound from this frame on. A start that is not `from_top` is smoothed.
void source_begin(struct mixer *mixer, struct source *source, bool from_top);
void source_set(struct mixer *mixer, struct source *source, const struct voice_params *changes,
		uint64_t ramp_frames);
// After anything that may have paused or resumed it. With a ramp it fades out and then pauses, or
// resumes and fades in.
void source_review(struct mixer *mixer, struct source *source, uint64_t ramp_frames);

// It keeps its slot through a fade that was asked for, but not through the short smoothing.
// The source may be gone when these return.
void source_stop(struct mixer *mixer, struct source *source, uint64_t fade_frames,
		 enum mix_ending ending);
// The mirror image of an equal-power fade-in that starts on this frame.
void source_cross_out(struct mixer *mixer, struct source *source, uint64_t fade_frames,
		      enum mix_ending ending);
void source_free_slot(struct source *source);
// For a voice that becomes virtual or stops being so. It fades out or in.
void source_move_to_slot(struct mixer *mixer, struct source *source, int slot);

// For a source that has been mixed: up to a frame where it ends, or up to `silent_at`.
void source_end_at(struct mixer *mixer, struct source *source, uint64_t frame);
void source_fall_silent(struct mixer *mixer, struct source *source);
// Gives back its command, and makes it a spare.
void source_retire(struct mixer *mixer, struct source *source);

static inline float source_fade_at(const struct source *source, uint64_t frame) {
	float part = ramp_at(&source->fade, frame);
	return source->equal_power ? quarter_sine(part) : part;
}

#endif
