// The values that commands carry to the mixer. All are checked before they get there.
#ifndef FFSND_PARAMS_H
#define FFSND_PARAMS_H

#include <stdbool.h>

#include "base/speakers.h"

#define MIX_BLOCK 64 // frames; the grid of the absolute clock that all changes sit on
#define MIX_SLOTS_MAX 1024
#define MIX_MUSIC_CHANNELS 2
#define MIX_REVERB_UNITS 2

enum bus {
	BUS_MASTER,
	BUS_SFX,
	BUS_MUSIC,
	BUS_SPEECH,
	BUS_UI,
	BUS_MOVIE,
	BUS_COUNT,
};

struct slot_set {
	uint64_t words[MIX_SLOTS_MAX / 64];
};

static inline void slot_set_add(struct slot_set *set, unsigned slot) {
	set->words[slot / 64] |= UINT64_C(1) << (slot % 64);
}

static inline bool slot_set_has(const struct slot_set *set, unsigned slot) {
	return set->words[slot / 64] >> (slot % 64) & 1;
}

enum voice_field {
	VOICE_GAIN = 1 << 0,
	VOICE_PITCH = 1 << 1,
	VOICE_PAN = 1 << 2,
	VOICE_POSITION = 1 << 3,
	VOICE_VELOCITY = 1 << 4,
	VOICE_DIRECTION = 1 << 5,
	VOICE_SPEAKERS = 1 << 6,
	VOICE_MIN_DISTANCE = 1 << 7,
	VOICE_MAX_DISTANCE = 1 << 8,
	VOICE_CONE_INNER = 1 << 9,
	VOICE_CONE_OUTER = 1 << 10,
	VOICE_CONE_GAIN = 1 << 11,
	VOICE_OCCLUSION = 1 << 12,
	VOICE_OBSTRUCTION = 1 << 13,
	VOICE_REVERB = 1 << 14,
	VOICE_LEVEL = 1 << 15,
	VOICE_BALANCE = 1 << 16,
	VOICE_PAUSED = 1 << 17,
	VOICE_LOOP = 1 << 18,
	VOICE_PAN_LAW = 1 << 19,
	VOICE_RELATIVE = 1 << 20,
	VOICE_MUTE_AT_MAX = 1 << 21,
	VOICE_REVERB_UNIT = 1 << 22,
	VOICE_PLACEMENT = 1 << 23,
};

// Each takes the place of the others.
#define VOICE_PLACINGS (VOICE_PAN | VOICE_SPEAKERS | VOICE_POSITION)

#define MIX_STEMS 8
#define VOICE_STEM(stem) (UINT32_C(1) << (24 + (stem)))

enum placement {
	PLACED_BY_PAN,
	PLACED_BY_SPEAKERS,
	PLACED_BY_POSITION,
};

enum pan_law {
	PAN_POWER,
	PAN_BALANCE,
};

// Only the fields in `named` hold a value. The mixer knows the defaults.
// Music takes gain, pitch, paused, loop, reverb, reverb_unit and level.
struct voice_params {
	uint32_t named; // enum voice_field
	uint8_t placement, pan_law, reverb_unit;
	bool paused, loop, relative, mute_at_max;
	float gain, pitch, pan;
	float position[3], velocity[3], direction[3];
	float min_distance, max_distance;
	float cone_inner, cone_outer, cone_gain; // degrees, degrees, linear
	float occlusion, obstruction;            // dB
	float reverb;
	float level, balance; // places on the client's curves, 0..127; by default 127 and 64
	float speakers[SPEAKER_COUNT];
	float stems[MIX_STEMS]; // the mixer's own: a command names a stem and gives `gain`
};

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

enum listener_field {
	LISTENER_POSITION = 1 << 0,
	LISTENER_VELOCITY = 1 << 1,
	LISTENER_FORWARD = 1 << 2,
	LISTENER_UP = 1 << 3,
	LISTENER_ROLLOFF = 1 << 4,
	LISTENER_DOPPLER = 1 << 5,
	LISTENER_METRES_PER_UNIT = 1 << 6,
	LISTENER_RIGHT_HANDED = 1 << 7,
};

// `forward` and `up` are not zero, but may be of any length, and parallel during a ramp.
struct listener_params {
	uint32_t named; // enum listener_field
	float position[3], velocity[3], forward[3], up[3];
	float rolloff, doppler, metres_per_unit;
	bool right_handed;
};

enum bus_field {
	BUS_GAIN = 1 << 0,
	BUS_PAUSED = 1 << 1,
	BUS_MONO = 1 << 2,
	BUS_BLOCKED = 1 << 3,
};

struct bus_params {
	uint32_t named; // enum bus_field
	float gain;
	bool paused, mono, blocked;
};

enum reverb_field {
	REVERB_PRESET = 1 << 0,
	REVERB_GAIN = 1 << 1,
	REVERB_DELAY = 1 << 2,
	REVERB_FEEDBACK = 1 << 3,
	REVERB_DECAY = 1 << 4,
};

struct reverb_params {
	uint32_t named; // enum reverb_field
	// In the protocol's order: 0 is off, 1..9 are spu.room to spu.pipe, 10..35 are eax.generic
	// to eax.psychotic.
	unsigned preset;
	float gain;
	unsigned delay, feedback; // 0..127, for spu.echo and spu.delay
	float decay_ms;           // for eax.*; naming a preset brings back its own
	bool clear;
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

#endif
