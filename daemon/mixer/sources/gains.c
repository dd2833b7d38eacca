#include "mixer/sources/gains.h"

// A point that moves along a ramp is placed this often, and its gains go straight in between.
#define SPACE_STRIDE (UINT64_C(4) * MIX_BLOCK)

// What all the channels of a source share on one frame.
struct outlook {
	const struct voice_params *params;
	float gain;         // without the operator's master volume
	float master, send; // what the speakers and the reverb get of that
	bool is_point, is_mono;
	struct location location;
};

static float curve_at(const float curve[CURVE_STEPS], float place) {
	unsigned below = (unsigned)place;
	if (below >= CURVE_STEPS - 1) {
		return curve[CURVE_STEPS - 1];
	}
	return curve[below] + (curve[below + 1] - curve[below]) * (place - (float)below);
}

static float curve_gain(const struct source *source, uint64_t frame) {
	const struct mix_client *client = source->client;
	float level = source->controls.now.level;
	if (source->curve == CURVE_SONG) {
		return curve_at(client->curves.song, level);
	}
	return curve_at(client->curves.effect, level) * ramp_at(&client->effect_master, frame);
}

static ALWAYS_INLINE void look(struct mixer *mixer, struct source *source, uint64_t frame,
			       struct outlook *outlook) {
	struct mix_client *client = source->client;
	const struct voice_params *params = &source->controls.now;
	if (source->controls.moving) {
		controls_evaluate(&source->controls, frame, mixer->clock);
	}
	float gain = params->gain * source_fade_at(source, frame) *
		     buses_gain(&client->buses, source->bus, frame);
	if (source->bus != BUS_MASTER) {
		gain *= ramp_at(&mixer->volumes[source->bus], frame);
	}
	if (source->curve != CURVE_NONE) {
		gain *= curve_gain(source, frame);
	}
	outlook->is_point = params->placement == PLACED_BY_POSITION;
	if (outlook->is_point) {
		listener_locate(&client->listener, params, frame, mixer->clock, &outlook->location);
		gain *= outlook->location.gain;
	}
	bool sends = mixer->reverb_on[params->reverb_unit] &&
		     !(source->cut_sends & SEND_PLANES(params->reverb_unit));
	outlook->params = params;
	outlook->gain = gain;
	outlook->master = ramp_at(&mixer->volumes[BUS_MASTER], frame);
	outlook->send = sends ? params->reverb : 0;
	outlook->is_mono = buses_include(client->buses.mono, source->bus);
}

float gains_loudness(struct mixer *mixer, struct source *source) {
	struct outlook outlook;
	look(mixer, source, mixer->clock, &outlook);
	return outlook.gain;
}

static bool has_constant_power(const struct source *source, const struct channel_map *map) {
	return map->count == 1 && source->controls.now.pan_law == PAN_POWER && !source->music &&
	       source->curve == CURVE_NONE;
}

static struct sides sides_of(const struct source *source, const struct channel_map *map) {
	const struct voice_params *params = &source->controls.now;
	struct sides sides = sides_of_pan(params->pan, has_constant_power(source, map));
	if (source->curve == CURVE_EFFECT) {
		sides.left *= curve_at(source->client->curves.left, params->balance);
		sides.right *= curve_at(source->client->curves.right, params->balance);
	}
	return sides;
}

// On a mono bus every sound is one channel in the middle, at the level that it would have there.
static void place_in_middle(const struct panner *panner, const struct source *source,
			    const struct channel_map *map, float gain,
			    struct channel_gains *gains) {
	static const struct channel_map one_channel = {1, {SPEAKER_FC}};
	const struct voice_params *params = &source->controls.now;
	if (params->placement == PLACED_BY_SPEAKERS) {
		float power = 0;
		for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
			power += params->speakers[speaker] * params->speakers[speaker];
		}
		gain *= sqrtf(power);
	}
	bool constant_power = params->placement != PLACED_BY_PAN || has_constant_power(source, map);
	panner_pan(panner, &one_channel, 0, sides_of_pan(0, constant_power), gain, gains);
}

static inline void place(const struct panner *panner, const struct source *source,
			 const struct outlook *outlook, const struct channel_map *map,
			 unsigned channel, float gain, struct channel_gains *gains) {
	if (outlook->is_mono) {
		place_in_middle(panner, source, map, gain * channel_mono_weight(map, channel),
				gains);
	} else if (outlook->is_point) {
		gain *= map->count == 1 ? 1 : channel_mono_weight(map, channel);
		panner_point(panner, outlook->location.position, outlook->location.spread, gain,
			     gains);
	} else if (outlook->params->placement == PLACED_BY_SPEAKERS) {
		panner_assign(panner, map, channel, outlook->params->speakers, gain, gains);
	} else {
		panner_pan(panner, map, channel, sides_of(source, map), gain, gains);
	}
}

static bool goes_through_hrtf(const struct mixer *mixer, const struct outlook *outlook) {
	return mixer->uses_hrtf && outlook->is_point && !outlook->is_mono;
}

static bool is_upmixed(const struct mixer *mixer, const struct source *source,
		       const struct channel_map *map) {
	return mixer->upmix && (source->music || source->bus == BUS_MUSIC) && map->count <= 2 &&
	       source->controls.now.placement == PLACED_BY_PAN;
}

static void set_input_goals(struct mixer *mixer, const struct source *source,
			    const struct outlook *outlook, struct source_input *input, float gain) {
	const struct channel_map *map = &input->map;
	for (unsigned channel = 0; channel < map->count; channel++) {
		struct channel_gains gains = {0};
		float dry = gain * outlook->master;
		if (goes_through_hrtf(mixer, outlook)) {
			channel_gains_add(&gains, PLANE_HRTF,
					  dry * channel_mono_weight(map, channel));
		} else {
			place(&mixer->panner, source, outlook, map, channel, dry, &gains);
		}
		if (is_upmixed(mixer, source, map)) {
			panner_upmix(&mixer->panner, &gains);
		}
		if (outlook->send > 0) {
			struct channel_gains pair = {0};
			place(&mixer->send_panner, source, outlook, map, channel,
			      gain * outlook->send, &pair);
			unsigned left = SEND_PLANE(outlook->params->reverb_unit);
			channel_gains_add(&gains, left, pair.gains[SPEAKER_FL]);
			channel_gains_add(&gains, left + 1, pair.gains[SPEAKER_FR]);
		}
		gain_ramp_set_goals(&input->gain_ramps[channel], &gains,
				    source_target(mixer, source)->planes);
	}
}

static void set_filter_goals(const struct mixer *mixer, struct source *source,
			     const struct outlook *outlook) {
	const struct voice_params *params = outlook->params;
	struct voice_filters *filters = source->filters;
	if (!source->is_occluded && params->occlusion + params->obstruction > 0) {
		source->is_occluded = true;
		source->fast_path = false;
		filters->direct_loss.now = filters->send_loss.now = 0;
		occlusion_filter_reset(&filters->direct);
		occlusion_filter_reset(&filters->send);
	}
	if (source->is_occluded) {
		// An obstacle in the same room leaves the way to its walls open.
		filters->direct_loss.goal = params->occlusion + params->obstruction;
		filters->send_loss.goal = params->occlusion;
	}
	if (goes_through_hrtf(mixer, outlook)) {
		source->binaural = true;
		source->fast_path = false;
		memcpy(filters->direction, outlook->location.position, sizeof(filters->direction));
		filters->spread = outlook->location.inside;
	}
}

static NOINLINE void set_all_goals(struct mixer *mixer, struct source *source,
				   const struct outlook *outlook) {
	float gain = source->paused ? 0 : outlook->gain;
	for (unsigned i = 0; i < source->input_count; i++) {
		set_input_goals(mixer, source, outlook, &source->inputs[i],
				source->music ? gain * outlook->params->stems[i] : gain);
	}
	if (!source->music) {
		set_filter_goals(mixer, source, outlook);
	}
}

// The commonest change of all: a plain point has moved, but is between the same two speakers.
static inline bool move_between_speakers(const struct mixer *mixer, struct source *source,
					 const struct outlook *outlook) {
	if (!source->fast_path || !outlook->is_point || outlook->location.spread > 0 ||
	    outlook->send > 0 || outlook->is_mono || mixer->uses_hrtf || source->paused ||
	    outlook->params->occlusion + outlook->params->obstruction > 0) {
		return false;
	}
	struct pair pair = panner_pair(&mixer->panner, outlook->location.position);
	float gain = outlook->gain * outlook->master;
	return gain_ramp_set_pair(source->inputs[0].gain_ramps, pair.from, pair.from_gain * gain,
				  pair.to, pair.to_gain * gain);
}

static void set_goals_at(struct mixer *mixer, struct source *source, uint64_t frame) {
	struct outlook outlook;
	look(mixer, source, frame, &outlook);
	source->pitch.goal =
		outlook.params->pitch * (outlook.is_point ? outlook.location.pitch : 1);
	if (!move_between_speakers(mixer, source, &outlook)) {
		set_all_goals(mixer, source, &outlook);
	}
}

// Until when anything that shapes a source's gains is being smoothed or ramped.
struct unrest {
	uint64_t smoothing, levels, space;
};

static inline struct unrest unrest_of(const struct mixer *mixer, const struct source *source) {
	const struct motion *own = &source->controls.levels, *buses = &source->client->buses.motion;
	struct unrest unrest = {
		.smoothing = later(later(own->smooth_until, buses->smooth_until),
				   mixer->volume_motion.smooth_until),
		.levels = later(later(own->ramp_until, buses->ramp_until),
				later(mixer->volume_motion.ramp_until, source->fade.end)),
	};
	if (source->controls.now.placement == PLACED_BY_POSITION) {
		const struct motion *point = &source->controls.space;
		const struct motion *listener = &source->client->listener.controls.motion;
		unrest.smoothing =
			later(unrest.smoothing, later(point->smooth_until, listener->smooth_until));
		unrest.space = later(point->ramp_until, listener->ramp_until);
	}
	return unrest;
}

static inline void glide_until(struct mixer *mixer, struct source *source, uint64_t block,
			       uint64_t end, struct unrest unrest) {
	set_goals_at(mixer, source, end);
	source->ramp_blocks = (unsigned)((end - block) / MIX_BLOCK);
	source->next_update = later(unrest.levels, unrest.space) > end ? end : MIX_NEVER;
}

void gains_update(struct mixer *mixer, struct source *source, uint64_t block) {
	struct unrest unrest = unrest_of(mixer, source);
	uint64_t end = block + MIX_BLOCK;
	if (unrest.smoothing > block) {
		end = unrest.smoothing;
	} else if (unrest.levels <= block && unrest.space > block) {
		end = earlier(block + SPACE_STRIDE, grid_ceiling(unrest.space));
	}
	glide_until(mixer, source, block, later(earlier(end, source->silent_at), block + MIX_BLOCK),
		    unrest);
}

void gains_start(struct mixer *mixer, struct source *source, uint64_t frame) {
	set_goals_at(mixer, source, frame);
	for (unsigned i = 0; i < source->input_count; i++) {
		struct source_input *input = &source->inputs[i];
		for (unsigned channel = 0; channel < input->map.count; channel++) {
			gain_ramp_settle(&input->gain_ramps[channel]);
		}
	}
	source->pitch.now = source->block_pitch = source->pitch.goal;
	if (source->is_occluded) {
		struct voice_filters *filters = source->filters;
		filters->direct_loss.now = filters->direct_loss.goal;
		filters->send_loss.now = filters->send_loss.goal;
	}
	source->next_update = MIX_NEVER;
	struct unrest unrest = unrest_of(mixer, source);
	if (later(unrest.levels, unrest.space) > frame) {
		uint64_t block = grid_floor(frame);
		glide_until(mixer, source, block, block + MIX_BLOCK, unrest);
	}
}
