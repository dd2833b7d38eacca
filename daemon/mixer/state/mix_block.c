#include "mixer/state/mix_block.h"

#include <string.h>

#include "dsp/plane.h"

#define FRONT_PLANES (PLANE_BIT(SPEAKER_FL) | PLANE_BIT(SPEAKER_FR))

void canvas_init(struct canvas *canvas) {
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		canvas->planes[speaker] = canvas->input.dry[speaker];
	}
	canvas->planes[PLANE_EARS] = canvas->ears;
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		canvas->planes[SEND_PLANE(unit)] = canvas->input.sends[unit][0];
		canvas->planes[SEND_PLANE(unit) + 1] = canvas->input.sends[unit][1];
	}
}

void canvas_open(struct canvas *canvas) {
	if (!canvas->tail_blocks) {
		return;
	}
	size_t size = sizeof(canvas->tails[0]);
	memcpy(canvas->input.dry, canvas->tails[0], size);
	canvas->used |= FRONT_PLANES;
	canvas->tail_blocks--;
	memmove(canvas->tails, canvas->tails + 1, canvas->tail_blocks * size);
	memset(canvas->tails[canvas->tail_blocks], 0, size);
}

const struct finish_output *canvas_close(struct canvas *canvas, struct finish *finish) {
	canvas->input.dry_used = canvas->used & (PLANE_BIT(SPEAKER_COUNT) - 1);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		canvas->input.send_used[unit] = canvas->used & SEND_PLANES(unit);
	}
	const struct finish_output *output = finish_block(finish, &canvas->input);
	for_each_bit(index, canvas->used) {
		plane_clear(canvas->planes[index]);
	}
	canvas->used = 0;
	return output;
}

void canvas_render_ears(struct canvas *canvas, struct binaural *binaural, const struct hrtf *hrtf,
			const float direction[3], float spread) {
	binaural_render(binaural, hrtf, canvas->ears, direction, spread,
			canvas->input.dry[SPEAKER_FL], canvas->input.dry[SPEAKER_FR]);
	plane_clear(canvas->ears);
	canvas->used = (canvas->used & ~PLANE_BIT(PLANE_EARS)) | FRONT_PLANES;
}

bool canvas_flush_ears(struct canvas *canvas, struct binaural *binaural) {
	canvas->used |= FRONT_PLANES;
	return binaural_flush(binaural, canvas->input.dry[SPEAKER_FL],
			      canvas->input.dry[SPEAKER_FR]);
}

void canvas_take_tail(struct canvas *canvas, struct binaural *binaural) {
	unsigned blocks = 0;
	for (bool more = true; more && blocks < CANVAS_TAIL_BLOCKS; blocks++) {
		more = binaural_flush(binaural, canvas->tails[blocks][0], canvas->tails[blocks][1]);
	}
	canvas->tail_blocks = blocks > canvas->tail_blocks ? blocks : canvas->tail_blocks;
	binaural_reset(binaural);
}
