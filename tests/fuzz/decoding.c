#include "decoding.h"

#include <assert.h>
#include <math.h>
#include <sys/param.h>

#define FRAMES_MAX 8192

static void check_shape(const struct audio_shape *shape) {
	assert(shape->rate >= RATE_MIN && shape->rate <= RATE_MAX);
	assert(shape->channels.count >= 1 && shape->channels.count <= CHANNELS_MAX);
	assert(shape->loop.end <= shape->frames);
	assert(shape->loop.start < shape->loop.end || !shape->loop.end);
}

static void check_samples(struct decoder *decoder) {
	static float samples[FRAMES_MAX * CHANNELS_MAX];
	struct fault fault;
	int64_t frames = decoder_read(decoder, samples, FRAMES_MAX, &fault);
	if (frames < 0) {
		assert(fault.code != FAULT_NONE);
		return;
	}
	assert((uint64_t)frames == MIN(FRAMES_MAX, decoder_shape(decoder)->frames));
	size_t channels = decoder_shape(decoder)->channels.count;
	for (size_t i = 0; i < (size_t)frames * channels; i++) {
		assert(isfinite(samples[i]));
	}
	if (decoder_seek(decoder, (uint64_t)frames / 3, &fault)) {
		decoder_read(decoder, samples, FRAMES_MAX, &fault);
	}
}

void check_decoder(struct decoder *decoder) {
	if (decoder) {
		check_shape(decoder_shape(decoder));
		check_samples(decoder);
	}
	decoder_close(decoder);
}
