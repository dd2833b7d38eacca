// The synthesiser module, on FluidSynth.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/score/midi.h"
#include "synth/dls_font.h"
#include "synth/synth.h"

#define GAIN 0.4
#define VOICES 256
#define SHORTEST_NOTE_MS 8 // a tick of XMI's clock

#define SOUNDFONT_DRUM_BANK 128
#define GM2_DRUM_BANK 120
#define XG_FIRST_DRUM_BANK 126

struct synth_bank {
	// FluidSynth counts the users of a font and of its samples, without atomics, in every call
	// but the one that renders.
	pthread_mutex_t lock;
	fluid_sfont_t *font;
	struct synth *owner;  // of a SoundFont, which only a synthesiser can load
	struct dls_font *dls; // or else
};

struct synth {
	fluid_settings_t *settings;
	fluid_synth_t *fluid;
	struct synth_bank *bank;
};

// Where this thread wants FluidSynth's first error, while it loads a font.
static _Thread_local char *load_reason;

static void note_error(int level, const char *message, void *context) {
	(void)context;
	if (level <= FLUID_ERR && load_reason && !*load_reason) {
		snprintf(load_reason, SYNTH_REASON_SIZE, "%s", message);
	}
}

static void divert_log(void) {
	for (int level = FLUID_PANIC; level < LAST_LOG_LEVEL; level++) {
		fluid_set_log_function(level, note_error, NULL);
	}
}

static void synth_destroy(struct synth *synth) {
	struct synth_bank *bank = synth->bank;
	if (bank) {
		pthread_mutex_lock(&bank->lock);
		fluid_synth_remove_sfont(synth->fluid, bank->font);
	}
	delete_fluid_synth(synth->fluid);
	if (bank) {
		pthread_mutex_unlock(&bank->lock);
	}
	delete_fluid_settings(synth->settings);
	free(synth);
}

static struct synth *start_fluid(unsigned rate, unsigned channels, int voices, bool effects) {
	// FluidSynth's first synthesiser fills tables that a second does not wait for.
	static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
	struct synth *synth = calloc(1, sizeof(*synth));
	if (!synth) {
		return NULL;
	}
	pthread_mutex_lock(&starting);
	fluid_settings_t *settings = synth->settings = new_fluid_settings();
	if (settings) {
		unsigned groups = (channels + MIDI_CHANNELS - 1) / MIDI_CHANNELS;
		fluid_settings_setnum(settings, "synth.sample-rate", rate);
		fluid_settings_setnum(settings, "synth.gain", GAIN);
		fluid_settings_setint(settings, "synth.midi-channels", (int)groups * MIDI_CHANNELS);
		fluid_settings_setint(settings, "synth.polyphony", voices);
		fluid_settings_setint(settings, "synth.min-note-length", SHORTEST_NOTE_MS);
		fluid_settings_setint(settings, "synth.reverb.active", effects);
		fluid_settings_setint(settings, "synth.chorus.active", effects);
		fluid_settings_setint(settings, "synth.threadsafe-api", false);
		fluid_settings_setint(settings, "synth.lock-memory", false);
		synth->fluid = new_fluid_synth(settings);
	}
	pthread_mutex_unlock(&starting);
	if (!synth->fluid) {
		synth_destroy(synth);
		return NULL;
	}
	return synth;
}

// FluidSynth closes libinstpatch with its last synthesiser, and each new start of that leaks.
static struct synth *volatile keeper;

__attribute__((constructor)) static void start_module(void) {
	divert_log();
	keeper = start_fluid(SYNTH_RATE_MIN, 1, 1, false);
}

static struct synth *synth_create(struct synth_bank *bank, unsigned rate, unsigned channels) {
	// A DLS bank plays dry, as Level 1 has no effects.
	struct synth *synth = start_fluid(rate, channels, VOICES, !bank->dls);
	if (synth) {
		synth->bank = bank;
		pthread_mutex_lock(&bank->lock);
		// This numbers the font, and all agree, since it is each synthesiser's first.
		fluid_synth_add_sfont(synth->fluid, bank->font);
		pthread_mutex_unlock(&bank->lock);
	}
	return synth;
}

static void bank_unload(struct synth_bank *bank) {
	if (bank->owner) {
		synth_destroy(bank->owner);
	}
	if (bank->dls) {
		dls_font_destroy(bank->dls);
	}
	pthread_mutex_destroy(&bank->lock);
	free(bank);
}

static struct synth_bank *bank_create(void) {
	struct synth_bank *bank = calloc(1, sizeof(*bank));
	if (bank) {
		pthread_mutex_init(&bank->lock, NULL);
	}
	return bank;
}

static struct synth_bank *bank_load_soundfont(const char *path, char reason[SYNTH_REASON_SIZE]) {
	*reason = '\0';
	struct synth_bank *bank = bank_create();
	if (bank && (bank->owner = start_fluid(SYNTH_RATE_MIN, 1, 1, false))) {
		load_reason = reason;
		int id = fluid_synth_sfload(bank->owner->fluid, path, false);
		load_reason = NULL;
		if (id != FLUID_FAILED) {
			bank->font = fluid_synth_get_sfont_by_id(bank->owner->fluid, id);
			return bank;
		}
	}
	if (bank) {
		bank_unload(bank);
	}
	return NULL;
}

static struct synth_bank *bank_load_dls(const struct dls *dls) {
	struct synth_bank *bank = bank_create();
	if (bank && (bank->dls = dls_font_create(dls))) {
		bank->font = dls_font_sfont(bank->dls);
		return bank;
	}
	if (bank) {
		bank_unload(bank);
	}
	return NULL;
}

static bool try_preset(struct synth *synth, int channel, int bank, int program) {
	int font = fluid_sfont_get_id(synth->bank->font);
	return fluid_sfont_get_preset(synth->bank->font, bank, program) &&
	       fluid_synth_program_select(synth->fluid, channel, font, bank, program) == FLUID_OK;
}

static bool select_preset(struct synth *synth, int channel, struct patch patch, bool xg) {
	if (synth->bank->dls) {
		return try_preset(synth, channel, dls_font_find(synth->bank->dls, patch), 0);
	}
	if (patch.drums || patch.bank == GM2_DRUM_BANK ||
	    (xg && patch.bank >= XG_FIRST_DRUM_BANK)) {
		return try_preset(synth, channel, SOUNDFONT_DRUM_BANK, patch.program) ||
		       try_preset(synth, channel, SOUNDFONT_DRUM_BANK, 0);
	}
	return try_preset(synth, channel, patch.bank, patch.program) ||
	       try_preset(synth, channel, 0, patch.program) || try_preset(synth, channel, 0, 0);
}

static void synth_select(struct synth *synth, unsigned channel, struct patch patch, bool xg) {
	pthread_mutex_lock(&synth->bank->lock);
	if (!select_preset(synth, (int)channel, patch, xg)) {
		fluid_synth_unset_program(synth->fluid, (int)channel);
	}
	pthread_mutex_unlock(&synth->bank->lock);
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
	pthread_mutex_lock(&synth->bank->lock);
	send_message(synth->fluid, (int)channel, status, (int)first, (int)second);
	pthread_mutex_unlock(&synth->bank->lock);
}

static void synth_send_sysex(struct synth *synth, const uint8_t *bytes, size_t size) {
	pthread_mutex_lock(&synth->bank->lock);
	fluid_synth_sysex(synth->fluid, (const char *)bytes, (int)size, NULL, NULL, NULL, false);
	pthread_mutex_unlock(&synth->bank->lock);
}

static void synth_render(struct synth *synth, float stereo[2 * SYNTH_BLOCK]) {
	fluid_synth_write_float(synth->fluid, SYNTH_BLOCK, stereo, 0, 2, stereo, 1, 2);
}

__attribute__((visibility("default"))) const struct synth_module ffsnd_synth = {
	.version = FFSND_VERSION,
	.load_soundfont = bank_load_soundfont,
	.load_dls = bank_load_dls,
	.unload = bank_unload,
	.create = synth_create,
	.destroy = synth_destroy,
	.select = synth_select,
	.send = synth_send,
	.send_sysex = synth_send_sysex,
	.render = synth_render,
};
