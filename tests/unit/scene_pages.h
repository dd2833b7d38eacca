// A rewritable sound or a queue for a scene, and its versions.
#ifndef FFSND_TESTS_SCENE_PAGES_H
#define FFSND_TESTS_SCENE_PAGES_H

#include "mixer/state/command.h"

struct scene_pages {
	struct sample *sample;
	struct pages newest;
	uint8_t **first_table;
	bool is_queue;
	uint8_t *noise; // that every page lies in
};

void scene_pages_init(struct scene_pages *sound, uint64_t *random, bool is_queue,
		      unsigned output_rate);
// Rewrites it, or appends and removes. The version's table is the caller's, to free at the end.
struct mix_pages scene_pages_change(struct scene_pages *sound, uint64_t *random);
void scene_pages_finish(struct scene_pages *sound);

#endif
