#include "mixer/sources/render.h"

#include "mixer/sources/culling.h"
#include "mixer/sources/gains.h"
#include "mixer/sources/lookahead.h"
#include "mixer/sources/music_source.h"
#include "mixer/sources/seek.h"
#include "mixer/sources/source.h"
#include "mixer/sources/source_filter.h"
#include "mixer/sources/voice_markers.h"

#define for_each_gain_ramp(name, source) \
	for (struct source_input *input = (source)->inputs; \
	     input < (source)->inputs + (source)->input_count; input++) \
		for (struct gain_ramp * (name) = input->gain_ramps; \
		     (name) < input->gain_ramps + input->map.count; (name)++)

// Gives the share of the remaining distance to the goals that this block covers.
static inline float advance_pitch(struct source *source) {
	float part = 1.0F / (float)source->ramp_blocks--;
	float pitch = lerp_to_goal(source->pitch.now, source->pitch.goal, part);
	source->block_pitch = (source->pitch.now + pitch) / 2;
	source->pitch.now = pitch;
	source->gains_moved = true;
	return part;
}

static inline void settle_pitch(struct source *source) {
	source->block_pitch = source->pitch.now;
	source->gains_moved = false;
}

static void advance_ramps(struct source *source) {
	if (source->ramp_blocks) {
		float part = advance_pitch(source);
		for_each_gain_ramp(gain_ramp, source) {
			gain_ramp_advance(gain_ramp, part);
		}
		if (source->is_occluded) {
			struct smoothed *direct = &source->filters->direct_loss;
			struct smoothed *send = &source->filters->send_loss;
			direct->now = lerp_to_goal(direct->now, direct->goal, part);
			send->now = lerp_to_goal(send->now, send->goal, part);
		}
	} else if (source->gains_moved) {
		settle_pitch(source);
		for_each_gain_ramp(gain_ramp, source) {
			gain_ramp_settle(gain_ramp);
		}
	}
}

static void mix_occluded(struct voice_filters *filters, unsigned channel, const float *samples,
			 const struct gain_ramp *gain_ramp) {
	alignas(32) float direct_store[MIX_BLOCK], send_store[MIX_BLOCK];
	const float *direct =
		occlusion_filter_run(&filters->direct, channel, samples, direct_store);
	const float *send =
		gain_ramp->used >> PLANE_SENDS
			? occlusion_filter_run(&filters->send, channel, samples, send_store)
			: NULL;
	for (unsigned i = 0; i < gain_ramp->count; i++) {
		mix_add(gain_ramp->planes[i] < PLANE_SENDS ? direct : send, &gain_ramp->gains[i],
			1);
	}
}

static plane_set planes_reached(const struct source_input *input) {
	plane_set used = 0;
	for (unsigned channel = 0; channel < input->map.count; channel++) {
		used |= input->gain_ramps[channel].used;
	}
	return used;
}

static void meter_voice(struct mixer *mixer, struct source *source, const float *samples,
			float gain) {
	if (source->partition == mixer->shared) {
		meters_add_slot(&mixer->meters, source->slot, samples, gain);
	} else {
		held_peak_add(&source->peak, samples, gain, mixer->horizon, mixer->config.rate);
	}
}

static void mix_scratch(struct mixer *mixer, struct source *source, struct source_input *input) {
	struct mix_block *block = &mixer->mix;
	if (source->is_filtered) {
		source_filter_run(mixer, source, input);
	}
	block->used |= planes_reached(input);
	for (unsigned channel = 0; channel < input->map.count; channel++) {
		const struct gain_ramp *gain_ramp = &input->gain_ramps[channel];
		const float *samples = block->scratch[channel];
		if (source->is_occluded) {
			mix_occluded(source->filters, channel, samples, gain_ramp);
		} else {
			mix_add(samples, gain_ramp->gains, gain_ramp->count);
		}
		if (mixer->meters.on && !source->music && source->slot >= 0) {
			meter_voice(mixer, source, samples, gain_ramp_top_gain(gain_ramp));
		}
	}
}

static unsigned mix_sample(struct mixer *mixer, struct source *source, unsigned first) {
	struct source_input *input = &source->inputs[0];
	const struct gain_ramp *gain_ramp = &input->gain_ramps[0];
	if (!planes_reached(input)) {
		return playhead_skip(&input->head, source->block_pitch, first);
	}
	if (input->map.count == 1 && !source->is_occluded && !source->is_filtered &&
	    !mixer->meters.on) {
		mixer->mix.used |= gain_ramp->used;
		return playhead_mix(&input->head, source->block_pitch, first, gain_ramp->gains,
				    gain_ramp->count);
	}
	unsigned end = playhead_read(&input->head, source->block_pitch, first, mixer->mix.scratch);
	mix_scratch(mixer, source, input);
	return end;
}

// Frames of a block: where a ring's own frames ran out, and where the de-click after them ended.
struct ring_progress {
	unsigned played, sounded;
};

// With `waits`, the ring holds its position.
static struct ring_progress mix_ring(struct mixer *mixer, struct source *source,
				     struct source_input *input, unsigned first, bool waits) {
	struct playhead *head = &input->head;
	unsigned end = first;
	if (!planes_reached(input)) {
		splice_reset(&input->splice);
		end = waits ? first : playhead_skip(head, source->block_pitch, first);
		return (struct ring_progress){end, end};
	}
	if (waits) {
		memset(mixer->mix.scratch, 0, sizeof(mixer->mix.scratch));
	} else {
		end = playhead_read(head, source->block_pitch, first, mixer->mix.scratch);
	}
	unsigned sounded = splice_block(&input->splice, head, first, end, mixer->mix.scratch);
	mix_scratch(mixer, source, input);
	return (struct ring_progress){end, sounded};
}

static bool ring_is_over(const struct source_input *input) {
	return playhead_ended(&input->head) && !input->splice.left;
}

static void tune_occlusion(const struct mixer *mixer, struct source *source) {
	struct voice_filters *filters = source->filters;
	occlusion_filter_tune(&filters->direct, filters->direct_loss.now, mixer->config.rate,
			      source->is_new);
	occlusion_filter_tune(&filters->send, filters->send_loss.now, mixer->config.rate,
			      source->is_new);
	source->is_occluded = occlusion_filter_is_on(&filters->direct) ||
			      occlusion_filter_is_on(&filters->send) ||
			      filters->direct_loss.goal + filters->send_loss.goal > 0;
}

// Moves what the voice has mixed into PLANE_HRTF to the front pair, through its HRTF filter.
static void mix_binaural(struct mixer *mixer, struct source *source) {
	struct voice_filters *filters = source->filters;
	struct mix_block *mix = &mixer->mix;
	struct submix *target = source_target(source);
	float *const *planes = target->planes;
	if (mix->used & PLANE_BIT(PLANE_HRTF)) {
		const struct hrtf *own = source->partition->hrtf;
		binaural_render(filters->binaural, own ? own : source_output(mixer, source)->hrtf,
				mix->hrtf_input, filters->direction, filters->spread, &target->hrtf,
				planes[SPEAKER_FL], planes[SPEAKER_FR]);
		plane_clear(mix->hrtf_input);
	} else {
		source->binaural =
			binaural_flush(filters->binaural, planes[SPEAKER_FL], planes[SPEAKER_FR]);
	}
	mix->used = (mix->used & ~PLANE_BIT(PLANE_HRTF)) | FRONT_PLANES;
}

// Only the general path plays the tail of a voice that no longer reaches PLANE_HRTF.
static inline bool is_leaving_hrtf(const struct source *source) {
	const struct gain_ramp *gain_ramp = source->inputs[0].gain_ramps;
	for (unsigned i = 0; i < gain_ramp->count; i++) {
		if (gain_ramp->planes[i] == PLANE_HRTF) {
			return gain_ramp->goals[i] == 0;
		}
	}
	return source->binaural;
}

static void note_underrun(struct mixer *mixer, struct source *source, unsigned first,
			  unsigned end) {
	source->starved &= end == first;
	if (end < MIX_BLOCK && !source->starved && !playhead_ended(&source->inputs[0].head)) {
		source->starved = true;
		if (source->slot != MIX_ANY) {
			uint64_t frame = mixer->horizon - MIX_BLOCK + end;
			outbox_hold(&mixer->outbox,
				    &(struct mix_notice){NOTICE_STARVED, frame, source->command});
		}
	}
}

// Each of these gives the frame of the block that the sound ended before, or more than MIX_BLOCK.
#define NOT_ENDED (MIX_BLOCK + 1)

static unsigned mix_stream(struct mixer *mixer, struct source *source, unsigned first) {
	struct source_input *input = &source->inputs[0];
	struct frame_ring_state state = frame_ring_state(input->head.ring);
	// The few frames that the filter held back count as played, and alone would be a click.
	if (source->starved && state.ended &&
	    frame_ring_consumed(input->head.ring) == state.published) {
		frame_ring_flush(input->head.ring, state.published);
	}
	struct ring_progress progress = mix_ring(mixer, source, input, first, false);
	note_underrun(mixer, source, first, progress.played);
	return ring_is_over(input) ? progress.sounded : NOT_ENDED;
}

// A voice that is fading out does not skip to later buffers, which are meant for its successor.
static unsigned mix_queue(struct mixer *mixer, struct source *source, unsigned first) {
	struct source_input *input = &source->inputs[0];
	bool waits = source->stopping && playhead_is_overtaken(&input->head);
	struct ring_progress progress = mix_ring(mixer, source, input, first, waits);
	return ring_is_over(input) ? progress.sounded : NOT_ENDED;
}

static unsigned mix_seek(struct mixer *mixer, struct source *source) {
	struct source_input *input = &source->inputs[0];
	seek_read(mixer, source, mixer->mix.scratch);
	if (input->head.is_queue) {
		splice_block(&input->splice, &input->head, 0, MIX_BLOCK, mixer->mix.scratch);
	}
	mix_scratch(mixer, source, input);
	return !source->seeks && playhead_ended(&input->head) ? MIX_BLOCK : NOT_ENDED;
}

static inline unsigned mix_voice(struct mixer *mixer, struct source *source, unsigned first) {
	if (source->is_occluded) {
		tune_occlusion(mixer, source);
	}
	struct play_position from = source->inputs[0].head.position;
	unsigned end;
	if (source->is_stream) {
		end = mix_stream(mixer, source, first);
	} else if (source->seeks) {
		end = mix_seek(mixer, source);
	} else if (source->inputs[0].head.is_queue) {
		end = mix_queue(mixer, source, first);
	} else {
		end = mix_sample(mixer, source, first);
		end = playhead_ended(&source->inputs[0].head) ? end : NOT_ENDED;
	}
	if (source->binaural) {
		mix_binaural(mixer, source);
	}
	// One that has been cut short only fades out.
	if (source->has_markers && !(source->stopping && source->slot == MIX_ANY)) {
		voice_markers_report(mixer, source, from);
	}
	return end;
}

static unsigned mix_music(struct mixer *mixer, struct source *source, unsigned first) {
	bool waits = !music_source_enter_block(mixer, source, first);
	unsigned end = first;
	bool ended = true;
	for (unsigned i = 0; i < source->input_count; i++) {
		struct ring_progress progress =
			mix_ring(mixer, source, &source->inputs[i], first, waits);
		end = progress.sounded > end ? progress.sounded : end;
		ended &= ring_is_over(&source->inputs[i]);
	}
	if (!waits) {
		music_source_leave_block(mixer, source);
	}
	return ended ? end : NOT_ENDED;
}

static void start_source(struct mixer *mixer, struct source *source, unsigned first) {
	gains_start(mixer, source, mixer->clock);
	advance_ramps(source);
	for_each_gain_ramp(gain_ramp, source) {
		gain_ramp_enter_at(gain_ramp, first);
	}
}

static inline void check_for_end(struct mixer *mixer, struct source *source, unsigned end,
				 bool is_heard) {
	if (end != NOT_ENDED) {
		source_end_at(mixer, source, mixer->horizon - MIX_BLOCK + end);
	} else if (mixer->horizon >= source->silent_at) {
		source_fall_silent(mixer, source);
	} else if (!is_heard) {
		culling_try(mixer, source);
	}
}

static NOINLINE void render_any(struct mixer *mixer, struct source *source, bool partial) {
	unsigned first = mixer->clock % MIX_BLOCK;
	if (source->is_new) {
		start_source(mixer, source, first);
	} else {
		advance_ramps(source);
	}
	if (partial) {
		source->marked_at = mixer->clock;
		source->mark = playhead_position(&source->inputs[0].head);
	}
	if (source->controls.now.named & VOICE_CUTOFFS) {
		source_filter_review(source);
	}
	unsigned end =
		source->music ? mix_music(mixer, source, first) : mix_voice(mixer, source, first);
	if (source->is_filtered && end != NOT_ENDED && source_filter_rings(source)) {
		end = NOT_ENDED;
	}
	source->is_new = false;
	source->fast_path = !source->music && !source->is_stream && !source->is_occluded &&
			    !source->is_filtered && !is_leaving_hrtf(source) && !source->seeks &&
			    !source->has_markers && source->inputs[0].map.count == 1 &&
			    !source->inputs[0].head.is_queue;
	check_for_end(mixer, source, end, planes_reached(&source->inputs[0]));
}

// The fast path, for one channel of a sample that is under way and has at most the HRTF.
static inline void render_fast(struct mixer *mixer, struct source *source) {
	struct playhead *head = &source->inputs[0].head;
	struct gain_ramp *gain_ramp = source->inputs[0].gain_ramps;
	if (source->ramp_blocks) {
		gain_ramp_advance(gain_ramp, advance_pitch(source));
	} else if (source->gains_moved) {
		settle_pitch(source);
		gain_ramp_settle(gain_ramp);
	}
	mixer->mix.used |= gain_ramp->used;
	unsigned end = gain_ramp->count ? playhead_mix(head, source->block_pitch, 0,
						       gain_ramp->gains, gain_ramp->count)
					: playhead_skip(head, source->block_pitch, 0);
	if (gain_ramp->used & PLANE_BIT(PLANE_HRTF)) {
		mix_binaural(mixer, source);
		source->fast_path = !is_leaving_hrtf(source);
	}
	check_for_end(mixer, source, playhead_ended(head) ? end : NOT_ENDED, gain_ramp->count);
}

static void render_block(struct mixer *mixer, bool partial) {
	uint64_t block_start = mixer->horizon;
	bool needs_general_path = partial || mixer->meters.on;
	mixer->horizon += MIX_BLOCK;
	struct lookahead lookahead = lookahead_begin(mixer);
	list_for_each(link, &mixer->awake) {
		struct source *source = awake_source_of(link);
		lookahead_step(&lookahead, link, block_start);
		if ((block_start >= source->next_update ||
		     block_start == source->client->changed_at) &&
		    !source->is_new) {
			gains_update(mixer, source, block_start);
		}
		if (source->fast_path && !needs_general_path) {
			render_fast(mixer, source);
		} else {
			render_any(mixer, source, partial);
		}
	}
}

// Sources that start inside a block that is already mixed. They are the last in the list.
static void render_new_sources(struct mixer *mixer, bool partial) {
	struct list *link = &mixer->sources;
	while (link->previous != &mixer->sources &&
	       source_of(link->previous)->born == mixer->clock) {
		link = link->previous;
	}
	for (; link != &mixer->sources; link = link->next) {
		if (source_of(link)->state == SOURCE_AWAKE && source_of(link)->is_new) {
			render_any(mixer, source_of(link), partial);
		}
	}
}

void render_sources(struct mixer *mixer, bool partial) {
	if (mixer->clock == mixer->horizon) {
		render_block(mixer, partial);
	} else {
		render_new_sources(mixer, partial);
	}
}
