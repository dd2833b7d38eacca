// The protocol's methods for the connection, the clock and traces.
#include "protocol/schema.h"
#include "protocol/table.h"

// clang-format off
const struct method session_methods[] = {
	{"hello", "Name this connection's client, or join another",
	 PARAMS(PARAM(name, NAME, "a name for the new client", .flags = PARAM_RIVAL | PARAM_MAIN),
		PARAM(join, CLIENT, "a client's id, or its name: the newest of that name",
		      .flags = PARAM_RIVAL),
		PARAM(private, BOOLEAN, "give it slots, music channels and reverb units of its own",
		      DEFAULT(false)),
		PARAM(voices, INTEGER, "a private client's number of slots", RANGE(1, 1024),
		      DEFAULT(32)),
		PARAM(layout, CHOICE, "a private client's own layout", CHOICES("headphones")),
		PARAM(share, INTEGER, "for libffsnd: the version of shared memory that it knows", RANGE(1, 65535))),
	 FIELDS({"protocol", "integer", "1"},
		{"version", "string", "the daemon's release"},
		{"instance", "string", "differs each time the daemon starts"},
		{"client", "integer", "the client's id"},
		{"rate", "integer", "frames a second, fixed for the daemon's life"},
		{"layout", "string", "the layout being mixed for this client"},
		{"frame", "integer", "the clock"},
		{"slots", "integer", "the number of voice slots: the client's own, or the shared"},
		{"private", "boolean", "they are its own"},
		{"shared", "map", "only with share: what libffsnd needs for peeks and bulk data"}),
	 METHOD_PASSIVE,
	 "Optional, but first if it is sent. With layout, the answer waits until the HRTF has loaded."},

	{"describe", "List every method and event",
	 NO_PARAMS,
	 FIELDS({"methods", "map", "by name: help, operator, batch, params, results"},
		{"events", "map", "by name: help, fields"},
		{"records", "map", "by name: help, fields; the maps inside results"}),
	 METHOD_PASSIVE},

	{"sync", "Wait until earlier messages are done or scheduled",
	 PARAMS(PARAM(drain, BOOLEAN, "also wait until the sounds that do not loop have been heard",
		      DEFAULT(false))),
	 NO_FIELDS, METHOD_PASSIVE},

	{"batch", "Apply starts, sets and stops together on one frame",
	 PARAMS(PARAM(calls, CALLS, "[method, map] pairs, with no at of their own", RANGE(0, 256),
		      SUBJECT),
		AT_PARAM),
	 FIELDS({"results", "list", "each call's result"}),
	 0, "One bad call fails them all. The batch waits for the data of all its starts."},

	{"subscribe", "Choose which further events this connection gets",
	 PARAMS(PARAM(topics, CHOICES, "replaces the earlier choice", .choices = topic_choices,
		      SUBJECT)),
	 NO_FIELDS, METHOD_PASSIVE,
	 "A client's own events always come. The topic voices adds everyone's voice, stream and "
	 "music events but for beats, which the topic beats adds."},

	{"reset", "Stop the client's sounds and drop what it scheduled",
	 NO_PARAMS, NO_FIELDS, 0,
	 "No bus is left paused or blocked, and the resume points are forgotten. Loaded sounds, "
	 "groups, gains, duckings, reverbs and the listener stay."},

	{"status", "Show what the daemon is doing",
	 NO_PARAMS,
	 FIELDS({"frame", "integer", "the clock"},
		{"version", "string", "the daemon's release"},
		{"pid", "integer", "the daemon's process"},
		{"slots", "integer", "the number of shared voice slots"},
		{"output", "map", "an output record"},
		{"routes", "list", "route records"},
		{"recording", "map", "a recording record, or nil"},
		{"voices", "list", "a voice record for each of everyone's voices"},
		{"music", "list", "the music.status of both shared channels, then of private ones in use"},
		{"reverb", "list", "a reverb record for both shared units, then for private ones that are on"},
		{"volumes", "map", "by bus: the operator's gain and mute"},
		{"client_volumes", "map", "the same by a client's name, for the buses that are set"},
		{"clients", "list", "client records"},
		{"stats", "map", "a stats record"},
		{"settings", "map", "setting records, by their key in ffsnd.conf"},
		{"settings_errors", "list", "what is wrong with the settings' files, in words"},
		{"files", "map", "a files record"}),
	 METHOD_PASSIVE},

	{"clock.get", "Read the clock",
	 NO_PARAMS,
	 FIELDS({"frame", "integer", "the clock"},
		{"monotonic_ns", "integer", "when that frame is heard, on CLOCK_MONOTONIC"},
		{"latency_frames", "integer", "frames between the clock and the speakers"}),
	 METHOD_PASSIVE},

	{"clock.advance", "Move a manual clock",
	 PARAMS(PARAM(frames, INTEGER, "how far", RANGE(0, 0x1p44), SUBJECT)),
	 FIELDS({"frame", "integer", "the clock afterwards"}),
	 METHOD_PASSIVE,
	 "Waits for earlier loads and for decoders. Events of those frames come before the answer, "
	 "and the connection's later messages wait for it."},

	{"trace.start", "Record the present state, then every command",
	 PARAMS(PARAM(path, PATH, "the file to write; it replaces only an earlier trace", SUBJECT)),
	 NO_FIELDS, METHOD_OPERATOR | METHOD_PASSIVE},

	{"trace.stop", "Finish the trace",
	 PARAMS(PARAM(path, PATH, "if given, must be the trace being written", .flags = PARAM_MAIN)),
	 FIELDS({"path", "string", "the trace file"},
		{"commands", "integer", "how many it holds"}),
	 METHOD_OPERATOR | METHOD_PASSIVE},

	{"replay.call", "Repeat a call of a trace, on a manual clock",
	 PARAMS(PARAM(calls, CALLS, "one [method, map] pair", RANGE(1, 1), SUBJECT),
		PARAM(voices, INTEGERS, "as in the trace", RANGE(1, UINT32_MAX)),
		PARAM(tracks, INTEGERS, "as in the trace", RANGE(1, UINT32_MAX)),
		PARAM(choices, INTEGERS, "as in the trace", RANGE(0, 255)),
		PARAM(values, INTEGERS, "as in the trace", RANGE(0, UINT32_MAX)),
		PARAM(offsets_ms, NUMBERS, "as in the trace", OFFSET_RANGE),
		PARAM(number, INTEGER, "keep the call pending until replay.land of this number",
		      FRAME_RANGE)),
	 NO_FIELDS, METHOD_PASSIVE,
	 "For ffsndctl trace replay; see ffsnd-trace(5). A call that is kept pending is answered "
	 "at once, and the clock does not wait for it."},

	{"replay.land", "Let a replayed call have its data",
	 PARAMS(PARAM(number, INTEGER, "as given to replay.call", FRAME_RANGE, SUBJECT),
		PARAM(failed, BOOLEAN, "fail it instead", DEFAULT(false))),
	 NO_FIELDS, METHOD_PASSIVE,
	 "Answers once the data is there, or with the call's error."},

	{"quit", "End the daemon",
	 NO_PARAMS, NO_FIELDS, METHOD_OPERATOR | METHOD_PASSIVE},
	{0},
};
// clang-format on
