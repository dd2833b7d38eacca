#include "music/shared_score.h"

#include <stdlib.h>

static bool head_passes(const struct input *input, bool (*test)(const uint8_t *, size_t)) {
	uint8_t head[SCORE_HEAD_SIZE];
	struct fault ignored;
	int64_t size = input_read(input, 0, head, sizeof(head), &ignored);
	return size > 0 && test(head, (size_t)size);
}

bool input_holds_score(const struct input *input) {
	return head_passes(input, score_recognise);
}

// A bare score's bytes are too few, and too soon gone, to be counted.
static size_t counted_size(const struct input *input) {
	return input->size > SCORE_FILE_MAX && input->size <= RMI_FILE_MAX ? input->size : 0;
}

uint8_t *score_bytes_read(const struct input *input, struct budget *budget, struct fault *fault) {
	if (counted_size(input) == 0 || !head_passes(input, score_may_embed_bank)) {
		return input_read_all(input, SCORE_FILE_MAX, fault);
	}
	if (!budget_reserve(budget, counted_size(input), fault)) {
		return NULL;
	}
	uint8_t *bytes = input_read_all(input, RMI_FILE_MAX, fault);
	if (!bytes) {
		budget_release(budget, counted_size(input));
	}
	return bytes;
}

void score_bytes_free(uint8_t *bytes, const struct input *input, struct budget *budget) {
	if (bytes) {
		free(bytes);
		budget_release(budget, counted_size(input));
	}
}

static bool add_checkpoints(struct shared_score *shared, struct fault *fault) {
	const struct score *score = &shared->score;
	size_t count = score->event_count / CHECKPOINT_EVENTS;
	if (count == 0) {
		return true;
	}
	if (!budget_reserve(score->budget, count * sizeof(*shared->checkpoints), fault)) {
		return false;
	}
	shared->checkpoint_count = count;
	shared->checkpoints = calloc(count, sizeof(*shared->checkpoints));
	if (!shared->checkpoints) {
		return fault_no_memory(fault);
	}
	midi_state_init(&shared->checkpoints[0], score);
	for (size_t i = 0; i < count; i++) {
		if (i > 0) {
			shared->checkpoints[i] = shared->checkpoints[i - 1];
		}
		for (size_t j = i * CHECKPOINT_EVENTS; j < (i + 1) * CHECKPOINT_EVENTS; j++) {
			midi_state_apply(&shared->checkpoints[i], score, &score->events[j]);
		}
	}
	return true;
}

static void unload(struct cached_file *file) {
	struct shared_score *shared = CONTAINER_OF(file, struct shared_score, file);
	budget_release(file->cache->budget,
		       shared->checkpoint_count * sizeof(*shared->checkpoints));
	free(shared->checkpoints);
	shared->checkpoints = NULL;
	shared->checkpoint_count = 0;
	score_free(&shared->score);
}

static bool load(struct cached_file *file, const struct input *input, struct fault *fault) {
	struct shared_score *shared = CONTAINER_OF(file, struct shared_score, file);
	struct budget *budget = file->cache->budget;
	struct score_options options = {file->variant / 4, file->variant & 1, file->variant & 2};
	uint8_t *bytes = score_bytes_read(input, budget, fault);
	bool ok = bytes && score_parse(&shared->score, bytes, input->size, options, budget, fault);
	score_bytes_free(bytes, input, budget);
	if (ok && !add_checkpoints(shared, fault)) {
		unload(file);
		return false;
	}
	return ok;
}

struct shared_score *shared_score_acquire(struct file_cache *cache, const struct input *input,
					  struct score_options options, struct fault *fault) {
	static const struct cached_class class = {
		.size = sizeof(struct shared_score),
		.load = load,
		.unload = unload,
	};
	unsigned variant = 4 * options.sequence + 2 * options.for_port + options.mt32;
	struct cached_file *file = file_cache_acquire(cache, &class, input, variant, fault);
	if (!file) {
		fault_prefix(fault, "%s", input->name);
		return NULL;
	}
	return CONTAINER_OF(file, struct shared_score, file);
}

void shared_score_release(struct shared_score *score) {
	if (score) {
		file_cache_release(&score->file);
	}
}
