#include "server/state/sound.h"

#include "mixer/playback/frame_ring.h"
#include "server/state/job.h"
#include "server/state/waiters.h"

static void drop(struct named *item) {
	sound_release(sound_of(item));
}

struct sound *sound_create(struct engine *engine, const char *name, struct fault *fault) {
	size_t name_size = strlen(name) + 1;
	struct sound *sound = calloc(1, sizeof(*sound) + name_size);
	if (!sound) {
		fault_no_memory(fault);
		return NULL;
	}
	memcpy(sound->name, name, name_size);
	sound->item = (struct named){.name = sound->name, .count = 1, .drop = drop};
	sound->engine = engine;
	sound->holds = 1;
	list_init(&sound->waiters);
	list_init(&sound->bank_link);
	return sound;
}

struct sound *sound_hold(struct sound *sound) {
	sound->holds++;
	return sound;
}

static void destroy_sample(void *sample) {
	sample_destroy(sample);
}

void sound_dispose(struct engine *engine, void (*dispose)(void *), void *what, size_t bytes) {
	if (what && bytes > QUICK_FREE_BYTES) {
		job_dispose(engine, dispose, what);
	} else if (what) {
		dispose(what);
	}
}

static void destroy(struct sound *sound) {
	if (sound->is_in_copy_pool) {
		sound->engine->copy_pool.shares -= sound->copy_pages;
		sound->engine->copy_pool.fillable -= sample_pages(sound->sample).all;
	}
	sound_dispose(sound->engine, destroy_sample, sound->sample, sound->reserved);
	sound_dispose(sound->engine, sound->destroy_writable, sound->writable, sound->reserved);
	frame_ring_destroy(sound->ring);
	free(sound->stream);
	budget_release(&sound->engine->budget, sound->reserved);
	creating_call_release(&sound->item.creating_call);
	list_remove(&sound->bank_link);
	free(sound->path);
	free(sound);
}

void sound_release(struct sound *sound) {
	while (sound && --sound->holds == 0) {
		struct sound *previous = sound->previous;
		destroy(sound);
		sound = previous;
	}
}

bool sound_check_frames(struct span data, size_t frame_size, struct fault *fault) {
	return data.size % frame_size == 0 ||
	       fault_set(fault, FAULT_BAD_ARGUMENT,
			 "data: expected whole frames of %zu bytes, and got %zu bytes", frame_size,
			 data.size);
}

void sound_finish(struct sound *sound, struct sample *sample, const struct fault *fault) {
	sound->state = sample ? SOUND_READY : SOUND_FAILED;
	sound->sample = sample;
	if (sample) {
		sound->reserved += sample_size(sample) + markers_size(sample_markers(sample));
	}
	waiters_finish(&sound->waiters, sound, sample ? NULL : fault);
}
