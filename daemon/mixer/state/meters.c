#include "mixer/state/meters.h"

#include <math.h>

#define READINGS_PER_SECOND 30

void meters_switch(struct meters *meters, bool on) {
	if (on != meters->on) {
		*meters = (struct meters){.on = on};
	}
}

static float raise_peak(float peak, const float samples[MIX_BLOCK], float gain) {
	for (unsigned i = 0; i < MIX_BLOCK; i++) {
		float size = fabsf(samples[i]) * gain;
		peak = size > peak ? size : peak;
	}
	return peak;
}

void held_peak_add(struct held_peak *peak, const float samples[MIX_BLOCK], float gain,
		   uint64_t frame, unsigned rate) {
	float level = raise_peak(0, samples, gain);
	if (level >= peak->level || frame >= peak->until) {
		*peak = (struct held_peak){level, frame + rate / 10};
	}
}

void meters_add_slot(struct meters *meters, unsigned slot, const float samples[MIX_BLOCK],
		     float gain) {
	meters->levels.voices[slot] = raise_peak(meters->levels.voices[slot], samples, gain);
}

static void send_reading(struct meters *meters, uint64_t frame, struct outbox *outbox) {
	for (unsigned speaker = 0; meters->blocks && speaker < SPEAKER_COUNT; speaker++) {
		meters->levels.rms[speaker] =
			sqrtf(meters->energies[speaker] / (float)(meters->blocks * MIX_BLOCK));
	}
	meters->levels.frame = frame;
	outbox_put_meters(outbox, &meters->levels);
	*meters = (struct meters){.on = true};
}

void meters_add_block(struct meters *meters, const struct master_output *block, uint64_t frame,
		      unsigned rate, struct outbox *outbox) {
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		const float *samples = block->planes[speaker];
		meters->levels.peak[speaker] = raise_peak(meters->levels.peak[speaker], samples, 1);
		for (unsigned i = 0; i < MIX_BLOCK; i++) {
			meters->energies[speaker] += samples[i] * samples[i];
		}
	}
	meters->blocks++;
	if (frame % (rate / READINGS_PER_SECOND) < MIX_BLOCK) {
		send_reading(meters, frame, outbox);
	}
}

void meters_flush(struct meters *meters, uint64_t frame, struct outbox *outbox) {
	if (meters->blocks) {
		send_reading(meters, frame, outbox);
	}
	send_reading(meters, frame, outbox);
}
