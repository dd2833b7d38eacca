#include "mixer/state/source_pool.h"

#include <sys/mman.h>

#include "base/prefault.h"
#include "common/unmap.h"

#define HUGE_PAGE ((size_t)2 << 20)
// Hundreds of voices on small pages would overflow the TLB.
#define HUGE_PAGES_FROM 256

static size_t inputs_each(const struct source_pool *pool) {
	return pool->music_sources ? TRACK_STEMS_MAX : 1;
}

// Each array has whole huge pages to itself, wherever the mapping begins.
static size_t room_for(size_t bytes) {
	return (bytes / HUGE_PAGE + 2) * HUGE_PAGE;
}

static void *carve(char **next, size_t bytes) {
	char *array = *next + -(uintptr_t)*next % HUGE_PAGE;
	*next += room_for(bytes);
	return array;
}

bool source_pool_init(struct source_pool *pool, unsigned capacity, bool for_music) {
	size_t sources = capacity * sizeof(*pool->sources);
	size_t inputs = capacity * sizeof(*pool->inputs) * (for_music ? TRACK_STEMS_MAX : 1);
	size_t own = capacity * (for_music ? sizeof(*pool->music_sources) : sizeof(*pool->filters));
	size_t binaurals = for_music ? 0 : capacity * sizeof(*pool->binaurals);
	size_t size = room_for(sources) + room_for(inputs) + room_for(own) + room_for(binaurals);
	char *next = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (next == MAP_FAILED) {
		return false;
	}
	madvise(next, size, MADV_NOHUGEPAGE);
	*pool = (struct source_pool){capacity, .mapping = next, .size = size};
	list_init(&pool->spares);
	pool->sources = carve(&next, sources);
	pool->inputs = carve(&next, inputs);
	if (for_music) {
		pool->music_sources = carve(&next, own);
	} else {
		pool->filters = carve(&next, own);
		pool->binaurals = carve(&next, binaurals);
	}
	return true;
}

void source_pool_release(struct source_pool *pool) {
	if (pool->mapping) {
		unmap(pool->mapping, pool->size);
	}
}

void source_pool_prefault(struct source_pool *pool, uint64_t count) {
	for (; pool->resident < earlier(count, pool->capacity); pool->resident++) {
		unsigned i = pool->resident;
		prefault(&pool->sources[i], sizeof(*pool->sources));
		prefault(&pool->inputs[i * inputs_each(pool)],
			 inputs_each(pool) * sizeof(*pool->inputs));
		if (pool->music_sources) {
			prefault(&pool->music_sources[i], sizeof(*pool->music_sources));
		} else {
			prefault(&pool->filters[i], sizeof(*pool->filters));
			prefault(&pool->binaurals[i], sizeof(*pool->binaurals));
		}
	}
}

void source_pool_expect(struct source_pool *pool, unsigned count) {
	if (count >= HUGE_PAGES_FROM) {
		madvise(pool->sources, (size_t)((char *)pool->filters - (char *)pool->sources),
			MADV_HUGEPAGE);
	}
}

struct source *source_pool_take(struct source_pool *pool) {
	pool->taken++;
	if (!list_empty(&pool->spares)) {
		struct source *spare = source_of(pool->spares.previous);
		list_remove(&spare->link);
		return spare;
	}
	unsigned i = pool->made++;
	struct source *source = &pool->sources[i];
	source->inputs = &pool->inputs[i * inputs_each(pool)];
	if (pool->music_sources) {
		source->music = &pool->music_sources[i];
	} else {
		source->filters = &pool->filters[i];
		source->filters->binaural = &pool->binaurals[i];
	}
	return source;
}

void source_pool_put(struct source *source) {
	source->pool->taken--;
	list_append(&source->pool->spares, &source->link);
}
