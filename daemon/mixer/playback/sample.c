// A short sound is kept as band-limited copies, in two sets. One is the file played straight
// through. The other covers the first jump from the loop's end to its start, with the loop
// unrolled for as long as the filters ring; it serves every later jump too. Both are read at any
// fractional position, so a loop of any length is exact in every copy.
#include "mixer/playback/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/copies.h"
#include "dsp/sinc.h"

#define COPIED_SECONDS_MAX 10
#define COPIES_MAX 26 // enough for any rate and pitch into RATE_MIN
// In samples of a copy: what one block can read, what the kernel reads around a position, and
// how far the cut edge of a signal spoils its copies.
#define BLOCK_SAMPLES 144
#define KERNEL_SAMPLES 16
#define EDGE_SAMPLES 192

// In frames, for one copy.
struct seam {
	int64_t reach; // how far from a jump the straight copy is wrong
	int64_t after; // how far past the loop's end the seam's copy can be read
};

struct sample {
	struct sample_traits traits;
	struct audio_shape shape;
	float *frames;                  // a plane for each channel
	struct pages pages;             // or these
	struct copy *straight, *looped; // by channel, then by number
	int64_t window_first;           // the frame that the looped copies count from
	size_t window_frames;
	struct seam seams[COPIES_MAX];
	struct warning warning;
	struct markers *markers;
};

static void plan(struct sample *sample, const struct audio_shape *shape, unsigned output_rate) {
	bool is_long = shape->frames > (uint64_t)COPIED_SECONDS_MAX * shape->rate;
	struct sample_traits traits = {
		.loop = shape->loop.end ? shape->loop : (struct loop){0, shape->frames},
		.frames = shape->frames,
		.unit_step = (double)shape->rate / output_rate,
		.has_frames = is_long || shape->rate == output_rate,
	};
	*sample = (struct sample){.traits = traits, .shape = *shape};
	if (is_long) {
		return;
	}

	double octaves = fmax(0, log2(traits.unit_step * SAMPLE_PITCH_MAX));
	unsigned last = MIN((unsigned)ceil(octaves * COPIES_PER_OCTAVE), COPIES_MAX - 1);
	sample->traits.copy_count = last + 1;
	for (unsigned number = 0; number <= last; number++) {
		sample->seams[number] = (struct seam){
			(int64_t)copy_frames(number, COPY_REACH),
			(int64_t)copy_frames(number, COPY_REACH + BLOCK_SAMPLES),
		};
	}
	uint64_t before = copy_frames(last, COPY_REACH + KERNEL_SAMPLES + EDGE_SAMPLES);
	sample->window_first = (int64_t)traits.loop.end - (int64_t)before;
	sample->window_frames = 2 * before + copy_frames(last, BLOCK_SAMPLES);
}

static struct copy straight_extent(const struct sample *sample, unsigned number) {
	return (struct copy){
		.first = -KERNEL_SAMPLES,
		.count = copy_distance(number, sample->shape.frames) + (size_t)2 * KERNEL_SAMPLES,
	};
}

static struct copy looped_extent(const struct sample *sample, unsigned number) {
	const struct seam *seam = &sample->seams[number];
	int64_t first = (int64_t)sample->traits.loop.end - seam->reach - sample->window_first;
	return (struct copy){
		.first = (int64_t)copy_distance(number, first) - KERNEL_SAMPLES,
		.count = copy_distance(number, seam->reach + seam->after) +
			 (size_t)2 * KERNEL_SAMPLES,
	};
}

// One allocation holds the struct, the copies' headers, the frames and the copies' samples.
static size_t planned_size(const struct sample *sample) {
	size_t channel = sample->traits.has_frames ? sample->shape.frames * sizeof(float) : 0;
	for (unsigned number = 0; number < sample->traits.copy_count; number++) {
		size_t count =
			straight_extent(sample, number).count + looped_extent(sample, number).count;
		channel += 2 * sizeof(struct copy) + count * sizeof(int16_t);
	}
	return sizeof(*sample) + channel * sample->shape.channels.count;
}

static void lay_out(struct sample *sample) {
	size_t channels = sample->shape.channels.count;
	size_t copies = channels * sample->traits.copy_count;
	sample->straight = (struct copy *)(sample + 1);
	sample->looped = sample->straight + copies;
	sample->frames = (float *)(sample->looped + copies);
	size_t floats = sample->traits.has_frames ? channels * sample->shape.frames : 0;
	int16_t *next = (int16_t *)(sample->frames + floats);
	for (size_t i = 0; i < 2 * copies; i++) {
		unsigned number = i % sample->traits.copy_count;
		struct copy *copy = &sample->straight[i];
		*copy = i < copies ? straight_extent(sample, number)
				   : looped_extent(sample, number);
		copy->samples = next;
		next += copy->count;
	}
}

// Copies the frames of `plane` in playing order, with loops unrolled. Without a plane they come
// from that channel of the pages.
static void unroll(const struct sample *sample, const float *plane, unsigned channel,
		   const struct play_position *position, int64_t offset, float *out, size_t count) {
	int64_t start = (int64_t)sample->traits.loop.start, end = (int64_t)sample->traits.loop.end;
	int64_t length = end - start, frames = (int64_t)sample->traits.frames;
	int64_t first_pass = -(int64_t)position->loops_done,
		last_pass = (int64_t)position->loops_left;
	int64_t frame = (int64_t)position->frame + offset, pass = 0;
	if (frame >= end && last_pass > 0) {
		pass = MIN((frame - start) / length, last_pass);
	} else if (frame < start && first_pass < 0 && length > 0) {
		pass = MAX((frame - end + 1) / length, first_pass);
	}
	frame -= pass * length;

	while (count > 0) {
		int64_t stop = pass < last_pass ? end : frames;
		size_t run = count;
		if (frame < stop) {
			run = MIN(count, (size_t)((frame < 0 ? 0 : stop) - frame));
		}
		if (frame < 0 || frame >= stop) {
			memset(out, 0, run * sizeof(*out));
		} else if (plane) {
			memcpy(out, plane + frame, run * sizeof(*out));
		} else {
			pages_fetch(&sample->pages, channel, (uint64_t)frame, out, run);
		}
		out += run;
		count -= run;
		frame += (int64_t)run;
		if (frame == end && pass < last_pass) {
			frame = start;
			pass++;
		}
	}
}

static void take_channel(float *plane, const struct audio_shape *shape, const float *samples) {
	for (size_t i = 0; i < shape->frames; i++) {
		plane[i] = kernel_input(samples[i * shape->channels.count]);
	}
}

static size_t copy_scratch_floats(const struct sample *sample) {
	size_t frames = MAX(sample->shape.frames, sample->window_frames);
	return copy_length(0, sample->traits.copy_count ? frames : 0);
}

// Room to make copies in, then the loop's window, then a plane unless the sample keeps its own.
static size_t scratch_size(const struct sample *sample) {
	size_t plane_floats = sample->traits.has_frames ? 0 : sample->shape.frames;
	return (copy_scratch_floats(sample) + sample->window_frames + plane_floats) * sizeof(float);
}

static bool fill(struct sample *sample, const float *samples) {
	size_t frames = sample->shape.frames, window_frames = sample->window_frames;
	unsigned copies = sample->traits.copy_count;
	float *scratch = malloc(scratch_size(sample));
	if (!scratch) {
		return false;
	}
	float *window = scratch + copy_scratch_floats(sample);
	struct play_position endless = {.loops_left = frames ? PLAY_POSITION_FAR : 0};

	for (size_t channel = 0; channel < sample->shape.channels.count; channel++) {
		float *plane = sample->traits.has_frames ? sample->frames + channel * frames
							 : window + window_frames;
		take_channel(plane, &sample->shape, samples + channel);
		copies_make(sample->straight + channel * copies, copies, plane, frames, scratch);
		unroll(sample, plane, 0, &endless, sample->window_first, window, window_frames);
		copies_make(sample->looped + channel * copies, copies, window, window_frames,
			    scratch);
	}
	free(scratch);
	return true;
}

size_t sample_size(const struct audio_shape *shape, unsigned output_rate) {
	struct sample planned;
	plan(&planned, shape, output_rate);
	return planned_size(&planned);
}

size_t sample_scratch_size(const struct audio_shape *shape, unsigned output_rate) {
	struct sample planned;
	plan(&planned, shape, output_rate);
	return scratch_size(&planned);
}

struct sample *sample_create(const struct audio_shape *shape, const float *samples,
			     unsigned output_rate) {
	struct sample *sample = malloc(sample_size(shape, output_rate));
	if (!sample) {
		return NULL;
	}
	plan(sample, shape, output_rate);
	lay_out(sample);
	if (!fill(sample, samples)) {
		free(sample);
		return NULL;
	}
	if (sample->traits.copy_count == 0) {
		sinc_prepare();
	}
	return sample;
}

size_t sample_paged_size(void) {
	return sizeof(struct sample);
}

struct sample *sample_create_paged(const struct audio_shape *shape, const struct pages *pages,
				   bool is_queue, unsigned output_rate) {
	struct sample *sample = malloc(sizeof(*sample));
	if (sample) {
		*sample = (struct sample){
			.traits = {.unit_step = (double)shape->rate / output_rate,
				   .has_frames = true,
				   .is_queue = is_queue},
			.shape = *shape,
		};
		sample_set_pages(sample, pages);
		sinc_prepare();
	}
	return sample;
}

void sample_set_pages(struct sample *sample, const struct pages *pages) {
	sample->pages = *pages;
	sample->traits.loop = (struct loop){pages->first, pages->end};
	sample->traits.frames = pages->end;
}

void sample_destroy(struct sample *sample) {
	if (sample) {
		free(sample->markers);
	}
	free(sample);
}

const struct audio_shape *sample_shape(const struct sample *sample) {
	return &sample->shape;
}

const struct warning *sample_warning(const struct sample *sample) {
	return &sample->warning;
}

void sample_set_warning(struct sample *sample, const struct warning *warning) {
	sample->warning = *warning;
}

const struct markers *sample_markers(const struct sample *sample) {
	return sample->markers;
}

bool sample_set_markers(struct sample *sample, const struct markers *markers) {
	sample->markers = markers ? malloc(markers->size) : NULL;
	return sample->markers ? memcpy(sample->markers, markers, markers->size) != NULL : !markers;
}

const struct sample_traits *sample_traits(const struct sample *sample) {
	return &sample->traits;
}

void sample_fetch(const struct sample *sample, unsigned channel,
		  const struct play_position *position, int64_t offset, float *out, size_t count) {
	const float *plane =
		sample->frames ? sample->frames + channel * sample->shape.frames : NULL;
	unroll(sample, plane, channel, position, offset, out, count);
}

// A run of frames, in playing order, that one copy holds.
struct segment {
	bool looped;
	int64_t frame; // where it begins in that set of copies
	int64_t frames;
};

static struct segment next_segment(const struct sample *sample, const struct seam *seam,
				   const struct play_position *position) {
	int64_t start = (int64_t)sample->traits.loop.start, end = (int64_t)sample->traits.loop.end;
	int64_t frame = (int64_t)position->frame, length = end - start;
	int64_t to_seam =
		position->loops_left ? end - seam->reach - frame : (int64_t)PLAY_POSITION_FAR;
	bool just_jumped = position->loops_done > 0 && frame < start + seam->reach;
	// The looped copies never leave the loop, so the last pass leaves them half way through.
	int64_t to_exit = (int64_t)position->loops_left * length + start + length / 2 - frame;
	if ((to_seam > 0 && !just_jumped) || to_exit <= 0) {
		return (struct segment){false, frame, to_seam};
	}

	// Unrolls the loops already played, up to where one pass sounds the same as the next.
	frame += length *
		 MIN((int64_t)position->loops_done, (end + seam->reach - 1 - frame) / length);
	return (struct segment){true, frame - sample->window_first,
				MIN(end + seam->after - frame, to_exit)};
}

void sample_interpolate(const struct sample *sample, unsigned channel, unsigned copy,
			const struct play_position *position, uint64_t step, float *out,
			unsigned count) {
	size_t index = (size_t)channel * sample->traits.copy_count + copy;
	for (struct play_position at = *position;;) {
		struct segment segment = next_segment(sample, &sample->seams[copy], &at);
		const struct copy *from =
			(segment.looped ? sample->looped : sample->straight) + index;
		uint64_t phase = (uint64_t)segment.frame << FRACTION_BITS | at.fraction;
		phase = copy_distance(copy, phase) -
			(uint64_t)(from->first + POLYNOMIAL_LEAD) * WHOLE_STEP;
		unsigned run = play_position_outputs_within(&at, step, segment.frames, count);
		kernels_current()->polynomial(out, run, from->samples, phase,
					      copy_distance(copy, step), from->scale);
		if (run == count) {
			return;
		}
		play_position_advance(&at, &sample->traits.loop, run * step);
		out += run;
		count -= run;
	}
}

struct straight_run sample_straight_run(const struct sample *sample, unsigned copy,
					const struct play_position *position) {
	struct segment segment = next_segment(sample, &sample->seams[copy], position);
	const struct copy *from = &sample->straight[copy];
	int64_t end = MIN(MAX(segment.frame + segment.frames, 0), (int64_t)sample->shape.frames);
	return (struct straight_run){from->samples - from->first - POLYNOMIAL_LEAD, from->scale,
				     segment.looped ? 0 : (uint32_t)end};
}
