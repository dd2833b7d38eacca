// How samples are encoded, in the terms of WAVEFORMATEX. WAV files, audio.fmt entries and DLS waves
// hold that structure; AIFF, AU and VOC headers are translated to it.
#ifndef FFSND_WAVE_H
#define FFSND_WAVE_H

#include "formats/reader.h"

enum wave_tag {
	WAVE_PCM = 0x01,
	WAVE_MS_ADPCM = 0x02,
	WAVE_FLOAT = 0x03,
	WAVE_A_LAW = 0x06,
	WAVE_MU_LAW = 0x07,
	WAVE_OKI_ADPCM = 0x10,
	WAVE_IMA_ADPCM = 0x11,
	WAVE_YAMAHA_ADPCM = 0x20,
	WAVE_GSM = 0x31,
	WAVE_G726 = 0x45,
	WAVE_MP2 = 0x50,
	WAVE_MP3 = 0x55,
	WAVE_DK4_ADPCM = 0x61,
	WAVE_DK3_ADPCM = 0x62,
	WAVE_CREATIVE_ADPCM = 0x200,
	WAVE_G722 = 0x28f,
	WAVE_SWF_ADPCM = 0x5346,
	WAVE_EXTENSIBLE = 0xfffe,

	// Encodings that have no tag in WAV.
	WAVE_APPLE_IMA = 0x10000,
	WAVE_PLAIN_GSM,           // in frames of 33 bytes
	WAVE_G726_LOW_FIRST,      // codes fill each byte from its lowest bit
	WAVE_SOUND_BLASTER_ADPCM, // `bits` is 2, 4, or 3 for three codes to a byte
	WAVE_SPU_ADPCM,           // mono, and its flags give its end and its loop
};

#define WAVE_FORMAT_SIZE 18 // up to and with the count of extra bytes
#define WAVE_PAIRS_MAX 256

struct wave_format {
	bool big_endian; // set before reading
	unsigned tag;    // never WAVE_EXTENSIBLE: that gives way to the tag inside it
	unsigned channels, rate, byte_rate, block_size, bits;
	uint32_t speaker_mask;
	bool signed_bytes; // 8-bit PCM is signed, as in AIFF
	// MS-ADPCM alone. Each is 0 if the header leaves it out.
	unsigned block_frames, pair_count;
	int16_t pairs[WAVE_PAIRS_MAX][2];
};

bool wave_format_read(struct reader *reader, struct wave_format *format);
// A number of `size` bytes, in the format's byte order.
uint32_t wave_number(struct reader *reader, const struct wave_format *format, size_t size);

#endif
