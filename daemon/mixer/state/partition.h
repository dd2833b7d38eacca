// A partition: voice slots, two music channels and two reverb units. Clients compete only with
// others in the same one. A mixer has one that its clients share, and a private client brings its
// own.
#ifndef FFSND_STATE_PARTITION_H
#define FFSND_STATE_PARTITION_H

#include "mixer/master/master.h"
#include "mixer/state/buses.h"
#include "mixer/state/source_pool.h"
#include "mixer/state/submix.h"

struct slot {
	struct source *source; // NULL: free
	unsigned priority;
	uint64_t serial; // lower is older
};

// Each output has its own copy of the reverb units, so that a sound's reverb stays on its device.
struct partition_output {
	struct reverb_units reverbs;
	struct submix target;
};

struct mix_partition {
	struct list link;         // in the mixer's
	struct mix_client *owner; // NULL for the shared one
	unsigned slot_count;
	// Its points go through this whatever the output's layout is. NULL for most.
	const struct hrtf *hrtf;
	bool reverb_on[MIX_REVERB_UNITS];
	struct mix_client *reverb_owners[MIX_REVERB_UNITS];
	struct music_channel channels[MIX_MUSIC_CHANNELS];
	struct slot_set reserved;
	struct list virtual_voices; // in the order in which they get slots
	unsigned virtual_count;
	bool may_promote; // one of them may have a slot to take
	struct source_pool voice_pool, music_pool;

	// For residency.c: the starts of voices that were submitted, and that the mixer is done
	// with. Both are by `is_virtual`.
	uint64_t voices_lent[2];
	_Atomic uint64_t voices_returned[2];
	unsigned resident;
	unsigned units_used, outputs_routed; // a bit for each

	struct partition_output outputs[MIX_OUTPUTS];
	struct slot slots[];
};

#define partition_in_list(pointer) CONTAINER_OF(pointer, struct mix_partition, link)

// For the control thread. NULL without memory.
struct mix_partition *partition_create(unsigned rate, unsigned slots, const struct hrtf *hrtf);
void partition_destroy(struct mix_partition *partition);

// How many sources its voices may have, beside the virtual ones: for each slot, one in it and one
// that fades out of it, and some to spare.
static inline unsigned partition_voice_sources(const struct mix_partition *partition) {
	return 2 * partition->slot_count + 96;
}

// True while its reverbs or its HRTF filters have more to play.
static inline bool partition_has_tail(const struct mix_partition *partition) {
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		const struct partition_output *own = &partition->outputs[output];
		if (own->reverbs.ringing || own->target.hrtf_tail_blocks) {
			return true;
		}
	}
	return false;
}

// Where the audio of a bus of one of its clients goes next.
static inline struct submix *partition_target(struct mix_partition *partition,
					      const struct buses *buses, enum bus bus) {
	return buses_target(buses, bus, &partition->outputs[buses->routing.outputs[bus]].target);
}

#endif
