#include "formats/score/tempo_map.h"

#include <math.h>
#include <stdlib.h>

// A beat this near before a change of metre is the new bar's first, come early by rounding.
#define METRE_TOLERANCE_BEATS 0.125

static int compare_changes(const void *first, const void *second) {
	const struct tempo_change *a = first, *b = second;
	if (a->tick != b->tick) {
		return a->tick < b->tick ? -1 : 1;
	}
	return a->order < b->order ? -1 : a->order > b->order;
}

static double seconds_after(const struct tempo_map *map, const struct tempo_change *change,
			    double tick) {
	if (map->quarter_ticks == 0) {
		return tick * map->tick_seconds;
	}
	return change->time + (tick - change->tick) * change->quarter_seconds / map->quarter_ticks;
}

void tempo_map_finish(struct tempo_map *map) {
	qsort(map->changes, map->count, sizeof(*map->changes), compare_changes);
	for (size_t i = 1; i < map->count; i++) {
		struct tempo_change *change = &map->changes[i];
		const struct tempo_change *last = change - 1;
		change->time = seconds_after(map, last, change->tick);
		change->quarters =
			last->quarters + (change->time - last->time) / last->quarter_seconds;
		if (change->quarter_seconds == 0) {
			change->quarter_seconds = last->quarter_seconds;
		}
	}
}

double tempo_map_seconds(const struct tempo_map *map, double tick) {
	size_t low = 0;
	for (size_t high = map->count; high - low > 1;) {
		size_t middle = (low + high) / 2;
		if (map->changes[middle].tick <= tick) {
			low = middle;
		} else {
			high = middle;
		}
	}
	return seconds_after(map, &map->changes[low], tick);
}

// The first change of metre after `change`, or `end`.
static const struct tempo_change *next_metre(const struct tempo_change *change,
					     const struct tempo_change *end) {
	do {
		change++;
	} while (change < end && change->beats == 0);
	return change;
}

size_t tempo_map_beats(const struct tempo_map *map, double length, struct score_beat *beats,
		       size_t count_max) {
	const struct tempo_change *end = map->changes + map->count;
	const struct tempo_change *tempo = map->changes;
	size_t count = 0;
	unsigned bars = 0;
	for (const struct tempo_change *metre = map->changes, *next; metre < end; metre = next) {
		next = next_metre(metre, end);
		double step = 4.0 / metre->note;
		double limit =
			next < end ? next->quarters - step * METRE_TOLERANCE_BEATS : INFINITY;
		for (unsigned i = 0; metre->quarters + i * step < limit; i++) {
			double quarters = metre->quarters + i * step;
			while (tempo + 1 < end && tempo[1].quarters <= quarters) {
				tempo++;
			}
			double time =
				tempo->time + (quarters - tempo->quarters) * tempo->quarter_seconds;
			if (time >= length || count == count_max) {
				return count;
			}
			unsigned beat = i % metre->beats;
			bars += beat == 0;
			if (beats) {
				beats[count] = (struct score_beat){time, bars - 1, beat};
			}
			count++;
		}
	}
	return count;
}
