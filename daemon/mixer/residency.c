#include "mixer/residency.h"

#include "base/prefault.h"

// The bits of `mixer->resident`.
enum part {
	PART_NOTICES,
	PART_MUSIC,
	PART_HRTF,
	PART_SPEAKER_DELAYS,
	PART_REVERB, // and one more for each further unit
};

static bool is_first_use(struct mixer *mixer, unsigned part) {
	bool first = !(mixer->resident >> part & 1);
	mixer->resident |= 1U << part;
	return first;
}

static void prepare_notices(struct mixer *mixer) {
	struct spsc_queue *notices = &mixer->outbox.notices;
	if (is_first_use(mixer, PART_NOTICES)) {
		prefault(notices->items, notices->capacity * notices->item_size);
	}
}

static void prepare_music(struct mixer *mixer) {
	struct source_pool *pool = &mixer->music_pool;
	prepare_notices(mixer);
	if (is_first_use(mixer, PART_MUSIC)) {
		prefault(pool->inputs, sizeof(*pool->inputs) * pool->count * TRACK_STEMS_MAX);
	}
}

static void prepare_setup(struct mixer *mixer, const struct speaker_setup *setup) {
	struct source_pool *pool = &mixer->voice_pool;
	if (setup->hrtf && is_first_use(mixer, PART_HRTF)) {
		prefault(pool->binaurals, sizeof(*pool->binaurals) * pool->count);
	}
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (setup->delay_ms[speaker] > 0 && is_first_use(mixer, PART_SPEAKER_DELAYS)) {
			master_prefault_delays(mixer->master);
		}
	}
}

static void prepare_reverb(struct mixer *mixer, unsigned unit, const struct reverb_params *params) {
	if (params->named & REVERB_PRESET && params->preset &&
	    is_first_use(mixer, PART_REVERB + unit)) {
		master_prefault_reverb(mixer->master, unit);
	}
}

static void prepare_snapshot(const struct mixer *mixer, const struct mix_command *query) {
	struct mix_snapshot *snapshot = query->query.snapshot;
	size_t voices = query->query.voice ? 1 : mixer->config.slots;
	prefault(snapshot, sizeof(*snapshot) + voices * sizeof(*snapshot->voices));
}

static NOINLINE void prepare_command(struct mixer *mixer, const struct mix_command *command) {
	if (command->announce || (command->op == MIX_VOICE_PLAY && command->voice_play.stream)) {
		prepare_notices(mixer);
	}
	if (command->op == MIX_MUSIC_PLAY) {
		prepare_music(mixer);
	} else if (command->op == MIX_SETUP) {
		prepare_setup(mixer, &command->setup);
	} else if (command->op == MIX_REVERB) {
		prepare_reverb(mixer, command->reverb.unit, &command->reverb.params);
	} else if (command->op == MIX_QUERY) {
		prepare_snapshot(mixer, command);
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
