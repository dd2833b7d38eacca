#include "formats/audio/gsm.h"

#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define WAV_BLOCK_SIZE 65
#define PLAIN_BLOCK_SIZE 33
#define WAV_HEADER_SIZE 48

// libsndfile decodes WAV's packing only inside a WAV file, and some damaged chunks keep it reading
// for ever. So it is shown the simplest header, and then the stream's bytes.
struct gsm {
	SNDFILE *file;
	struct input_stream *stream;
	sf_count_t position, header_size;
	uint8_t header[WAV_HEADER_SIZE];
	float decoded[GSM_BLOCK_FRAMES_MAX];
};

static sf_count_t on_length(void *context) {
	const struct gsm *gsm = context;
	return gsm->header_size + (sf_count_t)gsm->stream->input.size;
}

static sf_count_t on_tell(void *context) {
	return ((const struct gsm *)context)->position;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *context) {
	if (whence != SEEK_SET) {
		offset += whence == SEEK_CUR ? on_tell(context) : on_length(context);
	}
	if (offset < 0) {
		return -1;
	}
	((struct gsm *)context)->position = offset;
	return offset;
}

static sf_count_t on_read(void *bytes, sf_count_t size, void *context) {
	struct gsm *gsm = context;
	sf_count_t done = MAX(0, MIN(size, gsm->header_size - gsm->position));
	if (done > 0) {
		memcpy(bytes, gsm->header + gsm->position, (size_t)done);
	}
	if (done < size) {
		gsm->stream->position = (uint64_t)(gsm->position + done - gsm->header_size);
		done += (sf_count_t)input_stream_read(gsm->stream, (uint8_t *)bytes + done,
						      (size_t)(size - done));
	}
	gsm->position += done;
	return done;
}

static bool gsm_decode(struct decoder *decoder, struct audio_block *block) {
	struct gsm *gsm = decoder->state;
	block->samples = gsm->decoded;
	block->frames =
		gsm->file ? (size_t)sf_readf_float(gsm->file, gsm->decoded, GSM_BLOCK_FRAMES_MAX)
			  : 0;
	return block->frames > 0;
}

static void gsm_close(struct decoder *decoder) {
	struct gsm *gsm = decoder->state;
	if (gsm->file) {
		sf_close(gsm->file);
	}
}

// libsndfile cannot seek in GSM, so any frame is reached from the top.
static uint64_t gsm_rewind(struct decoder *decoder, uint64_t frame) {
	(void)frame;
	struct gsm *gsm = decoder->state;
	SF_VIRTUAL_IO callbacks = {on_length, on_seek, on_read, NULL, on_tell};
	SF_INFO plain = {
		.samplerate = 8000, .channels = 1, .format = SF_FORMAT_RAW | SF_FORMAT_GSM610};
	gsm_close(decoder);
	gsm->position = 0;
	gsm->file = sf_open_virtual(&callbacks, SFM_READ, gsm->header_size ? &(SF_INFO){0} : &plain,
				    gsm);
	return 0;
}

static void make_header(struct gsm *gsm, uint32_t data_size) {
	// Mono at 8 kHz, in blocks of 65 bytes and 320 frames.
	static const char header[] = "RIFF....WAVEfmt \x14\0\0\0\x31\0\1\0\x40\x1f\0\0\x59\6\0\0"
				     "\x41\0\0\0\2\0\x40\1data....";
	memcpy(gsm->header, header, WAV_HEADER_SIZE);
	gsm->header_size = WAV_HEADER_SIZE;
	for (unsigned byte = 0; byte < 4; byte++) {
		gsm->header[4 + byte] = (uint8_t)((WAV_HEADER_SIZE - 8 + data_size) >> 8 * byte);
		gsm->header[WAV_HEADER_SIZE - 4 + byte] = (uint8_t)(data_size >> 8 * byte);
	}
}

bool gsm_open(struct decoder *decoder, bool is_wav, struct fault *fault) {
	static const struct codec codec = {gsm_decode, gsm_rewind, gsm_close};
	if (decoder->shape.channels.count != 1) {
		return fault_set(fault, FAULT_CORRUPT,
				 "GSM has one channel, and the header gives %u",
				 decoder->shape.channels.count);
	}
	uint64_t size = decoder->stream.input.size;
	decoder->shape.frames = is_wav ? size / WAV_BLOCK_SIZE * GSM_BLOCK_FRAMES_MAX
				       : size / PLAIN_BLOCK_SIZE * (GSM_BLOCK_FRAMES_MAX / 2);
	if (decoder->shape.frames > INT32_MAX) {
		return fault_set(fault, FAULT_LIMIT, "has over 2^31 frames of GSM");
	}
	struct gsm *gsm = codec_attach(decoder, &codec, sizeof(*gsm), fault);
	if (!gsm) {
		return false;
	}
	gsm->stream = &decoder->stream;
	if (is_wav) {
		make_header(gsm, (uint32_t)size);
	}
	gsm_rewind(decoder, 0);
	return gsm->file || size == 0 ||
	       fault_set(fault, FAULT_CORRUPT, "its GSM cannot be decoded");
}
