// Turns a score's ticks into seconds, and finds its beats.
#ifndef FFSND_TEMPO_MAP_H
#define FFSND_TEMPO_MAP_H

#include "formats/score/score.h"

// A change of tempo or of metre.
struct tempo_change {
	double tick;
	uint32_t order;         // among changes of the same tick
	double quarter_seconds; // 0: unchanged
	unsigned beats, note;   // to a bar, and which note is a beat; 0: unchanged
	double time, quarters;  // since the top; worked out by tempo_map_finish()
};

struct tempo_map {
	double quarter_ticks; // 0 when a tick lasts `tick_seconds`, whatever the tempo
	double tick_seconds;
	struct tempo_change *changes; // one of them sets both tempo and metre, first, on tick 0
	size_t count;
};

// Call once all changes are there, and before the functions below.
void tempo_map_finish(struct tempo_map *map);
double tempo_map_seconds(const struct tempo_map *map, double tick);
// Counts the beats before `length`, up to `count_max`, and stores them unless `beats` is NULL.
size_t tempo_map_beats(const struct tempo_map *map, double length, struct score_beat *beats,
		       size_t count_max);

#endif
