// What sound.set has said about a name: its variants, its spreads and its limits. They belong to
// the name, and so outlast the loading of another sound under it.
#ifndef FFSND_STATE_SOUND_SETTINGS_H
#define FFSND_STATE_SOUND_SETTINGS_H

#include "server/state/call.h"

// A play's factors are whole multiples of 1 / FACTOR_UNIT, so that a trace holds them exactly.
#define FACTOR_UNIT (1 << 20)

struct sound_settings {
	struct named item;
	unsigned holds; // its name, and each play that is out
	unsigned max_voices;
	double min_gap_ms, pitch_spread, gain_spread;
	struct name *variants;
	unsigned variant_count;

	uint64_t random;
	unsigned last_variant; // counted from 1; 0 before the first play
	uint64_t gap_end;      // an estimate of the mixer's own
	struct mix_instances instances;
	struct name name;
};

static inline struct sound_settings *sound_settings_of(struct named *item) {
	return item ? CONTAINER_OF(item, struct sound_settings, item) : NULL;
}

// Those that a play was made under, or NULL.
static inline struct sound_settings *sound_settings_of_play(const struct mix_voice_play *play) {
	return play->limits.instances
		       ? CONTAINER_OF(play->limits.instances, struct sound_settings, instances)
		       : NULL;
}

// NULL if the name has none.
struct sound_settings *sound_settings_find(const struct client *client, const char *name);
// Takes the parameters of the running sound.set. On failure nothing changes.
bool sound_settings_change(struct call *call);
// Takes NULL.
void sound_settings_release(struct sound_settings *settings);

// The name of the sound that the next play is to have.
const char *sound_settings_pick(struct call *call, struct sound_settings *settings);
// Gives a play its limits and its factors. It holds the settings from then on.
void sound_settings_apply(struct call *call, struct sound_settings *settings,
			  struct mix_voice_play *play);

#endif
