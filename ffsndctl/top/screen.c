#include "ffsndctl/top/screen.h"

#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

#include "ffsndctl/support/output_words.h"
#include "ffsndctl/support/status.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/top/map.h"

// From the top: two lines of summary, alerts or a gap, a heading, the slots, the buses or a gap,
// the routes, the music, the keys.
#define ALERT_ROW 2
#define HEADING_ROW 3
#define MUSIC_ROWS_MAX 8
#define ROUTE_ROWS_MAX 3
#define BUS_ROWS_MAX 4
// The map and the meters stand to the right of the slots.
#define PANEL_WIDTH MAP_COLUMNS
#define ROUTE_METER_WIDTH 6
#define SLOT_WIDTH_MIN 32
#define SLOT_WIDTH_MAX 72
#define METER_FLOOR_DB 60

enum ink {
	INK_GOOD = 1,
	INK_BAD,
	INK_SOURCE,
};

void top_screen_init(void) {
	if (terminal_takes_colour(stdout) && start_color() == OK && use_default_colors() == OK) {
		init_pair(INK_GOOD, COLOR_GREEN, -1);
		init_pair(INK_BAD, COLOR_RED, -1);
		init_pair(INK_SOURCE, COLOR_CYAN, -1);
	}
	curs_set(0);
}

// Writes what fits in `width` columns.
static void put(int row, int column, int width, attr_t look, const char *text) {
	char *escaped = terminal_escape(text);
	int columns_left = MIN(width, COLS - column);
	size_t fitting = 0, size = 0;
	wchar_t character = 0;
	while ((size = mbrtowc(&character, escaped + fitting, MB_CUR_MAX, &(mbstate_t){0})) &&
	       (columns_left -= wcwidth(character)) >= 0) {
		fitting += size;
	}
	attrset(look);
	mvaddnstr(row, column, escaped, (int)fitting);
	free(escaped);
}

// Frees the text.
static void put_line(int row, attr_t look, char *text) {
	put(row, 0, COLS, look, text);
	free(text);
}

static void draw_meter(int row, int column, int width, double peak) {
	double share = peak > 0 ? 1 + 20 * log10(peak) / METER_FLOOR_DB : 0;
	for (int cell = 0; cell < width; cell++) {
		bool lit = share * width > cell;
		put(row, column + cell, 1,
		    lit ? COLOR_PAIR(peak < 0.9 ? INK_GOOD : INK_BAD) : A_DIM, lit ? "#" : ".");
	}
}

static void draw_summary(const json_t *status) {
	const json_t *output = json_object_get(status, "output");
	const json_t *stats = json_object_get(status, "stats");
	const char *state = json_text_at(output, "state");
	put_line(0, A_BOLD | COLOR_PAIR(text_is(state, "waiting") ? INK_BAD : 0),
		 text_format("ffsnd  %s  %s %s  %lld Hz / %lld  %s", state,
			     json_text_at(output, "layout"), json_text_at(output, "path"),
			     json_integer_at(output, "rate"), json_integer_at(output, "quantum"),
			     json_text_at(output, "device")));
	put_line(1, A_NORMAL,
		 text_format("voices %s  load %.1f%%  xruns %lld  underruns %lld  late %lld  "
			     "stolen %lld  dropped %lld",
			     status_voice_counts(status, "/").text,
			     100 * json_number_at(stats, "load"), json_integer_at(stats, "xruns"),
			     json_integer_at(stats, "underruns"), json_integer_at(stats, "late"),
			     json_integer_at(stats, "stolen"), json_integer_at(stats, "dropped")));
}

static void draw_alerts(const json_t *status) {
	double limiter_db = json_number_at(json_object_get(status, "stats"), "limiter_db");
	const json_t *recording = json_object_get(status, "recording");
	char *mutes = output_describe_mutes(status);
	put_line(ALERT_ROW, A_BOLD | COLOR_PAIR(INK_BAD),
		 text_format("%s%s%s%s",
			     limiter_db < 0 ? label_format("limiter %.1f dB  ", limiter_db).text
					    : "",
			     !json_is_object(recording)          ? ""
			     : *json_text_at(recording, "error") ? "recording failed  "
								 : "recording  ",
			     *mutes ? "muted: " : "", mutes));
	free(mutes);
}

// Where the parts of a slot's line start, from its left edge.
struct slot_shape {
	int owner, sound, level, place, width;
};

static struct slot_shape shape_slot(int width, int number_width) {
	int owner = number_width + 1;
	int spare = width - SLOT_WIDTH_MIN;
	int place = width - (8 + spare / 3), level = place - (4 + spare / 6);
	return (struct slot_shape){owner, owner + 7 + spare / 5, level, place, width};
}

// In a narrow column, a position loses its height, and a pan becomes a side and a percentage.
static struct label fit_location(json_t *voice, int width) {
	struct label place = status_voice_location(voice);
	double pan = json_number_at(voice, "pan");
	if ((int)strlen(place.text) <= width) {
		return place;
	}
	if (json_has(voice, "heard_at")) {
		return label_format("@%ld,%ld", lround(map_axis(voice, 0)),
				    lround(map_axis(voice, 2)));
	}
	if (!text_starts_with(place.text, "pan ")) {
		return place;
	}
	return pan == 0 ? label_format("centre")
			: label_format("%c%.0f", pan < 0 ? 'L' : 'R', 100 * fabs(pan));
}

static void draw_voice(const struct top_view *view, json_t *voice, int row, int left,
		       struct slot_shape shape) {
	const char *state = json_text_at(voice, "state");
	attr_t look = text_is(state, "paused") || text_is(state, "virtual") ? A_DIM : A_NORMAL;
	const json_t *slot = json_object_get(voice, "slot"), *peak = json_object_get(voice, "peak");
	if (!peak && json_is_integer(slot)) {
		peak = json_array_get(json_object_get(view->meters, "voices"),
				      (size_t)json_integer_value(slot));
	}
	const char *sound = json_text_at(voice, "sound"), *stem = strrchr(sound, '/');
	int sound_width = shape.level - shape.sound - 1,
	    place_width = shape.width - shape.place - 1;
	put(row, left + shape.owner, shape.sound - shape.owner - 1, look,
	    status_client_name(view->status, json_integer_at(voice, "client")));
	put(row, left + shape.sound, sound_width, look,
	    stem && (int)strlen(sound) > sound_width ? stem + 1 : sound);
	draw_meter(row, left + shape.level, shape.place - shape.level - 1, json_number_value(peak));
	put(row, left + shape.place, place_width, look, fit_location(voice, place_width).text);
}

// A line for each private voice, each shared slot and each virtual voice. An idle slot's has only
// its number.
static json_t *list_lines(const json_t *status) {
	json_t *lines = must(json_array()), *voice = NULL;
	json_auto_t *shared = must(json_array()), *virtual = must(json_array());
	for (json_int_t slot = 0; slot < json_integer_at(status, "slots"); slot++) {
		json_array_append_new(shared, json_pack("{sI}", "slot", slot));
	}
	size_t index = 0;
	json_array_foreach(json_object_get(status, "voices"), index, voice) {
		if (!json_is_integer(json_object_get(voice, "slot"))) {
			json_array_append(virtual, voice);
		} else if (json_true_at(voice, "private")) {
			json_array_append(lines, voice);
		} else {
			json_array_set(shared, (size_t)json_integer_at(voice, "slot"), voice);
		}
	}
	json_array_extend(lines, shared);
	json_array_extend(lines, virtual);
	return lines;
}

static int number_width(const json_t *lines) {
	size_t index = 0, width = 2;
	const json_t *line = NULL;
	json_array_foreach(lines, index, line) {
		width = MAX(width, strlen(status_number(line, "slot").text));
	}
	return (int)width;
}

// True if there are more than fit.
static bool draw_slots(struct top_view *view, int width, int bottom) {
	json_auto_t *lines = list_lines(view->status);
	int slots = (int)json_array_size(lines);
	int rows = MAX(1, bottom - HEADING_ROW - 1);
	int columns = MAX(1, MIN(howmany(slots, rows), width / SLOT_WIDTH_MIN));
	rows = MAX(1, MIN(rows, howmany(slots, columns)));
	struct slot_shape shape = shape_slot(
		MAX(SLOT_WIDTH_MIN, MIN(width / columns, SLOT_WIDTH_MAX)), number_width(lines));
	view->page = MIN(rows * columns, slots);
	view->first_slot = MAX(0, MIN(view->first_slot, slots - view->page));

	for (int left = 0; left < columns * shape.width; left += shape.width) {
		put(HEADING_ROW, left + shape.owner, shape.width, A_BOLD, "OWNER");
		put(HEADING_ROW, left + shape.sound, shape.width, A_BOLD, "SOUND");
		put(HEADING_ROW, left + shape.level, shape.width, A_BOLD, "LVL");
		put(HEADING_ROW, left + shape.place, shape.width, A_BOLD, "PLACE");
	}
	for (int i = 0; i < view->page; i++) {
		json_t *line = json_array_get(lines, (size_t)view->first_slot + (size_t)i);
		int row = HEADING_ROW + 1 + i % rows, left = i / rows * shape.width;
		put(row, left, shape.owner, A_DIM,
		    label_format("%*s", shape.owner - 1, status_number(line, "slot").text).text);
		if (json_has(line, "voice")) {
			draw_voice(view, line, row, left, shape);
		}
	}
	return view->page < slots;
}

static void draw_map(const json_t *voices, int top, int left) {
	struct map map = map_lay_out(voices);
	put(top++, left, PANEL_WIDTH, A_BOLD,
	    map.left_out ? label_format("FROM ABOVE +%u", map.left_out).text : "FROM ABOVE");
	for (int row = 0; row < MAP_ROWS; row++) {
		put(top + row, left, PANEL_WIDTH, A_DIM,
		    row == MAP_ROWS / 2 ? ". . . . . . . ." : ".      .      .");
		for (int column = 0; column < MAP_COLUMNS; column++) {
			char cell[] = {map.cells[row][column], '\0'};
			put(top + row, left + column, 1,
			    A_BOLD | COLOR_PAIR(*cell == MAP_LISTENER ? 0 : INK_SOURCE), cell);
		}
	}
}

// Its trim, or that it is disabled.
static struct label speaker_note(const json_t *output, const json_t *speaker) {
	size_t index = 0;
	const json_t *disabled = NULL;
	json_array_foreach(json_object_get(output, "disabled"), index, disabled) {
		if (json_equal(disabled, speaker)) {
			return label_format("off");
		}
	}
	double trim =
		json_number_at(json_object_get(output, "trim_db"), json_string_value(speaker));
	return trim == 0 ? (struct label){0} : label_format("%+.3g", round(trim * 10) / 10);
}

static void draw_panel(const struct top_view *view, int left, int bottom) {
	int row = HEADING_ROW;
	put(row++, left, PANEL_WIDTH, A_BOLD, "SPEAKERS");
	size_t index = 0;
	const json_t *output = json_object_get(view->status, "output"), *speaker = NULL;
	json_array_foreach(json_object_get(output, "speakers"), index, speaker) {
		const char *name = json_string_value(speaker);
		put(row, left, PANEL_WIDTH, A_NORMAL, name);
		draw_meter(row, left + 4, PANEL_WIDTH - 4,
			   json_number_at(json_object_get(view->meters, "peak"), name));
		// Over the end of the meter, so that all meters have one scale.
		struct label note = speaker_note(output, speaker);
		if (*note.text) {
			put(row, left + PANEL_WIDTH - 1 - (int)strlen(note.text), PANEL_WIDTH,
			    A_NORMAL, label_format(" %s", note.text).text);
		}
		row++;
	}
	row = MIN(row + 1, MAX(row, bottom - MAP_ROWS));
	if (row + MAP_ROWS <= bottom) {
		draw_map(json_object_get(view->status, "voices"), row, left);
	}
}

static char *describe_buses(const json_t *client) {
	char *line = text_format("buses    %s:", json_text_at(client, "name"));
	size_t index = 0;
	const json_t *bus = NULL;
	json_array_foreach(json_object_get(client, "buses"), index, bus) {
		double gain = json_number_at(bus, "gain");
		struct label changes = status_bus_changes(bus);
		char *longer = text_format("%s%s %s%s%s%s", line, index ? "," : "",
					   json_text_at(bus, "bus"),
					   gain == 1 ? "" : label_format(" %.2g", gain).text,
					   *changes.text ? " " : "", changes.text);
		free(line);
		line = longer;
	}
	return line;
}

// A line for each of the newest clients that have any, above row `end`. Gives the first row that
// it takes, which is a gap if there are none.
static int draw_buses(const json_t *status, int end) {
	const json_t *clients = json_object_get(status, "clients");
	int row = end;
	for (size_t index = json_array_size(clients); index-- > 0 && end - row < BUS_ROWS_MAX;) {
		const json_t *client = json_array_get(clients, index);
		if (json_array_size(json_object_get(client, "buses")) > 0) {
			put_line(--row, A_NORMAL, describe_buses(client));
		}
	}
	return MIN(row, end - 1);
}

// Above row `end`. Gives the first row that it takes.
static int draw_routes(const json_t *status, int end) {
	const json_t *routes = json_object_get(status, "routes");
	int first = end - (int)MIN(json_array_size(routes), ROUTE_ROWS_MAX);
	for (int row = first; row < end; row++) {
		const json_t *route = json_array_get(routes, row - first);
		char *text = output_describe_route(route);
		put_line(row, COLOR_PAIR(output_route_works(route) ? 0 : INK_BAD),
			 text_format("route    %*s %s", ROUTE_METER_WIDTH, "", text));
		draw_meter(row, (int)strlen("route    "), ROUTE_METER_WIDTH,
			   json_number_at(route, "peak"));
		free(text);
	}
	return first;
}

static void draw_music(const json_t *status, int row) {
	size_t index = 0;
	const json_t *channel = NULL;
	json_array_foreach(json_object_get(status, "music"), index, channel) {
		const char *state = json_text_at(channel, "state");
		struct label number = status_number(channel, "channel");
		if (index == MUSIC_ROWS_MAX) {
			return;
		}
		move(row, 0);
		clrtoeol();
		if (!status_music_is_busy(channel)) {
			put_line(row++, A_DIM, text_format("music %-2s %s", number.text, state));
			continue;
		}
		put_line(row++, A_NORMAL,
			 text_format("music %-2s %-7s %7s  gain %.2f  %s  %s", number.text, state,
				     label_of_time(json_number_at(channel, "position_ms")).text,
				     json_number_at(channel, "gain"),
				     status_client_name(status, json_integer_at(channel, "client")),
				     basename(json_text_at(channel, "path"))));
	}
}

void top_screen_draw(struct top_view *view) {
	erase();
	bool scrolls = false;
	if (view->status) {
		bool has_panel = COLS > SLOT_WIDTH_MIN + PANEL_WIDTH;
		draw_summary(view->status);
		draw_alerts(view->status);
		size_t channels = json_array_size(json_object_get(view->status, "music"));
		int music_row = LINES - 1 - (int)MIN(channels, MUSIC_ROWS_MAX);
		int bottom = draw_buses(view->status, draw_routes(view->status, music_row));
		scrolls = draw_slots(view, has_panel ? COLS - PANEL_WIDTH - 1 : COLS, bottom);
		if (has_panel) {
			draw_panel(view, COLS - PANEL_WIDTH, bottom);
		}
		draw_music(view->status, music_row);
	} else {
		put(0, 0, COLS, A_BOLD | COLOR_PAIR(INK_BAD), "ffsnd  waiting for the daemon");
		put(1, 0, COLS, A_NORMAL, view->trouble);
	}
	put(LINES - 1, 0, COLS, A_DIM, scrolls ? "q quits; arrow and page keys scroll" : "q quits");
	refresh();
}
