// The named frames of a recording, in order. With their texts they are one allocation, which may be
// copied. NULL stands for none.
#ifndef FFSND_MARKERS_H
#define FFSND_MARKERS_H

#include <stddef.h>
#include <stdint.h>

struct marker {
	uint64_t frame; // before the recording's end
	uint32_t text;  // where it begins, in bytes from the start of the allocation
};

struct markers {
	size_t size; // of the allocation
	unsigned count;
	struct marker list[];
};

static inline size_t markers_size(const struct markers *markers) {
	return markers ? markers->size : 0;
}

static inline const char *markers_text(const struct markers *markers, unsigned index) {
	return (const char *)markers + markers->list[index].text;
}

// The index of the first marker at or after `frame`, or their count.
static inline unsigned markers_find(const struct markers *markers, uint64_t frame) {
	unsigned low = 0;
	for (unsigned high = markers->count; low < high;) {
		unsigned middle = (low + high) / 2;
		if (markers->list[middle].frame < frame) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

#endif
