// A reverb unit: its settings, and the change from one preset to the next.
#ifndef FFSND_REVERB_H
#define FFSND_REVERB_H

#include "dsp/eax.h"
#include "dsp/spu.h"
#include "mixer/values/planes.h"

// A network runs only while it holds sound.
struct reverb_network {
	bool running;
	struct reverb_params params; // what it was started with
	unsigned silent_frames;
	float level, fade_step;     // 1 and 0 until it is replaced
	float gains[SPEAKER_COUNT]; // of its returns, as the last block left them
	float *memory;
	union {
		struct spu spu;
		struct eax eax;
	};
};

// Private to reverb.c.
struct reverb {
	unsigned rate;
	struct reverb_params params; // as wanted; `clear` stays set until the next block
	struct reverb_network networks[2];
	unsigned current; // the other network is fading out, if it runs
	bool was_fed;
	// A network that is cut plays its fade into these at once, which frees it for the new
	// sound.
	struct planes *remains;
	unsigned cut_blocks, remains_next, remains_left;
};

// One block's surroundings.
struct reverb_input {
	const plane *sends;   // left and right, or NULL for silence
	speaker_set speakers; // for an EAX environment to fill
	float volume;
};

bool reverb_init(struct reverb *reverb, unsigned rate);
void reverb_release(struct reverb *reverb);
void reverb_set(struct reverb *reverb, const struct reverb_params *params);
// Adds the returns to `out`.
void reverb_run(struct reverb *reverb, const struct reverb_input *input, struct planes *out);

static inline bool reverb_is_quiet(const struct reverb *reverb) {
	return !reverb->networks[0].running && !reverb->networks[1].running &&
	       !reverb->remains_left;
}

#endif
