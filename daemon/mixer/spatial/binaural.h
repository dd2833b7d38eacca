// Renders one mono voice for headphones, through an HRTF filter that follows its direction.
#ifndef FFSND_BINAURAL_H
#define FFSND_BINAURAL_H

#include "dsp/fir.h"
#include "dsp/hrtf.h"
#include "mixer/values/params.h"

#define BINAURAL_HISTORY (HRTF_TAPS_MAX + HRTF_DELAY_MAX)
#define BINAURAL_PARTITIONS (HRTF_TAPS_MAX / MIX_BLOCK) // of one ear's filter

// Private to binaural.c. All zeros is a voice that has not sounded yet.
struct binaural {
	unsigned tail_frames;    // frames of tail left; nothing below holds a value while it is 0
	const struct hrtf *hrtf; // what the filter was made from
	float direction[3], spread; // as last given
	float scaled_direction[3];  // the filter's: a unit vector, shortened by the spread
	unsigned lags[HRTF_EARS];   // the frames of delay that did not fit into the partitions
	alignas(64) float samples[BINAURAL_HISTORY + MIX_BLOCK];
	struct fir_spectrum partitions[BINAURAL_PARTITIONS][HRTF_EARS];
};

enum binaural_fade {
	BINAURAL_STEADY,
	BINAURAL_OUT,
	BINAURAL_IN,
	BINAURAL_FADES
};

// One block of any number of voices. All zeros is silence.
struct binaural_mix {
	unsigned used; // a bit for each fade
	struct fir_spectrum sums[BINAURAL_FADES][HRTF_EARS];
};

// Forgets the tail, for a new voice. It writes one word.
static inline void binaural_reset(struct binaural *binaural) {
	binaural->tail_frames = 0;
}

// Adds a block to `mix`, or to the `left` and `right` that it will be drained into. `mono` already
// has the voice's gain; from straight ahead, each ear gets about -3 dB of it, like a sound panned
// to the centre.
// `direction` is in the listener's axes (+x right, +y up, +z forward), finite, of any length or
// zero. `spread` goes from 0, a point, to 1, inside the head: uncoloured and equal in both ears.
// Both may jump from one block to the next.
void binaural_render(struct binaural *binaural, const struct hrtf *hrtf,
		     const float mono[MIX_BLOCK], const float direction[3], float spread,
		     struct binaural_mix *mix, float left[MIX_BLOCK], float right[MIX_BLOCK]);
// Adds the mix to `left` and `right`, and clears it.
void binaural_drain(struct binaural_mix *mix, float left[MIX_BLOCK], float right[MIX_BLOCK]);

// For the blocks after a voice's last, or while it is paused: adds what is left of its tail, which
// is two blocks at 48 kHz. Gives true while there is more. Without a tail it does nothing.
bool binaural_flush(struct binaural *binaural, float left[MIX_BLOCK], float right[MIX_BLOCK]);

#endif
