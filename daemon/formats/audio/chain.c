#include "formats/audio/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/sinc.h"

#define PARTS_MAX 4096
#define BLOCK_FRAMES 1024
#define RESAMPLED_FRAMES 64
#define WINDOW_FRAMES (SINC_TAPS_MAX + 2048)

struct chain {
	part_opener *open;
	bool has_format;
	struct wave_format format;

	// One part is open at a time.
	size_t index;
	struct decoder *part;
	float samples[BLOCK_FRAMES * CHANNELS_MAX];

	// For a part at another rate: its frames from `window_first` on, a plane for each channel.
	int64_t window_first;
	size_t window_frames;
	float window[CHANNELS_MAX][WINDOW_FRAMES];

	size_t count;
	struct part {
		struct input input;
		uint64_t first, end; // frames of the chain
	} parts[PARTS_MAX];
};

static struct decoder *open_part(const struct chain *chain, const struct input *input,
				 struct fault *fault) {
	return chain->open(input, chain->has_format ? &chain->format : NULL, fault);
}

// A mono part goes to the front pair or the centre. Other channels go to the speaker of the same
// name, and without one are shared among all.
static void remix(float *samples, size_t frames, const struct channel_map *from,
		  const struct channel_map *to) {
	float gains[CHANNELS_MAX][CHANNELS_MAX] = {0};
	for (size_t in = 0; in < from->count; in++) {
		const uint8_t *same = memchr(to->speakers, from->speakers[in], to->count);
		for (size_t out = 0; out < to->count; out++) {
			gains[out][in] = same && to->count > 1 ? (float)(same == &to->speakers[out])
							       : 1.0F / (float)from->count;
		}
	}
	float source[BLOCK_FRAMES * CHANNELS_MAX];
	memcpy(source, samples, frames * from->count * sizeof(float));
	for (size_t frame = 0; frame < frames; frame++) {
		for (size_t out = 0; out < to->count; out++) {
			float sum = 0;
			for (size_t in = 0; in < from->count; in++) {
				sum += gains[out][in] * source[frame * from->count + in];
			}
			samples[frame * to->count + out] = sum;
		}
	}
}

// Reads up to a block from the open part into `samples`, in the chain's channels.
static size_t read_part(struct decoder *decoder, size_t frames) {
	struct chain *chain = decoder->state;
	const struct channel_map *from = &chain->part->shape.channels,
				 *to = &decoder->shape.channels;
	frames = codec_read(chain->part, chain->samples, MIN(frames, BLOCK_FRAMES));
	if (from->count != to->count || memcmp(from->speakers, to->speakers, to->count) != 0) {
		remix(chain->samples, frames, from, to);
	}
	return frames;
}

// Moves the window to these frames of the part, which has silence on both sides.
static void move_window(struct decoder *decoder, int64_t first, size_t frames) {
	struct chain *chain = decoder->state;
	size_t channels = decoder->shape.channels.count,
	       dropped = (size_t)(first - chain->window_first);
	size_t kept = dropped < chain->window_frames ? chain->window_frames - dropped : 0;
	for (size_t channel = 0; channel < channels; channel++) {
		float *plane = chain->window[channel];
		memmove(plane, plane + (kept ? dropped : 0), kept * sizeof(float));
		memset(plane + kept, 0, (frames - MIN(frames, kept)) * sizeof(float));
	}
	chain->window_first = first;
	chain->window_frames = MAX(frames, kept);

	size_t done = (size_t)MAX((int64_t)kept, -first);
	codec_seek(chain->part, (uint64_t)(first + (int64_t)done));
	for (size_t got; done < frames && (got = read_part(decoder, frames - done)); done += got) {
		for (size_t i = 0; i < got * channels; i++) {
			chain->window[i % channels][done + i / channels] =
				kernel_input(chain->samples[i]);
		}
	}
}

// As read_part(), at the chain's rate. `frame` counts from the start of the part.
static size_t resample_part(struct decoder *decoder, uint64_t frame, size_t frames) {
	struct chain *chain = decoder->state;
	uint64_t from = chain->part->shape.rate, to = decoder->shape.rate;
	double octaves = fmax(0, log2((double)from / (double)to));
	sinc_prepare();
	const struct sinc *sinc =
		sinc_band(MIN((unsigned)ceil(octaves * SINC_BANDS_PER_OCTAVE), SINC_BANDS - 1));
	frames =
		MIN(MIN(frames, RESAMPLED_FRAMES), (WINDOW_FRAMES - SINC_TAPS_MAX - 2) * to / from);
	move_window(decoder, (int64_t)(frame * from / to) - (sinc->taps / 2 - 1),
		    frames * from / to + sinc->taps + 2);

	size_t channels = decoder->shape.channels.count;
	for (size_t channel = 0; channel < channels; channel++) {
		float plane[RESAMPLED_FRAMES];
		kernels_current()->sinc(plane, (unsigned)frames, chain->window[channel],
					frame * from % to * WHOLE_STEP / to, from * WHOLE_STEP / to,
					sinc);
		for (size_t i = 0; i < frames; i++) {
			chain->samples[i * channels + channel] = plane[i];
		}
	}
	return frames;
}

// Takes over the part's warning and its fault.
static void collect(struct decoder *decoder, struct decoder *part) {
	if (warning_text(&part->warning)) {
		warning_add(&decoder->warning, "%s", part->warning.text);
		part->warning.text[0] = '\0';
	}
	if (part->stream.fault.code) {
		decoder->stream.fault = part->stream.fault;
	}
}

static void chain_close(struct decoder *decoder) {
	struct chain *chain = decoder->state;
	codec_destroy(chain->part);
	chain->part = NULL;
	chain->window_frames = 0;
}

static uint64_t chain_seek(struct decoder *decoder, uint64_t frame) {
	struct chain *chain = decoder->state;
	size_t index = 0;
	while (index + 1 < chain->count && frame >= chain->parts[index].end) {
		index++;
	}
	const struct part *part = &chain->parts[index];
	if (index != chain->index || !chain->part) {
		chain_close(decoder);
		chain->index = index;
		struct fault fault;
		chain->part = open_part(chain, &part->input, &fault);
		if (!chain->part) {
			decoder->stream.fault = fault;
			return frame;
		}
	}
	if (chain->part->shape.rate == decoder->shape.rate) {
		codec_seek(chain->part, frame - part->first);
	}
	return frame;
}

static bool chain_decode(struct decoder *decoder, struct audio_block *block) {
	struct chain *chain = decoder->state;
	if (!chain->part || block->first >= chain->parts[chain->index].end) {
		chain_seek(decoder, block->first);
	}
	if (!chain->part || decoder->stream.fault.code) {
		return false;
	}
	const struct part *part = &chain->parts[chain->index];
	size_t wanted = MIN(BLOCK_FRAMES, part->end - block->first);
	block->samples = chain->samples;
	block->frames = chain->part->shape.rate == decoder->shape.rate
				? read_part(decoder, wanted)
				: resample_part(decoder, block->first - part->first, wanted);
	collect(decoder, chain->part);
	return block->frames > 0;
}

// Destroys `part`, and gives what follows it.
static struct input add_part(struct decoder *decoder, struct decoder *part, struct input input) {
	struct chain *chain = decoder->state;
	struct audio_shape *shape = &decoder->shape;
	if (part->shape.rate != shape->rate ||
	    part->shape.channels.count != shape->channels.count) {
		warning_add(&decoder->warning, "its parts differ in rate or channels");
	}
	uint64_t first = shape->frames;
	shape->frames +=
		(part->shape.frames * shape->rate + part->shape.rate / 2) / part->shape.rate;
	chain->parts[chain->count++] = (struct part){input, first, shape->frames};
	collect(decoder, part);
	struct input rest = part->rest;
	codec_destroy(part);
	return rest;
}

static bool add_parts(struct decoder *decoder, struct input rest, struct fault *fault) {
	struct chain *chain = decoder->state;
	while (rest.size) {
		if (chain->count == PARTS_MAX) {
			return fault_set(fault, FAULT_LIMIT, "has over %d chained parts",
					 PARTS_MAX);
		}
		struct decoder *part = open_part(chain, &rest, fault);
		if (!part) {
			warning_add(&decoder->warning, "ends before part %zu: %s", chain->count + 1,
				    fault->message);
			return fault->code != FAULT_IO;
		}
		rest = add_part(decoder, part, rest);
	}
	return true;
}

struct decoder *chain_open(struct decoder *first, const struct input *input,
			   const struct wave_format *format, part_opener *open,
			   struct fault *fault) {
	static const struct codec codec = {chain_decode, chain_seek, chain_close};
	struct decoder *decoder = codec_create(input, fault);
	struct chain *chain = decoder ? codec_attach(decoder, &codec, sizeof(*chain), fault) : NULL;
	if (!chain) {
		codec_destroy(first);
		codec_destroy(decoder);
		return NULL;
	}
	chain->open = open;
	if (format) {
		chain->has_format = true;
		chain->format = *format;
	}
	decoder->format = first->format;
	decoder->tags = first->tags;
	decoder->loop = first->loop;
	decoder->shape = (struct audio_shape){first->shape.rate, first->shape.channels};
	if (!add_parts(decoder, add_part(decoder, first, *input), fault)) {
		codec_destroy(decoder);
		return NULL;
	}
	return decoder;
}
