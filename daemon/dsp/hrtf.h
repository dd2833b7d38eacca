// Head-related transfer functions as short minimum-phase filters and a delay for each ear, on a
// grid of directions. Unlike measured responses, these can be blended without comb filtering.
#ifndef FFSND_HRTF_H
#define FFSND_HRTF_H

#include <stddef.h>

#define HRTF_EARS 2          // left, then right
#define HRTF_TAPS_MAX 128    // frames
#define HRTF_TAP_GROUP 32    // frames
#define HRTF_DELAY_MAX 192   // frames
#define HRTF_FRACTION_TAPS 4 // the room that a delay of part of a frame needs in a filter
#define HRTF_AZIMUTHS 72     // clockwise from straight ahead
#define HRTF_ELEVATIONS 19   // from straight down to straight up
#define HRTF_NODES ((size_t)HRTF_AZIMUTHS * HRTF_ELEVATIONS)

struct hrtf {
	unsigned taps;    // with HRTF_FRACTION_TAPS more, a multiple of HRTF_TAP_GROUP
	unsigned longest; // frames that any filter looks back, delay included
	float delays[HRTF_NODES][HRTF_EARS]; // frames; the nearer ear's is 0
	float responses[];                   // [HRTF_NODES][HRTF_EARS][taps]
};

struct hrtf_filter {
	float taps[HRTF_EARS][HRTF_TAPS_MAX]; // HRTF_FRACTION_TAPS more than the set's
	unsigned delay[HRTF_EARS];            // whole frames; the taps hold the fraction
};

// Measured impulse responses, from any directions and at any rate.
struct hrtf_measurements {
	size_t count, frames;
	float rate;
	const float (*directions)[3];     // unit vectors: +x right, +y up, +z forward
	const float (*delays)[HRTF_EARS]; // frames to put before each response
	const float *responses;           // [count][HRTF_EARS][frames], all finite
};

// Slow, so call it on a worker. Gives NULL without memory.
struct hrtf *hrtf_design(const struct hrtf_measurements *measured, unsigned rate);
void hrtf_destroy(struct hrtf *hrtf);

// Blends the four nearest nodes. As the length of `direction` goes from 1 to 0, the filter fades
// into a flat gain of -3 dB.
void hrtf_interpolate(const struct hrtf *hrtf, const float direction[3],
		      struct hrtf_filter *filter);

#endif
