// MS-ADPCM, rounded as Windows and sox round it. libsndfile would ignore the header's coefficients
// and drop a short last block.
#include <sys/param.h>

#include "formats/audio/codec.h"

#define HEADER_SIZE 7 // for each channel
#define HEADER_FRAMES 2
#define STEP_MIN 16
#define STEP_MAX (INT32_MAX / 768) // bad data triples the step at each sample
#define NO_BLOCK UINT64_MAX

struct adpcm {
	struct wave_format format;
	uint64_t block; // the one in `samples`
	size_t frames;
	int16_t samples[]; // and after them, room for a block's bytes
};

struct predictor {
	int32_t step, newer, older;
	const int16_t *pair;
};

static size_t frames_in(const struct wave_format *format, size_t bytes) {
	size_t header = (size_t)HEADER_SIZE * format->channels;
	return bytes < header ? 0 : (bytes - header) * 2 / format->channels + HEADER_FRAMES;
}

static int16_t predict(struct predictor *predictor, unsigned code) {
	static const int32_t adaptation[] = {230, 230, 230, 230, 307, 409, 512, 614,
					     768, 614, 512, 409, 307, 230, 230, 230};
	int64_t sample = ((int64_t)predictor->newer * predictor->pair[0] +
			  (int64_t)predictor->older * predictor->pair[1]) >>
			 8;
	sample += ((int64_t)(code ^ 8) - 8) * predictor->step;
	predictor->older = predictor->newer;
	predictor->newer = (int32_t)MAX(INT16_MIN, MIN(sample, INT16_MAX));
	int32_t step = predictor->step * adaptation[code] >> 8;
	predictor->step = MAX(STEP_MIN, MIN(step, STEP_MAX));
	return (int16_t)predictor->newer;
}

// The header holds each field for every channel before the next field.
static bool decode_channel(struct adpcm *adpcm, struct reader block, size_t channel) {
	size_t channels = adpcm->format.channels;
	reader_seek(&block, channel);
	unsigned pair = reader_u8(&block);
	if (pair >= adpcm->format.pair_count) {
		return reader_fail(&block, "an ADPCM block asks for coefficient pair %u, of %u",
				   pair, adpcm->format.pair_count);
	}
	struct predictor predictor = {.pair = adpcm->format.pairs[pair]};
	int32_t *const fields[] = {&predictor.step, &predictor.newer, &predictor.older};
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		reader_seek(&block, channels + 2 * (i * channels + channel));
		*fields[i] = (int16_t)reader_le16(&block);
	}

	int16_t *samples = adpcm->samples;
	samples[channel] = (int16_t)predictor.older;
	samples[channels + channel] = (int16_t)predictor.newer;
	samples += HEADER_FRAMES * channels;
	const uint8_t *codes = block.bytes + HEADER_SIZE * channels;
	for (size_t i = channel; i < (adpcm->frames - HEADER_FRAMES) * channels; i += channels) {
		samples[i] = predict(&predictor, i % 2 ? codes[i / 2] & 0xf : codes[i / 2] >> 4);
	}
	return true;
}

static bool decode_block(struct adpcm *adpcm, struct cursor *cursor, uint64_t index,
			 struct fault *fault) {
	const struct wave_format *format = &adpcm->format;
	uint8_t *bytes =
		(uint8_t *)(adpcm->samples + (size_t)format->block_frames * format->channels);
	cursor->position = index * format->block_size;
	struct reader block =
		reader_begin(bytes, cursor_read(cursor, bytes, format->block_size), fault);
	block.origin = cursor->input.start + index * format->block_size;

	adpcm->block = NO_BLOCK;
	adpcm->frames = MIN(frames_in(format, block.size), format->block_frames);
	for (size_t channel = 0; channel < format->channels; channel++) {
		if (!adpcm->frames || !decode_channel(adpcm, block, channel)) {
			return false;
		}
	}
	adpcm->block = index;
	return true;
}

static size_t adpcm_read(struct decoder *decoder, float *samples, size_t frames,
			 struct fault *fault) {
	struct adpcm *adpcm = decoder->state;
	uint64_t block = decoder->position / adpcm->format.block_frames;
	size_t first = decoder->position % adpcm->format.block_frames;
	if ((block != adpcm->block && !decode_block(adpcm, &decoder->cursor, block, fault)) ||
	    first >= adpcm->frames) {
		return 0;
	}
	frames = MIN(frames, adpcm->frames - first);
	size_t channels = adpcm->format.channels;
	for (size_t i = 0; i < frames * channels; i++) {
		samples[i] = (float)adpcm->samples[first * channels + i] / 32768;
	}
	return frames;
}

bool adpcm_open(struct decoder *decoder, const struct wave_format *format, struct fault *fault) {
	// Every block stands alone, so reading needs only the decoder's position.
	static const struct codec codec = {.read = adpcm_read};
	size_t room = frames_in(format, format->block_size), frames = format->block_frames;
	if (frames < HEADER_FRAMES || frames > room) {
		return fault_set(fault, FAULT_CORRUPT,
				 "an ADPCM block of %u bytes cannot hold %zu frames",
				 format->block_size, frames);
	}
	size_t size = sizeof(struct adpcm) + frames * format->channels * sizeof(int16_t);
	if (!decoder_set_codec(decoder, &codec, size + format->block_size, fault)) {
		return false;
	}
	struct adpcm *adpcm = decoder->state;
	adpcm->format = *format;
	adpcm->block = NO_BLOCK;
	uint64_t bytes = decoder->cursor.input.size;
	decoder->shape.frames = bytes / format->block_size * frames +
				MIN(frames_in(format, bytes % format->block_size), frames);
	return true;
}
