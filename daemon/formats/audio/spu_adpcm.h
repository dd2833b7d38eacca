// The ADPCM of the PlayStation's sound chip. Each block has flags, which give the end and the loop.
#ifndef FFSND_SPU_ADPCM_H
#define FFSND_SPU_ADPCM_H

#include "base/audio.h"
#include "formats/input_stream.h"

#define SPU_BLOCK_SIZE 16
#define SPU_BLOCK_FRAMES 28

// Zeroed at the start of a sound.
struct spu_adpcm_state {
	int16_t last, before_last;
};

struct spu_block_flags {
	bool starts_loop;
	bool is_last;
	bool jumps; // to the loop's start, if it is the last
};

struct spu_extent {
	uint64_t size; // bytes, up to and with the last block
	struct loop loop;
	bool has_end; // else it runs to the end of the input
};

struct spu_block_flags spu_adpcm_flags(const uint8_t block[SPU_BLOCK_SIZE]);
void spu_adpcm_decode(struct spu_adpcm_state *state, const uint8_t block[SPU_BLOCK_SIZE],
		      float samples[SPU_BLOCK_FRAMES]);
// Of the sound at the top of the stream.
struct spu_extent spu_adpcm_measure(struct input_stream *stream);

#endif
