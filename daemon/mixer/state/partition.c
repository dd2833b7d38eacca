#include "mixer/state/partition.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/prefault.h"

#define MUSIC_SOURCES 12

struct mix_partition *partition_create(unsigned rate, unsigned slots, const struct hrtf *hrtf) {
	size_t alignment = alignof(struct mix_partition);
	size_t size =
		roundup(sizeof(struct mix_partition) + slots * sizeof(struct slot), alignment);
	struct mix_partition *partition = aligned_alloc(alignment, size);
	if (!partition) {
		return NULL;
	}
	memset(partition, 0, size);
	prefault(partition, size);
	list_init(&partition->link);
	list_init(&partition->virtual_voices);
	partition->slot_count = slots;
	partition->hrtf = hrtf;
	bool has_reverbs = true;
	for (unsigned output = 0; has_reverbs && output < MIX_OUTPUTS; output++) {
		partition->outputs[output].reverbs.front_only = hrtf != NULL;
		has_reverbs = reverb_units_init(&partition->outputs[output].reverbs, rate);
	}
	if (!has_reverbs ||
	    !source_pool_init(&partition->voice_pool,
			      partition_voice_sources(partition) + MIX_VIRTUAL_MAX, false) ||
	    !source_pool_init(&partition->music_pool, MUSIC_SOURCES, true)) {
		partition_destroy(partition);
		return NULL;
	}
	source_pool_expect(&partition->voice_pool, slots);
	return partition;
}

void partition_destroy(struct mix_partition *partition) {
	if (partition) {
		for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
			reverb_units_release(&partition->outputs[output].reverbs);
		}
		source_pool_release(&partition->voice_pool);
		source_pool_release(&partition->music_pool);
		free(partition);
	}
}
