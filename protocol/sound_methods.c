// The protocol's methods for sounds, banks, streams and queues.
#include "protocol/schema.h"
#include "protocol/table.h"

// clang-format off
#define SOUND_PARAM PARAM(sound, NAME, "the sound's name", SUBJECT)
#define STREAM_PARAM PARAM(sound, NAME, "the stream's name", SUBJECT)
#define QUEUE_PARAM PARAM(sound, NAME, "the queue's name", SUBJECT)
#define PCM_PARAMS \
	PARAM(format, CHOICE, "of a sample, little-endian", .choices = format_choices, REQUIRED), \
	PARAM(rate, INTEGER, "frames a second", RANGE(1000, 384000), REQUIRED), \
	PARAM(channels, INTEGER, "interleaved, in WAVE order", RANGE(1, 8), DEFAULT(1))

#define SOUND_FIELDS \
	{"rate", "integer", "frames a second"}, \
	{"channels", "integer", "1 to 8"}, \
	{"frames", "integer", "the length"}, \
	{"loop_start", "integer", "the loop's first frame; nil without a loop"}, \
	{"loop_end", "integer", "the frame after its last; nil without a loop"}, \
	WARNING_FIELD

static const struct field stream_fields[] = {
	{"queued", "integer", "frames written and not yet played"},
	{"played", "integer", "frames heard so far; flushed ones do not count"},
	{0},
};

const struct method sound_methods[] = {
	{"sound.load", "Load a sound under a name",
	 PARAMS(SOUND_PARAM,
		PARAM(path, PATH, "the file", .flags = PARAM_ONE_OF),
		PARAM(data, BYTES, "the file's bytes", .flags = PARAM_ONE_OF),
		PARAM(raw, MAP, "for headerless PCM", .members = PARAMS(PCM_PARAMS)),
		LOOP_POINT_PARAMS),
	 FIELDS(SOUND_FIELDS), 0,
	 "The same name again replaces it, and playing voices keep the old one. If the load fails, "
	 "the old one stays."},

	{"sound.info", "Describe a sound, and ready it if it is a bank's",
	 PARAMS(SOUND_PARAM),
	 FIELDS(SOUND_FIELDS,
		{"first_frame", "integer", "where a queue's oldest buffer begins; else absent"},
		{"buffers", "integer", "how many a queue holds; else absent"}),
	 METHOD_PASSIVE, "A queue's length is the frame after its newest buffer."},

	{"sound.create", "Make a silent sound that the game can rewrite while it plays",
	 PARAMS(SOUND_PARAM, PCM_PARAMS,
		PARAM(frames, INTEGER, "the length", RANGE(0, INT32_MAX), REQUIRED)),
	 NO_FIELDS, 0, "Any number of voices play it, as they do a loaded sound."},

	{"sound.write", "Replace frames of a sound from sound.create",
	 PARAMS(SOUND_PARAM,
		PARAM(first_frame, INTEGER, "where they go", FRAME_RANGE, DEFAULT(0)),
		PARAM(data, BYTES, "whole frames, which must not pass the end", REQUIRED)),
	 NO_FIELDS},

	{"sound.set", "Give a sound's name limits, variants and random spreads",
	 PARAMS(SOUND_PARAM,
		PARAM(max_voices, INTEGER, "a play beyond so many replaces the oldest; 0 is no limit",
		      RANGE(0, 65536)),
		PARAM(min_gap_ms, NUMBER, "a play sooner than this after the last is dropped",
		      DURATION_RANGE),
		PARAM(variants, NAMES, "loaded sounds, of which the name then plays one", RANGE(0, 64)),
		PARAM(pitch_spread, NUMBER, "a play's pitch is times 1 plus or minus up to this",
		      RANGE(0, 1)),
		PARAM(gain_spread, NUMBER, "the same for its gain", RANGE(0, 1)),
		PARAM(seed, INTEGER, "starts the random choices afresh", RANGE(0, UINT32_MAX))),
	 NO_FIELDS, 0,
	 "For later plays of the name; what is not given stays as it was. With variants the name "
	 "need not be loaded, and never plays the same one twice running. An empty list removes "
	 "them."},

	{"sound.unload", "Forget a sound, and what sound.set said of its name",
	 PARAMS(SOUND_PARAM), NO_FIELDS, 0, "Voices that play it play on."},

	{"sound.list", "List the client's sounds",
	 PARAMS(PARAM(bank, NAME, "only this bank's", .flags = PARAM_MAIN)),
	 FIELDS({"sounds", "list", "names, as voice.play takes them"}), METHOD_PASSIVE},

	{"bank.load", "Name all the sounds of a folder, an audio.fmt or an .hd",
	 PARAMS(PARAM(bank, NAME, "the bank's name, without a slash", SUBJECT),
		PARAM(path, PATH, "a folder, an audio.fmt beside its .dat, or an .hd beside its .bd", REQUIRED)),
	 FIELDS({"sounds", "integer", "how many it has"}), 0,
	 "Names are BANK/STEM or BANK/ID. Each sound is decoded on first use."},

	{"bank.unload", "Forget a bank",
	 PARAMS(PARAM(bank, NAME, "the bank's name", SUBJECT),
		PARAM(path, PATH, "accepted for symmetry with bank.load, and not used")),
	 NO_FIELDS},

	{"stream.open", "Make a sound that the game feeds live",
	 PARAMS(STREAM_PARAM, PCM_PARAMS), NO_FIELDS, 0,
	 "One voice at a time plays it, with any voice parameters."},

	{"stream.write", "Queue frames on a stream",
	 PARAMS(STREAM_PARAM, PARAM(data, BYTES, "whole frames", REQUIRED)), stream_fields},

	{"stream.status", "Show how far a stream has played",
	 PARAMS(STREAM_PARAM), stream_fields, METHOD_PASSIVE},

	{"stream.flush", "Drop what a stream has queued",
	 PARAMS(STREAM_PARAM), stream_fields},

	{"stream.close", "End a stream",
	 PARAMS(STREAM_PARAM), stream_fields, 0,
	 "Its voice plays out what is queued, and the name goes when that voice ends. A stream "
	 "that holds frames and has no voice yet can still be played once."},

	{"queue.open", "Make a sound that is a queue of buffers",
	 PARAMS(QUEUE_PARAM, PCM_PARAMS,
		PARAM(first_frame, INTEGER, "the number of its first frame", FRAME_RANGE,
		      DEFAULT(0))),
	 NO_FIELDS, 0,
	 "Frames keep their numbers when buffers are removed. A voice starts at the oldest buffer, "
	 "or at its offset if that is later. When it runs dry it ends as finished, or with loop "
	 "goes back to the oldest. The method sound.unload forgets a queue."},

	{"queue.append", "Add a buffer to the end of a queue",
	 PARAMS(QUEUE_PARAM, PARAM(data, BYTES, "whole frames, or none", REQUIRED)), NO_FIELDS},

	{"queue.remove", "Remove a queue's oldest buffers",
	 PARAMS(QUEUE_PARAM,
		PARAM(buffers, INTEGER, "how many", RANGE(0, INT32_MAX), DEFAULT(1))),
	 NO_FIELDS, 0,
	 "A voice that has yet to play them skips to the oldest that is left, without a click."},
	{0},
};
// clang-format on
