// The settable parameters of a voice or music, the listener, a bus, a ducking and a reverb unit,
// each declared once. A row yields the parameter's entry in the methods that take it, a member of
// the struct that the mixer reads, a bit for that struct's `named`, and its default.
//
//   X(name, bit, type, treatment, default, help, range or choices)
//
// `type` is an enum param_type and `treatment` an enum treatment, both without their prefix.
// The notation of the default and the range is in table.h. After adding a row, run ./dev generate,
// which gives it a key in keys.h and a member in ffsnd.h.
#ifndef FFSND_PROTOCOL_PARAMS_H
#define FFSND_PROTOCOL_PARAMS_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "protocol/choices.h"
#include "protocol/keys.h"

#define SPEED_OF_SOUND 343.3 // metres a second

// How the mixer takes a new value.
enum treatment {
	TREAT_LEVEL,     // ramps
	TREAT_SPATIAL,   // ramps, and moves the sound in space
	TREAT_LOWPASS,   // a cutoff: ramps in octaves, and 0 stands for LOWPASS_OPEN_HZ
	TREAT_HIGHPASS,  // likewise, with HIGHPASS_OPEN_HZ
	TREAT_SWITCH,    // changes at once, and the gains that depend on it are smoothed
	TREAT_TRANSPORT, // changes at once, and no gain depends on it
};

// Where a filter that is off sets out from, and where one that is going off arrives.
#define LOWPASS_OPEN_HZ 20000.0F
#define HIGHPASS_OPEN_HZ 10.0F

#define CREATED_BUSES_MAX 32 // for each client

// clang-format off

// Music takes these as well as a voice.
#define MUSIC_PARAMS(X) \
	X(gain, VOICE_GAIN, NUMBER, LEVEL, DEFAULT(1), "linear gain", GAIN_RANGE) \
	X(pitch, VOICE_PITCH, NUMBER, LEVEL, DEFAULT(1), "speed, as a ratio", RANGE(1.0 / 16, 16)) \
	X(paused, VOICE_PAUSED, BOOLEAN, TRANSPORT, DEFAULT(false), "hold the position, in silence") \
	X(reverb, VOICE_REVERB, NUMBER, LEVEL, DEFAULT(0), \
	  "send gain, after all gains and volumes", GAIN_RANGE) \
	X(lowpass_hz, VOICE_LOWPASS, NUMBER, LOWPASS, DEFAULT(0), \
	  "cutoff of a low-pass filter; 0 is off", CUTOFF_RANGE) \
	X(highpass_hz, VOICE_HIGHPASS, NUMBER, HIGHPASS, DEFAULT(0), \
	  "cutoff of a high-pass filter; 0 is off", CUTOFF_RANGE)

// Music takes these only when it starts.
#define MUSIC_START_PARAMS(X) \
	X(reverb_unit, VOICE_REVERB_UNIT, INTEGER, SWITCH, DEFAULT(0), \
	  "the reverb unit to send to", RANGE(0, 1))

// A name is looked for from the top, so those that games send every frame come first.
#define VOICE_PARAMS(X) \
	X(position, VOICE_POSITION, VECTOR, SPATIAL, NO_DEFAULT, \
	  "makes the voice a mono point in space", SPACE_RANGE) \
	MUSIC_PARAMS(X) \
	X(velocity, VOICE_VELOCITY, VECTOR, SPATIAL, DEFAULT(0, 0, 0), \
	  "units a second, for Doppler", SPACE_RANGE) \
	X(pan, VOICE_PAN, NUMBER, LEVEL, DEFAULT(0), "over the front pair", RANGE(-1, 1)) \
	X(loop, VOICE_LOOP, BOOLEAN, TRANSPORT, NO_DEFAULT, \
	  "intro once, then the loop; by default, if the file has one") \
	X(pan_law, VOICE_PAN_LAW, CHOICE, SWITCH, DEFAULT(PAN_POWER), \
	  "power: -3 dB each side at centre; balance: full level at centre", \
	  .choices = pan_law_choices) \
	X(speakers, VOICE_SPEAKERS, SPEAKER_MAP, LEVEL, NO_DEFAULT, \
	  "a gain for each speaker named, and 0 for the rest", GAIN_RANGE, \
	  .choices = speaker_choices) \
	X(relative, VOICE_RELATIVE, BOOLEAN, SWITCH, DEFAULT(false), \
	  "position is in the listener's own axes") \
	X(min_distance, VOICE_MIN_DISTANCE, NUMBER, LEVEL, DEFAULT(1), \
	  "full level inside this", DISTANCE_RANGE) \
	X(max_distance, VOICE_MAX_DISTANCE, NUMBER, LEVEL, DEFAULT(1e9), \
	  "no quieter beyond this", DISTANCE_RANGE) \
	X(mute_at_max, VOICE_MUTE_AT_MAX, BOOLEAN, SWITCH, DEFAULT(false), \
	  "silent beyond max_distance") \
	X(direction, VOICE_DIRECTION, VECTOR, SPATIAL, DIRECTION(0, 0, 1), \
	  "where the cone points", SPACE_RANGE) \
	X(cone_inner, VOICE_CONE_INNER, NUMBER, LEVEL, DEFAULT(360), \
	  "degrees across, at full level", RANGE(0, 360)) \
	X(cone_outer, VOICE_CONE_OUTER, NUMBER, LEVEL, DEFAULT(360), \
	  "degrees across, to cone_gain", RANGE(0, 360)) \
	X(cone_gain, VOICE_CONE_GAIN, NUMBER, LEVEL, DEFAULT(1), \
	  "gain outside the outer cone", GAIN_RANGE) \
	X(occlusion, VOICE_OCCLUSION, NUMBER, LEVEL, DEFAULT(0), \
	  "dB lost at 5 kHz, reverb too", RANGE(0, 100)) \
	X(obstruction, VOICE_OBSTRUCTION, NUMBER, LEVEL, DEFAULT(0), \
	  "dB lost at 5 kHz, direct only", RANGE(0, 100)) \
	MUSIC_START_PARAMS(X) \
	PROPAGATION_PARAMS(X)

// What OpenAL and EAX can say about the path from a voice to the listener.
#define PROPAGATION_PARAMS(X) \
	X(distance_model, VOICE_DISTANCE_MODEL, CHOICE, SWITCH, DEFAULT(DISTANCE_INVERSE_CLAMPED), \
	  "how the level falls with distance", .choices = distance_model_choices) \
	X(rolloff, VOICE_ROLLOFF, NUMBER, LEVEL, DEFAULT(1), \
	  "scales the direct sound's loss with distance", RANGE(0, 1e6)) \
	X(min_gain, VOICE_MIN_GAIN, NUMBER, LEVEL, DEFAULT(0), \
	  "the least that a point's gain, distance and cone come to", GAIN_RANGE) \
	X(max_gain, VOICE_MAX_GAIN, NUMBER, LEVEL, DEFAULT(256), \
	  "the most that they come to", RANGE(0, 256)) \
	X(radius, VOICE_RADIUS, NUMBER, SWITCH, DEFAULT(-1), \
	  "a point spreads inside this; below 0, inside min_distance", RANGE(-1, FLT_MAX)) \
	X(direct, VOICE_DIRECT, NUMBER, LEVEL, DEFAULT(1), \
	  "gain of the direct sound, and not of the send", GAIN_RANGE) \
	X(exclusion, VOICE_EXCLUSION, NUMBER, LEVEL, DEFAULT(0), \
	  "dB lost at 5 kHz, reverb only", RANGE(0, 100)) \
	X(air_absorption, VOICE_AIR_ABSORPTION, NUMBER, LEVEL, DEFAULT(0), \
	  "dB lost at 5 kHz for each metre beyond min_distance", RANGE(0, 100)) \
	X(cone_loss, VOICE_CONE_LOSS, NUMBER, LEVEL, DEFAULT(0), \
	  "dB lost at 5 kHz outside the outer cone", RANGE(0, 100)) \
	X(doppler, VOICE_DOPPLER, NUMBER, LEVEL, DEFAULT(1), \
	  "scales its Doppler effect", RANGE(0, 10)) \
	X(reverb_rolloff, VOICE_REVERB_ROLLOFF, NUMBER, LEVEL, DEFAULT(1), \
	  "scales the send's loss with distance", RANGE(0, 1e6)) \
	X(reverb_absorption, VOICE_REVERB_ABSORPTION, NUMBER, LEVEL, DEFAULT(0), \
	  "dB that the send loses for each metre beyond min_distance", RANGE(0, 100))

// The daemon sets these itself. No method takes them by name, and params_pack() leaves them out.
#define VOICE_INTERNAL_PARAMS(X) \
	X(placement, VOICE_PLACEMENT, CHOICE, SWITCH, DEFAULT(PLACED_BY_PAN), \
	  "which of pan, speakers and position was named last") \
	X(level, VOICE_LEVEL, NUMBER, LEVEL, DEFAULT(127), "0 to 127, on the client's volume curve") \
	X(balance, VOICE_BALANCE, NUMBER, LEVEL, DEFAULT(64), "0 to 127, on the client's pan curves")

// `forward` and `up` may be of any length but 0, and parallel during a ramp.
#define LISTENER_PARAMS(X) \
	X(position, LISTENER_POSITION, VECTOR, SPATIAL, DEFAULT(0, 0, 0), "where it is", SPACE_RANGE) \
	X(velocity, LISTENER_VELOCITY, VECTOR, SPATIAL, DEFAULT(0, 0, 0), \
	  "units a second", SPACE_RANGE) \
	X(forward, LISTENER_FORWARD, VECTOR, SPATIAL, DIRECTION(0, 0, 1), \
	  "where it faces", SPACE_RANGE) \
	X(up, LISTENER_UP, VECTOR, SPATIAL, DIRECTION(0, 1, 0), "the top of its head", SPACE_RANGE) \
	X(rolloff, LISTENER_ROLLOFF, NUMBER, LEVEL, DEFAULT(1), \
	  "scales the loss with distance", RANGE(0, 10)) \
	X(doppler, LISTENER_DOPPLER, NUMBER, LEVEL, DEFAULT(1), \
	  "scales the Doppler effect", RANGE(0, 10)) \
	X(metres_per_unit, LISTENER_METRES_PER_UNIT, NUMBER, LEVEL, DEFAULT(1), \
	  "for Doppler and absorption", RANGE(1e-6, 1e6)) \
	X(right_handed, LISTENER_RIGHT_HANDED, BOOLEAN, SWITCH, DEFAULT(false), \
	  "the game's +z points backward, as in OpenGL") \
	X(speed_of_sound, LISTENER_SPEED_OF_SOUND, NUMBER, LEVEL, DEFAULT(SPEED_OF_SOUND), \
	  "metres a second", DISTANCE_RANGE) \
	X(cardioid, LISTENER_CARDIOID, BOOLEAN, SWITCH, DEFAULT(false), \
	  "on stereo speakers, pan points as OpenAL Soft does")

#define BUS_PARAMS(X) \
	X(gain, BUS_GAIN, NUMBER, LEVEL, DEFAULT(1), "linear gain", GAIN_RANGE) \
	X(paused, BUS_PAUSED, BOOLEAN, TRANSPORT, DEFAULT(false), "hold the position, in silence") \
	X(mono, BUS_MONO, BOOLEAN, SWITCH, DEFAULT(false), "play its sounds in the centre") \
	X(blocked, BUS_BLOCKED, BOOLEAN, TRANSPORT, DEFAULT(false), "drop new starts on it") \
	X(lowpass_hz, BUS_LOWPASS, NUMBER, LOWPASS, DEFAULT(0), \
	  "cutoff of a low-pass filter; 0 is off", CUTOFF_RANGE) \
	X(highpass_hz, BUS_HIGHPASS, NUMBER, HIGHPASS, DEFAULT(0), \
	  "cutoff of a high-pass filter; 0 is off", CUTOFF_RANGE)

#define DUCK_PARAMS(X) \
	X(gain, DUCK_GAIN, NUMBER, LEVEL, DEFAULT(0.5), \
	  "while lowered; 1 ends the ducking", GAIN_RANGE) \
	X(attack_ms, DUCK_ATTACK, NUMBER, TRANSPORT, DEFAULT(50), "time to go down", DURATION_RANGE) \
	X(release_ms, DUCK_RELEASE, NUMBER, TRANSPORT, DEFAULT(300), \
	  "time to come back", DURATION_RANGE)

#define REVERB_PARAMS(X) \
	X(preset, REVERB_PRESET, CHOICE, SWITCH, MAIN_DEFAULT(0), \
	  "spu.* returns to the front pair, eax.* to every speaker", .choices = preset_choices) \
	REVERB_TUNING_PARAMS(X)

// In the library, these are options and the preset is an argument.
#define REVERB_TUNING_PARAMS(X) \
	X(gain, REVERB_GAIN, NUMBER, SWITCH, DEFAULT(1), \
	  "of the return; 0.5 is the console's 0x3fff", GAIN_RANGE) \
	X(delay, REVERB_DELAY, INTEGER, SWITCH, DEFAULT(127), \
	  "for spu.echo and spu.delay", RANGE(0, 127)) \
	X(feedback, REVERB_FEEDBACK, INTEGER, SWITCH, NO_DEFAULT, \
	  "for spu.echo and spu.delay", RANGE(0, 127)) \
	ENVIRONMENT_PARAMS(X)

// The figures of an eax.* preset. Naming a preset brings back its own.
#define ENVIRONMENT_PARAMS(X) \
	X(decay_ms, REVERB_DECAY, NUMBER, SWITCH, NO_DEFAULT, \
	  "for eax.*, like all below; naming a preset brings back its own", RANGE(100, 20000)) \
	X(decay_hf_ratio, REVERB_DECAY_HF_RATIO, NUMBER, SWITCH, NO_DEFAULT, \
	  "the decay time at 5 kHz, over decay_ms", RANGE(0.1, 2)) \
	X(room_db, REVERB_ROOM, NUMBER, SWITCH, NO_DEFAULT, \
	  "level of the reflections and the tail together", RANGE(-100, 0)) \
	X(room_hf_db, REVERB_ROOM_HF, NUMBER, SWITCH, NO_DEFAULT, \
	  "their level at 5 kHz, relative to that", RANGE(-100, 0)) \
	X(reflections_db, REVERB_REFLECTIONS, NUMBER, SWITCH, NO_DEFAULT, \
	  "level of the reflections, relative to room_db", RANGE(-100, 10)) \
	X(reflections_delay_ms, REVERB_REFLECTIONS_DELAY, NUMBER, SWITCH, NO_DEFAULT, \
	  "from the direct sound to the first reflection", RANGE(0, 300)) \
	X(tail_db, REVERB_TAIL, NUMBER, SWITCH, NO_DEFAULT, \
	  "level of the tail, relative to room_db", RANGE(-100, 20)) \
	X(tail_delay_ms, REVERB_TAIL_DELAY, NUMBER, SWITCH, NO_DEFAULT, \
	  "from the first reflection to the tail", RANGE(0, 100)) \
	X(diffusion, REVERB_DIFFUSION, NUMBER, SWITCH, NO_DEFAULT, \
	  "echo density of the tail", RANGE(0, 1)) \
	X(room_size, REVERB_ROOM_SIZE, NUMBER, SWITCH, NO_DEFAULT, \
	  "metres; sets the modal density, and no other figure", RANGE(1, 100))

// The rest of this file is made from the rows.

#define MEMBER_BOOLEAN(name) bool name
#define MEMBER_CHOICE(name) uint8_t name
#define MEMBER_INTEGER(name) unsigned name
#define MEMBER_NUMBER(name) float name
#define MEMBER_VECTOR(name) float name[3]
#define MEMBER_SPEAKER_MAP(name) float name[SPEAKER_CHOICES]
#define AS_MEMBER(name, bit, type, ...) MEMBER_##type(name);
#define AS_INDEX(name, bit, ...) bit##_INDEX,
#define AS_BIT(name, bit, ...) bit = UINT64_C(1) << bit##_INDEX,

// Declares a bit for each row, and the number of rows.
// NOLINTBEGIN(bugprone-macro-parentheses): `count` is a name being declared
#define PARAM_BITS(ROWS, count) \
	enum { ROWS(AS_INDEX) count }; \
	static_assert((count) <= 64, "`named` has 64 bits"); \
	enum { ROWS(AS_BIT) }
// NOLINTEND(bugprone-macro-parentheses)

#define VOICE_ROWS(X) VOICE_PARAMS(X) VOICE_INTERNAL_PARAMS(X)
PARAM_BITS(VOICE_ROWS, VOICE_ROW_COUNT);
PARAM_BITS(LISTENER_PARAMS, LISTENER_ROW_COUNT);
PARAM_BITS(BUS_PARAMS, BUS_ROW_COUNT);
PARAM_BITS(DUCK_PARAMS, DUCK_ROW_COUNT);
PARAM_BITS(REVERB_PARAMS, REVERB_ROW_COUNT);

// clang-format on

#define MIX_STEMS 8
#define VOICE_STEM(stem) (UINT64_C(1) << (VOICE_ROW_COUNT + (stem)))
static_assert(VOICE_ROW_COUNT + MIX_STEMS <= 64, "`named` has 64 bits, one of them for each stem");

// Each takes the place of the others.
#define VOICE_PLACINGS (VOICE_PAN | VOICE_SPEAKERS | VOICE_POSITION)
#define VOICE_CUTOFFS (VOICE_LOWPASS | VOICE_HIGHPASS)
#define BUS_CUTOFFS (BUS_LOWPASS | BUS_HIGHPASS)
#define ALL_PARAMS UINT64_MAX
#define OR_BIT(name, bit, ...) | (bit)
#define REVERB_ENVIRONMENT ((uint64_t)0 ENVIRONMENT_PARAMS(OR_BIT))

enum placement {
	PLACED_BY_PAN,
	PLACED_BY_SPEAKERS,
	PLACED_BY_POSITION,
};

enum pan_law {
	PAN_POWER,
	PAN_BALANCE,
};

enum distance_model {
	DISTANCE_INVERSE_CLAMPED,
	DISTANCE_LINEAR_CLAMPED,
	DISTANCE_EXPONENT_CLAMPED,
	DISTANCE_INVERSE,
	DISTANCE_LINEAR,
	DISTANCE_EXPONENT,
};

// Each struct begins with `named`, the bits of the members that were given. In a change, only
// those members hold a value. A state starts as a copy of the defaults, and has changes merged in.
struct voice_params {
	uint64_t named;
	VOICE_ROWS(AS_MEMBER)
	float stems[MIX_STEMS]; // the gain of each of a track's stems
};

struct listener_params {
	uint64_t named;
	LISTENER_PARAMS(AS_MEMBER)
};

struct bus_params {
	uint64_t named;
	BUS_PARAMS(AS_MEMBER)
};

struct duck_params {
	uint64_t named;
	DUCK_PARAMS(AS_MEMBER)
};

struct reverb_params {
	uint64_t named;
	REVERB_PARAMS(AS_MEMBER)
	bool clear; // an action rather than a state, so it has no row
};

extern const struct voice_params voice_defaults;
extern const struct listener_params listener_defaults;
extern const struct bus_params bus_defaults;
extern const struct duck_params duck_defaults;
extern const struct reverb_params reverb_defaults;

struct param;
struct args;
struct pack;

struct param_member {
	uint16_t offset, size;     // in bytes
	const struct param *param; // NULL if no method takes it by name
};

// Describes one of the structs above to the functions below.
struct params_type {
	const struct param_member *members; // by the index of their bit
	unsigned count;
	uint8_t index_of_key[KEY_COUNT]; // counting from 1; 0 for a key that is not a member
};

extern const struct params_type voice_params_type, listener_params_type, bus_params_type,
	duck_params_type, reverb_params_type;

void params_read_as(const struct params_type *type, void *params, const struct args *args);
void params_merge_as(const struct params_type *type, void *params, const void *changes);
void params_pack_as(const struct params_type *type, struct pack *pack, const void *params,
		    uint64_t wanted);

// clang-format off
#define PARAMS_TYPE(params) _Generic(*(params), \
	struct voice_params: &voice_params_type, \
	struct listener_params: &listener_params_type, \
	struct bus_params: &bus_params_type, \
	struct duck_params: &duck_params_type, \
	struct reverb_params: &reverb_params_type)
// clang-format on

// Takes the members that a call gives, and sets `named` to just those. The others are untouched.
#define params_read(params, args) params_read_as(PARAMS_TYPE(params), params, args)
// Copies the members that `changes` names, and adds them to `named`.
#define params_merge(params, changes) params_merge_as(PARAMS_TYPE(params), params, changes)
// Writes the members in `wanted`, such as `named` or ALL_PARAMS, into an open map, as a method
// would take them. Of a voice's pan, speakers and position, only the one that places it is written.
#define params_pack(pack, params, wanted) params_pack_as(PARAMS_TYPE(params), pack, params, wanted)

#endif
