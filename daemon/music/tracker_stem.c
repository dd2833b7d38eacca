#include "music/tracker_stem.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "music/tracker_file.h"

#define BLOCK_FRAMES 512
#define RELEASE_FRAMES 240            // a song ends in mid-note, so its last value is faded out
#define BEATS_PER_SECOND 16           // an allowance, until they are counted
#define PLAYER_BYTES (512 << 10)      // an allowance for libopenmpt's own state
#define UNPACKED_SIZE_FACTOR 4        // and for samples that the file holds compressed
#define SCAN_FRAME (TRACKER_RATE / 5) // the ring is then full enough to outlast a scan

_Static_assert(SCAN_FRAME < TRACKER_RATE / 1000 * TRACK_AHEAD_MS,
	       "no branch comes before the scan");

struct tracker_stem {
	struct stem stem;
	const struct tracker_module *module;
	struct tracker *tracker;
	struct tracker_file file; // open until the whole song has been scanned
	unsigned index;
	struct score opening, form;
	uint64_t frames, loop_start; // of one pass
	uint64_t position;
	bool is_finished;
	float last[2];
	unsigned release_left;
};

static struct tracker_stem *tracker_of(const struct stem *stem) {
	return CONTAINER_OF(stem, struct tracker_stem, stem);
}

static void render_release(struct tracker_stem *song, float *stereo, size_t frames) {
	for (size_t i = 0; i < frames; i++) {
		song->release_left -= song->release_left > 0;
		float gain = (float)song->release_left / RELEASE_FRAMES;
		stereo[2 * i] = song->last[0] * gain;
		stereo[2 * i + 1] = song->last[1] * gain;
	}
}

static bool scan_whole(struct tracker_stem *song, struct fault *fault) {
	const struct score *form = &song->form;
	bool ok = tracker_file_scan(&song->file, song->index, &song->form, fault);
	tracker_file_close(&song->file);
	if (ok && form->main_loop) {
		song->loop_start =
			(uint64_t)llround(form->events[form->main_loop->value].time * TRACKER_RATE);
	}
	song->stem.full_form = ok ? form : NULL;
	return ok;
}

static bool tracker_render(struct stem *stem, double until, struct fault *fault) {
	struct tracker_stem *song = tracker_of(stem);
	uint64_t end = (uint64_t)llround(until);
	for (uint64_t stored; (stored = frame_ring_stored(stem->ring)) < end;) {
		float stereo[2 * BLOCK_FRAMES];
		size_t frames = MIN(end - stored, BLOCK_FRAMES);
		if (song->position < song->frames && !song->is_finished) {
			frames = MIN(frames, song->frames - song->position);
			song->module->render(song->tracker, stereo, frames);
			song->position += frames;
			song->last[0] = stereo[2 * frames - 2];
			song->last[1] = stereo[2 * frames - 1];
			song->release_left = RELEASE_FRAMES;
		} else {
			render_release(song, stereo, frames);
		}
		frame_ring_store(stem->ring, stereo, frames);
	}
	return stem->full_form || end < SCAN_FRAME || scan_whole(song, fault);
}

static void tracker_jump(struct stem *stem, const struct jump *jump, double frame) {
	(void)frame;
	struct tracker_stem *song = tracker_of(stem);
	uint64_t target = (uint64_t)llround(jump->time * TRACKER_RATE);
	// The song takes its own loop by itself, and so its notes ring across the seam.
	bool is_own_loop = song->position == song->frames && target == song->loop_start;
	if (target != song->position && target < song->frames && !is_own_loop) {
		song->module->seek(song->tracker, (double)target / TRACKER_RATE);
	}
	song->position = target;
}

static void tracker_finish(struct stem *stem, double frame) {
	(void)frame;
	tracker_of(stem)->is_finished = true;
}

static bool tracker_has_tail(const struct stem *stem) {
	return tracker_of(stem)->release_left > 0;
}

static void tracker_destroy(struct stem *stem) {
	struct tracker_stem *song = tracker_of(stem);
	if (song->tracker) {
		song->module->close(song->tracker);
	}
	tracker_file_close(&song->file);
	score_free(&song->opening);
	score_free(&song->form);
	free(song);
}

static const struct stem_class tracker_class = {
	.render = tracker_render,
	.jump = tracker_jump,
	.finish = tracker_finish,
	.has_tail = tracker_has_tail,
	.destroy = tracker_destroy,
};

static bool start(struct tracker_stem *song, unsigned index, bool at_top, struct fault *fault) {
	struct tracker_file *file = &song->file;
	song->module = file->module;
	song->index = index;
	song->tracker = file->module->open(file->bytes, file->size, true);
	if (!song->tracker) {
		return fault_set(fault, FAULT_CORRUPT, "%s: its samples cannot be read",
				 file->name);
	}
	bool defers = at_top && tracker_file_can_defer(file, index);
	if (defers ? !tracker_file_scan_opening(file, index, &song->opening, fault)
		   : !scan_whole(song, fault)) {
		return false;
	}
	const struct score *form = defers ? &song->opening : &song->form;
	size_t beats = defers ? (size_t)(form->length * BEATS_PER_SECOND) : form->beat_count;
	song->module->select(song->tracker, index);
	song->frames = (uint64_t)llround(form->length * TRACKER_RATE);
	song->stem = (struct stem){
		.class = &tracker_class,
		.format = file->format,
		.rate = TRACKER_RATE,
		.channels = channel_map_default(2),
		.form = form,
		.full_form = song->stem.full_form,
		.bytes = PLAYER_BYTES + UNPACKED_SIZE_FACTOR * file->size +
			 beats * sizeof(*form->beats),
	};
	return true;
}

struct stem *tracker_stem_open(const struct input *input, unsigned index, bool at_top,
			       struct fault *fault) {
	struct tracker_stem *song = calloc(1, sizeof(*song));
	if (!song) {
		fault_no_memory(fault);
		return NULL;
	}
	if (!tracker_file_open(&song->file, input, fault) || !start(song, index, at_top, fault)) {
		tracker_destroy(&song->stem);
		return NULL;
	}
	return &song->stem;
}
