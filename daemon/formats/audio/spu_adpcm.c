#include "formats/audio/spu_adpcm.h"

#include "formats/audio/clamp.h"

#define FLAG_LAST 1
#define FLAG_JUMP 2
#define FLAG_LOOP_START 4
#define ALL_FLAGS 7 // the filler after a one-shot, which is silent and no loop
#define SHIFT_MAX 12
#define SHIFT_PAST_MAX 9

static bool is_filler(const uint8_t *block) {
	return (block[1] & ALL_FLAGS) == ALL_FLAGS;
}

struct spu_block_flags spu_adpcm_flags(const uint8_t block[SPU_BLOCK_SIZE]) {
	return (struct spu_block_flags){
		.starts_loop = block[1] & FLAG_LOOP_START,
		.is_last = block[1] & FLAG_LAST,
		.jumps = block[1] & FLAG_JUMP && !is_filler(block),
	};
}

// The division rounds as ffmpeg's does. Unlike there, the prediction is from clamped samples.
void spu_adpcm_decode(struct spu_adpcm_state *state, const uint8_t block[SPU_BLOCK_SIZE],
		      float samples[SPU_BLOCK_FRAMES]) {
	static const int filters[16][2] = {{0, 0}, {60, 0}, {115, -52}, {98, -55}, {122, -60}};
	const int *filter = filters[block[0] >> 4];
	int shift = (block[0] & 15) > SHIFT_MAX ? SHIFT_PAST_MAX : block[0] & 15;
	for (unsigned i = 0; i < SPU_BLOCK_FRAMES; i++) {
		int code = ((block[2 + i / 2] >> (i % 2 * 4) & 15) ^ 8) - 8;
		int predicted = (filter[0] * state->last + filter[1] * state->before_last) / 64;
		int sample = code * (1 << (SHIFT_MAX - shift)) + predicted;
		state->before_last = state->last;
		state->last = (int16_t)(is_filler(block) ? 0 : clamp_int16(sample));
		samples[i] = (float)state->last / 32768;
	}
}

struct spu_extent spu_adpcm_measure(struct input_stream *stream) {
	struct spu_extent extent = {0};
	uint64_t frames = 0, loop_start = 0;
	for (const uint8_t *block;
	     !extent.has_end && (block = input_stream_peek(stream, extent.size, SPU_BLOCK_SIZE));) {
		struct spu_block_flags flags = spu_adpcm_flags(block);
		loop_start = flags.starts_loop ? frames : loop_start;
		frames += SPU_BLOCK_FRAMES;
		extent.size += SPU_BLOCK_SIZE;
		extent.has_end = flags.is_last;
		if (flags.is_last && flags.jumps) {
			extent.loop = (struct loop){.start = loop_start, .end = frames};
		}
	}
	return extent;
}
