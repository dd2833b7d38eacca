// The values that commands carry to the mixer. All are checked before they get there.
// The parameters of voices, the listener, buses and reverbs are in protocol/params.h.
#ifndef FFSND_PARAMS_H
#define FFSND_PARAMS_H

#include <stdbool.h>

#include "base/speakers.h"
#include "protocol/params.h"

static_assert(SPEAKER_COUNT == SPEAKER_CHOICES, "the protocol names every speaker");

#define MIX_BLOCK 64         // frames; the grid of the absolute clock that all changes sit on
#define MIX_VIRTUAL_MAX 4096 // virtual voices in a partition
#define MIX_SLOTS_MAX 1024
#define MIX_MUSIC_CHANNELS 2
#define MIX_REVERB_UNITS 2

// The standard buses. Those that a client creates follow them, so a parent is always the lower.
enum bus {
	BUS_MASTER,
	BUS_SFX,
	BUS_MUSIC,
	BUS_SPEECH,
	BUS_UI,
	BUS_MOVIE,
	BUS_COUNT,
};

// The devices that a mixer can play on at once. Buses are on the main one unless they are routed.
#define MIX_OUTPUTS 4
#define MAIN_OUTPUT 0

#define BUSES_MAX (BUS_COUNT + CREATED_BUSES_MAX)
#define DUCKINGS_MAX 64 // pairs of buses, for each client

struct slot_set {
	uint64_t words[MIX_SLOTS_MAX / 64];
};

static inline void slot_set_add(struct slot_set *set, unsigned slot) {
	set->words[slot / 64] |= UINT64_C(1) << (slot % 64);
}

static inline void slot_set_remove(struct slot_set *set, unsigned slot) {
	set->words[slot / 64] &= ~(UINT64_C(1) << (slot % 64));
}

// The lowest from `slot` on, or MIX_SLOTS_MAX.
static inline unsigned slot_set_next(const struct slot_set *set, unsigned slot) {
	for (; slot < MIX_SLOTS_MAX; slot = slot / 64 * 64 + 64) {
		uint64_t rest = set->words[slot / 64] >> (slot % 64);
		if (rest) {
			return slot + (unsigned)__builtin_ctzll(rest);
		}
	}
	return MIX_SLOTS_MAX;
}

static inline bool slot_set_has(const struct slot_set *set, unsigned slot) {
	return set->words[slot / 64] >> (slot % 64) & 1;
}

// A game's own volume and pan tables. A sound started on a curve ramps its `level` and `balance`
// along them, between entries in a straight line, and this multiplies its other gains.
#define CURVE_STEPS 128
enum curve {
	CURVE_NONE,
	CURVE_EFFECT, // also scaled by the client's effect master; full level on both sides
	CURVE_SONG,
};

struct curves {
	float effect[CURVE_STEPS], song[CURVE_STEPS];
	float left[CURVE_STEPS], right[CURVE_STEPS]; // by `balance`
};

#define SPEAKER_DELAY_MAX_MS 50

struct hrtf;

struct speaker_setup {
	enum layout layout;      // what sounds are panned over
	speaker_set device;      // what the layout is then folded onto
	const struct hrtf *hrtf; // for headphones, once it is loaded; outlives the mixer
	bool upmix;
	float crossover_hz; // 0: off
	speaker_set disabled;
	float trim_db[SPEAKER_COUNT], delay_ms[SPEAKER_COUNT];
};

static inline bool speaker_setup_is_mono(const struct speaker_setup *setup) {
	return setup->layout == LAYOUT_MONO || layout_for_speakers(setup->device) == LAYOUT_MONO;
}

#endif
