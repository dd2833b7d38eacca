// Lays out top's view from above: where the number of each point goes.
#ifndef FFSNDCTL_MAP_H
#define FFSNDCTL_MAP_H

#include "ffsndctl/support/json.h"

#define MAP_ROWS 7
#define MAP_COLUMNS 15
#define MAP_LISTENER '^'

struct map {
	char cells[MAP_ROWS][MAP_COLUMNS]; // 0 where free, and a space beside each number
	unsigned left_out;                 // points that found no room near their place
};

struct map map_lay_out(const json_t *voices);
// Of a point, in its listener's axes.
double map_axis(const json_t *voice, size_t axis);

#endif
