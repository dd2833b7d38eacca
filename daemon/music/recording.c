#include "music/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/decoder.h"

#define BLOCK_FRAMES 512
#define CACHE_FRAMES 8192
#define DECODER_BYTES (512 << 10) // an allowance for the decoder's own buffers

struct recording {
	struct stem stem;
	struct decoder *decoder;
	uint64_t frames;
	uint64_t position, decoder_position;
	struct score form;
	struct warning reported;

	// The frames that follow the last seek. A loop that fits in here needs no further seeks,
	// which in a compressed file cost far more than a short loop lasts.
	uint64_t cache_start;
	size_t cache_frames;
	float cache[CACHE_FRAMES * CHANNELS_MAX];
};

static size_t store_cached(struct recording *recording, size_t frames) {
	size_t skipped = recording->position - recording->cache_start;
	frames = MIN(frames, recording->cache_frames - skipped);
	frame_ring_store(recording->stem.ring,
			 recording->cache + skipped * recording->stem.channels.count, frames);
	return frames;
}

static void add_to_cache(struct recording *recording, const float *samples, size_t frames) {
	unsigned channels = recording->stem.channels.count;
	if (recording->position != recording->cache_start + recording->cache_frames) {
		return;
	}
	frames = MIN(frames, CACHE_FRAMES - recording->cache_frames);
	memcpy(recording->cache + recording->cache_frames * channels, samples,
	       frames * channels * sizeof(float));
	recording->cache_frames += frames;
}

// Damage that opening did not see comes too late for the answer, and goes only to the log.
static void report_damage(struct recording *recording) {
	const struct warning *found = decoder_warning(recording->decoder);
	if (strcmp(found->text, recording->reported.text) != 0) {
		recording->reported = *found;
		warning_report(NULL, decoder_name(recording->decoder), found);
	}
}

static bool decode(struct recording *recording, float *samples, size_t frames,
		   struct fault *fault) {
	if (recording->decoder_position != recording->position) {
		if (!decoder_seek(recording->decoder, recording->position, fault)) {
			return false;
		}
		if (recording->position != recording->cache_start + recording->cache_frames) {
			recording->cache_start = recording->position;
			recording->cache_frames = 0;
		}
	}
	if (decoder_read(recording->decoder, samples, frames, fault) < 0) {
		return false;
	}
	report_damage(recording);
	recording->decoder_position = recording->position + frames;
	add_to_cache(recording, samples, frames);
	return true;
}

// Gives the frames stored, from 1 to `frames`, or 0 on a fault.
static size_t store_block(struct recording *recording, size_t frames, struct fault *fault) {
	if (recording->position >= recording->cache_start &&
	    recording->position < recording->cache_start + recording->cache_frames) {
		return store_cached(recording, frames);
	}

	float samples[BLOCK_FRAMES * CHANNELS_MAX];
	memset(samples, 0, frames * recording->stem.channels.count * sizeof(float));
	if (recording->position < recording->frames) {
		frames = MIN(frames, recording->frames - recording->position);
		if (!decode(recording, samples, frames, fault)) {
			return 0;
		}
	}
	frame_ring_store(recording->stem.ring, samples, frames);
	return frames;
}

static bool recording_render(struct stem *stem, double until, struct fault *fault) {
	struct recording *recording = CONTAINER_OF(stem, struct recording, stem);
	uint64_t end = (uint64_t)llround(until);
	for (uint64_t stored = frame_ring_stored(stem->ring); stored < end;) {
		size_t frames = store_block(recording, MIN(end - stored, BLOCK_FRAMES), fault);
		if (frames == 0) {
			return false;
		}
		recording->position += frames;
		stored += frames;
	}
	return true;
}

static void recording_jump(struct stem *stem, const struct jump *jump, double frame) {
	(void)frame;
	struct recording *recording = CONTAINER_OF(stem, struct recording, stem);
	recording->position = (uint64_t)llround(jump->time * stem->rate);
}

static void recording_destroy(struct stem *stem) {
	struct recording *recording = CONTAINER_OF(stem, struct recording, stem);
	decoder_close(recording->decoder);
	free(recording->form.events);
	free(recording);
}

static const struct stem_class recording_class = {
	.render = recording_render,
	.jump = recording_jump,
	.destroy = recording_destroy,
};

static void describe(struct recording *recording, const struct audio_shape *shape) {
	double rate = shape->rate;
	recording->frames = shape->frames;
	recording->reported = *decoder_warning(recording->decoder);
	recording->form = (struct score){
		.sequence_count = 1,
		.length = (double)shape->frames / rate,
		.plays_once = shape->frames == 0,
		.warning = *decoder_warning(recording->decoder),
	};
	recording->stem = (struct stem){
		.class = &recording_class,
		.format = decoder_format(recording->decoder),
		.rate = shape->rate,
		.channels = shape->channels,
		.form = &recording->form,
		.tags = decoder_tags(recording->decoder),
		.bytes = sizeof(*recording) + DECODER_BYTES +
			 markers_size(decoder_markers(recording->decoder)),
	};
}

// Adds the markers from number `*next` on that lie before `end`.
static void add_markers(struct score *form, const struct markers *markers, unsigned *next,
			uint64_t end, double rate) {
	for (; markers && *next < markers->count && markers->list[*next].frame < end; ++*next) {
		form->events[form->event_count++] =
			(struct score_event){.kind = SCORE_MARKER,
					     .time = (double)markers->list[*next].frame / rate,
					     .blob = markers->list[*next].text};
	}
}

// A marker on the loop's first frame is inside the loop, and one on its end outside.
static bool list_events(struct score *form, const struct audio_shape *shape,
			const struct markers *markers) {
	double rate = shape->rate;
	form->events = calloc(2 + (markers ? markers->count : 0), sizeof(*form->events));
	if (!form->events) {
		return false;
	}
	form->blobs = (uint8_t *)markers;
	unsigned next = 0;
	if (shape->loop.end > 0) {
		add_markers(form, markers, &next, shape->loop.start, rate);
		uint32_t start = (uint32_t)form->event_count++;
		form->events[start] = (struct score_event){
			.kind = SCORE_LOOP_START, .time = (double)shape->loop.start / rate};
		add_markers(form, markers, &next, shape->loop.end, rate);
		form->main_loop = &form->events[form->event_count];
		form->events[form->event_count++] =
			(struct score_event){.kind = SCORE_LOOP_END,
					     .time = (double)shape->loop.end / rate,
					     .value = start};
	}
	add_markers(form, markers, &next, UINT64_MAX, rate);
	return true;
}

static bool start_decoder(struct recording *recording, const struct input *input,
			  struct loop_request loop, struct fault *fault) {
	recording->decoder = decoder_open(input, NULL, fault);
	if (!recording->decoder) {
		return false;
	}
	struct audio_shape shape = *decoder_shape(recording->decoder);
	if (!loop_resolve(&shape, loop, fault)) {
		return fault_prefix(fault, "%s", input->name);
	}
	describe(recording, &shape);
	return list_events(&recording->form, &shape, decoder_markers(recording->decoder)) ||
	       fault_no_memory(fault);
}

struct stem *recording_open(const struct input *input, struct loop_request loop,
			    struct fault *fault) {
	struct recording *recording = calloc(1, sizeof(*recording));
	if (!recording) {
		fault_no_memory(fault);
		return NULL;
	}
	if (!start_decoder(recording, input, loop, fault)) {
		recording_destroy(&recording->stem);
		return NULL;
	}
	return &recording->stem;
}
