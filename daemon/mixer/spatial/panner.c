#include "mixer/spatial/panner.h"

#include <math.h>

#include "mixer/spatial/fold.h"

#define HALF_POWER ((float)M_SQRT1_2)
#define UPMIX_GAIN HALF_POWER
#define SPREAD_MIN 1e-9F       // below -90 dB, not worth mixing into every speaker
#define CARDIOID_FRONT 0.0957F // what a point gains straight ahead, and loses behind
#define ONE(name) SPEAKER_BIT(SPEAKER_##name)
#define LEFT_SIDE (ONE(FL) | ONE(RL) | ONE(SL))
#define RIGHT_SIDE (ONE(FR) | ONE(RR) | ONE(SR))

struct speaker_angle {
	enum speaker speaker;
	float degrees; // clockwise from straight ahead
};

#define AT(name, degrees) \
	{ SPEAKER_##name, degrees }

// Each stereo speaker is listed at two angles, so that it alone plays everything between them.
static const struct {
	unsigned count;
	struct speaker_angle angles[SPEAKER_COUNT];
} rings[LAYOUT_COUNT] = {
	[LAYOUT_MONO] = {1, {AT(FC, 0)}},
	[LAYOUT_STEREO] = {4, {AT(FR, 30), AT(FR, 150), AT(FL, 210), AT(FL, 330)}},
	[LAYOUT_HEADPHONES] = {2, {AT(FR, 90), AT(FL, 270)}},
	[LAYOUT_QUAD] = {4, {AT(FR, 45), AT(RR, 135), AT(RL, 225), AT(FL, 315)}},
	[LAYOUT_5_1] = {5, {AT(FC, 0), AT(FR, 30), AT(RR, 110), AT(RL, 250), AT(FL, 330)}},
	[LAYOUT_7_1] = {7,
			{AT(FC, 0), AT(FR, 30), AT(SR, 90), AT(RR, 150), AT(RL, 210), AT(SL, 270),
			 AT(FL, 330)}},
};

struct pair panner_cardioid_pair(const float position[3], float inside) {
	double x = position[0], y = position[1], z = position[2];
	double flat = sqrt(x * x + z * z), length = sqrt(x * x + y * y + z * z);
	if (z > 0) {
		// In front the azimuth is widened by half, so that 60 degrees is in one speaker.
		double cosine = sqrt((1 + z / flat) / 2), sine = x / (2 * flat * cosine);
		double ahead = z * cosine - x * sine;
		x = ahead > 0 ? x * cosine + z * sine : copysign(flat, x);
		z = ahead > 0 ? ahead : 0;
	}
	double scale = length > 0 ? (1 - inside) / length : 0;
	float middle = 0.5F + CARDIOID_FRONT * (float)(z * scale), side = (float)(x * scale) / 2;
	float left = middle - side, right = middle + side;
	return (struct pair){SPEAKER_FL, SPEAKER_FR, left > 0 ? left : 0, right > 0 ? right : 0};
}

static void pan_to_angle(const struct panner *panner, float turns, float spread, float gain,
			 struct channel_gains *gains) {
	if (!panner->arc_count) {
		return;
	}
	struct pair pair = panner_pair(panner, turns);
	float from = pair.from_gain, to = pair.to_gain;
	if (spread < SPREAD_MIN) {
		channel_gains_add(gains, pair.from, from * gain);
		channel_gains_add(gains, pair.to, to * gain);
		return;
	}
	float even = spread * panner->even_share, diffuse_gain = sqrtf(even) * gain;
	for_each_bit(speaker, panner->ring & ~SPEAKER_BIT(pair.from) & ~SPEAKER_BIT(pair.to)) {
		channel_gains_add(gains, speaker, diffuse_gain);
	}
	channel_gains_add(gains, pair.from, sqrtf(even + (1 - spread) * from * from) * gain);
	if (pair.to != pair.from) {
		channel_gains_add(gains, pair.to, sqrtf(even + (1 - spread) * to * to) * gain);
	}
}

static void build_ring(struct panner *panner, enum layout layout) {
	for (unsigned i = 0; i < rings[layout].count; i++) {
		struct speaker_angle angle = rings[layout].angles[i];
		if (panner->ring & SPEAKER_BIT(angle.speaker)) {
			panner->arcs[panner->arc_count++] =
				(struct arc){.start = angle.degrees / 360, .from = angle.speaker};
		}
	}
	for (unsigned i = 0; i < panner->arc_count; i++) {
		struct arc *arc = &panner->arcs[i],
			   *next = &panner->arcs[(i + 1) % panner->arc_count];
		arc->to = next->from;
		float width = next->start - arc->start + (next > arc ? 0.0F : 1.0F);
		arc->per_turn = arc->from == arc->to ? 0 : 1 / width;
	}
	panner->even_share = panner->ring ? 1.0F / __builtin_popcount(panner->ring) : 0;
}

// A disabled speaker's signal is panned as a point at that speaker's angle.
static void pan_to_speaker_angle(const struct panner *panner, enum layout layout,
				 enum speaker speaker, float gain, struct channel_gains *gains) {
	for (unsigned i = 0; i < rings[layout].count; i++) {
		if (rings[layout].angles[i].speaker == speaker) {
			pan_to_angle(panner, rings[layout].angles[i].degrees / 360, 0, gain, gains);
			return;
		}
	}
}

void panner_init(struct panner *panner, enum layout layout, speaker_set disabled) {
	speaker_set speakers = layout_speakers(layout);
	// A subwoofer has no angle.
	layout = layout == LAYOUT_2_1 ? LAYOUT_STEREO : layout == LAYOUT_4_1 ? LAYOUT_QUAD : layout;
	*panner = (struct panner){
		.is_mono = layout == LAYOUT_MONO,
		.is_stereo = layout == LAYOUT_STEREO && !(disabled & speakers & ~ONE(LFE)),
		.ring = speakers & ~disabled & ~ONE(LFE),
	};
	build_ring(panner, layout);
	for (unsigned label = 0; label < SPEAKER_NONE; label++) {
		float gains[SPEAKER_COUNT];
		fold_gains(label, speakers, gains);
		for_each_bit(speaker, speakers & ~disabled) {
			channel_gains_add(&panner->channel_routes[label], speaker, gains[speaker]);
		}
		for_each_bit(speaker, speakers & disabled) {
			pan_to_speaker_angle(panner, layout, speaker, gains[speaker],
					     &panner->channel_routes[label]);
		}
	}
}

struct sides sides_of_pan(float pan, bool constant_power) {
	if (constant_power) {
		return (struct sides){quarter_sine((1 - pan) / 2), quarter_sine((1 + pan) / 2),
				      true};
	}
	return (struct sides){pan > 0 ? 1 - pan : 1, pan < 0 ? 1 + pan : 1, false};
}

float channel_mono_weight(const struct channel_map *map, unsigned channel) {
	if (map->count <= 2) {
		return 1.0F / map->count;
	}
	float gains[SPEAKER_COUNT];
	fold_gains(map->speakers[channel], ONE(FC), gains);
	return gains[SPEAKER_FC];
}

static float side_gain(struct sides sides, unsigned speaker) {
	if (SPEAKER_BIT(speaker) & LEFT_SIDE) {
		return sides.left;
	}
	return SPEAKER_BIT(speaker) & RIGHT_SIDE ? sides.right : 1;
}

void panner_pan(const struct panner *panner, const struct channel_map *map, unsigned channel,
		struct sides sides, float gain, struct channel_gains *gains) {
	// Two sides at full level are averaged into one speaker, not summed at -3 dB.
	if (panner->is_mono && map->count <= 2 && !sides.constant_power) {
		gain *= HALF_POWER;
	}
	if (map->count == 1) {
		channel_gains_add_scaled(gains, &panner->channel_routes[SPEAKER_FL],
					 sides.left * gain);
		channel_gains_add_scaled(gains, &panner->channel_routes[SPEAKER_FR],
					 sides.right * gain);
		return;
	}
	unsigned label = map->speakers[channel];
	const struct channel_gains *route = &panner->channel_routes[label];
	bool has_side = SPEAKER_BIT(label) & (LEFT_SIDE | RIGHT_SIDE);
	for_each_bit(speaker, route->used) {
		float side = side_gain(sides, has_side ? label : speaker);
		channel_gains_add(gains, speaker, route->gains[speaker] * side * gain);
	}
}

void panner_assign(const struct panner *panner, const struct channel_map *map, unsigned channel,
		   const float speakers[SPEAKER_COUNT], float gain, struct channel_gains *gains) {
	if (map->count > 2) {
		unsigned label = map->speakers[channel];
		float level = label < SPEAKER_COUNT
				      ? speakers[label]
				      : (speakers[SPEAKER_RL] + speakers[SPEAKER_RR]) / 2;
		channel_gains_add_scaled(gains, &panner->channel_routes[label], level * gain);
		return;
	}
	// A stereo sound keeps its sides, and speakers in the middle take half of each.
	struct sides own = {map->count == 1 || channel == 0, map->count == 1 || channel == 1};
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		bool middle = !(SPEAKER_BIT(speaker) & (LEFT_SIDE | RIGHT_SIDE));
		float share = middle ? 1.0F / map->count : side_gain(own, speaker);
		channel_gains_add_scaled(gains, &panner->channel_routes[speaker],
					 speakers[speaker] * share * gain);
	}
}

void panner_point(const struct panner *panner, const float position[3], float spread, float gain,
		  struct channel_gains *gains) {
	pan_to_angle(panner, panner_azimuth(position), spread, gain, gains);
}

void panner_upmix(const struct panner *panner, struct channel_gains *gains) {
	if (panner->ring & ONE(RL)) {
		channel_gains_add(gains, SPEAKER_RL, gains->gains[SPEAKER_FL] * UPMIX_GAIN);
	}
	if (panner->ring & ONE(RR)) {
		channel_gains_add(gains, SPEAKER_RR, gains->gains[SPEAKER_FR] * UPMIX_GAIN);
	}
}
