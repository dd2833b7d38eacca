// The protocol's methods for buses, reverbs and the output.
#include "protocol/params.h"
#include "protocol/schema.h"
#include "protocol/table.h"

// clang-format off
const struct method mix_methods[] = {
	{"bus.create", "Add a bus below another",
	 PARAMS(PARAM(bus, NAME, "the new bus's name", SUBJECT),
		PARAM(parent, CHOICE, "the bus that it feeds", ANY_BUS, DEFAULT(BUS_CHOICE_SFX))),
	 NO_FIELDS, 0,
	 "A bus lasts as long as its client, and keeps its parent. Creating it again changes "
	 "nothing, and is an error if it names another parent."},

	{"bus.set", "Change a bus, for the client's own sounds",
	 PARAMS(PARAM(bus, CHOICE, "which bus", ANY_BUS, MAIN_DEFAULT(BUS_CHOICE_MASTER)),
		BUS_PARAMS(AS_PARAM) RAMP_PARAM, AT_PARAM),
	 NO_FIELDS, METHOD_BATCH, "It acts on the buses below it too."},

	{"bus.duck", "Lower a bus while the client plays on another",
	 (const struct param[]){
		PARAM(bus, CHOICE, "the bus that is lowered", ANY_BUS, SUBJECT),
		PARAM(under, CHOICE, "the bus that lowers it", ANY_BUS, REQUIRED),
		DUCK_PARAMS(AS_PARAM) {0}},
	 NO_FIELDS, METHOD_BATCH},

	{"reverb.set", "Change a reverb unit, and become its owner",
	 PARAMS(REVERB_PARAMS(AS_PARAM)
		PARAM(unit, INTEGER, "which unit", RANGE(0, 1), DEFAULT(0)),
		PARAM(clear, BOOLEAN, "empty the tail, and cut the sends of sounds that are stopping"),
		AT_PARAM),
	 NO_FIELDS, METHOD_BATCH, "A unit goes off when its owner leaves."},

	{"volume.set", "Scale everyone's sounds on a bus, or one game's",
	 PARAMS(PARAM(bus, CHOICE, "which bus", .choices = bus_choices,
		      MAIN_DEFAULT(BUS_CHOICE_MASTER)),
		GAIN_PARAM, PARAM(mute, BOOLEAN, "silence it", DEFAULT(false)),
		PARAM(client, NAME, "only the clients of this name, now and later"),
		PARAM(step_db, NUMBER, "in place of gain: raise or lower it by this much",
		      RANGE(-60, 60))),
	 NO_FIELDS, METHOD_OPERATOR,
	 "Saved. A client's volume multiplies everyone's. Steps stay between -60 dB and the "
	 "highest gain."},

	{"output.set", "Choose the device, and set its speakers up",
	 PARAMS(PARAM(layout, CHOICE, "what to mix for; auto follows the device",
		      .choices = layout_choices, DEFAULT(8)),
		PARAM(device, NAME, "a name from output.list, or default"),
		PARAM(upmix, BOOLEAN, "spread stereo music to the rears", DEFAULT(false)),
		PARAM(crossover_hz, NUMBER, "send what is below this to the LFE; 0 is off",
		      RANGE(0, 500), DEFAULT(0)),
		PARAM(trim_db, SPEAKER_MAP, "level; speakers not named are unchanged", RANGE(-60, 24),
		      .choices = speaker_choices),
		PARAM(delay_ms, SPEAKER_MAP, "delay; speakers not named are unchanged", RANGE(0, 50),
		      .choices = speaker_choices),
		PARAM(disabled, CHOICES, "the speakers to pan around", .choices = speaker_choices),
		PARAM(channels, NAMES, "the speaker on each of the device's channels, or - for none; "
		      "auto alone takes the device's word for it", RANGE(0, 64)),
		PARAM(for_device, NAME, "the device to set up, without choosing it")),
	 NO_FIELDS, METHOD_OPERATOR,
	 "Saved. All but device and upmix belong to one device: the one that the call names, else "
	 "the one in use."},

	{"output.test", "Play everything on one channel of the device",
	 PARAMS(PARAM(client, INTEGER, "an id; the test ends when that client leaves", RANGE(2, UINT32_MAX), REQUIRED),
		PARAM(channel, INTEGER, "from 0; without it the test ends", RANGE(0, 63))),
	 NO_FIELDS, METHOD_OPERATOR,
	 "For finding out what is plugged in where. The mix is mono, with no calibration. Nothing "
	 "is saved."},

	{"output.route", "Play a bus or a client on another device at the same time",
	 PARAMS(PARAM(bus, NAME, "a standard bus or a created one, of every client", .flags = PARAM_MAIN),
		PARAM(client, NAME, "instead of bus: every client with this name"),
		PARAM(device, NAME, "a name from output.list; default undoes the route", REQUIRED)),
	 NO_FIELDS, METHOD_OPERATOR,
	 "Saved. While the device is absent, its sound plays on the main one. A bus takes the buses "
	 "below it along, unless they have routes of their own."},

	{"record.start", "Write what the main device gets to a file",
	 PARAMS(PARAM(path, PATH, "a name that ends in .wav or .flac; the file is replaced", SUBJECT)),
	 NO_FIELDS, METHOD_OPERATOR | METHOD_PASSIVE},

	{"record.stop", "Finish the recording",
	 PARAMS(PARAM(path, PATH, "if given, must be the file being written", .flags = PARAM_MAIN)),
	 FIELDS({"path", "string", "the file"},
		{"frames", "integer", "its length"},
		{"lost_frames", "integer", "how many of them are silent because the disk was too slow"}),
	 METHOD_OPERATOR | METHOD_PASSIVE,
	 "It fails if a write has failed, and ends the recording all the same."},

	{"output.list", "List the devices and the MIDI ports",
	 NO_PARAMS,
	 FIELDS({"devices", "list", "device records"}, {"midi_ports", "list", "midi_port records"}),
	 METHOD_PASSIVE},

	{"settings.reset", "Forget the saved volumes, output and routes",
	 PARAMS(PARAM(key, NAME, "only this one of status.settings, or those that begin so, "
		      "such as trim_db or client/NAME", .flags = PARAM_MAIN)),
	 NO_FIELDS, METHOD_OPERATOR},
	{0},
};
// clang-format on
