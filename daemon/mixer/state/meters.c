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

static void hold(struct held_peak *peak, float level, uint64_t frame, unsigned frames) {
	if (level >= peak->level || frame >= peak->until) {
		*peak = (struct held_peak){level, frame + frames};
	}
}

void held_peak_add(struct held_peak *peak, const float samples[MIX_BLOCK], float gain,
		   uint64_t frame, unsigned rate) {
	hold(peak, raise_peak(0, samples, gain), frame, rate / 10);
}

void output_meter_add_limiter(struct output_meter *meter, float gain, uint64_t frame,
			      unsigned rate) {
	if (gain < 1) {
		meter->limited_frames += MIX_BLOCK;
		hold(&meter->overload, 1 / gain, frame, rate);
	}
}

struct output_report output_meter_read(const struct output_meter *meter, uint64_t frame) {
	return (struct output_report){frame <= meter->peak.until ? meter->peak.level : 0,
				      frame < meter->overload.until ? meter->overload.level : 1,
				      meter->limited_frames};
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
