// ITU-T G.726 ADPCM, with codes of 2 to 5 bits. It includes the earlier G.721 and G.723.
#ifndef FFSND_G726_H
#define FFSND_G726_H

#include <stdbool.h>

// The Recommendation's own floating point, in which the predictor multiplies.
struct g726_float {
	bool is_negative;
	int exponent, mantissa;
};

// One channel's. Starts zeroed. The comments give the Recommendation's names.
struct g726_state {
	bool has_started;
	int fast_scale, slow_scale, speed;            // yu, yl, ap
	int short_mean, long_mean;                    // dms, dml
	bool has_tone;                                // td
	int poles[2], zeros[6];                       // a, b
	bool was_negative[2];                         // pk
	struct g726_float samples[2], differences[6]; // sr, dq
};

// The 16-bit sample that the next code gives.
int g726_expand(struct g726_state *state, unsigned code, unsigned bits);

#endif
