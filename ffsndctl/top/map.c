#include "ffsndctl/top/map.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

#include "ffsndctl/support/status.h"

enum {
	MIDDLE_ROW = MAP_ROWS / 2,
	MIDDLE_COLUMN = MAP_COLUMNS / 2
};

// The edge stands for the farthest source, and no less than this.
#define RANGE_MIN 4

struct cell {
	int row, column;
};

double map_axis(const json_t *voice, size_t axis) {
	return json_number_value(json_array_get(json_object_get(voice, "heard_at"), axis));
}

static bool is_on_map(const json_t *voice) {
	return json_has(voice, "heard_at") && json_is_integer(json_object_get(voice, "slot"));
}

// Distance is logarithmic, so near and far ones both show.
static struct cell cell_of(const json_t *voice, double range) {
	double x = map_axis(voice, 0), z = map_axis(voice, 2), distance = hypot(x, z);
	double scale = distance > 0 ? log1p(distance) / log1p(range) / distance : 0;
	return (struct cell){MIDDLE_ROW - (int)lround(z * scale * MIDDLE_ROW),
			     MIDDLE_COLUMN + (int)lround(x * scale * MIDDLE_COLUMN)};
}

static bool has_room(const struct map *map, struct cell start, int width) {
	bool is_free = start.row >= 0 && start.row < MAP_ROWS && start.column >= 0 &&
		       start.column + width <= MAP_COLUMNS;
	for (int i = 0; is_free && i < width; i++) {
		is_free = !map->cells[start.row][start.column + i];
	}
	return is_free;
}

static bool crosses_listener(struct cell from, struct cell to, int width) {
	return (from.row - MIDDLE_ROW) * (to.row - MIDDLE_ROW) < 0 ||
	       (from.column - MIDDLE_COLUMN) * (to.column + width / 2 - MIDDLE_COLUMN) < 0;
}

// The nearest place that is free, no farther off than a neighbour's.
static bool find_room(const struct map *map, struct cell wanted, int width, struct cell *found) {
	int least = INT_MAX;
	for (int down = -1; down <= 1; down++) {
		for (int across = -width - 1; across <= width + 1; across++) {
			struct cell start = {wanted.row + down, wanted.column + across};
			int cost = across * across + 5 * down * down; // a cell is tall
			if (cost < least && has_room(map, start, width) &&
			    !crosses_listener(wanted, start, width)) {
				least = cost;
				*found = start;
			}
		}
	}
	return least < INT_MAX;
}

static void add_mark(struct map *map, struct cell wanted, const char *mark) {
	int width = (int)strlen(mark);
	struct cell start = wanted;
	if (!find_room(map, wanted, width, &start)) {
		map->left_out++;
		return;
	}
	char *row = map->cells[start.row];
	for (int i = MAX(start.column - 1, 0); i < MIN(start.column + width + 1, MAP_COLUMNS);
	     i++) {
		if (!row[i]) {
			row[i] = ' ';
		}
	}
	for (int i = 0; i < width; i++) {
		row[start.column + i] = mark[i];
	}
}

struct map map_lay_out(const json_t *voices) {
	struct map map = {.cells[MIDDLE_ROW][MIDDLE_COLUMN] = MAP_LISTENER};
	double range = RANGE_MIN;
	size_t index = 0;
	const json_t *voice = NULL;
	json_array_foreach(voices, index, voice) {
		if (is_on_map(voice)) {
			range = fmax(range, hypot(map_axis(voice, 0), map_axis(voice, 2)));
		}
	}
	json_array_foreach(voices, index, voice) {
		if (is_on_map(voice)) {
			add_mark(&map, cell_of(voice, range), status_number(voice, "slot").text);
		}
	}
	return map;
}
