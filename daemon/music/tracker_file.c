#include "music/tracker_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/score/module_length.h"
#include "music/installed.h"

// What trackers mark by default.
#define ROWS_PER_BEAT 4
#define ROWS_PER_BAR 16
#define IT_HIGHLIGHTS_OFFSET 0x1e
#define DEFERRED_SECONDS_MAX 600 // a longer song's scan could outlast what its ring holds
#define ORDERS_MAX 65536
#define ROWS_MAX (1 << 20)

struct scan {
	const struct tracker_file *file;
	bool is_opening;
	struct score *form;
	struct fault *fault;
	size_t rows;
	unsigned bar;
	uint8_t orders_seen[ORDERS_MAX / 8];
};

static const struct {
	const char *format;
	size_t offset;
	const char *signature; // '#' is any digit
} common[] = {
	{"xm", 0, "Extended Module: "}, {"it", 0, "IMPM"},     {"s3m", 44, "SCRM"},
	{"mod", 1080, "M.K."},          {"mod", 1080, "M!K!"}, {"mod", 1080, "FLT#"},
	{"mod", 1080, "#CHN"},          {"mod", 1080, "##CH"},
};

static bool matches(const uint8_t *bytes, const char *signature) {
	for (; *signature; bytes++, signature++) {
		if (*signature == '#' ? !isdigit(*bytes) : *bytes != (uint8_t)*signature) {
			return false;
		}
	}
	return true;
}

static const char *find_common_format(const uint8_t *head, size_t size) {
	for (size_t i = 0; i < COUNT_OF(common); i++) {
		if (size >= common[i].offset + strlen(common[i].signature) &&
		    matches(head + common[i].offset, common[i].signature)) {
			return common[i].format;
		}
	}
	return NULL;
}

static size_t read_head(const struct input *input, uint8_t head[TRACKER_HEAD_SIZE]) {
	int64_t size = input_read(input, 0, head, TRACKER_HEAD_SIZE, &(struct fault){0});
	return size > 0 ? (size_t)size : 0;
}

bool input_holds_common_tracker(const struct input *input) {
	uint8_t head[TRACKER_HEAD_SIZE];
	return find_common_format(head, read_head(input, head));
}

bool input_holds_any_tracker(const struct input *input) {
	uint8_t head[TRACKER_HEAD_SIZE];
	size_t size = read_head(input, head);
	const struct tracker_module *module = size ? installed_tracker(&(struct fault){0}) : NULL;
	return module && module->recognise(head, size, input->size);
}

// Of the common formats only IT says how its rows are counted, and libopenmpt does not pass it on.
static void read_metre(struct tracker_file *file) {
	file->rows_per_beat = ROWS_PER_BEAT;
	file->rows_per_bar = ROWS_PER_BAR;
	if (strcmp(file->format, "it") == 0 && file->size > IT_HIGHLIGHTS_OFFSET + 1) {
		const uint8_t *rows = file->bytes + IT_HIGHLIGHTS_OFFSET;
		if (rows[0] > 0 && rows[1] >= rows[0]) {
			file->rows_per_beat = rows[0];
			file->rows_per_bar = rows[1];
		}
	}
}

bool tracker_file_open(struct tracker_file *file, const struct input *input, struct fault *fault) {
	*file = (struct tracker_file){
		.module = installed_tracker(fault), .name = input->name, .size = input->size};
	if (!file->module || !(file->bytes = input_read_all(input, TRACKER_FILE_MAX, fault))) {
		return fault_prefix(fault, "%s", input->name);
	}
	const char *format = find_common_format(file->bytes, file->size);
	file->format = format ? format : "module";
	file->is_cut_short = module_is_cut_short(file->format, file->bytes, file->size);
	read_metre(file);
	file->silent = file->module->open(file->bytes, file->size, false);
	file->song_count = file->silent ? file->module->count_songs(file->silent) : 0;
	if (file->song_count > 0 && file->song_count <= SCORE_SEQUENCES_MAX) {
		return true;
	}
	tracker_file_close(file);
	if (file->song_count > 0) {
		return fault_set(fault, FAULT_LIMIT, "%s: has %u songs, expected at most %d",
				 file->name, file->song_count, SCORE_SEQUENCES_MAX);
	}
	return fault_set(fault, FAULT_CORRUPT,
			 "%s: a tracker module that is damaged or cut short: no song can be read",
			 file->name);
}

void tracker_file_close(struct tracker_file *file) {
	if (file->silent) {
		file->module->close(file->silent);
	}
	free(file->bytes);
	file->silent = NULL;
	file->bytes = NULL;
}

// Doubles an array each time that its count is a power of two. NULL if memory runs out.
static void *make_room(void *items, size_t count, size_t item_size) {
	return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, item_size);
}

// Events come in the order of time, but for a loop's start. It goes before its time's branch.
static bool add_event(struct scan *scan, struct score_event event) {
	struct score *form = scan->form;
	struct score_event *events = make_room(form->events, form->event_count, sizeof(event));
	if (!events) {
		return fault_no_memory(scan->fault);
	}
	form->events = events;
	size_t index =
		event.kind == SCORE_LOOP_START ? score_find(form, event.time) : form->event_count;
	memmove(events + index + 1, events + index, (form->event_count++ - index) * sizeof(event));
	events[index] = event;
	return true;
}

static bool add_beat(struct scan *scan, struct tracker_row row) {
	unsigned in_bar = row.row % scan->file->rows_per_bar;
	if (in_bar % scan->file->rows_per_beat != 0) {
		return true;
	}
	struct score *form = scan->form;
	struct score_beat *beats = make_room(form->beats, form->beat_count, sizeof(*beats));
	if (!beats) {
		return fault_no_memory(scan->fault);
	}
	form->beats = beats;
	unsigned beat = in_bar / scan->file->rows_per_beat;
	scan->bar += beat == 0 && form->beat_count > 0;
	beats[form->beat_count++] = (struct score_beat){row.time, scan->bar, beat};
	return true;
}

// Only an order's first playing has a branch.
static bool add_branch(struct scan *scan, unsigned order, double time) {
	if (order >= ORDERS_MAX || scan->orders_seen[order / 8] & 1 << order % 8) {
		return true;
	}
	scan->orders_seen[order / 8] |= 1 << order % 8;
	return add_event(scan,
			 (struct score_event){.kind = SCORE_BRANCH, .time = time, .value = order});
}

// Which orders belong to other songs is not known yet. A branch to one of those will do nothing.
static bool add_later_branches(struct scan *scan) {
	const struct tracker_file *file = scan->file;
	unsigned count = file->module->count_orders(file->silent);
	for (unsigned order = 0; order < count; order++) {
		if (file->module->has_pattern(file->silent, order) &&
		    !add_branch(scan, order, scan->form->length)) {
			return false;
		}
	}
	return true;
}

static bool visit_row(void *context, struct tracker_row row) {
	struct scan *scan = context;
	if (++scan->rows > ROWS_MAX) {
		return fault_set(scan->fault, FAULT_LIMIT, "plays more than %d rows", ROWS_MAX);
	}
	if (scan->is_opening && row.time >= TRACKER_OPENING_SECONDS) {
		return false;
	}
	if (row.time >= scan->form->length) {
		return row.time < 2 * TRACKER_SECONDS_MAX;
	}
	return add_branch(scan, row.order, row.time) && add_beat(scan, row);
}

static double nearest_frame(double time) {
	return round(time * TRACKER_RATE) / TRACKER_RATE;
}

static bool add_loop(struct scan *scan, double start) {
	struct score *form = scan->form;
	struct score_event end = {.kind = SCORE_LOOP_END,
				  .time = form->length,
				  .value = (uint32_t)score_find(form, start)};
	if (!add_event(scan, (struct score_event){.kind = SCORE_LOOP_START, .time = start}) ||
	    !add_event(scan, end)) {
		return false;
	}
	form->main_loop = &form->events[form->event_count - 1];
	return true;
}

static bool scan_song(struct tracker_file *file, unsigned song, bool is_opening, struct score *form,
		      struct fault *fault) {
	if (song >= file->song_count) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "sequence: expected 0 to %u, found %u",
				 file->song_count - 1, song);
	}
	form->length = nearest_frame(file->module->select(file->silent, song));
	if (!(form->length <= TRACKER_SECONDS_MAX)) {
		return fault_set(fault, FAULT_LIMIT, "lasts more than %d hours",
				 TRACKER_SECONDS_MAX / 3600);
	}
	if ((file->seconds_scanned += form->length) > TRACKER_FILE_SECONDS_MAX) {
		return fault_set(fault, FAULT_LIMIT, "its songs last more than %d hours together",
				 TRACKER_FILE_SECONDS_MAX / 3600);
	}
	form->plays_once = form->length <= 0;
	struct scan scan = {.file = file, .is_opening = is_opening, .form = form, .fault = fault};
	fault->code = FAULT_NONE;
	double loop_start = nearest_frame(file->module->scan(file->silent, visit_row, &scan));
	bool has_intro = loop_start > 0 && loop_start < form->length;
	return fault->code == FAULT_NONE &&
	       (is_opening ? add_later_branches(&scan) : !has_intro || add_loop(&scan, loop_start));
}

static bool scan_into(struct tracker_file *file, unsigned song, bool is_opening, struct score *form,
		      struct fault *fault) {
	*form = (struct score){.sequence_count = file->song_count};
	if (!scan_song(file, song, is_opening, form, fault)) {
		score_free(form);
		return fault_prefix(fault, "%s", file->name);
	}
	if (file->is_cut_short) {
		warning_add(&form->warning,
			    "cut short; it plays without the samples that are missing");
	}
	return true;
}

bool tracker_file_scan(struct tracker_file *file, unsigned song, struct score *form,
		       struct fault *fault) {
	return scan_into(file, song, false, form, fault);
}

bool tracker_file_can_defer(struct tracker_file *file, unsigned song) {
	double length = song < file->song_count ? file->module->select(file->silent, song) : 0;
	return length > 2 * TRACKER_OPENING_SECONDS && length <= DEFERRED_SECONDS_MAX;
}

bool tracker_file_scan_opening(struct tracker_file *file, unsigned song, struct score *form,
			       struct fault *fault) {
	return scan_into(file, song, true, form, fault);
}
