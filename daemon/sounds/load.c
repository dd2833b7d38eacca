#include "sounds/load.h"

#include <stdlib.h>

// Takes NULL, for a sample that there was no memory for.
static struct sample *finish(struct sample *sample, const struct decoder *decoder,
			     struct fault *fault) {
	if (!sample || !sample_set_markers(sample, decoder_markers(decoder))) {
		sample_destroy(sample);
		fault_no_memory(fault);
		return NULL;
	}
	struct warning warning = {0};
	warning_report(&warning, decoder_name(decoder), decoder_warning(decoder));
	sample_set_warning(sample, &warning);
	return sample;
}

static struct sample *decode(struct decoder *decoder, const struct audio_shape *shape,
			     size_t decoded_size, unsigned output_rate, struct fault *fault) {
	float *samples = malloc(decoded_size + sizeof(float)); // a sound may be empty
	if (samples && decoder_read(decoder, samples, shape->frames, fault) < 0) {
		free(samples);
		return NULL;
	}
	struct sample *sample = samples ? sample_create(shape, samples, output_rate) : NULL;
	free(samples);
	return finish(sample, decoder, fault);
}

struct sample *load_decoded(const struct load_context *context, struct decoder *decoder,
			    const struct audio_shape *shape, struct fault *fault) {
	if (shape->frames > (uint64_t)SOUND_SECONDS_MAX * shape->rate) {
		fault_set(fault, FAULT_LIMIT,
			  "%s: lasts %.1f s, and a sound may last %d s; stream it with music.play",
			  decoder_name(decoder), (double)shape->frames / shape->rate,
			  SOUND_SECONDS_MAX);
		return NULL;
	}
	unsigned rate = context->output_rate;
	enum pcm_format format = PCM_F32;
	const uint8_t *plain = decoder_plain_samples(decoder, &format);
	size_t decoded_size = plain ? 0 : shape->frames * shape->channels.count * sizeof(float);
	size_t reserved = decoded_size + sample_size_for(shape, rate, decoded_size) +
			  markers_size(decoder_markers(decoder));
	if (!budget_reserve(context->budget, reserved, fault)) {
		fault_prefix(fault, "%s", decoder_name(decoder));
		return NULL;
	}
	struct sample *sample =
		plain ? finish(sample_create_borrowing(shape, format, plain, rate), decoder, fault)
		      : decode(decoder, shape, decoded_size, rate, fault);
	size_t kept = sample ? sample_size(sample) + markers_size(sample_markers(sample)) : 0;
	budget_release(context->budget, reserved - kept);
	return sample;
}

struct sample *load_sample(const struct load_context *context, const struct load_request *request,
			   struct fault *fault) {
	struct input input = input_from_bytes(request->bytes, request->size);
	if (request->path && !input_open(&input, request->path, fault)) {
		return NULL;
	}
	struct sample *sample = NULL;
	struct decoder *decoder = decoder_open(&input, request->raw, fault);
	if (decoder) {
		struct audio_shape shape = *decoder_shape(decoder);
		if (request->loops && !shape.loop.end) {
			shape.loop.end = shape.frames;
		}
		if (loop_resolve(&shape, request->loop, fault)) {
			sample = load_decoded(context, decoder, &shape, fault);
		}
	}
	decoder_close(decoder);
	input_close(&input);
	return sample;
}
