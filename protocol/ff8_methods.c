// The protocol's methods for Final Fantasy VIII, in the game's own units.
#include "protocol/schema.h"
#include "protocol/table.h"

// clang-format off
#define LEVEL_RANGE RANGE(0, 127)
#define MASK_RANGE RANGE(0, UINT32_MAX)
#define PERCENT_PITCH_RANGE RANGE(7, 1600)
#define STEPS_PARAM(ms) \
	PARAM(steps, INTEGER, "above 0, ramps for " #ms " ms each and 50 ms at least", \
	      RANGE(0, 65535), DEFAULT(0))
#define MASKED_PARAMS(mask_help) \
	PARAM(mask, INTEGER, mask_help, MASK_RANGE, .flags = PARAM_ONE_OF | PARAM_MAIN), \
	PARAM(all, BOOLEAN, "every effect channel", .flags = PARAM_ONE_OF)
#define SONG_PARAMS \
	PARAM(song, INTEGER, "the song's id", RANGE(0, 254), .flags = PARAM_ONE_OF | PARAM_MAIN), \
	PARAM(akao, BYTES, "an AKAO blob, whose byte 4 names the song", .flags = PARAM_ONE_OF), \
	PARAM(volume, INTEGER, "by default the channel's last, at first 127", LEVEL_RANGE)

static const struct field song_fields[] = {
	{"song", "integer", "its id"},
	{"kind", "string", "stream or segment"},
	{"path", "string", "the file that plays"},
	{"channel", "integer", "the music channel"},
	WARNING_FIELD,
	{0},
};

const struct method ff8_methods[] = {
	{"ff8.open", "Open a Final Fantasy VIII game folder",
	 PARAMS(PARAM(path, PATH, "the game folder", SUBJECT),
		PARAM(exe, PATH, "FF8_EN.exe, if it is not in the folder"),
		PARAM(mods, PATHS, "folders of replacements; the first that has one wins",
		      RANGE(0, 16)),
		PARAM(xg, BOOLEAN, "play the XG variants of songs", DEFAULT(false)),
		PARAM(instruments, PATH, "an SF2, SF3 or DLS file, in place of FF8.dls")),
	 FIELDS({"sounds", "integer", "how many effects"},
		{"songs", "integer", "how many songs"},
		{"tables", "string", "exe or approximate"}),
	 0, "The effects become the bank ff8."},

	{"ff8.sfx_play", "Play an effect",
	 PARAMS(PARAM(id, INTEGER, "its entry in audio.fmt", RANGE(0, 65535),
		      .flags = PARAM_ONE_OF | PARAM_MAIN),
		PARAM(number, INTEGER, "a script's sound number", RANGE(0, INT32_MAX),
		      .flags = PARAM_ONE_OF),
		PARAM(mask, INTEGER, "its lowest bit picks the channel; 0 takes 24 to 29 in turn",
		      MASK_RANGE, DEFAULT(0)),
		PARAM(channel, INTEGER, "in place of mask; one of 24 to 29 counts as its turn",
		      RANGE(1, 29)),
		PARAM(volume, INTEGER, "through the game's table", LEVEL_RANGE, DEFAULT(127)),
		PARAM(pan, INTEGER, "64 is the centre", LEVEL_RANGE, DEFAULT(64)),
		PARAM(pitch, NUMBER, "percent", PERCENT_PITCH_RANGE, DEFAULT(100)),
		PARAM(voice, INTEGER, "an id of the caller's choosing", RANGE(1, INT32_MAX)),
		AT_PARAM),
	 FIELDS({"channel", "integer", "which is also its slot"},
		{"voice", "integer", "its id"},
		{"sound", "string", "the effect's name in the bank ff8"}),
	 METHOD_BATCH},

	{"ff8.sfx_set", "Change effects",
	 PARAMS(MASKED_PARAMS("its lowest bit picks the channel"),
		PARAM(volume, INTEGER, "through the game's table", LEVEL_RANGE),
		PARAM(pan, INTEGER, "64 is the centre", LEVEL_RANGE),
		PARAM(pitch, NUMBER, "percent", PERCENT_PITCH_RANGE),
		STEPS_PARAM(10), AT_PARAM),
	 NO_FIELDS, METHOD_BATCH},

	{"ff8.sfx_stop", "Stop effects",
	 PARAMS(MASKED_PARAMS("each bit is a channel"), STEPS_PARAM(10), AT_PARAM),
	 NO_FIELDS, METHOD_BATCH},

	{"ff8.sfx_master", "Set the effects' master volume",
	 PARAMS(PARAM(volume, INTEGER, "also scales the ambient tracks", RANGE(0, 100), SUBJECT)),
	 NO_FIELDS, METHOD_BATCH},

	{"ff8.music_play", "Play a song",
	 PARAMS(SONG_PARAMS,
		PARAM(channel, INTEGER, "the music channel", RANGE(0, 1), DEFAULT(0)),
		PARAM(offset_ms, NUMBER, "where to start", OFFSET_RANGE, .flags = PARAM_RIVAL),
		PARAM(resume, BOOLEAN, "start where the song was last left", .flags = PARAM_RIVAL),
		AT_PARAM),
	 song_fields, METHOD_BATCH,
	 "A segment loops as its header says, a wav for ever. The song that is already on that "
	 "channel plays on."},

	{"ff8.music_cross", "Cross to a song on the other channel",
	 PARAMS(SONG_PARAMS, STEPS_PARAM(20), AT_PARAM), song_fields, METHOD_BATCH},

	{"ff8.music_volume", "Set the music's volume",
	 PARAMS(PARAM(volume, INTEGER, "through the game's table", LEVEL_RANGE, SUBJECT),
		PARAM(channel, INTEGER, "by default both", RANGE(0, 1)),
		PARAM(from, INTEGER, "jump to this first", LEVEL_RANGE),
		STEPS_PARAM(20), AT_PARAM),
	 NO_FIELDS, METHOD_BATCH},

	{"ff8.concert", "Play the Garden Festival concert",
	 PARAMS(PARAM(mask, INTEGER, "chooses among the eight parts", MASK_RANGE, SUBJECT), AT_PARAM),
	 FIELDS({"parts", "list", "the letters of those that play, a to h"},
		{"channel", "integer", "the music channel, always 0"},
		WARNING_FIELD),
	 METHOD_BATCH},
	{0},
};
// clang-format on
