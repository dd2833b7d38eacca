// What libsndfile decodes: plain samples, A-law, mu-law, IMA ADPCM, GSM and AIFF.
#include <limits.h>
#include <sndfile.h>

#include "formats/codec.h"
#include "formats/loop.h"

struct sndfile {
	SNDFILE *file;
};

static sf_count_t on_length(void *cursor) {
	return (sf_count_t)((struct cursor *)cursor)->input.size;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *cursor) {
	return cursor_seek(cursor, offset, whence);
}

static sf_count_t on_read(void *bytes, sf_count_t size, void *cursor) {
	return (sf_count_t)cursor_read(cursor, bytes, (size_t)size);
}

static sf_count_t on_tell(void *cursor) {
	return cursor_seek(cursor, 0, SEEK_CUR);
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

static bool open_file(struct decoder *decoder, SF_INFO *info) {
	SF_VIRTUAL_IO callbacks = {on_length, on_seek, on_read, NULL, on_tell};
	struct sndfile *sndfile = decoder->state;
	decoder->cursor.position = 0;
	sndfile->file = sf_open_virtual(&callbacks, SFM_READ, info, &decoder->cursor);
	return sndfile->file;
}

static bool sndfile_reopen(struct decoder *decoder, uint64_t frame) {
	(void)frame;
	sndfile_close(decoder);
	return open_file(decoder, &(SF_INFO){0});
}

static bool open_as(struct decoder *decoder, SF_INFO *info, struct fault *fault) {
	static const struct codec codec = {sndfile_read, sndfile_seek, sndfile_close};
	// libsndfile cannot seek in GSM, so any frame is reached from the top.
	static const struct codec forward_only = {sndfile_read, sndfile_reopen, sndfile_close,
						  UINT_MAX};
	if (!decoder_set_codec(decoder, &codec, sizeof(struct sndfile), fault)) {
		return false;
	}
	if (!open_file(decoder, info)) {
		// libsndfile keeps the reason in a global, which another thread may have
		// overwritten.
		return fault_set(fault, FAULT_CORRUPT,
				 "the header is damaged, or the encoding unknown");
	}
	decoder->codec = info->seekable ? &codec : &forward_only;
	decoder->shape.frames = (uint64_t)info->frames;
	return true;
}

bool sndfile_open(struct decoder *decoder, struct fault *fault) {
	SF_INFO info = {0};
	return open_as(decoder, &info, fault) &&
	       decoder_set_shape(decoder, info.samplerate, info.channels, fault);
}

bool sndfile_open_samples(struct decoder *decoder, const struct wave_format *format,
			  struct fault *fault) {
	static const struct {
		unsigned tag, size;
		int encoding;
	} encodings[] = {
		{WAVE_PCM, 1, SF_FORMAT_PCM_U8},  {WAVE_PCM, 2, SF_FORMAT_PCM_16},
		{WAVE_PCM, 3, SF_FORMAT_PCM_24},  {WAVE_PCM, 4, SF_FORMAT_PCM_32},
		{WAVE_FLOAT, 4, SF_FORMAT_FLOAT}, {WAVE_FLOAT, 8, SF_FORMAT_DOUBLE},
		{WAVE_A_LAW, 1, SF_FORMAT_ALAW},  {WAVE_MU_LAW, 1, SF_FORMAT_ULAW},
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
			return open_as(decoder, &info, fault);
		}
	}
	return fault_set(
		fault, FAULT_UNSUPPORTED,
		"encoding 0x%04x with %u bits; expected PCM, float, A-law, mu-law, ADPCM or MP3",
		format->tag, format->bits);
}

bool aiff_open(struct decoder *decoder, struct fault *fault) {
	if (!sndfile_open(decoder, fault)) {
		return false;
	}
	SF_INSTRUMENT instrument = {0};
	if (sf_command(file_of(decoder), SFC_GET_INSTRUMENT, &instrument, sizeof(instrument)) &&
	    instrument.loop_count > 0 && instrument.loops[0].mode != SF_LOOP_NONE) {
		decoder->shape.loop = loop_fit(instrument.loops[0].start, instrument.loops[0].end,
					       decoder->shape.frames);
	}
	return true;
}
