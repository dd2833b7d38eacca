// WAVEFORMATEX, which describes the samples of a WAV file and of an audio.fmt entry.
#ifndef FFSND_WAVE_H
#define FFSND_WAVE_H

#include "formats/reader.h"

enum wave_tag {
	WAVE_PCM = 0x01,
	WAVE_MS_ADPCM = 0x02,
	WAVE_FLOAT = 0x03,
	WAVE_A_LAW = 0x06,
	WAVE_MU_LAW = 0x07,
	WAVE_IMA_ADPCM = 0x11,
	WAVE_GSM = 0x31,
	WAVE_MP2 = 0x50,
	WAVE_MP3 = 0x55,
	WAVE_EXTENSIBLE = 0xfffe,
};

#define WAVE_FORMAT_SIZE 18 // up to and with the count of extra bytes
#define WAVE_PAIRS_MAX 256

struct wave_format {
	bool big_endian; // set before reading
	unsigned tag;    // never WAVE_EXTENSIBLE: that gives way to the tag inside it
	unsigned channels, rate, block_size, bits;
	uint32_t speaker_mask;
	bool signed_bytes;     // 8-bit PCM is signed, as in AIFF
	unsigned block_frames; // of ADPCM and GSM
	// MS-ADPCM alone.
	unsigned pair_count;
	int16_t pairs[WAVE_PAIRS_MAX][2];
};

bool wave_format_read(struct reader *reader, struct wave_format *format);
// Of IMA ADPCM or GSM, with a short last block.
uint64_t wave_frames_in(const struct wave_format *format, uint64_t bytes);
// A number of `size` bytes, in the format's byte order.
uint32_t wave_number(struct reader *reader, const struct wave_format *format, size_t size);

#endif
