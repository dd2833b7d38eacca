#include "mixer/sources/gains.h"

#include "mixer/sources/publish.h"
#include "mixer/sources/source.h"

// A point that moves along a ramp is located this often, and its gains are interpolated in between.
#define SPATIAL_UPDATE_FRAMES (UINT64_C(4) * MIX_BLOCK)

// The factors of a source's gains on one frame, which all its channels share.
struct gain_factors {
	const struct voice_params *params;
	float gain, send_gain; // without the operator's master volume; they differ by distance
	float master, send;    // what the speakers and the reverb get of those
	float audible;         // below 1 for a pause, and 0 for a virtual voice
	bool is_point, is_mono;
	struct location location;
};

static float curve_at(const float curve[CURVE_STEPS], float position) {
	unsigned below = (unsigned)position;
	if (below >= CURVE_STEPS - 1) {
		return curve[CURVE_STEPS - 1];
	}
	return curve[below] + (curve[below + 1] - curve[below]) * (position - (float)below);
}

static float curve_gain(const struct source *source, uint64_t frame) {
	const struct mix_client *client = source->client;
	float level = source->controls.now.level;
	if (source->curve == CURVE_SONG) {
		return curve_at(client->curves.song, level);
	}
	return curve_at(client->curves.effect, level) * ramp_at(&client->effect_master, frame);
}

// The product of all gains, given the voice's own and that of its distance and cone.
static ALWAYS_INLINE float total_gain(const struct mixer *mixer, const struct source *source,
				      uint64_t frame, float own, float spatial) {
	const struct voice_params *params = &source->controls.now;
	float placed = own * spatial;
	if (params->placement == PLACED_BY_POSITION &&
	    (placed > params->max_gain || placed < params->min_gain)) {
		own = fminf(fmaxf(placed, params->min_gain), params->max_gain);
		spatial = 1;
	}
	float gain = own * source_fade_at(source, frame) *
		     buses_gain(&source->client->buses, source->bus, frame);
	enum bus standard_bus = source->client->buses.standard[source->bus];
	if (standard_bus != BUS_MASTER) {
		gain *= ramp_at(&mixer->volumes[standard_bus], frame) *
			ramp_at(&source->client->volumes[standard_bus], frame);
	}
	gain *= ramp_at(&source->client->volumes[BUS_MASTER], frame);
	if (source->curve != CURVE_NONE) {
		gain *= curve_gain(source, frame);
	}
	return gain * spatial;
}

static NOINLINE float send_gain_of_point(const struct mixer *mixer, const struct source *source,
					 uint64_t frame, const struct location *location) {
	const struct voice_params *params = &source->controls.now;
	return total_gain(mixer, source, frame, params->gain * (1 + source->deviation.gain),
			  listener_send_gain(&source->client->listener, params, location));
}

static ALWAYS_INLINE void evaluate_factors(struct mixer *mixer, struct source *source,
					   uint64_t frame, struct gain_factors *factors) {
	struct mix_client *client = source->client;
	const struct voice_params *params = &source->controls.now;
	if (source->controls.moving) {
		controls_evaluate(&source->controls, frame, mixer->clock);
	}
	factors->is_point = params->placement == PLACED_BY_POSITION;
	if (factors->is_point) {
		listener_locate(&client->listener, params, frame, mixer->clock, &factors->location);
	}
	float gain = total_gain(mixer, source, frame, params->gain * (1 + source->deviation.gain),
				factors->is_point ? factors->location.gain : 1);
	bool sends = source->partition->reverb_on[params->reverb_unit] &&
		     !(source->cut_sends & SEND_PLANES(params->reverb_unit));
	factors->params = params;
	factors->gain = gain;
	factors->audible = source->slot == MIX_VIRTUAL ? 0 : ramp_at(&source->audible, frame);
	factors->master = ramp_at(&mixer->volumes[BUS_MASTER], frame) * params->direct;
	factors->send = sends ? params->reverb : 0;
	factors->send_gain = factors->is_point && factors->send > 0 && send_has_own_rolloff(params)
				     ? send_gain_of_point(mixer, source, frame, &factors->location)
				     : gain;
	factors->is_mono = buses_include(client->buses.mono, source->bus);
}

float gains_loudness(struct mixer *mixer, struct source *source) {
	struct gain_factors factors;
	evaluate_factors(mixer, source, mixer->clock, &factors);
	return factors.gain;
}

static bool has_constant_power(const struct source *source, const struct channel_map *map) {
	return map->count == 1 && source->controls.now.pan_law == PAN_POWER && !source->music &&
	       source->curve == CURVE_NONE;
}

static struct sides side_gains_of(const struct source *source, const struct channel_map *map) {
	const struct voice_params *params = &source->controls.now;
	struct sides sides = sides_of_pan(params->pan, has_constant_power(source, map));
	if (source->curve == CURVE_EFFECT) {
		sides.left *= curve_at(source->client->curves.left, params->balance);
		sides.right *= curve_at(source->client->curves.right, params->balance);
	}
	return sides;
}

// On a mono bus every sound is one channel in the middle, at the level that it would have there.
static void pan_to_centre(const struct panner *panner, const struct source *source,
			  const struct channel_map *map, float gain, struct channel_gains *gains) {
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

static const struct panner *panner_of(const struct mixer *mixer, const struct source *source) {
	return source_has_headphones(mixer, source) ? &mixer->headphone_panner
						    : &source_output(mixer, source)->panner;
}

static bool is_cardioid(const struct mixer *mixer, const struct source *source) {
	return source->client->listener.controls.now.cardioid &&
	       panner_of(mixer, source)->is_stereo;
}

static inline void pan_channel(const struct panner *panner, const struct source *source,
			       const struct gain_factors *factors, const struct channel_map *map,
			       unsigned channel, float gain, struct channel_gains *gains) {
	if (factors->is_mono) {
		pan_to_centre(panner, source, map, gain * channel_mono_weight(map, channel), gains);
	} else if (factors->is_point) {
		gain *= map->count == 1 ? 1 : channel_mono_weight(map, channel);
		panner_point(panner, factors->location.position, factors->location.spread, gain,
			     gains);
	} else if (factors->params->placement == PLACED_BY_SPEAKERS) {
		panner_assign(panner, map, channel, factors->params->speakers, gain, gains);
	} else {
		panner_pan(panner, map, channel, side_gains_of(source, map), gain, gains);
	}
}

static inline bool has_hrtf(const struct mixer *mixer, const struct source *source) {
	return source_output(mixer, source)->uses_hrtf || source_has_headphones(mixer, source);
}

static bool goes_through_hrtf(const struct mixer *mixer, const struct source *source,
			      const struct gain_factors *factors) {
	return has_hrtf(mixer, source) && factors->is_point && !factors->is_mono;
}

static bool is_upmixed(const struct mixer *mixer, const struct source *source,
		       const struct channel_map *map) {
	return source_output(mixer, source)->upmix &&
	       (source->music || source->client->buses.standard[source->bus] == BUS_MUSIC) &&
	       map->count <= 2 && source->controls.now.placement == PLACED_BY_PAN;
}

static void set_input_goals(struct mixer *mixer, const struct source *source,
			    const struct gain_factors *factors, struct source_input *input,
			    float stem_gain) {
	const struct channel_map direct = channel_map_direct(input->map), *map = &direct;
	for (unsigned channel = 0; channel < map->count; channel++) {
		struct channel_gains gains = {0};
		float dry = factors->gain * factors->audible * stem_gain * factors->master;
		if (goes_through_hrtf(mixer, source, factors)) {
			channel_gains_add(&gains, PLANE_HRTF,
					  dry * channel_mono_weight(map, channel));
		} else if (factors->is_point && !factors->is_mono && is_cardioid(mixer, source)) {
			struct pair pair = panner_cardioid_pair(factors->location.position,
								factors->location.inside);
			dry *= channel_mono_weight(map, channel);
			channel_gains_add(&gains, pair.from, pair.from_gain * dry);
			channel_gains_add(&gains, pair.to, pair.to_gain * dry);
		} else {
			pan_channel(panner_of(mixer, source), source, factors, map, channel, dry,
				    &gains);
		}
		if (is_upmixed(mixer, source, map)) {
			panner_upmix(panner_of(mixer, source), &gains);
		}
		struct gain_ramp *ramp = &input->gain_ramps[channel];
		if (input->map.has_own_send) {
			gain_ramp_set_goals(ramp, &gains, source_target(source)->planes);
			gains = (struct channel_gains){0};
			ramp += map->count;
		}
		if (factors->send > 0) {
			struct channel_gains pair = {0};
			float wet =
				factors->send_gain * factors->audible * stem_gain * factors->send;
			pan_channel(&mixer->send_panner, source, factors, map, channel, wet, &pair);
			unsigned left = SEND_PLANE(factors->params->reverb_unit);
			channel_gains_add(&gains, left, pair.gains[SPEAKER_FL]);
			channel_gains_add(&gains, left + 1, pair.gains[SPEAKER_FR]);
		}
		gain_ramp_set_goals(ramp, &gains, source_target(source)->planes);
	}
}

// The dB lost at 5 kHz on the way to both the speakers and the reverb.
static inline float shared_loss(const struct gain_factors *factors) {
	return factors->params->occlusion + (factors->is_point ? factors->location.loss : 0);
}

static inline bool has_loss(const struct gain_factors *factors) {
	return shared_loss(factors) + factors->params->obstruction + factors->params->exclusion > 0;
}

static inline void set_hrtf_direction(struct voice_filters *filters,
				      const struct location *location) {
	memcpy(filters->direction, location->position, sizeof(filters->direction));
	filters->spread = location->inside;
}

static void set_filter_goals(const struct mixer *mixer, struct source *source,
			     const struct gain_factors *factors) {
	const struct voice_params *params = factors->params;
	struct voice_filters *filters = source->filters;
	if (!source->is_occluded && has_loss(factors)) {
		source->is_occluded = true;
		source->fast_path = false;
		filters->direct_loss.now = filters->send_loss.now = 0;
		occlusion_filter_reset(&filters->direct);
		occlusion_filter_reset(&filters->send);
	}
	if (source->is_occluded) {
		// An obstacle in the same room does not block the path to its walls.
		filters->direct_loss.goal = shared_loss(factors) + params->obstruction;
		filters->send_loss.goal = shared_loss(factors) + params->exclusion;
	}
	if (factors->is_point && goes_through_hrtf(mixer, source, factors)) {
		source->fast_path &= source->binaural;
		source->binaural = true;
		set_hrtf_direction(filters, &factors->location);
	}
}

static NOINLINE void set_all_goals(struct mixer *mixer, struct source *source,
				   const struct gain_factors *factors) {
	for (unsigned i = 0; i < source->input_count; i++) {
		set_input_goals(mixer, source, factors, &source->inputs[i],
				source->music ? factors->params->stems[i] : 1);
	}
	if (source->music) {
		source->music->gain = factors->gain * factors->audible * factors->master;
	} else {
		set_filter_goals(mixer, source, factors);
	}
}

// A pair that names one speaker twice has all its gain in `from`.
static inline plane_set put_pair(struct channel_gains *gains, unsigned first_plane,
				 struct pair pair, float gain) {
	gains->gains[first_plane + pair.to] = pair.to_gain * gain;
	gains->gains[first_plane + pair.from] = pair.from_gain * gain;
	return (PLANE_BIT(pair.from) | PLANE_BIT(pair.to)) << first_plane;
}

// A fast path for the commonest change: a point has moved, but reaches the same planes.
static inline bool update_point(const struct mixer *mixer, struct source *source,
				const struct gain_factors *factors) {
	const struct location *location = &factors->location;
	bool sends = factors->send > 0;
	if (!source->fast_path || !factors->is_point || factors->is_mono || factors->audible < 1 ||
	    factors->gain == 0 || has_loss(factors) || (sends && location->spread > 0)) {
		return false;
	}
	const struct panner *panner = &source_output(mixer, source)->panner;
	float dry = factors->gain * factors->master, azimuth = panner_azimuth(location->position);
	struct channel_gains gains;
	if (has_hrtf(mixer, source)) {
		set_hrtf_direction(source->filters, location);
		gains.used = PLANE_BIT(PLANE_HRTF);
		gains.gains[PLANE_HRTF] = dry;
	} else if (is_cardioid(mixer, source)) {
		gains.used = put_pair(
			&gains, 0, panner_cardioid_pair(location->position, location->inside), dry);
	} else if (location->spread == 0 && panner->arc_count) {
		gains.used = put_pair(&gains, 0, panner_pair(panner, azimuth), dry);
	} else {
		return false;
	}
	if (sends) {
		static_assert(SPEAKER_FL == 0 && SPEAKER_FR == 1, "as the two planes of a send");
		gains.used |= put_pair(&gains, SEND_PLANE(factors->params->reverb_unit),
				       panner_pair(&mixer->send_panner, azimuth),
				       factors->send_gain * factors->send);
	}
	return gain_ramp_update_goals(source->inputs[0].gain_ramps, &gains);
}

static void compute_goals(struct mixer *mixer, struct source *source, uint64_t frame) {
	struct gain_factors factors;
	evaluate_factors(mixer, source, frame, &factors);
	float pitch = factors.params->pitch * (1 + source->deviation.pitch) *
		      (factors.is_point ? factors.location.pitch : 1);
	if (pitch != source->pitch.goal) {
		source->pitch.goal = pitch;
		publish_note_change(mixer, source);
	}
	if (!update_point(mixer, source, &factors)) {
		set_all_goals(mixer, source, &factors);
	}
}

// The frames until which anything that affects a source's gains is smoothed or ramped.
struct change_ends {
	uint64_t smoothing, levels, space;
};

static inline struct change_ends change_ends_of(const struct mixer *mixer,
						const struct source *source) {
	const struct motion *own = &source->controls.levels, *buses = &source->client->buses.motion;
	struct change_ends ends = {
		.smoothing = later(later(own->smooth_until, buses->smooth_until),
				   mixer->volume_motion.smooth_until),
		.levels = later(later(own->ramp_until, buses->ramp_until),
				later(mixer->volume_motion.ramp_until, source->fade.end)),
	};
	if (source->controls.now.placement == PLACED_BY_POSITION) {
		const struct motion *point = &source->controls.space;
		const struct motion *listener = &source->client->listener.controls.motion;
		ends.smoothing =
			later(ends.smoothing, later(point->smooth_until, listener->smooth_until));
		ends.space = later(point->ramp_until, listener->ramp_until);
	}
	return ends;
}

static inline void start_ramp(struct mixer *mixer, struct source *source, uint64_t block_start,
			      uint64_t end, struct change_ends ends) {
	compute_goals(mixer, source, end);
	source->ramp_blocks = (unsigned)((end - block_start) / MIX_BLOCK);
	source->next_update = later(ends.levels, ends.space) > end ? end : MIX_NEVER;
}

void gains_update(struct mixer *mixer, struct source *source, uint64_t block_start) {
	struct change_ends ends = change_ends_of(mixer, source);
	uint64_t end = block_start + MIX_BLOCK;
	if (ends.smoothing > block_start) {
		end = ends.smoothing;
	} else if (ends.levels <= block_start && ends.space > block_start) {
		end = earlier(block_start + SPATIAL_UPDATE_FRAMES, grid_ceiling(ends.space));
	}
	start_ramp(mixer, source, block_start,
		   later(earlier(end, source->silent_at), block_start + MIX_BLOCK), ends);
}

void gains_start(struct mixer *mixer, struct source *source, uint64_t frame) {
	compute_goals(mixer, source, frame);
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
	struct change_ends ends = change_ends_of(mixer, source);
	if (later(ends.levels, ends.space) > frame) {
		uint64_t block_start = grid_floor(frame);
		start_ramp(mixer, source, block_start, block_start + MIX_BLOCK, ends);
	}
}
