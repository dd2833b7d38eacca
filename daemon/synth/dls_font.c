#include "synth/dls_font.h"

#include <math.h>
#include <stdlib.h>

#include "formats/score/midi.h"

#define FULL_SUSTAIN 1000
#define CENTS_MAX 4800 // FluidSynth takes time in proportion to the pitch of a looped sample
#define WHEEL_FLAGS (FLUID_MOD_CC | FLUID_MOD_UNIPOLAR | FLUID_MOD_LINEAR | FLUID_MOD_POSITIVE)

enum sample_mode {
	SAMPLE_ONCE = 0,
	SAMPLE_LOOP = 1,
	SAMPLE_LOOP_UNTIL_RELEASE = 3,
};

struct dls_preset {
	const struct dls_font *font;
	const struct dls_instrument *instrument;
	fluid_preset_t *fluid;
};

struct dls_font {
	const struct dls *dls;
	fluid_sfont_t *fluid;
	struct dls_preset *presets; // one for each instrument
	fluid_sample_t **samples;   // one for each region, since a loop is a sample's; or NULL
	fluid_mod_t *modulator;     // to fill in and copy from
};

// The settings that a generator takes as they are.
static const struct {
	enum dls_setting setting;
	enum fluid_gen_type generator;
} same_units[] = {
	{DLS_PAN, GEN_PAN},
	{DLS_CUTOFF, GEN_FILTERFC},
	{DLS_RESONANCE, GEN_FILTERQ},
	{DLS_DELAY, GEN_VOLENVDELAY},
	{DLS_ATTACK, GEN_VOLENVATTACK},
	{DLS_HOLD, GEN_VOLENVHOLD},
	{DLS_DECAY, GEN_VOLENVDECAY},
	{DLS_RELEASE, GEN_VOLENVRELEASE},
	{DLS_SWEEP_DELAY, GEN_MODENVDELAY},
	{DLS_SWEEP_ATTACK, GEN_MODENVATTACK},
	{DLS_SWEEP_HOLD, GEN_MODENVHOLD},
	{DLS_SWEEP_DECAY, GEN_MODENVDECAY},
	{DLS_SWEEP_RELEASE, GEN_MODENVRELEASE},
	{DLS_SWEEP_TO_CUTOFF, GEN_MODENVTOFILTERFC},
	{DLS_LFO_RATE, GEN_MODLFOFREQ},
	{DLS_LFO_DELAY, GEN_MODLFODELAY},
	{DLS_LFO_TO_LEVEL, GEN_MODLFOTOVOL},
	{DLS_LFO_TO_CUTOFF, GEN_MODLFOTOFILTERFC},
	{DLS_VIBRATO_RATE, GEN_VIBLFOFREQ},
	{DLS_VIBRATO_DELAY, GEN_VIBLFODELAY},
};

static float limit_cents(float cents) {
	return fminf(fmaxf(cents, -CENTS_MAX), CENTS_MAX);
}

static void set_envelopes(fluid_voice_t *voice, const float *settings, int key, int velocity) {
	float by_key = (float)key / MIDI_VALUES, by_velocity = (float)velocity / MIDI_VALUES;
	fluid_voice_gen_incr(voice, GEN_VOLENVATTACK,
			     settings[DLS_VELOCITY_TO_ATTACK] * by_velocity);
	fluid_voice_gen_incr(voice, GEN_VOLENVDECAY, settings[DLS_KEY_TO_DECAY] * by_key);
	fluid_voice_gen_incr(voice, GEN_MODENVATTACK,
			     settings[DLS_VELOCITY_TO_SWEEP_ATTACK] * by_velocity);
	fluid_voice_gen_incr(voice, GEN_MODENVDECAY, settings[DLS_KEY_TO_SWEEP_DECAY] * by_key);

	// FluidSynth measures a sustain down from the peak, in tenths of a percent of the range.
	fluid_voice_gen_set(voice, GEN_VOLENVSUSTAIN, FULL_SUSTAIN - settings[DLS_SUSTAIN]);
	fluid_voice_gen_set(voice, GEN_MODENVSUSTAIN, FULL_SUSTAIN - settings[DLS_SWEEP_SUSTAIN]);
}

// Replaces what FluidSynth does by default for the same source and generator.
static void modulate(fluid_voice_t *voice, fluid_mod_t *modulator, int source, int flags,
		     int generator, float amount) {
	fluid_mod_set_source1(modulator, source, flags);
	fluid_mod_set_source2(modulator, FLUID_MOD_NONE, 0);
	fluid_mod_set_dest(modulator, generator);
	fluid_mod_set_amount(modulator, amount);
	fluid_voice_add_mod(voice, modulator, FLUID_VOICE_OVERWRITE);
}

static void set_pitch(fluid_voice_t *voice, const struct dls_region *region) {
	const float *settings = region->settings;
	fluid_voice_gen_set(voice, GEN_FINETUNE,
			    limit_cents((float)region->sampling.cents + settings[DLS_PITCH]));
	fluid_voice_gen_set(voice, GEN_MODENVTOPITCH, limit_cents(settings[DLS_SWEEP_TO_PITCH]));
	fluid_voice_gen_set(voice, GEN_MODLFOTOPITCH, limit_cents(settings[DLS_LFO_TO_PITCH]));
	fluid_voice_gen_set(voice, GEN_VIBLFOTOPITCH, limit_cents(settings[DLS_VIBRATO_TO_PITCH]));
}

static void connect_wheel(fluid_voice_t *voice, fluid_mod_t *modulator, const float *settings) {
	modulate(voice, modulator, CONTROL_MODULATION, WHEEL_FLAGS, GEN_MODLFOTOPITCH,
		 limit_cents(settings[DLS_WHEEL_LFO_TO_PITCH]));
	modulate(voice, modulator, CONTROL_MODULATION, WHEEL_FLAGS, GEN_MODLFOTOVOL,
		 settings[DLS_WHEEL_LFO_TO_LEVEL]);
	modulate(voice, modulator, CONTROL_MODULATION, WHEEL_FLAGS, GEN_VIBLFOTOPITCH,
		 limit_cents(settings[DLS_WHEEL_VIBRATO_TO_PITCH]));
	modulate(voice, modulator, FLUID_MOD_CHANNELPRESSURE, FLUID_MOD_GC, GEN_VIBLFOTOPITCH, 0);
}

static void shape_voice(fluid_voice_t *voice, const struct dls_region *region) {
	const struct dls_sampling *sampling = &region->sampling;
	for (size_t i = 0; i < COUNT_OF(same_units); i++) {
		fluid_voice_gen_set(voice, same_units[i].generator,
				    region->settings[same_units[i].setting]);
	}
	enum sample_mode loop =
		sampling->loop_ends_on_release ? SAMPLE_LOOP_UNTIL_RELEASE : SAMPLE_LOOP;
	fluid_voice_gen_set(voice, GEN_SAMPLEMODE, sampling->loop_end ? loop : SAMPLE_ONCE);
	fluid_voice_gen_set(voice, GEN_ATTENUATION,
			    -10 * sampling->gain_db - region->settings[DLS_LEVEL]);
	fluid_voice_gen_set(voice, GEN_EXCLUSIVECLASS, (float)region->key_group);
}

static bool covers(const struct dls_region *region, unsigned key, unsigned velocity) {
	return key >= region->key_low && key <= region->key_high &&
	       velocity >= region->velocity_low && velocity <= region->velocity_high;
}

static int start_note(fluid_preset_t *fluid, fluid_synth_t *synth, int channel, int key,
		      int velocity) {
	const struct dls_preset *preset = fluid_preset_get_data(fluid);
	const struct dls_font *font = preset->font;
	for (size_t i = 0; i < preset->instrument->region_count; i++) {
		size_t index = preset->instrument->first_region + i;
		const struct dls_region *region = &font->dls->regions[index];
		if (!font->samples[index] || !covers(region, key, velocity)) {
			continue;
		}
		fluid_voice_t *voice = fluid_synth_alloc_voice(synth, font->samples[index], channel,
							       key, velocity);
		if (!voice) {
			return FLUID_FAILED;
		}
		shape_voice(voice, region);
		set_envelopes(voice, region->settings, key, velocity);
		set_pitch(voice, region);
		connect_wheel(voice, font->modulator, region->settings);
		fluid_synth_start_voice(synth, voice);
	}
	return FLUID_OK;
}

static const char *name_preset(fluid_preset_t *preset) {
	(void)preset;
	return "DLS instrument";
}

static int number_bank(fluid_preset_t *fluid) {
	const struct dls_preset *preset = fluid_preset_get_data(fluid);
	return (int)(preset - preset->font->presets);
}

static int number_program(fluid_preset_t *preset) {
	(void)preset;
	return 0;
}

static const char *name_font(fluid_sfont_t *font) {
	(void)font;
	return "DLS bank";
}

static fluid_preset_t *get_preset(fluid_sfont_t *fluid, int bank, int program) {
	const struct dls_font *font = fluid_sfont_get_data(fluid);
	bool exists = bank >= 0 && (size_t)bank < font->dls->instrument_count && program == 0;
	return exists ? font->presets[bank].fluid : NULL;
}

static bool add_sample(fluid_sample_t **sample, const struct dls_region *region) {
	const struct dls_wave *wave = region->wave;
	if (wave->frames == 0) {
		return true;
	}
	*sample = new_fluid_sample();
	if (!*sample) {
		return false;
	}
	fluid_sample_set_sound_data(*sample, wave->samples, NULL, wave->frames, wave->rate, false);
	fluid_sample_set_loop(*sample, region->sampling.loop_start, region->sampling.loop_end);
	fluid_sample_set_pitch(*sample, (int)region->sampling.unity_key, 0);
	return true;
}

static bool add_preset(struct dls_font *font, size_t index) {
	struct dls_preset *preset = &font->presets[index];
	preset->font = font;
	preset->instrument = &font->dls->instruments[index];
	preset->fluid = new_fluid_preset(font->fluid, name_preset, number_bank, number_program,
					 start_note, delete_fluid_preset);
	return preset->fluid && fluid_preset_set_data(preset->fluid, preset) == FLUID_OK;
}

struct dls_font *dls_font_create(const struct dls *dls) {
	struct dls_font *font = calloc(1, sizeof(*font));
	if (!font) {
		return NULL;
	}
	font->dls = dls;
	font->fluid = new_fluid_sfont(name_font, get_preset, NULL, NULL, delete_fluid_sfont);
	font->presets = calloc(dls->instrument_count, sizeof(*font->presets));
	font->samples = calloc(dls->region_count + 1, sizeof(fluid_sample_t *));
	font->modulator = new_fluid_mod();
	bool ok = font->fluid && font->presets && font->samples && font->modulator &&
		  fluid_sfont_set_data(font->fluid, font) == FLUID_OK;
	for (size_t i = 0; ok && i < dls->instrument_count; i++) {
		ok = add_preset(font, i);
	}
	for (size_t i = 0; ok && i < dls->region_count; i++) {
		ok = add_sample(&font->samples[i], &dls->regions[i]);
	}
	if (!ok) {
		dls_font_destroy(font);
		return NULL;
	}
	return font;
}

void dls_font_destroy(struct dls_font *font) {
	for (size_t i = 0; font->presets && i < font->dls->instrument_count; i++) {
		delete_fluid_preset(font->presets[i].fluid);
	}
	for (size_t i = 0; font->samples && i < font->dls->region_count; i++) {
		delete_fluid_sample(font->samples[i]);
	}
	delete_fluid_mod(font->modulator);
	delete_fluid_sfont(font->fluid);
	free(font->presets);
	free(font->samples);
	free(font);
}

fluid_sfont_t *dls_font_sfont(const struct dls_font *font) {
	return font->fluid;
}

// The higher the nearer; 0 will not do.
static int likeness(struct patch have, struct patch want) {
	if (have.drums != want.drums) {
		return 0;
	}
	if (have.program != want.program) {
		return have.drums && have.program == 0; // the standard kit
	}
	if (have.bank == want.bank && have.bank_low == want.bank_low) {
		return 5;
	}
	if (have.bank_low == 0 && (have.bank == want.bank || have.bank == 0)) {
		return have.bank == want.bank ? 4 : 3;
	}
	return 2;
}

int dls_font_find(const struct dls_font *font, struct patch patch) {
	int best = -1, best_likeness = 0;
	for (size_t i = 0; i < font->dls->instrument_count; i++) {
		int this_likeness = likeness(font->dls->instruments[i].patch, patch);
		if (this_likeness > best_likeness) {
			best = (int)i;
			best_likeness = this_likeness;
		}
	}
	return best;
}
