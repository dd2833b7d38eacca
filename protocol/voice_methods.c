#include <float.h>

#include "protocol/table.h"

// clang-format off
#define DISTANCE_RANGE RANGE(1e-6, FLT_MAX)
#define VOICE_ID_RANGE RANGE(1, UINT32_MAX)
#define DIRECTION(...) .flags = PARAM_HAS_DEFAULT | PARAM_NONZERO, .initial = {__VA_ARGS__}

// A name is looked for from the top, so those that games send every frame come first.
#define VOICE_PARAMS \
	PARAM(position, VECTOR, "makes the voice a mono point in space", SPACE_RANGE), \
	GAIN_PARAM, \
	PITCH_PARAM, \
	PARAM(pan, NUMBER, "over the front pair", RANGE(-1, 1), DEFAULT(0)), \
	PARAM(velocity, VECTOR, "units a second, for Doppler", SPACE_RANGE, DEFAULT(0, 0, 0)), \
	PAUSED_PARAM, \
	PARAM(loop, BOOLEAN, "intro once, then the loop; by default, if the file has one"), \
	PARAM(pan_law, CHOICE, "power: -3 dB each side at centre; balance: full level at centre", \
	      CHOICES("power", "balance"), DEFAULT(0)), \
	PARAM(speakers, SPEAKER_MAP, "a gain for each speaker named, and 0 for the rest", \
	      GAIN_RANGE, .choices = speaker_choices), \
	PARAM(relative, BOOLEAN, "position is in the listener's own axes", DEFAULT(false)), \
	PARAM(min_distance, NUMBER, "full level inside this", DISTANCE_RANGE, DEFAULT(1)), \
	PARAM(max_distance, NUMBER, "no quieter beyond this", DISTANCE_RANGE, DEFAULT(1e9)), \
	PARAM(mute_at_max, BOOLEAN, "silent beyond max_distance", DEFAULT(false)), \
	PARAM(direction, VECTOR, "where the cone points", SPACE_RANGE, DIRECTION(0, 0, 1)), \
	PARAM(cone_inner, NUMBER, "degrees across, at full level", RANGE(0, 360), DEFAULT(360)), \
	PARAM(cone_outer, NUMBER, "degrees across, to cone_gain", RANGE(0, 360), DEFAULT(360)), \
	PARAM(cone_gain, NUMBER, "gain outside the outer cone", GAIN_RANGE, DEFAULT(1)), \
	PARAM(occlusion, NUMBER, "dB lost at 5 kHz, reverb too", RANGE(0, 100), DEFAULT(0)), \
	PARAM(obstruction, NUMBER, "dB lost at 5 kHz, direct only", RANGE(0, 100), DEFAULT(0)), \
	REVERB_PARAM, \
	REVERB_UNIT_PARAM

#define ONE_VOICE_PARAM \
	PARAM(voice, INTEGER, "target: one voice", VOICE_ID_RANGE, .flags = PARAM_ONE_OF | PARAM_MAIN)
#define MANY_VOICES_PARAMS \
	PARAM(slots, INTEGERS, "target: the voices in these slots", SLOT_RANGE, \
	      .flags = PARAM_ONE_OF), \
	PARAM(group, NAME, "target: the voices in this group's slots", .flags = PARAM_ONE_OF), \
	PARAM(all, BOOLEAN, "target: every voice", .flags = PARAM_ONE_OF)

const struct method voice_methods[] = {
	{"voice.play", "Start a sound",
	 PARAMS(PARAM(sound, NAME, "the sound's name", SUBJECT),
		PARAM(voice, INTEGER, "an id of the caller's choosing", RANGE(1, INT32_MAX)),
		PARAM(slot, INTEGER, "the slot to take", SLOT_RANGE, .flags = PARAM_RIVAL),
		PARAM(group, NAME, "the group to take a slot of", .flags = PARAM_RIVAL),
		PARAM(priority, INTEGER, "the lowest is stolen first", RANGE(0, 255), DEFAULT(128)),
		PARAM(bus, CHOICE, "the bus to play on", .choices = bus_choices,
		      DEFAULT(BUS_CHOICE_SFX)),
		PARAM(offset_ms, NUMBER, "where in the sound to start", OFFSET_RANGE, DEFAULT(0)),
		PARAM(fade_ms, NUMBER, "time to fade in", DURATION_RANGE),
		PARAM(loop_count, INTEGER, "passes of the loop, then on to the end",
		      RANGE(1, INT32_MAX)),
		VOICE_PARAMS, AT_PARAM),
	 FIELDS({"voice", "integer", "its id; the daemon's own are 2^31 and above"}),
	 METHOD_BATCH,
	 "An id that is still playing is replaced. A play takes its slot (replacing the client's "
	 "own voice there, another's only by priority), else one of its group, else one outside "
	 "every client's groups (any, if groups cover all). With none free, the lowest priority, "
	 "then the oldest, is stolen. A newcomer below all of them is dropped, never played late."},

	{"voice.set", "Change voices",
	 PARAMS(ONE_VOICE_PARAM, VOICE_PARAMS, MANY_VOICES_PARAMS, RAMP_PARAM, AT_PARAM),
	 NO_FIELDS, METHOD_BATCH,
	 "A voice that has ended is no error. The last named of pan, speakers and position places "
	 "the voice."},

	{"voice.stop", "Stop voices",
	 PARAMS(ONE_VOICE_PARAM, MANY_VOICES_PARAMS,
		PARAM(fade_ms, NUMBER, "time to fade out", DURATION_RANGE), AT_PARAM),
	 NO_FIELDS, METHOD_BATCH, "Also cancels a start that is pending or scheduled."},

	{"voice.status", "Show one voice",
	 PARAMS(PARAM(voice, INTEGER, "its id", VOICE_ID_RANGE, SUBJECT)),
	 FIELDS({"state", "string", "waiting, playing, paused or ended"},
		{"position_ms", "number", "in the sound"}),
	 METHOD_PASSIVE},

	{"group.set", "Set a range of slots aside",
	 PARAMS(PARAM(group, NAME, "the group's name", SUBJECT),
		PARAM(first, INTEGER, "its first slot; a new group needs it", SLOT_RANGE),
		PARAM(last, INTEGER, "its last slot; a new group needs it", SLOT_RANGE),
		PARAM(steal, CHOICE, "which voice gives way when it is full",
		      CHOICES("oldest", "quietest", "none"), DEFAULT(0))),
	 NO_FIELDS},

	{"listener.set", "Move the client's listener",
	 PARAMS(PARAM(position, VECTOR, "where it is", SPACE_RANGE, DEFAULT(0, 0, 0)),
		PARAM(velocity, VECTOR, "units a second", SPACE_RANGE, DEFAULT(0, 0, 0)),
		PARAM(forward, VECTOR, "where it faces", SPACE_RANGE, DIRECTION(0, 0, 1)),
		PARAM(up, VECTOR, "the top of its head", SPACE_RANGE, DIRECTION(0, 1, 0)),
		PARAM(rolloff, NUMBER, "scales the loss with distance", RANGE(0, 10), DEFAULT(1)),
		PARAM(doppler, NUMBER, "scales the Doppler effect", RANGE(0, 10), DEFAULT(1)),
		PARAM(metres_per_unit, NUMBER, "for Doppler", RANGE(1e-6, 1e6), DEFAULT(1)),
		PARAM(right_handed, BOOLEAN, "the game's +z points backward, as in OpenGL",
		      DEFAULT(false)),
		RAMP_PARAM, AT_PARAM),
	 NO_FIELDS, METHOD_BATCH},
	{0},
};
// clang-format on
