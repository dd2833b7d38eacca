// Panning: the gains that place a channel or a point on a layout's speakers. A point is panned at
// constant power between the two speakers next to it.
#ifndef FFSND_PANNER_H
#define FFSND_PANNER_H

#include <math.h>

#include "mixer/values/channel_gains.h"

// From one speaker clockwise to the next. Angles are in turns, from straight ahead.
struct arc {
	float start, per_turn;
	uint8_t from, to; // enum speaker
};

struct panner {
	bool is_mono;
	bool is_stereo;   // two working loudspeakers
	speaker_set ring; // the working speakers, without the LFE
	float even_share; // of the power, for each of them
	unsigned arc_count;
	struct arc arcs[SPEAKER_COUNT];
	struct channel_gains channel_routes[SPEAKER_NONE + 1]; // by a channel's label
};

// The two speakers next to a point, and its gain in each.
struct pair {
	unsigned from, to;
	float from_gain, to_gain;
};

struct sides {
	float left, right;
	bool constant_power;
};

// sin(part * pi / 2) for `part` from 0 to 1; within 1e-6, and exact at both ends.
static inline float quarter_sine(float part) {
	float square = part * part;
	float correction =
		0.5707963F + square * (-0.0751671F + square * (0.0045216F - square * 0.0001509F));
	return part + part * (1 - square) * correction;
}

// Clockwise from +z, 0..1, within 2e-6 of a turn: a polynomial arctangent over one octant,
// mirrored.
static inline float panner_azimuth(const float position[3]) {
	float x = position[0], z = position[2];
	float across = fabsf(x), along = fabsf(z);
	bool sideways = across > along;
	float longer = sideways ? across : along, shorter = sideways ? along : across;
	float slope = longer > 0 ? shorter / longer : 0, square = slope * slope;
	float low = 0.9998660F - 0.3302995F * square;
	float high = 0.1801410F + square * (-0.0851330F + square * 0.0208351F);
	float turns = slope * (low + square * square * high) * (float)(0.5 / M_PI);
	turns = sideways ? 0.25F - turns : turns;
	turns = z < 0 ? 0.5F - turns : turns;
	return x < 0 ? 1 - turns : turns;
}

// For a point that is not spread, and a panner that has an arc.
static inline struct pair panner_pair(const struct panner *panner, float turns) {
	turns += turns < panner->arcs[0].start ? 1.0F : 0.0F;
	const struct arc *arc = panner->arcs;
	for (unsigned i = 1; i < panner->arc_count; i++) {
		arc += turns >= panner->arcs[i].start;
	}
	float part = (turns - arc->start) * arc->per_turn;
	part = part < 1 ? part : 1;
	return (struct pair){arc->from, arc->to, quarter_sine(1 - part), quarter_sine(part)};
}

void panner_init(struct panner *panner, enum layout layout, speaker_set disabled);
struct sides sides_of_pan(float pan, bool constant_power);
// A channel's weight when its sound is downmixed to mono.
float channel_mono_weight(const struct channel_map *map, unsigned channel);
// The pair of a stereo panner as a first-order Ambisonic decoder gives it: two cardioids that
// face left and right, and a little forward. `inside` is that of struct location.
struct pair panner_cardioid_pair(const float position[3], float inside);

// Each of these adds to `gains`.
void panner_pan(const struct panner *panner, const struct channel_map *map, unsigned channel,
		struct sides sides, float gain, struct channel_gains *gains);
void panner_assign(const struct panner *panner, const struct channel_map *map, unsigned channel,
		   const float speakers[SPEAKER_COUNT], float gain, struct channel_gains *gains);
void panner_point(const struct panner *panner, const float position[3], float spread, float gain,
		  struct channel_gains *gains);
// Repeats the front pair of `gains` behind the listener, if there are speakers there.
void panner_upmix(const struct panner *panner, struct channel_gains *gains);

#endif
