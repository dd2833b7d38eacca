// The speakers that sounds are panned over, and how a channel or a point is shared among them.
#ifndef FFSND_PANNER_H
#define FFSND_PANNER_H

#include "mixer/values/channel_gains.h"

// From one speaker clockwise to the next. Angles are in turns, from straight ahead.
struct arc {
	float start, per_turn;
	uint8_t from, to; // enum speaker
};

struct panner {
	bool is_mono;
	speaker_set ring; // the working speakers, without the LFE
	float even_share; // of the power, for each of them
	unsigned arc_count;
	struct arc arcs[SPEAKER_COUNT];
	struct channel_gains homes[SPEAKER_NONE + 1]; // where a channel meant for each speaker goes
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

// The sine of that part, 0..1, of a right angle; within 1e-6, and exact at both ends.
static inline float quarter_sine(float part) {
	float square = part * part;
	float bulge =
		0.5707963F + square * (-0.0751671F + square * (0.0045216F - square * 0.0001509F));
	return part + part * (1 - square) * bulge;
}

void panner_init(struct panner *panner, enum layout layout, speaker_set disabled);
struct sides sides_of_pan(float pan, bool constant_power);
// What one channel adds to its sound as a mono point.
float channel_mono_weight(const struct channel_map *map, unsigned channel);
// For a point that is not spread. With every speaker disabled, it names one speaker twice.
struct pair panner_pair(const struct panner *panner, const float position[3]);

// Each of these adds to `row`.
void panner_pan(const struct panner *panner, const struct channel_map *map, unsigned channel,
		struct sides sides, float gain, struct channel_gains *gains);
void panner_assign(const struct panner *panner, const struct channel_map *map, unsigned channel,
		   const float speakers[SPEAKER_COUNT], float gain, struct channel_gains *gains);
void panner_point(const struct panner *panner, const float position[3], float spread, float gain,
		  struct channel_gains *gains);
// Repeats the front pair of `row` behind the listener, if there are speakers there.
void panner_upmix(const struct panner *panner, struct channel_gains *gains);

#endif
