#include "mixer/state/submix.h"

#include <sys/param.h>

#include "dsp/plane.h"

void submix_take_hrtf_tail(struct submix *target, struct binaural *binaural) {
	unsigned blocks = 0;
	for (bool more = true; more && blocks < HRTF_TAIL_BLOCKS; blocks++) {
		more = binaural_flush(binaural, target->hrtf_tails[blocks][0],
				      target->hrtf_tails[blocks][1]);
	}
	target->hrtf_tail_blocks = MAX(blocks, target->hrtf_tail_blocks);
	binaural_reset(binaural);
}

void submix_pass_hrtf_tails(struct submix *from, struct submix *to) {
	for (unsigned block = 0; block < from->hrtf_tail_blocks; block++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			plane_add(to->hrtf_tails[block][ear], from->hrtf_tails[block][ear], 1);
			plane_clear(from->hrtf_tails[block][ear]);
		}
	}
	to->hrtf_tail_blocks = MAX(from->hrtf_tail_blocks, to->hrtf_tail_blocks);
	from->hrtf_tail_blocks = 0;
}

void submix_play_hrtf_tails(struct submix *target) {
	plane_add(target->planes[SPEAKER_FL], target->hrtf_tails[0][0], 1);
	plane_add(target->planes[SPEAKER_FR], target->hrtf_tails[0][1], 1);
	size_t size = sizeof(target->hrtf_tails[0]);
	target->hrtf_tail_blocks--;
	memmove(target->hrtf_tails, target->hrtf_tails + 1, target->hrtf_tail_blocks * size);
	memset(target->hrtf_tails[target->hrtf_tail_blocks], 0, size);
}
