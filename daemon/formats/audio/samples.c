#include "formats/audio/samples.h"

#include <string.h>
#include <sys/param.h>

#include "formats/audio/channels.h"
#include "formats/audio/encoding.h"
#include "formats/audio/formats.h"
#include "formats/audio/gsm.h"
#include "formats/audio/pcm.h"

struct samples {
	struct encoding encoding;
	// An encoding with state is decoded from the top to reach a frame. Its state at the last
	// seek's block is saved, so that a loop pays for that only once.
	uint64_t sought_block, saved_block;
	union encoding_state saved;
	float decoded[]; // and after them, room for a block's bytes
};

static bool samples_decode(struct decoder *decoder, struct audio_block *block) {
	struct samples *samples = decoder->state;
	struct encoding *encoding = &samples->encoding;
	if (decoder->stream.position == samples->sought_block * encoding->block_size) {
		samples->saved_block = samples->sought_block;
		samples->saved = encoding->state;
	}
	uint8_t *bytes =
		(uint8_t *)(samples->decoded + encoding->block_frames * encoding->format.channels);
	size_t size = input_stream_read(&decoder->stream, bytes, encoding->block_size);
	block->frames = encoding_frames(encoding, size);
	if (encoding_decode(encoding, bytes, block->frames, samples->decoded)) {
		block->samples = samples->decoded;
	} else {
		warning_add(&decoder->warning, "damaged ADPCM blocks play as silence");
	}
	return block->frames > 0;
}

static uint64_t samples_seek(struct decoder *decoder, uint64_t frame) {
	struct samples *samples = decoder->state;
	struct encoding *encoding = &samples->encoding;
	uint64_t block = frame / encoding->block_frames;
	if (!encoding->is_stateless) {
		if (block < samples->saved_block) {
			samples->saved_block = 0;
			memset(&samples->saved, 0, sizeof(samples->saved));
		}
		samples->sought_block = block;
		block = samples->saved_block;
		encoding->state = samples->saved;
	}
	decoder->stream.position = block * encoding->block_size;
	return block * encoding->block_frames;
}

static bool is_mpeg(const struct wave_format *format) {
	return format->tag == WAVE_MP2 || format->tag == WAVE_MP3;
}

static bool is_gsm(const struct wave_format *format) {
	return format->tag == WAVE_GSM || format->tag == WAVE_PLAIN_GSM;
}

static void follow_spu_flags(struct decoder *decoder) {
	struct spu_extent extent = spu_adpcm_measure(&decoder->stream);
	input_stream_narrow(&decoder->stream, 0, extent.size);
	decoder->loop = (struct loop_tags){extent.loop.end > 0, extent.loop.start, extent.loop.end};
}

bool samples_open(struct decoder *decoder, const struct wave_format *format, struct fault *fault) {
	static const struct codec codec = {samples_decode, samples_seek};
	if (is_mpeg(format)) {
		return mp3_format.open(decoder, fault);
	}
	if (!codec_set_shape(decoder, format->rate, format->channels, fault)) {
		return false;
	}
	decoder->shape.channels = channels_from_mask(format->channels, format->speaker_mask);
	if (is_gsm(format)) {
		return gsm_open(decoder, format->tag == WAVE_GSM, fault);
	}
	if (format->tag == WAVE_SPU_ADPCM) {
		follow_spu_flags(decoder);
	}
	struct encoding encoding;
	if (!encoding_init(&encoding, format, &decoder->warning, fault)) {
		return false;
	}
	size_t room =
		encoding.block_frames * format->channels * sizeof(float) + encoding.block_size;
	struct samples *samples = codec_attach(decoder, &codec, sizeof(*samples) + room, fault);
	if (!samples) {
		return false;
	}
	samples->encoding = encoding;
	decoder->shape.frames = encoding_frames(&encoding, decoder->stream.input.size);
	return true;
}

// More frames than a writer adds to fill up the last block, or drops with it.
static uint64_t padding_limit(const struct decoder *decoder, const struct wave_format *format) {
	if (is_gsm(format)) {
		return GSM_BLOCK_FRAMES_MAX;
	}
	const struct encoding *encoding = &((const struct samples *)decoder->state)->encoding;
	if (encoding->format.bits < 8 || format->tag == WAVE_MS_ADPCM) {
		return encoding->block_frames;
	}
	return encoding->format.bits * format->channels == 8 ? 2 : 1; // a chunk's pad byte
}

void samples_trim(struct decoder *decoder, const struct wave_format *format, uint64_t claimed) {
	uint64_t found = decoder->shape.frames;
	if (is_mpeg(format)) {
		return;
	}
	if (claimed && MAX(claimed, found) - MIN(claimed, found) < padding_limit(decoder, format)) {
		decoder->shape.frames = MIN(claimed, found);
	} else if (!warning_text(&decoder->warning)) {
		codec_check_count(decoder, "frames", claimed, found);
	}
}

const uint8_t *samples_in_memory(const struct decoder *decoder, enum pcm_format *format) {
	const struct input *input = &decoder->stream.input;
	if (decoder->codec->decode != samples_decode || !input->bytes) {
		return NULL;
	}
	const struct wave_format *wave = &((const struct samples *)decoder->state)->encoding.format;
	*format = wave->bits == 8 ? PCM_U8 : wave->bits == 16 ? PCM_S16 : PCM_F32;
	bool is_plain = wave->bits == 8 * pcm_sample_size(*format) &&
			wave->tag == (*format == PCM_F32 ? WAVE_FLOAT : WAVE_PCM) &&
			!(*format == PCM_U8 ? wave->signed_bytes : wave->big_endian);
	uint64_t size = decoder->shape.frames * wave->channels * pcm_sample_size(*format);
	return is_plain && size <= input->size ? input->bytes + input->start : NULL;
}
