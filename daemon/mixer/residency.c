#include "mixer/residency.h"

#include "base/prefault.h"

// The bits of `resident`.
enum part {
	PART_NOTICES, // in the mixer's
	PART_SPEAKER_DELAYS,
	PART_REVERB, // in a partition's, and one more for each further unit
};

static bool is_first_use(unsigned *resident, unsigned part) {
	bool first = !(*resident >> part & 1);
	*resident |= 1U << part;
	return first;
}

static void prepare_notices(struct mixer *mixer) {
	struct spsc_queue *notices = &mixer->outbox.notices;
	if (is_first_use(&mixer->resident, PART_NOTICES)) {
		prefault(notices->items, notices->capacity * notices->item_size);
	}
}

// Each start that the mixer holds has one source at most.
static void prepare_voice(struct mix_partition *partition, bool is_virtual) {
	partition->voices_lent[is_virtual]++;
	uint64_t held[2];
	for (unsigned i = 0; i < 2; i++) {
		held[i] =
			partition->voices_lent[i] -
			atomic_load_explicit(&partition->voices_returned[i], memory_order_relaxed);
	}
	source_pool_prefault(&partition->voice_pool,
			     earlier(held[false], partition_voice_sources(partition)) + held[true]);
}

static void prepare_setup(struct mixer *mixer, const struct speaker_setup *setup) {
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (setup->delay_ms[speaker] > 0 &&
		    is_first_use(&mixer->resident, PART_SPEAKER_DELAYS)) {
			master_prefault_delays(mixer->master);
		}
	}
}

static void prepare_reverb(struct mix_partition *partition, unsigned unit,
			   const struct reverb_params *params) {
	if (params->named & REVERB_PRESET && params->preset &&
	    is_first_use(&partition->resident, PART_REVERB + unit)) {
		effect_prefault(partition->reverbs.effects[unit]);
	}
}

static NOINLINE void prepare_command(struct mixer *mixer, const struct mix_command *command) {
	struct mix_partition *partition = partition_of(mixer, command->client);
	if (command->announce || mix_command_is_start(command)) { // any sound may have markers
		prepare_notices(mixer);
	}
	if (command->op == MIX_VOICE_PLAY) {
		prepare_voice(partition, command->voice_play.is_virtual);
	} else if (command->op == MIX_MUSIC_PLAY) {
		source_pool_prefault(&partition->music_pool, partition->music_pool.capacity);
	} else if (command->op == MIX_SETUP) {
		prepare_setup(mixer, &command->setup);
	} else if (command->op == MIX_REVERB) {
		prepare_reverb(partition, command->reverb.unit, &command->reverb.params);
	}
}

void residency_prepare(struct mixer *mixer, const struct mix_command *first,
		       const struct mix_command *last) {
	for (const struct mix_command *command = first;; command = command->next) {
		// Nearly all commands are sets, which need nothing.
		if (command->op != MIX_VOICE_SET || command->announce) {
			prepare_command(mixer, command);
		}
		if (command == last) {
			return;
		}
	}
}

void residency_init(struct mixer *mixer) {
	prefault_library((uintptr_t)residency_init);
	prefault_library((uintptr_t)tanf);
	prepare_setup(mixer, &mixer->config.setup);
}
