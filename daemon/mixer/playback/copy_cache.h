// The pages of resampling copies that a mixer has made. When it is full, it reuses one that has not
// been read lately. The control thread gives it memory and takes that away again.
#ifndef FFSND_COPY_CACHE_H
#define FFSND_COPY_CACHE_H

#include <stdatomic.h>

#include "dsp/copies.h"
#include "mixer/playback/prefetch.h"

#define COPY_CACHE_WORD_BITS 32

// A sound has one for each of its pages, and starts them at 0. It tells where the page was last
// put, and the page tells whether it is still there. So neither has to outlive the other.
typedef uint32_t copy_entry;

struct copy_page {
	_Alignas(CACHE_LINE) const copy_entry *owner;
	float scale;
	copy_entry next; // what the next page's entry last held, or 0
	_Alignas(16) int16_t samples[COPY_PART_MAX];
};

struct copy_cache {
	// The mixer's own. A page that was found or claimed stays as it is until `epoch` changes.
	uint32_t epoch;
	uint32_t size, filled, next; // in pages; the search for one to reuse goes on from `next`
	struct copy_page *pages;
	// The control thread's, in bytes.
	atomic_size_t offered;
	size_t resident, reserved;
	void *mapping;
	uint32_t was_read[]; // a bit for each page, since the search last passed it
};

// It has room for a few pages. NULL when memory runs out.
struct copy_cache *copy_cache_create(void);
// Takes NULL.
void copy_cache_destroy(struct copy_cache *cache);

// The control thread's side. The first two take one short step toward room for that many pages, and
// are false if they took none.

bool copy_cache_grow(struct copy_cache *cache, size_t pages);
bool copy_cache_shrink(struct copy_cache *cache, size_t pages);
// Frees what shrinking took away. The mixer must have called copy_cache_follow() since.
void copy_cache_trim(struct copy_cache *cache);

// The mixer's side.

// Takes on the size that the control thread has last given it.
void copy_cache_follow(struct copy_cache *cache);
// Gives a page for the caller to fill.
struct copy_page *copy_cache_claim(struct copy_cache *cache, copy_entry *entry);

// The page of that entry, if it is at `place`: what the entry holds, or once held. Otherwise NULL.
static inline struct copy_page *copy_cache_find(struct copy_cache *cache, const copy_entry *entry,
						copy_entry place) {
	uint32_t index = place - 1;
	if (index >= cache->filled || cache->pages[index].owner != entry) {
		return NULL;
	}
	cache->was_read[index / COPY_CACHE_WORD_BITS] |= 1U << index % COPY_CACHE_WORD_BITS;
	return &cache->pages[index];
}

static ALWAYS_INLINE void copy_cache_prefetch(const struct copy_cache *cache, copy_entry place,
					      size_t size) {
	if (place - 1 < cache->filled) {
		prefetch(&cache->pages[place - 1], size);
	}
}

#endif
