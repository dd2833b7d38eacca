// The synthesiser module, on FluidSynth: it renders the voices that note.c starts.
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/midi.h"
#include "formats/score/score.h"
#include "synth/note.h"
#include "synth/settings.h"
#include "synth/synth.h"

// What measure_level() gives on FluidSynth 2.3.
#define REFERENCE_LEVEL 0.10010
#define REFERENCE_FRAMES 64
#define REFERENCE_BLOCKS 16
#define GAIN_STEPS 1000

struct synth {
	fluid_settings_t *settings;
	struct note_context notes;
	bool has_tunings;

	// FluidSynth sees one font with one preset, which plays whatever the channel has selected.
	fluid_sfont_t *font;
	fluid_preset_t *preset;
	struct synth_channel {
		const struct font_preset *preset;
		int highest_key; // so far, which a later note may glide from
		bool has_glided;
	} channels[SCORE_CHANNELS_MAX];
};

static double level_correction = 1;

static int start_note(fluid_preset_t *preset, fluid_synth_t *fluid, int channel, int key,
		      int velocity) {
	(void)fluid;
	struct synth *synth = fluid_preset_get_data(preset);
	struct synth_channel *state = &synth->channels[channel];
	struct note note = {channel, key, velocity, state->has_glided ? state->highest_key : key};
	if (synth->has_tunings) {
		note.highest_key = MIDI_VALUES;
	}
	if (state->preset) {
		note_start(&synth->notes, state->preset, note);
	}
	return FLUID_OK;
}

static const char *name_preset(fluid_preset_t *preset) {
	(void)preset;
	return "ffsnd";
}

static int number_preset(fluid_preset_t *preset) {
	(void)preset;
	return 0;
}

static const char *name_font(fluid_sfont_t *font) {
	(void)font;
	return "ffsnd";
}

static fluid_preset_t *get_preset(fluid_sfont_t *font, int bank, int program) {
	(void)bank;
	(void)program;
	return ((struct synth *)fluid_sfont_get_data(font))->preset;
}

static void synth_destroy(struct synth *synth) {
	if (synth->notes.fluid && synth->preset) {
		fluid_synth_remove_sfont(synth->notes.fluid, synth->font);
	}
	delete_fluid_synth(synth->notes.fluid);
	delete_fluid_preset(synth->preset);
	delete_fluid_sfont(synth->font);
	note_context_clear(&synth->notes);
	delete_fluid_settings(synth->settings);
	free(synth);
}

static bool add_font(struct synth *synth) {
	synth->font = new_fluid_sfont(name_font, get_preset, NULL, NULL, delete_fluid_sfont);
	if (synth->font) {
		synth->preset = new_fluid_preset(synth->font, name_preset, number_preset,
						 number_preset, start_note, delete_fluid_preset);
	}
	return synth->preset && fluid_sfont_set_data(synth->font, synth) == FLUID_OK &&
	       fluid_preset_set_data(synth->preset, synth) == FLUID_OK &&
	       fluid_synth_add_sfont(synth->notes.fluid, synth->font) != FLUID_FAILED;
}

static struct synth *synth_create(struct synth_config config) {
	// FluidSynth's start asks audio libraries for their devices, and not all of those can be
	// called by two threads. It takes no longer for one score or font than for another.
	static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
	struct synth *synth = calloc(1, sizeof(*synth));
	if (!synth) {
		return NULL;
	}
	pthread_mutex_lock(&starting);
	synth->settings = settings_create(config, level_correction);
	synth->notes.fluid = synth->settings ? new_fluid_synth(synth->settings) : NULL;
	pthread_mutex_unlock(&starting);
	synth->notes.rate = config.rate;
	synth->notes.modulator = new_fluid_mod();
	synth->has_tunings = config.has_tunings;
	if (!synth->notes.fluid || !synth->notes.modulator || !add_font(synth)) {
		synth_destroy(synth);
		return NULL;
	}
	fluid_synth_set_interp_method(synth->notes.fluid, -1, FLUID_INTERP_4THORDER);
	return synth;
}

static void synth_select(struct synth *synth, unsigned channel, const struct font_preset *preset) {
	synth->channels[channel].preset = preset;
}

static void send_message(fluid_synth_t *fluid, int channel, unsigned status, int first,
			 int second) {
	switch (status) {
	case MIDI_NOTE_OFF:
		fluid_synth_noteoff(fluid, channel, first);
		break;
	case MIDI_NOTE_ON:
		fluid_synth_noteon(fluid, channel, first, second);
		break;
	case MIDI_KEY_PRESSURE:
		fluid_synth_key_pressure(fluid, channel, first, second);
		break;
	case MIDI_CONTROL:
		fluid_synth_cc(fluid, channel, first, second);
		break;
	case MIDI_PRESSURE:
		fluid_synth_channel_pressure(fluid, channel, first);
		break;
	case MIDI_BEND:
		fluid_synth_pitch_bend(fluid, channel, second << 7 | first);
		break;
	default:
		break;
	}
}

static void synth_send(struct synth *synth, unsigned channel, unsigned status, unsigned first,
		       unsigned second) {
	struct synth_channel *state = &synth->channels[channel];
	if (status == MIDI_NOTE_ON) {
		state->highest_key = MAX(state->highest_key, (int)first);
	} else if (status == MIDI_CONTROL && first == CONTROL_GLIDE_FROM) {
		state->highest_key = MAX(state->highest_key, (int)second);
		state->has_glided = true;
	} else if (status == MIDI_CONTROL && first == CONTROL_PORTAMENTO) {
		state->has_glided = true;
	}
	send_message(synth->notes.fluid, (int)channel, status, (int)first, (int)second);
}

static void synth_send_sysex(struct synth *synth, const uint8_t *bytes, size_t size) {
	fluid_synth_sysex(synth->notes.fluid, (const char *)bytes, (int)size, NULL, NULL, NULL,
			  false);
}

static void synth_render(struct synth *synth, float stereo[2 * SYNTH_BLOCK]) {
	fluid_synth_write_float(synth->notes.fluid, SYNTH_BLOCK, stereo, 0, 2, stereo, 1, 2);
}

// The output for a constant sample at half of full scale, with every controller at its default.
static double measure_level(struct synth *synth) {
	static int16_t data[REFERENCE_FRAMES];
	static const struct font_sample sample = {.data = data,
						  .frames = REFERENCE_FRAMES,
						  .rate = SYNTH_RATE_MIN,
						  .loop_start = FONT_SAMPLE_MARGIN,
						  .loop_end =
							  REFERENCE_FRAMES - FONT_SAMPLE_MARGIN};
	static const struct font_generator loop = {GENERATOR_LOOP_MODE, FONT_LOOP};
	static const struct font_zone zone = {
		.sample = &sample, .generators = &loop, .generator_count = 1};
	static const struct font_preset preset = {.zones = {.zones = &zone, .count = 1}};
	for (size_t i = 0; i < REFERENCE_FRAMES; i++) {
		data[i] = -(INT16_MIN / 2);
	}
	synth_select(synth, 0, &preset);
	synth_send(synth, 0, MIDI_NOTE_ON, sample.root_key, MIDI_MAX);
	float stereo[2 * SYNTH_BLOCK];
	for (unsigned i = 0; i < REFERENCE_BLOCKS; i++) {
		synth_render(synth, stereo);
	}
	return stereo[0];
}

static void drop_message(int level, const char *message, void *context) {
	(void)level;
	(void)message;
	(void)context;
}

// Never destroyed: FluidSynth closes libinstpatch with its last synthesiser, and each new start of
// that leaks.
static struct synth *volatile first_synth; // volatile, to stay visible to a leak checker

// No setting covers the curves of velocity and volume, which differ between versions of FluidSynth
// by some 0.4 dB. So the level is measured, and corrected.
__attribute__((constructor)) static void start_module(void) {
	for (int level = FLUID_PANIC; level < LAST_LOG_LEVEL; level++) {
		fluid_set_log_function(level, drop_message, NULL);
	}
	first_synth = synth_create((struct synth_config){.rate = SYNTH_RATE_MIN, .channels = 1});
	double level = first_synth ? measure_level(first_synth) : 0;
	if (level > 0) {
		level_correction = round(GAIN_STEPS * REFERENCE_LEVEL / level) / GAIN_STEPS;
	}
}

__attribute__((visibility("default"))) const struct synth_module ffsnd_synth = {
	.version = FFSND_VERSION,
	.create = synth_create,
	.destroy = synth_destroy,
	.select = synth_select,
	.send = synth_send,
	.send_sysex = synth_send_sysex,
	.render = synth_render,
};
