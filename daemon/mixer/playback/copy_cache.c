#include "mixer/playback/copy_cache.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/prefault.h"
#include "common/unmap.h"

// Each voice reads memory of its own, and waits less for its address if that lies in a huge page.
// So the cache grows in small steps only until it is as large as one.
#define SMALL_STEP ((size_t)128 << 10)
#define HUGE_STEP ((size_t)2 << 20)
#define SHRINK_STEP (4 * HUGE_STEP)
#define BYTES_MAX ((size_t)(sizeof(void *) > 4 ? 2048 : 256) << 20)
#define ADDRESS_SHARE 8 // of the process's limit, if that gives fewer
#define WORD_BYTES (COPY_CACHE_WORD_BITS * sizeof(struct copy_page)) // that a word has bits for

static size_t bytes_for(const struct copy_cache *cache, size_t pages) {
	size_t words = MIN(howmany(pages, COPY_CACHE_WORD_BITS), cache->reserved / WORD_BYTES);
	size_t bytes = words * WORD_BYTES;
	return roundup(bytes, bytes <= HUGE_STEP ? SMALL_STEP : HUGE_STEP);
}

static size_t addresses_to_reserve(void) {
	struct rlimit limit = {RLIM_INFINITY};
	getrlimit(RLIMIT_AS, &limit);
	return roundup(MIN(limit.rlim_cur / ADDRESS_SHARE, BYTES_MAX), HUGE_STEP);
}

struct copy_cache *copy_cache_create(void) {
	size_t reserved = addresses_to_reserve();
	struct copy_cache *cache =
		calloc(1, sizeof(*cache) + reserved / WORD_BYTES * sizeof(*cache->was_read));
	char *mapping = cache ? mmap(NULL, reserved + HUGE_STEP, PROT_NONE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
			      : MAP_FAILED;
	if (mapping == MAP_FAILED) {
		free(cache);
		return NULL;
	}
	cache->mapping = mapping;
	cache->reserved = reserved;
	cache->pages = (void *)(mapping + -(uintptr_t)mapping % HUGE_STEP);
	if (!copy_cache_grow(cache, 1)) {
		copy_cache_destroy(cache);
		return NULL;
	}
	copy_cache_follow(cache);
	return cache;
}

void copy_cache_destroy(struct copy_cache *cache) {
	if (cache) {
		unmap(cache->mapping, cache->reserved + HUGE_STEP);
		free(cache);
	}
}

static bool make_resident(struct copy_cache *cache, size_t bytes) {
	char *start = (char *)cache->pages + cache->resident;
	size_t size = bytes - cache->resident;
	if (mprotect(start, size, PROT_READ | PROT_WRITE) < 0) {
		return false;
	}
	madvise(start, size, MADV_HUGEPAGE);
	prefault(start, size);
	// Merging small pages later would make the audio thread fault on them.
	madvise(start, size, MADV_NOHUGEPAGE);
	prefault(cache->was_read, bytes / WORD_BYTES * sizeof(*cache->was_read));
	cache->resident = bytes;
	return true;
}

bool copy_cache_grow(struct copy_cache *cache, size_t pages) {
	size_t now = cache->offered, bytes = now + (now < HUGE_STEP ? SMALL_STEP : HUGE_STEP);
	if (bytes > bytes_for(cache, pages) ||
	    (bytes > cache->resident && !make_resident(cache, bytes))) {
		return false;
	}
	cache->offered = bytes;
	return true;
}

bool copy_cache_shrink(struct copy_cache *cache, size_t pages) {
	size_t now = cache->offered, bytes = bytes_for(cache, MAX(pages, 1));
	if (bytes >= now) {
		return false;
	}
	cache->offered = now - MIN(now - bytes, SHRINK_STEP);
	return true;
}

void copy_cache_trim(struct copy_cache *cache) {
	size_t bytes = cache->offered;
	madvise((char *)cache->pages + bytes, cache->resident - bytes, MADV_DONTNEED);
	cache->resident = bytes;
}

void copy_cache_follow(struct copy_cache *cache) {
	cache->size = (uint32_t)(cache->offered / WORD_BYTES * COPY_CACHE_WORD_BITS);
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
		uint32_t *was_read = &cache->was_read[cache->next / COPY_CACHE_WORD_BITS];
		uint32_t place = cache->next % COPY_CACHE_WORD_BITS, ahead = UINT32_MAX << place;
		uint32_t unread = ahead & ~*was_read;
		*was_read &= ~(ahead & ((unread & -unread) - 1));
		cache->next -= place;
		if (unread) {
			cache->next += (uint32_t)__builtin_ctz(unread);
			return cache->next++;
		}
		cache->next += COPY_CACHE_WORD_BITS;
	}
}

struct copy_page *copy_cache_claim(struct copy_cache *cache, copy_entry *entry) {
	uint32_t index = cache->filled < cache->size ? cache->filled++ : find_unread(cache);
	cache->pages[index].owner = entry;
	cache->pages[index].next = 0;
	*entry = index + 1;
	return copy_cache_find(cache, entry, *entry);
}
