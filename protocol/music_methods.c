// The protocol's methods for the two music channels, and for decoders.
#include "protocol/params.h"
#include "protocol/schema.h"
#include "protocol/table.h"

// clang-format off
#define CHANNEL_RANGE RANGE(0, 1)
#define CHANNEL_HELP "by default the one that the client started last, else 0"
#define TARGET_CHANNEL_PARAM(help, more_flags) \
	PARAM(channel, INTEGER, help, CHANNEL_RANGE, .flags = PARAM_RIVAL | (more_flags))
#define TARGET_TRACK_PARAM \
	PARAM(track, INTEGER, "instead of channel: only this track of the client's", \
	      RANGE(1, UINT32_MAX), .flags = PARAM_RIVAL)
#define DECODER_PARAM PARAM(decoder, NAME, "the decoder's name", SUBJECT)
#define SOURCE_PARAMS \
	PARAM(path, PATH, "a recording, a sequence, a module or chip music", .flags = PARAM_ONE_OF | PARAM_MAIN), \
	PARAM(data, BYTES, "the file's bytes", .flags = PARAM_ONE_OF), \
	PARAM(instruments, PATH, "an SF2, SF3, DLS, OPL or .hd bank; by default the system's"), \
	PARAM(synth, CHOICE, "what plays a sequence; by default what instruments calls for", \
	      .choices = synth_choices)

#define PORT_PARAM \
	PARAM(port, NAME, "a MIDI port of output.list, for synth port; by default the setting midi_port")

#define PLAY_PARAMS \
	SOURCE_PARAMS, PORT_PARAM, \
	PARAM(stems, PATHS, "files to play in lockstep", RANGE(1, 8), .flags = PARAM_ONE_OF), \
	PARAM(sequence, INTEGER, "which of the file's sequences", RANGE(0, 65535), DEFAULT(0)), \
	PARAM(mt32, BOOLEAN, "the score was written for the Roland MT-32", DEFAULT(false)), \
	PARAM(loop, BOOLEAN, "repeat for ever, by the loop points or whole", DEFAULT(true)), \
	LOOP_POINT_PARAMS, \
	PARAM(bus, CHOICE, "the bus to play on", ANY_BUS, DEFAULT(BUS_CHOICE_MUSIC)), \
	MUSIC_PARAMS(AS_PARAM) MUSIC_START_PARAMS(AS_PARAM) \
	PARAM(offset_ms, NUMBER, "where to start; past the loop's end it folds into the loop", \
	      OFFSET_RANGE, .flags = PARAM_RIVAL), \
	PARAM(resume, BOOLEAN, "start where this client last left the track", .flags = PARAM_RIVAL), \
	PARAM(fade_ms, NUMBER, "time to fade", DURATION_RANGE), \
	AT_PARAM, \
	PARAM(on, CHOICE, "instead of at: wait for this in what is playing", \
	      .choices = cue_choices), \
	PARAM(bpm, NUMBER, "a recording's tempo, for beats and bars", RANGE(1, 1000)), \
	PARAM(beats_per_bar, INTEGER, "a recording's metre", RANGE(1, 64), DEFAULT(4)), \
	PARAM(track, INTEGER, "an id of the caller's choosing", RANGE(1, INT32_MAX)), \
	PARAM(loop_count, INTEGER, "passes of the loop, or of the whole, then on to the end", \
	      RANGE(1, INT32_MAX))

static const struct field play_fields[] = {
	{"channel", "integer", "the channel that it plays on"},
	{"track", "integer", "its id; the daemon's own are 2^31 and above"},
	WARNING_FIELD,
	{0},
};

const struct method music_methods[] = {
	{"music.play", "Start music, in place of what the channel plays",
	 PARAMS(PLAY_PARAMS, PARAM(channel, INTEGER, CHANNEL_HELP, CHANNEL_RANGE)), play_fields,
	 METHOD_BATCH,
	 "Answers once the track is open. With loop false it plays once, counted repeats included. "
	 "An id that is still playing is replaced. An accepted play with a chosen id has exactly "
	 "one music.ended, also if its file cannot be opened."},

	{"music.crossfade", "Start music on the other channel, and trade places",
	 PARAMS(PLAY_PARAMS), play_fields, METHOD_BATCH,
	 "The two cross at equal power over fade_ms, and the old one stops."},

	{"music.set", "Change the music",
	 PARAMS(TARGET_CHANNEL_PARAM(CHANNEL_HELP, 0), TARGET_TRACK_PARAM,
		PARAM(stem, INTEGER, "gain is this stem's", RANGE(0, 7)),
		MUSIC_PARAMS(AS_PARAM)
		PARAM(loop, BOOLEAN, "takes effect 250 ms of music later"),
		RAMP_PARAM, AT_PARAM, ON_PARAM),
	 NO_FIELDS, METHOD_BATCH},

	{"music.seek", "Jump within the music",
	 PARAMS(PARAM(position_ms, NUMBER, "a place in the file", OFFSET_RANGE,
		      .flags = PARAM_ONE_OF | PARAM_MAIN),
		PARAM(branch, INTEGER, "an XMI branch or a module's order, taken 250 ms of music later", RANGE(0, 65535),
		      .flags = PARAM_ONE_OF),
		TARGET_CHANNEL_PARAM(CHANNEL_HELP, 0), TARGET_TRACK_PARAM, AT_PARAM),
	 NO_FIELDS, 0,
	 "It has no effect on a track that still waits for its start, or that ends before the new "
	 "place is ready."},

	{"music.stop", "Stop the music",
	 PARAMS(TARGET_CHANNEL_PARAM("by default both", PARAM_MAIN), TARGET_TRACK_PARAM,
		PARAM(fade_ms, NUMBER, "time to fade out", DURATION_RANGE), AT_PARAM, ON_PARAM),
	 NO_FIELDS, METHOD_BATCH},

	{"music.resume_set", "Say where resume starts a track",
	 PARAMS(PARAM(resume_key, INTEGER, "the track's, from music.position or music.ended",
		      RANGE(0, 0x1p53), SUBJECT),
		PARAM(position_ms, NUMBER, "a place in the file", OFFSET_RANGE, REQUIRED)),
	 NO_FIELDS, METHOD_PASSIVE, "Hands a new daemon the resume points of the last one."},

	{"music.status", "Show a music channel",
	 PARAMS(TARGET_CHANNEL_PARAM(CHANNEL_HELP, PARAM_MAIN), TARGET_TRACK_PARAM),
	 FIELDS({"channel", "integer", "0 or 1"},
		{"state", "string", "stopped, playing, paused or done; stopped until a start lands"},
		{"position_ms", "number", "in the file, as heard"},
		{"loops", "integer", "how often it has looped"},
		{"endless", "boolean", "it repeats until it is stopped"},
		{"path", "string", "the file, or the first stem; nil for data or when stopped"},
		{"gain", "number", "where its ramp now is"},
		{"client", "integer", "the owner's id; nil when stopped"},
		{"track", "integer", "its id; nil when stopped"},
		{"private", "boolean", "the channel is a private client's own"}),
	 METHOD_PASSIVE},

	{"music.preload", "Load the synthesiser and an instrument bank ahead of time",
	 PARAMS(PARAM(instruments, PATH, "an SF2, SF3, DLS, OPL or .hd bank; by default the General MIDI font",
		      .flags = PARAM_MAIN)),
	 NO_FIELDS, METHOD_PASSIVE,
	 "Answers once they are ready. The bank stays until its memory is needed."},

	{"music.info", "Describe a music file, and ready its instruments",
	 PARAMS(SOURCE_PARAMS, PORT_PARAM),
	 FIELDS({"format", "string", "midi, xmi, mus, sq, sgt; mod, s3m, xm, it or module; nsf, spc, vgm, gbs and their kin; or a recording's: wav, "
		 "flac, vorbis and so on"},
		{"tags", "map", "those of title, artist, album and copyright that the file has"},
		{"sequences", "list", "a sequence record for each; one for a recording"},
		WARNING_FIELD),
	 METHOD_PASSIVE},

	{"decoder.open", "Open a recording or music, to read its samples",
	 PARAMS(DECODER_PARAM, SOURCE_PARAMS,
		PARAM(sequence, INTEGER, "which of the file's sequences", RANGE(0, 65535), DEFAULT(0)),
		PARAM(loop, BOOLEAN, "repeat for ever, as music does", DEFAULT(false)),
		PARAM(loop_count, INTEGER, "passes of the loop, or of the whole; then it ends",
		      RANGE(1, INT32_MAX)),
		PARAM(offset_ms, NUMBER, "where to start", OFFSET_RANGE),
		PARAM(rate, INTEGER, "resample to this; by default the file's own", RANGE(4000, 384000))),
	 FIELDS({"rate", "integer", "frames a second"},
		{"channels", "integer", "1 to 8"},
		{"frames", "integer", "of one pass; a sequence's last notes ring on after it"},
		WARNING_FIELD),
	 METHOD_PASSIVE,
	 "Nothing is heard. The same name again replaces it. A decoder that fails is closed, and "
	 "none is restored after a restart."},

	{"decoder.read", "Take a decoder's next frames",
	 PARAMS(DECODER_PARAM, PARAM(frames, INTEGER, "how many", RANGE(1, 65536), DEFAULT(4096))),
	 FIELDS({"frames", "integer", "fewer than asked for only at the end"},
		{"data", "bytes", "f32, interleaved"}),
	 METHOD_PASSIVE},

	{"decoder.close", "Close a decoder", PARAMS(DECODER_PARAM), NO_FIELDS, METHOD_PASSIVE},
	{0},
};
// clang-format on
