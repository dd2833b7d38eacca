#include "formats/audio/codec.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct decoder *codec_create(const struct input *input, struct fault *fault) {
	struct decoder *decoder = calloc(1, sizeof(*decoder));
	if (!decoder) {
		fault_no_memory(fault);
		return NULL;
	}
	input_stream_attach(&decoder->stream, *input);
	return decoder;
}

void codec_destroy(struct decoder *decoder) {
	if (!decoder) {
		return;
	}
	if (decoder->state && decoder->codec->close) {
		decoder->codec->close(decoder);
	}
	free(decoder->state);
	free(decoder->markers);
	free(decoder);
}

void *codec_attach(struct decoder *decoder, const struct codec *codec, size_t state_size,
		   struct fault *fault) {
	decoder->codec = codec;
	decoder->state = calloc(1, state_size);
	if (!decoder->state) {
		fault_no_memory(fault);
	}
	return decoder->state;
}

bool codec_set_shape(struct decoder *decoder, int64_t rate, int64_t channels, struct fault *fault) {
	if (rate <= 0 || channels <= 0) {
		return fault_set(fault, FAULT_CORRUPT, "the header gives no %s",
				 rate <= 0 ? "sample rate" : "channels");
	}
	if (channels > CHANNELS_MAX || rate < RATE_MIN || rate > RATE_MAX) {
		return fault_set(fault, FAULT_LIMIT,
				 "has %" PRId64 " channels at %" PRId64
				 " Hz; sounds and music.play "
				 "take up to %d channels at %d to %d Hz",
				 channels, rate, CHANNELS_MAX, RATE_MIN, RATE_MAX);
	}
	decoder->shape.rate = (unsigned)rate;
	decoder->shape.channels = channel_map_default((unsigned)channels);
	return true;
}

void codec_check_count(struct decoder *decoder, const char *what, uint64_t claimed,
		       uint64_t found) {
	if (claimed != found) {
		warning_add(&decoder->warning, "%sclaims %" PRIu64 " %s, has %" PRIu64,
			    claimed > found ? "cut short: " : "", claimed, what, found);
	}
}

static uint64_t block_end(const struct audio_block *block) {
	return block->first + block->frames;
}

// Gives from 1 to `frames` frames.
static size_t read_some(struct decoder *decoder, float *samples, size_t frames) {
	struct audio_block *block = &decoder->block;
	uint64_t frame = decoder->position + decoder->delay;
	while (frame >= block_end(block) && !decoder->has_ended) {
		*block = (struct audio_block){.first = block_end(block)};
		decoder->has_ended = !decoder->codec->decode(decoder, block);
	}

	size_t channels = decoder->shape.channels.count;
	const float *from = NULL;
	if (decoder->has_ended || frame < block->first) {
		warning_add(&decoder->warning, "damaged audio plays as silence");
		frames = decoder->has_ended ? frames : MIN(frames, block->first - frame);
	} else {
		frames = MIN(frames, block_end(block) - frame);
		from = block->samples ? block->samples + (frame - block->first) * channels : NULL;
	}
	if (!from) {
		memset(samples, 0, frames * channels * sizeof(float));
		return frames;
	}
	for (size_t i = 0; i < frames * channels; i++) {
		samples[i] = isfinite(from[i]) ? from[i] : 0;
	}
	return frames;
}

size_t codec_read(struct decoder *decoder, float *samples, size_t frames) {
	frames = MIN(frames, decoder->shape.frames - decoder->position);
	for (size_t done = 0; done < frames;) {
		size_t got = read_some(decoder, samples + done * decoder->shape.channels.count,
				       frames - done);
		done += got;
		decoder->position += got;
	}
	return frames;
}

// Reading then passes over the blocks before the frame.
void codec_seek(struct decoder *decoder, uint64_t frame) {
	decoder->position = MIN(frame, decoder->shape.frames);
	uint64_t target = decoder->position + decoder->delay;
	uint64_t start = target - MIN(target, decoder->preroll);
	bool is_at_hand = target >= decoder->block.first && start <= block_end(&decoder->block);
	if (!is_at_hand && frame < decoder->shape.frames) {
		decoder->block =
			(struct audio_block){.first = decoder->codec->seek(decoder, start)};
		decoder->has_ended = false;
	}
}
