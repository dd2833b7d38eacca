#include "mixer/residency.h"

#include "base/prefault.h"

// The bits of the mixer's `resident`. A partition's has one for each reverb.
enum part {
	PART_NOTICES,
	PART_SPEAKER_DELAYS, // and one more for each further output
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

static void prepare_setup(struct mixer *mixer, unsigned output, const struct speaker_setup *setup) {
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (setup->delay_ms[speaker] > 0 &&
		    is_first_use(&mixer->resident, PART_SPEAKER_DELAYS + output)) {
			master_prefault_delays(mixer->mix.outputs[output].master);
		}
	}
}

// Each unit that has had a preset, on each output that the partition has played on.
static void prepare_reverbs(struct mix_partition *partition) {
	for_each_bit(output, partition->outputs_routed | 1U << MAIN_OUTPUT) {
		for_each_bit(unit, partition->units_used) {
			if (is_first_use(&partition->resident, output * MIX_REVERB_UNITS + unit)) {
				effect_prefault(partition->outputs[output].reverbs.effects[unit]);
			}
		}
	}
}

static void prepare_route(struct mixer *mixer, const struct mix_route *route) {
	struct mix_partition *partition = partition_of(mixer, route->client);
	for (enum bus bus = 0; bus < BUSES_MAX; bus++) {
		partition->outputs_routed |= 1U << route->outputs[bus];
	}
	prepare_reverbs(partition);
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
		prepare_setup(mixer, MAIN_OUTPUT, &command->setup);
	} else if (command->op == MIX_ROUTED_SETUP) {
		prepare_setup(mixer, command->routed.output, &command->routed.setup);
	} else if (command->op == MIX_ROUTE) {
		prepare_route(mixer, &command->route);
	} else if (command->op == MIX_REVERB && command->reverb.params.named & REVERB_PRESET &&
		   command->reverb.params.preset) {
		partition->units_used |= 1U << command->reverb.unit;
		prepare_reverbs(partition);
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
	prepare_setup(mixer, MAIN_OUTPUT, &mixer->config.setup);
}
