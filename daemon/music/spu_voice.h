// One voice of the PlayStation 2's sound chip: its ADPCM reader, pitch counter, interpolation and
// envelope.
#ifndef FFSND_SPU_VOICE_H
#define FFSND_SPU_VOICE_H

#include "formats/audio/spu_adpcm.h"

#define SPU_RATE 48000
#define SPU_PITCH_UNITY 0x1000 // reads a sample in each frame
#define SPU_PITCH_MAX 0x3fff
#define SPU_TAPS 4
#define SPU_PHASES 256

struct spu_interpolation {
	float weights[SPU_PHASES][SPU_TAPS];
};

enum spu_phase {
	SPU_OFF,
	SPU_ATTACK,
	SPU_DECAY,
	SPU_SUSTAIN,
	SPU_RELEASE,
};

struct spu_envelope {
	uint16_t adsr1, adsr2;
	enum spu_phase phase;
	int level; // 0 to 0x7fff
	// The present phase's: the level moves by `change` once in `period` frames.
	bool is_exponential;
	int change;
	unsigned period, waited;
};

// Off when zeroed.
struct spu_voice {
	const uint8_t *memory;
	size_t memory_size, next_block, loop_block;
	bool is_in_last_block;
	struct spu_adpcm_state adpcm;
	float samples[SPU_TAPS - 1 + SPU_BLOCK_FRAMES]; // a block, after the end of the last one
	unsigned position, pitch;                       // in samples times SPU_PITCH_UNITY
	struct spu_envelope envelope;
};

void spu_interpolation_init(struct spu_interpolation *interpolation);

// `start` may be anything: a voice stops where it leaves `memory`.
void spu_voice_key_on(struct spu_voice *voice, const uint8_t *memory, size_t memory_size,
		      size_t start, uint16_t adsr1, uint16_t adsr2);
void spu_voice_key_off(struct spu_voice *voice);
// A key off with a release of a few frames.
void spu_voice_cut(struct spu_voice *voice);
void spu_voice_render(struct spu_voice *voice, const struct spu_interpolation *interpolation,
		      float *out, unsigned frames);

#endif
