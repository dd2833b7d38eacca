// A sound keeps only its own samples. A short one is resampled from band-limited copies, whose
// pages are made when a voice first reads them and kept in the mixer's cache. A page depends on
// nothing but the samples, so what is in the cache never changes what is heard.
//
// All but one of a copy's pages hold the file played straight through. The last covers the first
// jump from the loop's end to its start, with the loop unrolled for as long as the filters ring; it
// serves every later jump too. Both are read at any fractional position, so a loop of any length is
// exact in every copy.
#include "mixer/playback/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/convert.h"
#include "dsp/sinc.h"

#define COPIED_SECONDS_MAX 10
#define COPIES_MAX 26 // enough for any rate and pitch into RATE_MIN
#define ONE_PAGE_SHIFT 31
// In samples of a copy: what one block can read, what a kernel reads past a position, and the
// distance from one page to the next. Pages overlap, so that a block reads only the one that it
// begins in.
#define BLOCK_SAMPLES 138
#define KERNEL_SAMPLES 16
#define PAGE_SAMPLES (COPY_PART_MAX - COPY_PERIOD - BLOCK_SAMPLES - KERNEL_SAMPLES)
// How far from a jump the straight pages are wrong.
#define SEAM_SAMPLES roundup(COPY_REACH, COPY_PERIOD)

_Static_assert(PAGE_SAMPLES % COPY_PERIOD == 0 && BLOCK_SAMPLES % COPY_PERIOD == 0, "whole frames");

// One allocation holds the struct, the entries, and the samples unless they are borrowed.
struct sample {
	struct sample_traits traits;
	copy_entry *entries; // by copy, then by page, then by channel
	struct audio_shape shape;
	struct pages pages;
	uint8_t *bytes; // a loaded sound's one page
	size_t size;
	struct markers *markers;
	struct warning warning;
};

static struct sample_traits traits_for(const struct audio_shape *shape, unsigned output_rate) {
	bool is_long = shape->frames > (uint64_t)COPIED_SECONDS_MAX * shape->rate;
	double unit_step = (double)shape->rate / output_rate;
	double octaves = fmax(0, log2(unit_step * SAMPLE_PITCH_MAX));
	unsigned copies = MIN((unsigned)ceil(octaves * COPIES_PER_OCTAVE) + 1, COPIES_MAX);
	return (struct sample_traits){
		.loop = shape->loop.end ? shape->loop : (struct loop){0, shape->frames},
		.frames = shape->frames,
		.unit_step = unit_step,
		.copy_count = is_long ? 0 : copies,
		.has_frames = is_long || shape->rate == output_rate,
	};
}

static size_t page_of(unsigned copy, uint64_t frame) {
	return copy_distance(copy, frame) / PAGE_SAMPLES;
}

// Of one channel, in the first `copies`. Each has a page for the seam after its straight ones.
static size_t pages_in(unsigned copies, uint64_t frames) {
	size_t count = 0;
	for (unsigned copy = 0; copy < copies; copy++) {
		count += page_of(copy, frames) + 2;
	}
	return count;
}

size_t sample_size_for(const struct audio_shape *shape, unsigned output_rate, size_t bytes) {
	size_t pages = pages_in(traits_for(shape, output_rate).copy_count, shape->frames);
	return sizeof(struct sample) + pages * shape->channels.count * sizeof(copy_entry) + bytes;
}

static struct sample *allocate(const struct audio_shape *shape, enum pcm_format format,
			       bool keeps_samples, unsigned output_rate) {
	unsigned width = format == PCM_U8 ? 1 : format == PCM_S16 ? 2 : 4;
	unsigned frame_size = width * shape->channels.count;
	size_t head = sample_size_for(shape, output_rate, 0);
	size_t size = head + (keeps_samples ? shape->frames * frame_size : 0);
	struct sample *sample = malloc(size);
	if (!sample) {
		return NULL;
	}
	*sample = (struct sample){
		.traits = traits_for(shape, output_rate),
		.entries = (copy_entry *)(sample + 1),
		.shape = *shape,
		.pages = {format, width, frame_size, ONE_PAGE_SHIFT, .end = shape->frames,
			  .table = &sample->bytes},
		.bytes = (uint8_t *)sample + head,
		.size = size,
	};
	explicit_bzero(sample->entries, head - sizeof(*sample)); // which also makes them resident
	if (sample->traits.copy_count == 0) {
		sinc_prepare();
	}
	return sample;
}

struct sample *sample_create(const struct audio_shape *shape, const float *samples,
			     unsigned output_rate) {
	size_t count = shape->frames * shape->channels.count;
	enum pcm_format format = convert_fits_16_bits(samples, count) ? PCM_S16 : PCM_F32;
	struct sample *sample = allocate(shape, format, true, output_rate);
	if (sample) {
		convert_from_floats(format, samples, sample->bytes, count);
	}
	return sample;
}

struct sample *sample_create_borrowing(const struct audio_shape *shape, enum pcm_format format,
				       const uint8_t *bytes, unsigned output_rate) {
	struct sample *sample = allocate(shape, format, false, output_rate);
	if (sample) {
		sample->bytes = (uint8_t *)bytes;
	}
	return sample;
}

size_t sample_size(const struct sample *sample) {
	return sample->size;
}

struct sample_pages sample_pages(const struct sample *sample) {
	size_t channels = sample->shape.channels.count;
	unsigned copies = sample->traits.copy_count;
	return (struct sample_pages){channels * pages_in(MIN(copies, 1), sample->shape.frames),
				     channels * pages_in(copies, sample->shape.frames)};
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

// A run of frames, in playing order, that is all in the seam's page or all in the straight ones.
struct segment {
	bool is_seam;
	size_t page;    // that it begins in
	int64_t origin; // the frame that the page begins on
	int64_t frame;  // where the run begins, from there
	int64_t frames;
};

static ALWAYS_INLINE struct segment next_segment(const struct sample *sample, unsigned copy,
						 const struct play_position *position) {
	int64_t start = (int64_t)sample->traits.loop.start, end = (int64_t)sample->traits.loop.end;
	int64_t frame = (int64_t)position->frame, length = end - start;
	int64_t reach = (int64_t)copy_frames(copy, SEAM_SAMPLES);
	int64_t to_seam = position->loops_left ? end - reach - frame : (int64_t)PLAY_POSITION_FAR;
	bool just_jumped = position->loops_done > 0 && frame < start + reach;
	// The seam's page never leaves the loop, so the last pass leaves it half way through.
	int64_t to_exit = (int64_t)position->loops_left * length + start + length / 2 - frame;
	if ((to_seam > 0 && !just_jumped) || to_exit <= 0) {
		size_t page = page_of(copy, position->frame);
		int64_t origin = (int64_t)(page * copy_frames(copy, PAGE_SAMPLES));
		return (struct segment){false, page, origin, frame - origin, to_seam};
	}

	// Unrolls the loops already played, up to where one pass sounds the same as the next.
	frame += length * MIN((int64_t)position->loops_done, (end + reach - 1 - frame) / length);
	int64_t block = (int64_t)copy_frames(copy, BLOCK_SAMPLES);
	return (struct segment){true, page_of(copy, sample->traits.frames) + 1, end - reach,
				frame - (end - reach), MIN(end + reach + block - frame, to_exit)};
}

struct page_input {
	struct copy_input input;
	const struct sample *sample;
	unsigned channel;
	struct play_position position;
	int64_t origin;
};

static void read_for_page(const struct copy_input *input, int64_t first, float *out, size_t count) {
	const struct page_input *from = CONTAINER_OF(input, struct page_input, input);
	sample_fetch(from->sample, from->channel, &from->position, from->origin + first, out,
		     count);
}

static NOINLINE void fill_page(struct copy_page *page, const struct sample *sample,
			       unsigned channel, unsigned copy, bool is_seam, int64_t origin) {
	struct page_input from = {{read_for_page},
				  sample,
				  channel,
				  {.loops_left = is_seam ? PLAY_POSITION_FAR : 0},
				  origin};
	size_t count = is_seam ? 2 * SEAM_SAMPLES + BLOCK_SAMPLES
			       : copy_distance(copy, sample->traits.frames - (uint64_t)origin);
	page->scale = copy_make(copy, &from.input, page->samples,
				MIN(COPY_PERIOD + count + KERNEL_SAMPLES, COPY_PART_MAX));
}

static copy_entry *entry_of(const struct sample *sample, unsigned channel, unsigned copy,
			    size_t page) {
	page += pages_in(copy, sample->traits.frames);
	return &sample->entries[page * sample->shape.channels.count + channel];
}

static ALWAYS_INLINE const struct copy_page *page_for(const struct sample *sample,
						      struct copy_cache *cache, unsigned channel,
						      unsigned copy,
						      const struct segment *segment) {
	copy_entry *entry = entry_of(sample, channel, copy, segment->page);
	struct copy_page *page = copy_cache_find(cache, entry, *entry);
	if (!page) {
		page = copy_cache_claim(cache, entry);
		fill_page(page, sample, channel, copy, segment->is_seam, segment->origin);
	}
	return page;
}

// The first of those for the frame that the page begins on.
static const int16_t *first_tap(const struct copy_page *page) {
	return page->samples + COPY_PERIOD - POLYNOMIAL_LEAD;
}

void sample_interpolate(const struct sample *sample, struct copy_cache *cache, unsigned channel,
			unsigned copy, const struct play_position *position, uint64_t step,
			float *out, unsigned count) {
	int64_t page_frames = (int64_t)copy_frames(copy, PAGE_SAMPLES + BLOCK_SAMPLES);
	uint64_t copy_step = copy_distance(copy, step);
	for (struct play_position at = *position;;) {
		struct segment segment = next_segment(sample, copy, &at);
		const struct copy_page *page = page_for(sample, cache, channel, copy, &segment);
		uint64_t phase =
			copy_distance(copy, (uint64_t)segment.frame << FRACTION_BITS | at.fraction);
		unsigned run = play_position_outputs_within(
			&at, step, MIN(segment.frames, page_frames - segment.frame), count);
		size_t next = (phase + run * copy_step) >> FRACTION_BITS;
		if (next < PAGE_SAMPLES || segment.is_seam) {
			prefetch(first_tap(page) + next, SAMPLE_BLOCK_BYTES + CACHE_LINE);
		} else {
			copy_cache_prefetch(cache,
					    *entry_of(sample, channel, copy, segment.page + 1),
					    (size_t)2 * SAMPLE_BLOCK_BYTES);
		}
		kernels_current()->polynomial(out, run, first_tap(page), phase, copy_step,
					      page->scale);
		if (run == count) {
			return;
		}
		play_position_advance(&at, &sample->traits.loop, run * step);
		out += run;
		count -= run;
	}
}

static void enter_page(struct straight_run *run, const struct copy_page *page, unsigned copy) {
	run->taps = first_tap(page) - copy_distance(copy, run->next_frame);
	run->scale = page->scale;
	run->next_frame += (uint32_t)copy_frames(copy, PAGE_SAMPLES);
	run->next_place = page->next;
	run->next_entry++;
}

struct straight_run sample_straight_run(const struct sample *sample, struct copy_cache *cache,
					unsigned copy, const struct play_position *position) {
	struct segment segment = next_segment(sample, copy, position);
	if (segment.is_seam || position->frame >= sample->traits.frames) {
		return (struct straight_run){0};
	}
	const struct copy_page *page = page_for(sample, cache, 0, copy, &segment);
	const copy_entry *entry = page->owner;
	struct copy_page *last = segment.page ? copy_cache_find(cache, entry - 1, entry[-1]) : NULL;
	if (last) {
		last->next = *entry;
	}
	struct straight_run run = {
		.end = (uint32_t)MIN(position->frame + (uint64_t)segment.frames,
				     sample->traits.frames),
		.epoch = cache->epoch,
		.next_frame = (uint32_t)segment.origin,
		.next_entry = entry,
	};
	enter_page(&run, page, copy);
	return run;
}

void straight_run_turn_page(struct straight_run *run, struct copy_cache *cache, unsigned copy) {
	const struct copy_page *page = copy_cache_find(cache, run->next_entry, run->next_place);
	if (page) {
		enter_page(run, page, copy);
	} else {
		run->end = 0;
	}
}
