#include "mixer/playback/copy_cache.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#define CHUNK_BYTES (COPY_CHUNK_PAGES * sizeof(struct copy_page))

struct copy_cache *copy_cache_create(void) {
	// Only the part of the table that is in use becomes resident.
	struct copy_cache *cache =
		calloc(1, sizeof(*cache) + COPY_CHUNKS_MAX * sizeof(*cache->chunks));
	if (!cache || !copy_cache_grow(cache)) {
		free(cache);
		return NULL;
	}
	copy_cache_follow(cache);
	return cache;
}

void copy_cache_destroy(struct copy_cache *cache) {
	if (cache) {
		cache->offered = 0;
		copy_cache_trim(cache);
		free(cache);
	}
}

bool copy_cache_grow(struct copy_cache *cache) {
	if (cache->offered == cache->mapped) {
		void *pages = cache->mapped == COPY_CHUNKS_MAX
				      ? MAP_FAILED
				      : mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (pages == MAP_FAILED) {
			return false;
		}
		cache->chunks[cache->mapped++] = (struct copy_chunk){pages};
	}
	cache->offered++;
	return true;
}

void copy_cache_shrink(struct copy_cache *cache, unsigned chunks) {
	cache->offered = MAX(chunks, 1);
}

void copy_cache_trim(struct copy_cache *cache) {
	while (cache->mapped > cache->offered) {
		munmap(cache->chunks[--cache->mapped].pages, CHUNK_BYTES);
	}
}

void copy_cache_follow(struct copy_cache *cache) {
	cache->size = cache->offered * COPY_CHUNK_PAGES;
	if (cache->filled > cache->size) {
		cache->filled = cache->size;
		cache->next = 0;
		cache->epoch++;
	}
}

// The clock algorithm. An epoch is one round of it, so a page that is read in an epoch is passed
// over, and can be reused only in the next.
static uint32_t find_unread(struct copy_cache *cache) {
	for (;;) {
		if (cache->next == cache->size) {
			cache->next = 0;
			cache->epoch++;
		}
		uint32_t *was_read = &cache->chunks[cache->next / COPY_CHUNK_PAGES].was_read;
		uint32_t place = cache->next % COPY_CHUNK_PAGES, ahead = UINT32_MAX << place;
		uint32_t unread = ahead & ~*was_read;
		*was_read &= ~(ahead & ((unread & -unread) - 1));
		cache->next -= place;
		if (unread) {
			cache->next += (uint32_t)__builtin_ctz(unread);
			return cache->next++;
		}
		cache->next += COPY_CHUNK_PAGES;
	}
}

struct copy_page *copy_cache_claim(struct copy_cache *cache, copy_entry *entry) {
	uint32_t index = cache->filled < cache->size ? cache->filled++ : find_unread(cache);
	copy_cache_page(cache, index)->owner = entry;
	copy_cache_page(cache, index)->next = 0;
	*entry = index + 1;
	return copy_cache_find(cache, entry, *entry);
}
