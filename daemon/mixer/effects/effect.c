#include "mixer/effects/effect.h"

#include <sys/mman.h>

#include "base/prefault.h"
#include "common/unmap.h"

#define EFFECT_ROW(kind, name) [kind] = &name##_effect,
static const struct effect_type *const types[EFFECT_KIND_COUNT] = {EFFECTS(EFFECT_ROW)};

// A mapping of its own is aligned, and reads as zeros without being touched.
struct effect *effect_create(enum effect_kind kind, unsigned rate) {
	size_t size = sizeof(struct effect) + types[kind]->size(rate);
	struct effect *effect =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (effect == MAP_FAILED) {
		return NULL;
	}
	effect->type = types[kind];
	effect->size = size;
	effect->type->init(effect->state, rate);
	return effect;
}

void effect_prefault(struct effect *effect) {
	prefault(effect, effect->size);
}

void effect_destroy(struct effect *effect) {
	if (effect) {
		unmap(effect, effect->size);
	}
}
