#include "mixer/playback/playhead.h"

#include <stdalign.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/sinc.h"

#define BAND_EXACT (-1) // the source's own samples
#define BAND_NONE (-2)  // nothing has been played yet
#define WINDOW_FRAMES (SINC_TAPS_MAX + 2048)
#define KERNEL_LEAD 64 // samples that a kernel's loads may touch ahead of its position
// What a voice reads of a page before its own prefetching has caught up.
#define PAGE_LEAD_BYTES (2 * SAMPLE_BLOCK_BYTES + KERNEL_LEAD * sizeof(int16_t))

static float clamp_pitch(float pitch) {
	return pitch > PLAYHEAD_PITCH_MIN ? MIN(pitch, PLAYHEAD_PITCH_MAX) : PLAYHEAD_PITCH_MIN;
}

// Rounds up, so that a second of sound is over within a second of output.
static uint64_t step_for(const struct playhead *head, float pitch) {
	double exact = head->unit_step * clamp_pitch(pitch) * (double)WHOLE_STEP;
	int64_t step = (int64_t)exact;
	return (uint64_t)step + ((double)step < exact);
}

// The widest band that cannot alias at this step.
static int band_for(const struct playhead *head, uint64_t step) {
	if (step <= WHOLE_STEP) {
		return 0;
	}
	_Static_assert(COPIES_PER_OCTAVE == 2 && SINC_BANDS_PER_OCTAVE == 4, "powers of the step");
	double ratio = (double)(int64_t)(step - 1) / (double)WHOLE_STEP, square = ratio * ratio;
	if (head->copy_count > 0) {
		return MIN(ilogb(square) + 1, (int)head->copy_count - 1);
	}
	return MIN(ilogb(square * square) + 1, SINC_BANDS - 1);
}

static int band_here(const struct playhead *head) {
	bool exact = head->step == WHOLE_STEP && head->position.fraction == 0 && head->has_frames;
	return exact ? BAND_EXACT : head->band;
}

static inline void set_pitch(struct playhead *head, float pitch) {
	if (pitch != head->pitch) {
		head->pitch = pitch;
		head->step = step_for(head, pitch);
		head->band = band_for(head, head->step);
	}
}

void playhead_start_sample(struct playhead *head, const struct sample *sample,
			   struct copy_cache *cache, double offset_ms, bool looping,
			   unsigned passes) {
	const struct audio_shape *shape = sample_shape(sample);
	const struct sample_traits *traits = sample_traits(sample);
	*head = (struct playhead){
		.sample = sample,
		.cache = cache,
		.channels = shape->channels.count,
		.loop = traits->loop,
		.passes = passes,
		.frames = traits->frames,
		.is_queue = traits->is_queue,
		.origin = traits->is_queue ? traits->loop.start : 0,
		.copy_count = traits->copy_count,
		.has_frames = traits->has_frames,
		.unit_step = traits->unit_step,
		.last_band = BAND_NONE,
	};
	set_pitch(head, 1);
	playhead_seek(head, (uint64_t)round(offset_ms * shape->rate / 1000), looping);
}

void playhead_seek(struct playhead *head, uint64_t frame, bool looping) {
	if (head->is_queue) {
		head->loop = sample_traits(head->sample)->loop;
		head->frames = head->loop.end;
		frame = MAX(frame, head->loop.start);
	}
	struct loop loop = head->loop;
	if (looping && frame >= loop.end && loop.end > loop.start) {
		frame = loop.start + (frame - loop.start) % (loop.end - loop.start);
	}
	head->passes -= head->passes ? MIN(head->position.loops_done, head->passes - 1) : 0;
	head->position = (struct play_position){.frame = MIN(frame, head->frames)};
	head->last_band = BAND_NONE;
	playhead_set_looping(head, looping);
}

void playhead_start_ring(struct playhead *head, struct frame_ring *ring, unsigned output_rate) {
	struct frame_ring_state state = frame_ring_state(ring);
	*head = (struct playhead){
		.ring = ring,
		.frames = UINT64_MAX,
		.channels = state.channels,
		.position.frame = state.played,
		.has_frames = true,
		.unit_step = (double)state.rate / output_rate,
		.last_band = BAND_NONE,
	};
	set_pitch(head, 1);
}

void playhead_set_looping(struct playhead *head, bool looping) {
	struct play_position *position = &head->position;
	head->straight_run.end = 0;
	head->looping = looping;
	if (!looping || position->frame >= head->loop.end) {
		position->loops_left = 0;
	} else if (head->passes == 0) {
		position->loops_left = PLAY_POSITION_FAR;
	} else {
		position->loops_left = head->passes - MIN(position->loops_done + 1, head->passes);
	}
}

static void follow_flush(struct playhead *head) {
	uint64_t flushed = frame_ring_state(head->ring).flushed;
	if (head->position.frame < flushed) {
		head->position = (struct play_position){.frame = flushed};
	}
}

bool playhead_is_overtaken(const struct playhead *head) {
	return head->position.frame < sample_traits(head->sample)->loop.start;
}

static void follow_queue(struct playhead *head) {
	head->loop = sample_traits(head->sample)->loop;
	head->frames = head->loop.end;
	if (playhead_is_overtaken(head)) {
		head->position.frame = head->skipped_to = head->loop.start;
		head->position.fraction = 0;
	}
	playhead_set_looping(head, head->looping);
}

uint64_t playhead_skipped_to(const struct playhead *head) {
	return head->ring ? frame_ring_state(head->ring).flushed : head->skipped_to;
}

// Frames from the position's to the first that cannot be played, now or ever.
static int64_t frames_left(const struct playhead *head) {
	const struct play_position *position = &head->position;
	if (head->sample) {
		uint64_t repeats = position->loops_left * (head->loop.end - head->loop.start);
		return (int64_t)(head->frames + repeats - position->frame);
	}
	struct frame_ring_state state = frame_ring_state(head->ring);
	int64_t left = (int64_t)(state.published - position->frame);
	int longest = MAX(band_here(head), head->last_band);
	if (state.ended || longest < 0) {
		return left;
	}
	return left - sinc_band(longest)->taps / 2 -
	       (head->last_band == BAND_EXACT ? DSP_BLOCK : 0);
}

// Gives the count of frames to play.
static inline unsigned begin_block(struct playhead *head, float pitch, unsigned wanted) {
	set_pitch(head, pitch);
	head->straight_run.end = 0;
	if (head->ring) {
		follow_flush(head);
	} else if (head->is_queue) {
		follow_queue(head);
	}
	return play_position_outputs_within(&head->position, head->step, frames_left(head), wanted);
}

static inline void end_block(struct playhead *head, unsigned count) {
	if (count > 0) {
		head->last_band = band_here(head);
	}
	play_position_advance(&head->position, &head->loop, count * head->step);
	if (head->ring) {
		frame_ring_played_to(head->ring, head->position.frame, count == 0);
	}
}

static void fetch(const struct playhead *head, unsigned channel, int64_t offset, float *out,
		  size_t count) {
	int64_t first = (int64_t)head->position.frame + offset;
	if (head->ring) {
		frame_ring_fetch(head->ring, channel, first, out, count);
		return;
	}
	sample_fetch(head->sample, channel, &head->position, offset, out, count);
	// A queue keeps the end of what was removed, but only for the voices that played it.
	if (head->is_queue && first < (int64_t)head->origin && !head->position.loops_done) {
		memset(out, 0, MIN(count, (size_t)((int64_t)head->origin - first)) * sizeof(*out));
	}
}

static void read_sinc(const struct playhead *head, unsigned channel, const struct sinc *sinc,
		      float *out, unsigned count) {
	float window[WINDOW_FRAMES];
	uint64_t phase = head->position.fraction;
	while (count > 0) {
		struct play_position at = {.fraction = (uint32_t)phase};
		unsigned run = play_position_outputs_within(&at, head->step,
							    WINDOW_FRAMES - sinc->taps, count);
		size_t length =
			((at.fraction + (run - 1) * head->step) >> FRACTION_BITS) + sinc->taps;
		fetch(head, channel, (int64_t)(phase >> FRACTION_BITS) + 1 - sinc->taps / 2, window,
		      length);
		kernels_current()->sinc(out, run, window, at.fraction, head->step, sinc);
		phase += run * head->step;
		out += run;
		count -= run;
	}
}

static inline void read_band(const struct playhead *head, unsigned channel, int band, float *out,
			     unsigned count) {
	if (band == BAND_EXACT) {
		fetch(head, channel, 0, out, count);
	} else if (head->copy_count > 0) {
		sample_interpolate(head->sample, head->cache, channel, band, &head->position,
				   head->step, out, count);
	} else {
		read_sinc(head, channel, sinc_band(band), out, count);
	}
}

// Bands differ in their treble, so a change from one to another is a crossfade over the block.
// The source's own samples keep their own pace while they fade.
static void fade_from_last_band(const struct playhead *head, unsigned channel, float *out,
				unsigned count) {
	float old[DSP_BLOCK];
	read_band(head, channel, head->last_band, old, count);
	for (unsigned i = 0; i < count; i++) {
		out[i] = old[i] + (out[i] - old[i]) * ((float)i / (float)count);
	}
}

static inline void read_channel(const struct playhead *head, unsigned channel, float *plane,
				unsigned first, unsigned count) {
	if (count < DSP_BLOCK) {
		memset(plane, 0, DSP_BLOCK * sizeof(*plane));
	}
	if (count == 0) {
		return;
	}
	int band = band_here(head);
	read_band(head, channel, band, plane + first, count);
	if (band != head->last_band && head->last_band != BAND_NONE) {
		fade_from_last_band(head, channel, plane + first, count);
	}
}

unsigned playhead_read(struct playhead *head, float pitch, unsigned first,
		       float planes[][DSP_BLOCK]) {
	unsigned count = begin_block(head, pitch, DSP_BLOCK - first);
	for (unsigned channel = 0; channel < head->channels; channel++) {
		read_channel(head, channel, planes[channel], first, count);
	}
	end_block(head, count);
	return first + count;
}

static inline bool stays_in_straight_run(const struct playhead *head) {
	uint64_t next = play_position_fixed(&head->position) + DSP_BLOCK * head->step;
	const struct straight_run *run = &head->straight_run;
	return next >> FRACTION_BITS < run->end && run->epoch == head->cache->epoch;
}

static inline void mix_page(const struct playhead *head, uint64_t fixed,
			    const struct mix_gain *targets, unsigned target_count) {
	unsigned copy = (unsigned)head->band;
	kernels_current()->polynomial_mix(head->straight_run.taps, copy_distance(copy, fixed),
					  copy_distance(copy, head->step), head->straight_run.scale,
					  targets, target_count);
}

// The next page is on its way from memory while this block is mixed.
static NOINLINE void mix_end_of_page(struct playhead *head, uint64_t fixed,
				     const struct mix_gain *targets, unsigned target_count) {
	copy_cache_prefetch(head->cache, head->straight_run.next_place, PAGE_LEAD_BYTES);
	mix_page(head, fixed, targets, target_count);
	straight_run_turn_page(&head->straight_run, head->cache, (unsigned)head->band);
}

// The fast path for most blocks of a voice. It gives the same bytes as the general one.
static inline unsigned mix_straight_run(struct playhead *head, const struct mix_gain *targets,
					unsigned target_count) {
	uint64_t fixed = play_position_fixed(&head->position),
		 next = fixed + DSP_BLOCK * head->step;
	head->position.frame = next >> FRACTION_BITS;
	head->position.fraction = (uint32_t)next;
	if (head->position.frame >= head->straight_run.next_frame) {
		mix_end_of_page(head, fixed, targets, target_count);
		return DSP_BLOCK;
	}
	// Turning the page reads its header, which takes longer to fetch than a block to mix.
	if ((next + DSP_BLOCK * head->step) >> FRACTION_BITS >= head->straight_run.next_frame) {
		copy_cache_prefetch(head->cache, head->straight_run.next_place, CACHE_LINE);
	}
	// Voices alternate too quickly for the hardware prefetcher to follow each.
	size_t ahead = (copy_distance((unsigned)head->band, next) >> FRACTION_BITS) + KERNEL_LEAD;
	prefetch(head->straight_run.taps + ahead, SAMPLE_BLOCK_BYTES);
	mix_page(head, fixed, targets, target_count);
	return DSP_BLOCK;
}

static NOINLINE unsigned mix_any(struct playhead *head, float pitch, unsigned first,
				 const struct mix_gain *targets, unsigned target_count) {
	set_pitch(head, pitch);
	if (first == 0 && head->copy_count > 0 && head->last_band >= 0 &&
	    band_here(head) == head->last_band) {
		if (!stays_in_straight_run(head)) {
			head->straight_run = sample_straight_run(head->sample, head->cache,
								 head->last_band, &head->position);
		}
		if (stays_in_straight_run(head)) {
			return mix_straight_run(head, targets, target_count);
		}
	}
	alignas(64) float plane[1][DSP_BLOCK];
	unsigned end = playhead_read(head, pitch, first, plane);
	kernels_current()->mix(plane[0], targets, target_count);
	return end;
}

unsigned playhead_mix(struct playhead *head, float pitch, unsigned first,
		      const struct mix_gain *targets, unsigned target_count) {
	if (pitch == head->pitch && first == 0 && stays_in_straight_run(head)) {
		return mix_straight_run(head, targets, target_count);
	}
	return mix_any(head, pitch, first, targets, target_count);
}

unsigned playhead_skip(struct playhead *head, float pitch, unsigned first) {
	unsigned count = begin_block(head, pitch, DSP_BLOCK - first);
	end_block(head, count);
	return first + count;
}

void playhead_advance(struct playhead *head, float pitch, uint64_t count) {
	set_pitch(head, pitch);
	head->straight_run.end = 0;
	// The product of count and step may need more than 64 bits.
	uint64_t fraction = (uint32_t)head->step;
	head->position.frame +=
		count * (head->step >> FRACTION_BITS) + (count >> FRACTION_BITS) * fraction;
	play_position_advance(&head->position, &head->loop, (uint32_t)count * fraction);
	head->last_band = band_here(head);
}

bool playhead_time_left(const struct playhead *head, float pitch, uint64_t *count) {
	uint64_t left = (uint64_t)frames_left(head);
	uint64_t distance = (left << FRACTION_BITS) - head->position.fraction;
	bool is_endless = head->position.loops_left == PLAY_POSITION_FAR;
	*count = is_endless ? UINT64_MAX : (distance - 1) / step_for(head, pitch) + 1;
	return is_endless || left <= UINT32_MAX;
}

bool playhead_ring_ended(const struct playhead *head) {
	struct frame_ring_state state = frame_ring_state(head->ring);
	return state.ended && MAX(head->position.frame, state.flushed) >= state.published;
}

bool playhead_ready(const struct playhead *head, float pitch, unsigned frames) {
	if (head->sample || frame_ring_state(head->ring).ended) {
		return true;
	}
	struct playhead trial = *head;
	return begin_block(&trial, pitch, frames) == frames;
}

unsigned playhead_passes_left(const struct playhead *head) {
	if (head->sample && head->position.frame >= head->loop.end) {
		return 1;
	}
	return head->passes ? head->passes - MIN(head->position.loops_done, head->passes - 1) : 0;
}

double playhead_position(const struct playhead *head) {
	if (head->is_queue && playhead_is_overtaken(head)) {
		return (double)sample_traits(head->sample)->loop.start; // where it will skip to
	}
	if (head->sample && head->position.frame >= head->frames) {
		return (double)head->frames;
	}
	return (double)head->position.frame + (double)head->position.fraction / (double)WHOLE_STEP;
}

uint64_t playhead_frames_until(const struct playhead *head, float pitch, double ring_frame) {
	// Without the slack, rounding could put a cue that is exactly on a frame onto the next.
	const double slack = 1e-6;
	double step = (double)step_for(head, pitch) / (double)WHOLE_STEP;
	double frames = ceil((ring_frame - playhead_position(head)) / step - slack);
	return frames > 0 ? (uint64_t)frames : 0;
}
