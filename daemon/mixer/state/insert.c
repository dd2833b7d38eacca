#include "mixer/state/insert.h"

#include <stdlib.h>

struct insert *insert_create(struct mix_client *client, enum bus bus, unsigned rate) {
	struct insert *insert = aligned_alloc(alignof(struct insert), sizeof(*insert));
	struct effect *effect = effect_create(EFFECT_BUS_FILTER, rate);
	if (!insert || !effect) {
		free(insert);
		effect_destroy(effect);
		return NULL;
	}
	*insert = (struct insert){
		.effect = effect, .level = ramp_steady(1), .client = client, .bus = bus};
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

void insert_set(struct insert *insert, const struct bus_params *params,
		const struct change *change) {
	effect_set(insert->effect, &(union effect_params){.bus = *params}, change);
	insert->switched_on &= ~params->named;
	if (params->named & BUS_LOWPASS && params->lowpass_hz > 0) {
		insert->switched_on |= BUS_LOWPASS;
	}
	if (params->named & BUS_HIGHPASS && params->highpass_hz > 0) {
		insert->switched_on |= BUS_HIGHPASS;
	}
	insert->settles_at =
		later(insert->settles_at, change->start + later(change->frames, change->smoothing));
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
	plane_set used = planes_in_use(insert);
	if (!used && !effect_has_tail(insert->effect)) {
		return 0;
	}
	for_each_bit(index, used) {
		plane_sanitize(insert->buffer[index]);
	}
	struct effect_input input = {(const plane *)insert->buffer, used, frame, .return_gain = 1};
	struct planes out;
	out.used = 0;
	effect_process(insert->effect, &input, &out);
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

bool insert_has_finished(const struct insert *insert, uint64_t frame) {
	return ramp_at(&insert->level, frame) == 0 ||
	       (!insert->switched_on && frame >= insert->settles_at &&
		!effect_has_tail(insert->effect));
}
