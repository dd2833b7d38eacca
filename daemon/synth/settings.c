#include "synth/settings.h"

#include "formats/midi.h"

#define GAIN 0.4

// Setting one that this version of FluidSynth lacks does nothing.
static const struct {
	const char *name;
	double value;
} numbers[] = {
	{"synth.reverb.room-size", 0.2},
	{"synth.reverb.damp", 0},
	{"synth.reverb.width", 0.5},
	{"synth.reverb.level", 0.9},

	{"synth.chorus.nr", 3},
	{"synth.chorus.level", 2},
	{"synth.chorus.speed", 0.3},
	{"synth.chorus.depth", 8},

	// Which voice gives way when all are in use.
	{"synth.polyphony", 256},
	{"synth.overflow.age", 1000},
	{"synth.overflow.percussion", 4000},
	{"synth.overflow.released", -2000},
	{"synth.overflow.sustained", -1000},
	{"synth.overflow.volume", 500},

	{"synth.min-note-length", 8}, // ms: a tick of XMI's clock
	{"synth.note-cut", 0},
	{"synth.device-id", 0}, // to which tuning messages are addressed

	{"synth.audio-channels", 1},
	{"synth.audio-groups", 1},
	{"synth.effects-groups", 1},
	{"synth.cpu-cores", 1},
	{"synth.threadsafe-api", false},
	{"synth.lock-memory", false},
};

static void set_number(fluid_settings_t *settings, const char *name, double value) {
	if (fluid_settings_get_type(settings, name) == FLUID_INT_TYPE) {
		fluid_settings_setint(settings, name, (int)value);
	} else {
		fluid_settings_setnum(settings, name, value);
	}
}

fluid_settings_t *settings_create(struct synth_config config, double gain) {
	fluid_settings_t *settings = new_fluid_settings();
	if (!settings) {
		return NULL;
	}
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		set_number(settings, numbers[i].name, numbers[i].value);
	}
	unsigned groups = (config.channels + MIDI_CHANNELS - 1) / MIDI_CHANNELS;
	set_number(settings, "synth.midi-channels", groups * MIDI_CHANNELS);
	set_number(settings, "synth.sample-rate", config.rate);
	set_number(settings, "synth.gain", GAIN * gain);
	set_number(settings, "synth.reverb.active", config.has_effects);
	set_number(settings, "synth.chorus.active", config.has_effects);
	fluid_settings_setstr(settings, "synth.portamento-time", "linear");
	return settings;
}
