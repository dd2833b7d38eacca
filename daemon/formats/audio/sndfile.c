// What libsndfile decodes: plain samples, A-law, mu-law, IMA ADPCM and GSM.
// It never sees a file's own chunks, because some damaged ones keep it reading for ever.
#include <limits.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/codec.h"

#define HEADER_SIZE 48

// To the library, the file is `header` and then the cursor's bytes.
struct sndfile {
	SNDFILE *file;
	struct cursor *cursor;
	sf_count_t position, header_size;
	uint8_t header[HEADER_SIZE];
};

static sf_count_t on_length(void *context) {
	const struct sndfile *sndfile = context;
	return sndfile->header_size + (sf_count_t)sndfile->cursor->input.size;
}

static sf_count_t on_tell(void *context) {
	return ((const struct sndfile *)context)->position;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *context) {
	if (whence != SEEK_SET) {
		offset += whence == SEEK_CUR ? on_tell(context) : on_length(context);
	}
	if (offset < 0) {
		return -1;
	}
	((struct sndfile *)context)->position = offset;
	return offset;
}

static sf_count_t on_read(void *bytes, sf_count_t size, void *context) {
	struct sndfile *sndfile = context;
	sf_count_t done = MAX(0, MIN(size, sndfile->header_size - sndfile->position));
	if (done > 0) {
		memcpy(bytes, sndfile->header + sndfile->position, (size_t)done);
	}
	if (done < size) {
		sndfile->cursor->position =
			(uint64_t)(sndfile->position + done - sndfile->header_size);
		done += (sf_count_t)cursor_read(sndfile->cursor, (uint8_t *)bytes + done,
						(size_t)(size - done));
	}
	sndfile->position += done;
	return done;
}

static bool open_file(struct sndfile *sndfile, SF_INFO *info) {
	SF_VIRTUAL_IO callbacks = {on_length, on_seek, on_read, NULL, on_tell};
	sndfile->position = 0;
	sndfile->file = sf_open_virtual(&callbacks, SFM_READ, info, sndfile);
	return sndfile->file;
}

static SNDFILE *file_of(const struct decoder *decoder) {
	return ((struct sndfile *)decoder->state)->file;
}

static size_t sndfile_read(struct decoder *decoder, float *samples, size_t frames,
			   struct fault *fault) {
	(void)fault;
	return (size_t)sf_readf_float(file_of(decoder), samples, (sf_count_t)frames);
}

static bool sndfile_seek(struct decoder *decoder, uint64_t frame) {
	return sf_seek(file_of(decoder), (sf_count_t)frame, SEEK_SET) >= 0;
}

static void sndfile_close(struct decoder *decoder) {
	if (file_of(decoder)) {
		sf_close(file_of(decoder));
	}
}

static bool sndfile_rewind(struct decoder *decoder, uint64_t frame) {
	(void)frame;
	sndfile_close(decoder);
	return open_file(decoder->state, &(SF_INFO){0});
}

// With a `header`, `info` is all zeros.
static bool open_as(struct decoder *decoder, const uint8_t *header, SF_INFO info,
		    struct fault *fault) {
	static const struct codec codec = {sndfile_read, sndfile_seek, sndfile_close};
	// libsndfile cannot seek in GSM, so any frame is reached from the top.
	static const struct codec forward = {sndfile_read, sndfile_rewind, sndfile_close, UINT_MAX};
	if (!decoder_set_codec(decoder, &codec, sizeof(struct sndfile), fault)) {
		return false;
	}
	struct sndfile *sndfile = decoder->state;
	sndfile->cursor = &decoder->cursor;
	if (header) {
		sndfile->header_size = HEADER_SIZE;
		memcpy(sndfile->header, header, HEADER_SIZE);
	}
	if (!open_file(sndfile, &info)) {
		// Its own reason is in a global, which another thread may have overwritten.
		return fault_set(fault, FAULT_CORRUPT, "the header does not fit its encoding");
	}
	decoder->codec = info.seekable ? &codec : &forward;
	decoder->shape.frames = (uint64_t)info.frames;
	return true;
}

// IMA ADPCM and GSM are decoded only inside a WAV file, so they get the simplest one.
static void make_header(uint8_t header[HEADER_SIZE], const struct wave_format *format,
			uint32_t data_size) {
	const struct {
		uint8_t at, size;
		uint32_t value;
	} fields[] = {
		{4, 4, HEADER_SIZE - 8 + data_size},
		{16, 4, WAVE_FORMAT_SIZE + 2},
		{20, 2, format->tag},
		{22, 2, format->channels},
		{24, 4, format->rate},
		{32, 2, format->block_size},
		{34, 2, format->bits},
		{36, 2, 2}, // extra bytes
		{38, 2, format->block_frames},
		{44, 4, data_size},
	};
	static const uint8_t names[HEADER_SIZE] =
		"RIFF....WAVEfmt ............\0\0\0\0........data";
	memcpy(header, names, HEADER_SIZE);
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		for (unsigned byte = 0; byte < fields[i].size; byte++) {
			header[fields[i].at + byte] = (uint8_t)(fields[i].value >> 8 * byte);
		}
	}
}

bool sndfile_open_blocks(struct decoder *decoder, const struct wave_format *format,
			 struct fault *fault) {
	uint64_t size = decoder->cursor.input.size, frames = wave_frames_in(format, size);
	if (frames > INT32_MAX || size > INT32_MAX) {
		return fault_set(fault, FAULT_LIMIT,
				 "has over 2^31 frames or bytes of IMA ADPCM or GSM");
	}
	uint8_t header[HEADER_SIZE];
	make_header(header, format, (uint32_t)size);
	if (!open_as(decoder, header, (SF_INFO){0}, fault)) {
		return false;
	}
	decoder->shape.frames =
		MIN(decoder->shape.frames, frames); // it fills up a short last block
	return true;
}

bool sndfile_open_samples(struct decoder *decoder, const struct wave_format *format,
			  struct fault *fault) {
	const struct {
		unsigned tag, size;
		int encoding;
	} encodings[] = {
		{WAVE_PCM, 1, format->signed_bytes ? SF_FORMAT_PCM_S8 : SF_FORMAT_PCM_U8},
		{WAVE_PCM, 2, SF_FORMAT_PCM_16},
		{WAVE_PCM, 3, SF_FORMAT_PCM_24},
		{WAVE_PCM, 4, SF_FORMAT_PCM_32},
		{WAVE_FLOAT, 4, SF_FORMAT_FLOAT},
		{WAVE_FLOAT, 8, SF_FORMAT_DOUBLE},
		{WAVE_A_LAW, 1, SF_FORMAT_ALAW},
		{WAVE_MU_LAW, 1, SF_FORMAT_ULAW},
	};
	// The block size is often wrong, and is believed only where it says 24 bits lie in 32.
	bool padded = format->bits == 24 && format->block_size == 4 * format->channels;
	unsigned size = padded ? 4 : (format->bits + 7) / 8;
	for (size_t i = 0; i < COUNT_OF(encodings); i++) {
		if (encodings[i].tag == format->tag && encodings[i].size == size) {
			SF_INFO info = {
				.samplerate = (int)format->rate,
				.channels = (int)format->channels,
				.format = SF_FORMAT_RAW | encodings[i].encoding |
					  (format->big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE),
			};
			return open_as(decoder, NULL, info, fault);
		}
	}
	return fault_set(
		fault, FAULT_UNSUPPORTED,
		"encoding 0x%04x with %u bits; expected PCM, float, A-law, mu-law, ADPCM or MP3",
		format->tag, format->bits);
}
