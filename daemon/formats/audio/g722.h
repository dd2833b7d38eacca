// ITU-T G.722 at 64 kbit/s: ADPCM in two bands, with a byte for every two samples.
#ifndef FFSND_G722_H
#define FFSND_G722_H

#include <stdbool.h>
#include <stdint.h>

#define G722_TAPS 12

struct g722_band {
	int log_scale;
	int estimate, from_zeros; // of the next sample
	int poles[2], zeros[6];
	int last_sample, differences[6]; // doubled
	bool was_negative[2];
};

// Starts zeroed.
struct g722_state {
	struct g722_band low, high;
	int sums[G722_TAPS], differences[G722_TAPS]; // of the two bands, the newest first
};

void g722_decode(struct g722_state *state, uint8_t byte, float samples[2]);

#endif
