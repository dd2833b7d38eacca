// The tracker module, on libopenmpt.
#include <libopenmpt/libopenmpt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "tracker/tracker.h"

#define SCAN_RATE 8000 // the lowest that libopenmpt is made for
#define TEMPO_MIN 10
#define SKIP_FRAMES 1024
#define FIRST_STEP_BACK 0.25 // seconds

static openmpt_module *module_of(struct tracker *tracker) {
	return (openmpt_module *)tracker;
}

static bool recognise(const uint8_t *head, size_t size, uint64_t file_size) {
	return openmpt_probe_file_header(OPENMPT_PROBE_FILE_HEADER_FLAGS_DEFAULT, head, size,
					 file_size, openmpt_log_func_silent, NULL,
					 openmpt_error_func_ignore, NULL, NULL,
					 NULL) == OPENMPT_PROBE_FILE_HEADER_RESULT_SUCCESS;
}

static struct tracker *open_tracker(const uint8_t *bytes, size_t size, bool with_samples) {
	const openmpt_module_initial_ctl controls[] = {
		{"load.skip_samples", with_samples ? "0" : "1"},
		{"load.skip_plugins", with_samples ? "0" : "1"},
		{"seek.sync_samples", with_samples ? "1" : "0"},
		{"play.at_end", "continue"},
		{0},
	};
	return (struct tracker *)openmpt_module_create_from_memory2(
		bytes, size, openmpt_log_func_silent, NULL, openmpt_error_func_ignore, NULL, NULL,
		NULL, controls);
}

static void close_tracker(struct tracker *tracker) {
	openmpt_module_destroy(module_of(tracker));
}

static void get_text(struct tracker *tracker, const char *key, char *text, size_t capacity) {
	const char *value = openmpt_module_get_metadata(module_of(tracker), key);
	snprintf(text, capacity, "%s", value ? value : "");
	openmpt_free_string(value);
}

static unsigned count_songs(struct tracker *tracker) {
	return (unsigned)openmpt_module_get_num_subsongs(module_of(tracker));
}

static unsigned count_orders(struct tracker *tracker) {
	return (unsigned)openmpt_module_get_num_orders(module_of(tracker));
}

static bool has_pattern(struct tracker *tracker, unsigned order) {
	openmpt_module *module = module_of(tracker);
	int32_t pattern = openmpt_module_get_order_pattern(module, (int32_t)order);
	return openmpt_module_get_pattern_num_rows(module, pattern) > 0;
}

static double select_song(struct tracker *tracker, unsigned song) {
	openmpt_module *module = module_of(tracker);
	openmpt_module_set_repeat_count(module, -1);
	return openmpt_module_select_subsong(module, (int32_t)song)
		       ? openmpt_module_get_duration_seconds(module)
		       : 0;
}

// A tick lasts 2.5 s divided by the tempo, rounded down to a frame.
static size_t tick_frames(openmpt_module *module, unsigned rate) {
	int32_t tempo = openmpt_module_get_current_tempo(module);
	return MAX(rate * 5 / 2 / (unsigned)MAX(tempo, TEMPO_MIN), 1);
}

// libopenmpt tells only which row is playing, so this plays the song, a tick at a time and always
// one frame into the tick.
static double scan(struct tracker *tracker, tracker_row_visitor *visit, void *context) {
	openmpt_module *module = module_of(tracker);
	float unheard[SCAN_RATE * 5 / 2 / TEMPO_MIN];
	openmpt_module_set_repeat_count(module, 0);
	struct tracker_row last = {.order = UINT32_MAX};
	uint64_t frame = 0;
	for (size_t step = 1;
	     openmpt_module_read_float_mono(module, SCAN_RATE, step, unheard) == step;
	     step = tick_frames(module, SCAN_RATE)) {
		struct tracker_row row = {
			.time = (double)frame / TRACKER_RATE,
			.order = (unsigned)openmpt_module_get_current_order(module),
			.row = (unsigned)openmpt_module_get_current_row(module),
		};
		if ((row.order != last.order || row.row != last.row) && !visit(context, row)) {
			return 0;
		}
		last = row;
		frame += tick_frames(module, TRACKER_RATE);
	}
	// The end is one read of nothing, which may be still to come.
	if (!openmpt_module_read_float_mono(module, SCAN_RATE, 1, unheard)) {
		openmpt_module_read_float_mono(module, SCAN_RATE, 1, unheard);
	}
	return openmpt_module_set_position_order_row(module,
						     openmpt_module_get_current_order(module),
						     openmpt_module_get_current_row(module));
}

static void render(struct tracker *tracker, float *stereo, size_t frames) {
	size_t done = 0;
	// A read may stop short where the song repeats. Two reads of nothing mean that it cannot.
	for (unsigned empty = 0; done < frames && empty < 2;) {
		size_t got = openmpt_module_read_interleaved_float_stereo(
			module_of(tracker), TRACKER_RATE, frames - done, stereo + 2 * done);
		empty = got ? 0 : empty + 1;
		done += got;
	}
	memset(stereo + 2 * done, 0, (frames - done) * 2 * sizeof(float));
}

// libopenmpt lands on a row, which may be a later one. This finds an earlier one, and plays on.
static void seek(struct tracker *tracker, double time) {
	double landed = openmpt_module_set_position_seconds(module_of(tracker), time);
	for (double back = 0; landed > time + 0.5 / TRACKER_RATE && back < time;) {
		back = fmax(2 * back, FIRST_STEP_BACK);
		landed = openmpt_module_set_position_seconds(module_of(tracker),
							     fmax(time - back, 0));
	}
	float unheard[2 * SKIP_FRAMES];
	for (long long left = llround((time - landed) * TRACKER_RATE); left > 0;
	     left -= SKIP_FRAMES) {
		render(tracker, unheard, (size_t)MIN(left, SKIP_FRAMES));
	}
}

__attribute__((visibility("default"))) const struct tracker_module ffsnd_tracker = {
	.version = FFSND_VERSION,
	.recognise = recognise,
	.open = open_tracker,
	.close = close_tracker,
	.get_text = get_text,
	.count_songs = count_songs,
	.count_orders = count_orders,
	.has_pattern = has_pattern,
	.select = select_song,
	.scan = scan,
	.seek = seek,
	.render = render,
};
