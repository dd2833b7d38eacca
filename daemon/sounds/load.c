#include "sounds/load.h"

#include <stdlib.h>

static struct sample *decode(struct decoder *decoder, const struct audio_shape *shape,
			     size_t decoded_size, unsigned output_rate, struct fault *fault) {
	float *samples = malloc(decoded_size + sizeof(float)); // a sound may be empty
	if (samples && decoder_read(decoder, samples, shape->frames, fault) < 0) {
		free(samples);
		return NULL;
	}
	struct sample *sample = samples ? sample_create(shape, samples, output_rate) : NULL;
	free(samples);
	if (!sample || !sample_set_markers(sample, decoder_markers(decoder))) {
		sample_destroy(sample);
		fault_no_memory(fault);
		return NULL;
	}
	return sample;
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
	size_t decoded_size = shape->frames * shape->channels.count * sizeof(float);
	size_t kept_size =
		sample_size(shape, context->output_rate) + markers_size(decoder_markers(decoder));
	size_t passing_size = decoded_size + sample_scratch_size(shape, context->output_rate);
	if (!budget_reserve(context->budget, passing_size + kept_size, fault)) {
		fault_prefix(fault, "%s", decoder_name(decoder));
		return NULL;
	}
	struct sample *sample = decode(decoder, shape, decoded_size, context->output_rate, fault);
	budget_release(context->budget, passing_size + (sample ? 0 : kept_size));
	if (sample) {
		struct warning warning = {0};
		warning_report(&warning, decoder_name(decoder), decoder_warning(decoder));
		sample_set_warning(sample, &warning);
	}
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
