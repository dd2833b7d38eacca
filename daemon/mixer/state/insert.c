#include "mixer/state/insert.h"

#include <stdlib.h>

struct insert *insert_create(enum effect_kind kind, unsigned rate) {
	struct insert *insert = aligned_alloc(alignof(struct insert), sizeof(*insert));
	struct effect *effect = effect_create(kind, rate);
	if (!insert || !effect) {
		free(insert);
		effect_destroy(effect);
		return NULL;
	}
	*insert = (struct insert){.kind = kind, .effect = effect, .level = ramp_steady(1)};
	for (unsigned index = 0; index < PLANE_COUNT; index++) {
		insert->input.planes[index] = insert->buffer[index];
	}
	effect_prefault(effect);
	return insert;
}

void insert_destroy(struct insert *insert) {
	if (insert) {
		effect_destroy(insert->effect);
		free(insert);
	}
}

// Looking costs less than having every source say which planes it has written.
static plane_set planes_in_use(const struct insert *insert) {
	plane_set used = 0;
	for (unsigned index = 0; index < PLANE_COUNT; index++) {
		used |= plane_exceeds(insert->buffer[index], 0) ? PLANE_BIT(index) : 0;
	}
	return used;
}

plane_set insert_process(struct insert *insert, uint64_t frame) {
	float wet_from = insert->last_wet;
	float wet_to = ramp_at(&insert->wet, frame + MIX_BLOCK);
	plane_set used = planes_in_use(insert);
	insert->last_wet = wet_to;
	struct planes out;
	out.used = 0;
	for_each_bit(index, used) {
		plane_sanitize(insert->buffer[index]);
		planes_add(&out, index, insert->buffer[index], 1 - wet_from, 1 - wet_to);
		plane_scale(insert->buffer[index], wet_from, wet_to);
	}
	struct effect_input input = {
		.planes = (const plane *)insert->buffer,
		.used = wet_from > 0 || wet_to > 0 ? used : 0,
		.frame = frame,
		.return_gain = 1,
	};
	if (input.used || effect_has_tail(insert->effect)) {
		effect_process(insert->effect, &input, &out);
	}
	for_each_bit(index, used) {
		plane_clear(insert->buffer[index]);
	}
	for_each_bit(index, out.used) {
		plane_add_ramped(insert->output->planes[index], out.of[index],
				 ramp_at(&insert->level, frame),
				 ramp_at(&insert->level, frame + MIX_BLOCK));
	}
	return out.used;
}

bool insert_holds_audio(const struct insert *insert) {
	return effect_has_tail(insert->effect) || insert->input.hrtf_tail_blocks ||
	       planes_in_use(insert);
}

void insert_fade(struct insert *insert, float wet, uint64_t start, uint64_t frames) {
	ramp_to(&insert->wet, wet, start, frames);
	insert->last_wet = frames ? insert->last_wet : wet;
}

bool insert_has_finished(const struct insert *insert, uint64_t frame) {
	return ramp_at(&insert->level, frame) == 0 ||
	       (insert->wet.to == 0 && frame >= insert->wet.end &&
		!effect_has_tail(insert->effect));
}
