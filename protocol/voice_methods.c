// The protocol's methods for voices, their groups and the listener.
#include "protocol/params.h"
#include "protocol/schema.h"
#include "protocol/table.h"

// clang-format off
#define VOICE_ID_RANGE RANGE(1, UINT32_MAX)
#define ONE_VOICE_PARAM \
	PARAM(voice, INTEGER, "target: one voice", VOICE_ID_RANGE, .flags = PARAM_ONE_OF | PARAM_MAIN)
#define MANY_VOICES_PARAMS \
	PARAM(slots, INTEGERS, "target: the voices in these slots", SLOT_RANGE, \
	      .flags = PARAM_ONE_OF), \
	PARAM(group, NAME, "target: the voices in this group's slots", .flags = PARAM_ONE_OF), \
	PARAM(all, BOOLEAN, "target: every voice", .flags = PARAM_ONE_OF), \
	PARAM(bus, CHOICE, "target: the voices on this bus and on those below it", ANY_BUS, \
	      .flags = PARAM_ONE_OF)

const struct method voice_methods[] = {
	{"voice.play", "Start a sound",
	 PARAMS(PARAM(sound, NAME, "the sound's name", SUBJECT),
		PARAM(voice, INTEGER, "an id of the caller's choosing", RANGE(1, INT32_MAX)),
		PARAM(slot, INTEGER, "the slot to take", SLOT_RANGE, .flags = PARAM_RIVAL),
		PARAM(group, NAME, "the group to take a slot of", .flags = PARAM_RIVAL),
		PARAM(priority, INTEGER, "the lowest is stolen first", RANGE(0, 255), DEFAULT(128)),
		PARAM(virtual, BOOLEAN, "run on unheard, where it would be stolen or dropped",
		      DEFAULT(false)),
		PARAM(bus, CHOICE, "the bus to play on", ANY_BUS, DEFAULT(BUS_CHOICE_SFX)),
		PARAM(offset_ms, NUMBER, "where in the sound to start", OFFSET_RANGE, DEFAULT(0)),
		PARAM(offset_frames, INTEGER, "the same in the sound's own frames; the two add up",
		      FRAME_RANGE, DEFAULT(0)),
		PARAM(fade_ms, NUMBER, "time to fade in", DURATION_RANGE),
		PARAM(loop_count, INTEGER, "passes of the loop, then on to the end",
		      RANGE(1, INT32_MAX)),
		VOICE_PARAMS(AS_PARAM) AT_PARAM, ON_PARAM),
	 FIELDS({"voice", "integer", "its id; the daemon's own are 2^31 and above"}),
	 METHOD_BATCH,
	 "An id that is still playing is replaced. A play takes its slot (replacing the client's "
	 "own voice there, another's only by priority), else one of its group, else one outside "
	 "every client's groups (any, if groups cover all). With none free, the lowest priority, "
	 "then the oldest, is stolen. A newcomer below all of them is dropped, never played late. "
	 "A virtual voice fades back in at its place once a slot is free."},

	{"voice.set", "Change voices",
	 PARAMS(ONE_VOICE_PARAM, VOICE_PARAMS(AS_PARAM) MANY_VOICES_PARAMS, RAMP_PARAM, AT_PARAM),
	 NO_FIELDS, METHOD_BATCH,
	 "A voice that has ended is no error. The last named of pan, speakers and position places "
	 "the voice."},

	{"voice.stop", "Stop voices",
	 PARAMS(ONE_VOICE_PARAM, MANY_VOICES_PARAMS,
		PARAM(fade_ms, NUMBER, "time to fade out", DURATION_RANGE), AT_PARAM, ON_PARAM),
	 NO_FIELDS, METHOD_BATCH, "Also cancels a start that is pending or scheduled."},

	{"voice.seek", "Move a voice to another place in its sound",
	 PARAMS(PARAM(voice, INTEGER, "its id", VOICE_ID_RANGE, SUBJECT),
		PARAM(position_ms, NUMBER, "where to", OFFSET_RANGE, .flags = PARAM_ONE_OF),
		PARAM(frame, INTEGER, "the same in the sound's own frames", FRAME_RANGE,
		      .flags = PARAM_ONE_OF),
		AT_PARAM),
	 NO_FIELDS, METHOD_BATCH,
	 "It crossfades from the old place. A paused voice stays paused, and one that is pending or "
	 "scheduled will start there. A place past the sound's end is an error, and one past the end "
	 "of the loop folds into the loop while the voice loops. A stream cannot be sought. A voice "
	 "that has ended is no error."},

	{"voice.status", "Show one voice",
	 PARAMS(PARAM(voice, INTEGER, "its id", VOICE_ID_RANGE, SUBJECT)),
	 FIELDS({"state", "string", "waiting, playing, paused, virtual or ended"},
		{"position_ms", "number", "in the sound"},
		{"frame", "integer", "of the sound, as it is heard now"}),
	 METHOD_PASSIVE},

	{"group.set", "Set a range of slots aside",
	 PARAMS(PARAM(group, NAME, "the group's name", SUBJECT),
		PARAM(first, INTEGER, "its first slot; a new group needs it", SLOT_RANGE),
		PARAM(last, INTEGER, "its last slot; a new group needs it", SLOT_RANGE),
		PARAM(steal, CHOICE, "which voice gives way when it is full",
		      .choices = steal_choices, DEFAULT(0))),
	 NO_FIELDS},

	{"listener.set", "Move the client's listener",
	 PARAMS(LISTENER_PARAMS(AS_PARAM) RAMP_PARAM, AT_PARAM),
	 NO_FIELDS, METHOD_BATCH},
	{0},
};
// clang-format on
