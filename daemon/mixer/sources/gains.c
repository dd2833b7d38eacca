#include "mixer/sources/gains.h"

// A point that moves along a ramp is placed this often, and its gains go straight in between.
#define SPACE_STRIDE (UINT64_C(4) * MIX_BLOCK)

// What all the channels of a source share on one frame.
struct outlook {
	const struct voice_params *params;
	float gain;         // without the operator's master volume
	float master, send; // what the speakers and the reverb get of that
	bool is_point, is_mono;
	struct bearing bearing;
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
		listener_locate(&client->listener, params, frame, mixer->clock, &outlook->bearing);
		gain *= outlook->bearing.gain;
	}
	bool sends = mixer->outlet.reverb_on[params->reverb_unit] &&
		     !(source->cut_sends & SEND_PLANES(params->reverb_unit));
	outlook->params = params;
	outlook->gain = gain;
	outlook->master = ramp_at(&mixer->volumes[BUS_MASTER], frame);
	outlook->send = sends ? params->reverb : 0;
	outlook->is_mono = buses_include(client->buses.mono, source->bus);
}

float aim_loudness(struct mixer *mixer, struct source *source) {
	struct outlook outlook;
	look(mixer, source, mixer->clock, &outlook);
	return outlook.gain;
}

static bool has_constant_power(const struct source *source, const struct channel_map *map) {
	return map->count == 1 && source->controls.now.pan_law == PAN_POWER && !source->deck &&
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
static void place_in_middle(const struct room *room, const struct source *source,
			    const struct channel_map *map, float gain, struct row *row) {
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
	room_pan(room, &one_channel, 0, sides_of_pan(0, constant_power), gain, row);
}

static inline void place(const struct room *room, const struct source *source,
			 const struct outlook *outlook, const struct channel_map *map,
			 unsigned channel, float gain, struct row *row) {
	if (outlook->is_mono) {
		place_in_middle(room, source, map, gain * channel_mono_weight(map, channel), row);
	} else if (outlook->is_point) {
		gain *= map->count == 1 ? 1 : channel_mono_weight(map, channel);
		room_point(room, outlook->bearing.position, outlook->bearing.spread, gain, row);
	} else if (outlook->params->placement == PLACED_BY_SPEAKERS) {
		room_assign(room, map, channel, outlook->params->speakers, gain, row);
	} else {
		room_pan(room, map, channel, sides_of(source, map), gain, row);
	}
}

static bool goes_through_hrtf(const struct mixer *mixer, const struct outlook *outlook) {
	return mixer->uses_hrtf && outlook->is_point && !outlook->is_mono;
}

static bool is_upmixed(const struct mixer *mixer, const struct source *source,
		       const struct channel_map *map) {
	return mixer->upmix && (source->deck || source->bus == BUS_MUSIC) && map->count <= 2 &&
	       source->controls.now.placement == PLACED_BY_PAN;
}

static void aim_strand(struct mixer *mixer, const struct source *source,
		       const struct outlook *outlook, struct strand *strand, float gain) {
	const struct channel_map *map = &strand->map;
	for (unsigned channel = 0; channel < map->count; channel++) {
		struct row row = {0};
		float dry = gain * outlook->master;
		if (goes_through_hrtf(mixer, outlook)) {
			row_add(&row, PLANE_EARS, dry * channel_mono_weight(map, channel));
		} else {
			place(&mixer->room, source, outlook, map, channel, dry, &row);
		}
		if (is_upmixed(mixer, source, map)) {
			room_upmix(&mixer->room, &row);
		}
		if (outlook->send > 0) {
			struct row pair = {0};
			place(&mixer->send_room, source, outlook, map, channel,
			      gain * outlook->send, &pair);
			unsigned left = SEND_PLANE(outlook->params->reverb_unit);
			row_add(&row, left, pair.gains[SPEAKER_FL]);
			row_add(&row, left + 1, pair.gains[SPEAKER_FR]);
		}
		lane_aim(&strand->lanes[channel], &row, mixer->canvas.planes);
	}
}

static void aim_colour(const struct mixer *mixer, struct source *source,
		       const struct outlook *outlook) {
	const struct voice_params *params = outlook->params;
	struct colour *colour = source->colour;
	if (!source->muffled && params->occlusion + params->obstruction > 0) {
		source->muffled = true;
		source->plain = false;
		colour->direct_loss.now = colour->send_loss.now = 0;
		muffle_reset(&colour->direct);
		muffle_reset(&colour->send);
	}
	if (source->muffled) {
		// An obstacle in the same room leaves the way to its walls open.
		colour->direct_loss.goal = params->occlusion + params->obstruction;
		colour->send_loss.goal = params->occlusion;
	}
	if (goes_through_hrtf(mixer, outlook)) {
		source->binaural = true;
		source->plain = false;
		memcpy(colour->direction, outlook->bearing.position, sizeof(colour->direction));
		colour->spread = outlook->bearing.inside;
	}
}

static NOINLINE void aim_strands(struct mixer *mixer, struct source *source,
				 const struct outlook *outlook) {
	float gain = source->paused ? 0 : outlook->gain;
	for (unsigned i = 0; i < source->strand_count; i++) {
		aim_strand(mixer, source, outlook, &source->strands[i],
			   source->deck ? gain * outlook->params->stems[i] : gain);
	}
	if (!source->deck) {
		aim_colour(mixer, source, outlook);
	}
}

// The commonest change of all: a plain point has moved, but is between the same two speakers.
static inline bool aim_between_speakers(const struct mixer *mixer, struct source *source,
					const struct outlook *outlook) {
	if (!source->plain || !outlook->is_point || outlook->bearing.spread > 0 ||
	    outlook->send > 0 || outlook->is_mono || mixer->uses_hrtf || source->paused ||
	    outlook->params->occlusion + outlook->params->obstruction > 0) {
		return false;
	}
	struct pair pair = room_pair(&mixer->room, outlook->bearing.position);
	float gain = outlook->gain * outlook->master;
	return lane_aim_pair(source->strands[0].lanes, pair.from, pair.from_gain * gain, pair.to,
			     pair.to_gain * gain);
}

static void aim_at(struct mixer *mixer, struct source *source, uint64_t frame) {
	struct outlook outlook;
	look(mixer, source, frame, &outlook);
	source->pitch.goal = outlook.params->pitch * (outlook.is_point ? outlook.bearing.pitch : 1);
	if (!aim_between_speakers(mixer, source, &outlook)) {
		aim_strands(mixer, source, &outlook);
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
	aim_at(mixer, source, end);
	source->glide_blocks = (unsigned)((end - block) / MIX_BLOCK);
	source->next_look = later(unrest.levels, unrest.space) > end ? end : MIX_NEVER;
}

void aim_glide(struct mixer *mixer, struct source *source, uint64_t block) {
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

void aim_start(struct mixer *mixer, struct source *source, uint64_t frame) {
	aim_at(mixer, source, frame);
	for (unsigned i = 0; i < source->strand_count; i++) {
		struct strand *strand = &source->strands[i];
		for (unsigned channel = 0; channel < strand->map.count; channel++) {
			lane_settle(&strand->lanes[channel]);
		}
	}
	source->pitch.now = source->block_pitch = source->pitch.goal;
	if (source->muffled) {
		struct colour *colour = source->colour;
		colour->direct_loss.now = colour->direct_loss.goal;
		colour->send_loss.now = colour->send_loss.goal;
	}
	source->next_look = MIX_NEVER;
	struct unrest unrest = unrest_of(mixer, source);
	if (later(unrest.levels, unrest.space) > frame) {
		uint64_t block = grid_floor(frame);
		glide_until(mixer, source, block, block + MIX_BLOCK, unrest);
	}
}
