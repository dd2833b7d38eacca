#include "music/spu_voice.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/clamp.h"

#define LEVEL_MAX 0x7fff
#define LEVEL_SLOW 0x6000 // above it an exponential rise takes four times as long
#define SUSTAIN_LEVEL_STEP 0x800
#define SHIFT_OF_EACH_FRAME 11
#define RATE_NEVER 0x7f
#define FASTEST_RELEASE 0x21
#define BLOCK_SPAN (SPU_BLOCK_FRAMES * SPU_PITCH_UNITY)

// The chip's "Gaussian" table is a sinc in a Blackman window, as nocash and Ryphecha found.
void spu_interpolation_init(struct spu_interpolation *interpolation) {
	for (unsigned phase = 0; phase < SPU_PHASES; phase++) {
		float *weights = interpolation->weights[phase];
		double sum = 0;
		for (unsigned tap = 0; tap < SPU_TAPS; tap++) {
			double distance = fabs(tap - 1.0 - (phase + 0.5) / SPU_PHASES);
			double angle = 2 * M_PI * distance * SPU_PHASES / 1023;
			double window = 0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle);
			weights[tap] = (float)(window * sin(0.512 * M_PI * distance) / distance);
			sum += weights[tap];
		}
		for (unsigned tap = 0; tap < SPU_TAPS; tap++) {
			weights[tap] *= (float)(255.0 / 256 / sum);
		}
	}
}

// `rate` is a shift of five bits, and a step of two.
static void set_slope(struct spu_envelope *envelope, bool is_exponential, bool falls,
		      unsigned rate) {
	int shift = (int)(rate >> 2) - SHIFT_OF_EACH_FRAME, step = (int)(rate & 3);
	envelope->is_exponential = is_exponential;
	envelope->change = (falls ? step - 8 : 7 - step) * (1 << MAX(0, -shift));
	envelope->change = rate == RATE_NEVER ? 0 : envelope->change;
	envelope->period = 1U << MAX(0, shift);
}

static void enter_phase(struct spu_envelope *envelope, enum spu_phase phase) {
	unsigned adsr1 = envelope->adsr1, adsr2 = envelope->adsr2;
	envelope->phase = phase;
	envelope->waited = 0;
	if (phase == SPU_ATTACK) {
		set_slope(envelope, adsr1 >> 15, false, adsr1 >> 8 & 0x7f);
	} else if (phase == SPU_DECAY) {
		set_slope(envelope, true, true, (adsr1 >> 4 & 0xf) << 2);
	} else if (phase == SPU_SUSTAIN) {
		set_slope(envelope, adsr2 >> 15, adsr2 >> 14 & 1, adsr2 >> 6 & 0x7f);
	} else {
		set_slope(envelope, adsr2 >> 5 & 1, true, (adsr2 & 0x1f) << 2);
	}
}

static void step_envelope(struct spu_envelope *envelope) {
	int change = envelope->change;
	bool is_slowed = envelope->is_exponential && change > 0 && envelope->level > LEVEL_SLOW;
	if (++envelope->waited < envelope->period * (is_slowed ? 4 : 1)) {
		return;
	}
	envelope->waited = 0;
	if (envelope->is_exponential && change < 0) {
		change = (change * envelope->level - LEVEL_MAX) / (LEVEL_MAX + 1); // rounded down
	}
	envelope->level = clamp_int(envelope->level + change, 0, LEVEL_MAX);

	if (envelope->phase == SPU_ATTACK && envelope->level == LEVEL_MAX) {
		enter_phase(envelope, SPU_DECAY);
	}
	if (envelope->phase == SPU_DECAY &&
	    envelope->level <= ((envelope->adsr1 & 0xf) + 1) * SUSTAIN_LEVEL_STEP) {
		enter_phase(envelope, SPU_SUSTAIN);
	}
	if (envelope->level == 0 && envelope->change < 0) {
		envelope->phase = SPU_OFF;
	}
}

// The decoder's state carries over a jump, so a loop's second pass may differ from its first.
static void read_block(struct spu_voice *voice) {
	if (voice->is_in_last_block || voice->next_block > voice->memory_size ||
	    voice->memory_size - voice->next_block < SPU_BLOCK_SIZE) {
		voice->envelope.phase = SPU_OFF;
		return;
	}
	const uint8_t *block = voice->memory + voice->next_block;
	memcpy(voice->samples, voice->samples + SPU_BLOCK_FRAMES, (SPU_TAPS - 1) * sizeof(float));
	spu_adpcm_decode(&voice->adpcm, block, voice->samples + SPU_TAPS - 1);
	struct spu_block_flags flags = spu_adpcm_flags(block);
	voice->loop_block = flags.starts_loop ? voice->next_block : voice->loop_block;
	voice->next_block = flags.is_last ? voice->loop_block : voice->next_block + SPU_BLOCK_SIZE;
	voice->is_in_last_block = flags.is_last && !flags.jumps;
}

void spu_voice_key_on(struct spu_voice *voice, const uint8_t *memory, size_t memory_size,
		      size_t start, uint16_t adsr1, uint16_t adsr2) {
	*voice = (struct spu_voice){
		.memory = memory,
		.memory_size = memory_size,
		.next_block = start,
		.loop_block = start,
		.envelope = {.adsr1 = adsr1, .adsr2 = adsr2},
	};
	enter_phase(&voice->envelope, SPU_ATTACK);
	read_block(voice);
}

void spu_voice_key_off(struct spu_voice *voice) {
	if (voice->envelope.phase != SPU_OFF) {
		enter_phase(&voice->envelope, SPU_RELEASE);
	}
}

void spu_voice_cut(struct spu_voice *voice) {
	voice->envelope.adsr2 = FASTEST_RELEASE;
	spu_voice_key_off(voice);
}

void spu_voice_render(struct spu_voice *voice, const struct spu_interpolation *interpolation,
		      float *out, unsigned frames) {
	unsigned frame = 0;
	for (; frame < frames && voice->envelope.phase != SPU_OFF; frame++) {
		const float *samples = voice->samples + voice->position / SPU_PITCH_UNITY;
		const float *weights = interpolation->weights[voice->position % SPU_PITCH_UNITY /
							      (SPU_PITCH_UNITY / SPU_PHASES)];
		float sum = 0;
		for (unsigned tap = 0; tap < SPU_TAPS; tap++) {
			sum += samples[tap] * weights[tap];
		}
		out[frame] = sum * (float)voice->envelope.level / (LEVEL_MAX + 1);
		step_envelope(&voice->envelope);
		voice->position += voice->pitch;
		if (voice->position >= BLOCK_SPAN) {
			voice->position -= BLOCK_SPAN;
			read_block(voice);
		}
	}
	memset(out + frame, 0, (frames - frame) * sizeof(float));
}
