#include "formats/score/score.h"

#include <stdlib.h>

void score_free(struct score *score) {
	free(score->events);
	free(score->beats);
	free(score->blobs);
	if (score->budget) {
		budget_release(score->budget, score->reserved);
	}
	*score = (struct score){0};
}
