#include "mixer/sources/render.h"

#include "mixer/sources/gains.h"
#include "mixer/sources/lookahead.h"

#define for_each_lane(name, source) \
	for (struct strand *strand = (source)->strands; \
	     strand < (source)->strands + (source)->strand_count; strand++) \
		for (struct lane * (name) = strand->lanes; \
		     (name) < strand->lanes + strand->map.count; (name)++)

// Gives the part of the way to the goals that this block covers.
static inline float glide_pitch(struct source *source) {
	float part = 1.0F / (float)source->glide_blocks--;
	float pitch = glide_toward(source->pitch.now, source->pitch.goal, part);
	source->block_pitch = (source->pitch.now + pitch) / 2;
	source->pitch.now = pitch;
	source->unsettled = true;
	return part;
}

static inline void settle_pitch(struct source *source) {
	source->block_pitch = source->pitch.now;
	source->unsettled = false;
}

static void glide(struct source *source) {
	if (source->glide_blocks) {
		float part = glide_pitch(source);
		for_each_lane(lane, source) {
			lane_advance(lane, part);
		}
		if (source->muffled) {
			struct glide *direct = &source->colour->direct_loss;
			struct glide *send = &source->colour->send_loss;
			direct->now = glide_toward(direct->now, direct->goal, part);
			send->now = glide_toward(send->now, send->goal, part);
		}
	} else if (source->unsettled) {
		settle_pitch(source);
		for_each_lane(lane, source) {
			lane_settle(lane);
		}
	}
}

static void mix_muffled(struct colour *colour, unsigned channel, const float *samples,
			const struct lane *lane) {
	alignas(32) float direct_store[MIX_BLOCK], send_store[MIX_BLOCK];
	const float *direct = muffle_run(&colour->direct, channel, samples, direct_store);
	const float *send = lane->used >> PLANE_SENDS
				    ? muffle_run(&colour->send, channel, samples, send_store)
				    : NULL;
	for (unsigned i = 0; i < lane->count; i++) {
		mix_add(lane->planes[i] < PLANE_SENDS ? direct : send, &lane->gains[i], 1);
	}
}

static plane_set planes_reached(const struct strand *strand) {
	plane_set used = 0;
	for (unsigned channel = 0; channel < strand->map.count; channel++) {
		used |= strand->lanes[channel].used;
	}
	return used;
}

static void mix_scratch(struct mixer *mixer, struct source *source, const struct strand *strand) {
	struct canvas *canvas = &mixer->canvas;
	canvas->used |= planes_reached(strand);
	for (unsigned channel = 0; channel < strand->map.count; channel++) {
		const struct lane *lane = &strand->lanes[channel];
		const float *samples = canvas->scratch[channel];
		if (source->muffled) {
			mix_muffled(source->colour, channel, samples, lane);
		} else {
			mix_add(samples, lane->gains, lane->count);
		}
		if (mixer->meters.on && !source->deck && source->seat != MIX_ANY) {
			meters_hear_slot(&mixer->meters, source->seat, samples,
					 lane_top_gain(lane));
		}
	}
}

static unsigned mix_sample(struct mixer *mixer, struct source *source, unsigned first) {
	struct strand *strand = &source->strands[0];
	const struct lane *lane = &strand->lanes[0];
	if (!planes_reached(strand)) {
		return playhead_skip(&strand->head, source->block_pitch, first);
	}
	if (strand->map.count == 1 && !source->muffled && !mixer->meters.on) {
		mixer->canvas.used |= lane->used;
		return playhead_mix(&strand->head, source->block_pitch, first, lane->gains,
				    lane->count);
	}
	unsigned end =
		playhead_read(&strand->head, source->block_pitch, first, mixer->canvas.scratch);
	mix_scratch(mixer, source, strand);
	return end;
}

// Frames of a block: where a feed's own frames gave out, and where it fell silent.
struct reach {
	unsigned played, sounded;
};

// A feed that `waits` stays where it is.
static struct reach mix_feed(struct mixer *mixer, struct source *source, struct strand *strand,
			     unsigned first, bool waits) {
	struct playhead *head = &strand->head;
	unsigned end = first;
	if (!planes_reached(strand)) {
		splice_rest(&strand->splice);
		end = waits ? first : playhead_skip(head, source->block_pitch, first);
		return (struct reach){end, end};
	}
	if (waits) {
		memset(mixer->canvas.scratch, 0, sizeof(mixer->canvas.scratch));
	} else {
		end = playhead_read(head, source->block_pitch, first, mixer->canvas.scratch);
	}
	unsigned sounded = splice_block(&strand->splice, head, first, end, mixer->canvas.scratch);
	mix_scratch(mixer, source, strand);
	return (struct reach){end, sounded};
}

static bool feed_is_over(const struct strand *strand) {
	return playhead_ended(&strand->head) && !strand->splice.left;
}

static void tune_muffles(const struct mixer *mixer, struct source *source) {
	struct colour *colour = source->colour;
	muffle_tune(&colour->direct, colour->direct_loss.now, mixer->config.rate, source->fresh);
	muffle_tune(&colour->send, colour->send_loss.now, mixer->config.rate, source->fresh);
	source->muffled = muffle_is_on(&colour->direct) || colour->direct_loss.goal > 0;
}

static void mix_ears(struct mixer *mixer, struct source *source) {
	struct colour *colour = source->colour;
	if (mixer->canvas.used & PLANE_BIT(PLANE_EARS)) {
		canvas_render_ears(&mixer->canvas, &colour->binaural, mixer->hrtf,
				   colour->direction, colour->spread);
	} else {
		source->binaural = canvas_flush_ears(&mixer->canvas, &colour->binaural);
	}
}

static void watch_stream(struct mixer *mixer, struct source *source, unsigned first, unsigned end) {
	source->starved &= end == first;
	if (end < MIX_BLOCK && !source->starved && !playhead_ended(&source->strands[0].head)) {
		source->starved = true;
		if (source->seat != MIX_ANY) {
			uint64_t frame = mixer->horizon - MIX_BLOCK + end;
			outbox_hold(&mixer->outbox,
				    &(struct mix_notice){NOTICE_STARVED, frame, source->command});
		}
	}
}

// Each of these gives the frame of the block that the sound ended before, or more than MIX_BLOCK.
#define GOES_ON (MIX_BLOCK + 1)

static unsigned mix_stream(struct mixer *mixer, struct source *source, unsigned first) {
	struct strand *strand = &source->strands[0];
	struct feed_state state = feed_state(strand->head.feed);
	// The few frames that the filter held back count as played, and alone would be a tick.
	if (source->starved && state.ended && feed_consumed(strand->head.feed) == state.published) {
		feed_flush(strand->head.feed, state.published);
	}
	struct reach reach = mix_feed(mixer, source, strand, first, false);
	watch_stream(mixer, source, first, reach.played);
	return feed_is_over(strand) ? reach.sounded : GOES_ON;
}

static inline unsigned mix_voice(struct mixer *mixer, struct source *source, unsigned first) {
	if (source->muffled) {
		tune_muffles(mixer, source);
	}
	unsigned end;
	if (source->is_stream) {
		end = mix_stream(mixer, source, first);
	} else {
		end = mix_sample(mixer, source, first);
		end = playhead_ended(&source->strands[0].head) ? end : GOES_ON;
	}
	if (source->binaural) {
		mix_ears(mixer, source);
	}
	return end;
}

static unsigned mix_music(struct mixer *mixer, struct source *source, unsigned first) {
	bool waits = !deck_enter_block(mixer, source, first);
	unsigned end = first;
	bool ended = true;
	for (unsigned i = 0; i < source->strand_count; i++) {
		struct reach reach = mix_feed(mixer, source, &source->strands[i], first, waits);
		end = reach.sounded > end ? reach.sounded : end;
		ended &= feed_is_over(&source->strands[i]);
	}
	if (!waits) {
		deck_leave_block(mixer, source);
	}
	return ended ? end : GOES_ON;
}

static void begin(struct mixer *mixer, struct source *source, unsigned first) {
	aim_start(mixer, source, mixer->clock);
	glide(source);
	for_each_lane(lane, source) {
		lane_enter_at(lane, first);
	}
}

static inline void conclude(struct mixer *mixer, struct source *source, unsigned end) {
	if (end != GOES_ON) {
		source_end_at(mixer, source, mixer->horizon - MIX_BLOCK + end);
	} else if (mixer->horizon >= source->silent_at) {
		source_fall_silent(mixer, source);
	}
}

static NOINLINE void render_any(struct mixer *mixer, struct source *source, bool partial) {
	unsigned first = mixer->clock % MIX_BLOCK;
	if (source->fresh) {
		begin(mixer, source, first);
	} else {
		glide(source);
	}
	if (partial) {
		source->marked_at = mixer->clock;
		source->mark = playhead_position(&source->strands[0].head);
	}
	unsigned end =
		source->deck ? mix_music(mixer, source, first) : mix_voice(mixer, source, first);
	source->fresh = false;
	source->plain = !source->deck && !source->is_stream && !source->muffled &&
			!source->binaural && source->strands[0].map.count == 1;
	conclude(mixer, source, end);
}

// The same, with all left out that a plain voice does not need.
static inline void render_plain(struct mixer *mixer, struct source *source) {
	struct playhead *head = &source->strands[0].head;
	struct lane *lane = source->strands[0].lanes;
	if (source->glide_blocks) {
		lane_advance(lane, glide_pitch(source));
	} else if (source->unsettled) {
		settle_pitch(source);
		lane_settle(lane);
	}
	mixer->canvas.used |= lane->used;
	unsigned end =
		lane->count ? playhead_mix(head, source->block_pitch, 0, lane->gains, lane->count)
			    : playhead_skip(head, source->block_pitch, 0);
	conclude(mixer, source, playhead_ended(head) ? end : GOES_ON);
}

static void render_block(struct mixer *mixer, bool partial) {
	uint64_t block = mixer->horizon;
	bool watched = partial || mixer->meters.on;
	mixer->horizon += MIX_BLOCK;
	struct scout scout = scout_begin(mixer);
	list_for_each(link, &mixer->sources) {
		struct source *source = source_of(link);
		scout_step(&scout, link, block);
		if (source->state != SOURCE_AWAKE) {
			continue;
		}
		if ((block >= source->next_look || block == source->client->changed_at) &&
		    !source->fresh) {
			aim_glide(mixer, source, block);
		}
		if (source->plain && !watched) {
			render_plain(mixer, source);
		} else {
			render_any(mixer, source, partial);
		}
	}
}

// They are the last in the list.
static void render_newborn(struct mixer *mixer, bool partial) {
	struct list *link = &mixer->sources;
	while (link->previous != &mixer->sources &&
	       source_of(link->previous)->born == mixer->clock) {
		link = link->previous;
	}
	for (; link != &mixer->sources; link = link->next) {
		if (source_of(link)->state == SOURCE_AWAKE && source_of(link)->fresh) {
			render_any(mixer, source_of(link), partial);
		}
	}
}

void render_sources(struct mixer *mixer, bool partial) {
	if (mixer->clock == mixer->horizon) {
		render_block(mixer, partial);
	} else {
		render_newborn(mixer, partial);
	}
}
