#include "synth/note.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/midi.h"

#define LAYERS_MAX 64 // zones that one note plays, of a preset and of all its instruments

// FluidSynth takes time for each pass through a loop, however many fall in one frame. An instrument
// that is in tune makes less than one pass a frame, and above that there is only aliasing.
#define PASSES_PER_FRAME_MAX 8
#define LOOP_FRAMES_MIN 2     // FluidSynth does not repeat a shorter loop
#define COARSE_FRAMES 32768   // the unit of a coarse offset
#define SWING_CENTS_MAX 12000 // FluidSynth's limit for an LFO or an envelope

// The bits of a modulator's source.
#define SOURCE_INDEX 0x7f
#define SOURCE_CONTROLLER 0x80
#define SOURCE_NEGATIVE 0x100
#define SOURCE_BIPOLAR 0x200
#define SOURCE_CURVE_SHIFT 10

_Static_assert((int)GENERATOR_ROOT_KEY == (int)GEN_OVERRIDEROOTKEY,
	       "both number generators as SoundFont 2 does");

// A zone, over the defaults of its list's global zone.
struct layer {
	float values[GENERATOR_COUNT];
	bool is_set[GENERATOR_COUNT];
	struct font_modulator modulators[2 * FONT_MODULATORS_MAX];
	unsigned modulator_count;
};

struct voice_plan {
	const struct font_sample *sample;
	struct layer own;
	const struct layer *added; // the preset's
};

struct known_sample {
	const struct font_sample *sample;
	fluid_sample_t *fluid;
};

static int compare_samples(const void *first, const void *second) {
	uintptr_t a = (uintptr_t)((const struct known_sample *)first)->sample;
	uintptr_t b = (uintptr_t)((const struct known_sample *)second)->sample;
	return a < b ? -1 : a > b;
}

static void forget_sample(void *node) {
	struct known_sample *known = node;
	delete_fluid_sample(known->fluid);
	free(known);
}

// FluidSynth counts the voices of a sample in its description, so each synthesiser has its own.
static fluid_sample_t *describe_sample(struct note_context *context,
				       const struct font_sample *sample) {
	struct known_sample **found =
		tfind(&(struct known_sample){sample}, &context->samples, compare_samples);
	if (found) {
		return (*found)->fluid;
	}
	struct known_sample *known = malloc(sizeof(*known));
	if (!known) {
		return NULL;
	}
	*known = (struct known_sample){sample, new_fluid_sample()};
	if (!known->fluid || !tsearch(known, &context->samples, compare_samples)) {
		forget_sample(known);
		return NULL;
	}
	fluid_sample_set_sound_data(known->fluid, sample->data, (char *)sample->low_bytes,
				    sample->frames, sample->rate, false);
	fluid_sample_set_loop(known->fluid, sample->loop_start, sample->loop_end);
	fluid_sample_set_pitch(known->fluid, sample->root_key, sample->cents);
	return known->fluid;
}

void note_context_clear(struct note_context *context) {
	tdestroy(context->samples, forget_sample);
	delete_fluid_mod(context->modulator);
}

static bool is_in(struct font_range range, struct font_range fallback, int value) {
	range = range.is_set ? range : fallback;
	return !range.is_set || (value >= range.low && value <= range.high);
}

static bool covers(const struct font_zones *list, const struct font_zone *zone, struct note note) {
	const struct font_zone *global = list->global ? list->global : zone;
	return is_in(zone->keys, global->keys, note.key) &&
	       is_in(zone->velocities, global->velocities, note.velocity);
}

// A modulator replaces an earlier one that differs only in its amount.
static void put_modulator(struct layer *layer, struct font_modulator new) {
	unsigned i = 0;
	while (i < layer->modulator_count &&
	       (layer->modulators[i].source != new.source ||
		layer->modulators[i].amount_source != new.amount_source ||
		layer->modulators[i].generator != new.generator)) {
		i++;
	}
	layer->modulators[i] = new;
	layer->modulator_count = MAX(layer->modulator_count, i + 1);
}

static void overlay(struct layer *layer, const struct font_zone *zone) {
	for (unsigned i = 0; zone && i < zone->generator_count; i++) {
		layer->values[zone->generators[i].type] = zone->generators[i].value;
		layer->is_set[zone->generators[i].type] = true;
	}
	for (unsigned i = 0; zone && i < zone->modulator_count; i++) {
		put_modulator(layer, zone->modulators[i]);
	}
}

static double value_of(const struct voice_plan *plan, enum generator_type type, double absent) {
	return (plan->own.is_set[type] ? plan->own.values[type] : absent) +
	       plan->added->values[type];
}

// The most that modulators can add to a generator, or take from it.
static double reach_of(const struct voice_plan *plan, enum generator_type type) {
	const struct layer *layers[] = {&plan->own, plan->added};
	double reach = 0;
	for (size_t i = 0; i < COUNT_OF(layers); i++) {
		for (unsigned j = 0; j < layers[i]->modulator_count; j++) {
			const struct font_modulator *modulator = &layers[i]->modulators[j];
			reach += modulator->generator == type ? fabsf(modulator->amount) : 0;
		}
	}
	return reach;
}

static const enum generator_type swings[] = {GENERATOR_LFO_TO_PITCH, GENERATOR_VIBRATO_TO_PITCH,
					     GENERATOR_MOD_ENV_TO_PITCH};

// Whether a modulator of this generator can speed up a loop.
static bool affects_speed(enum generator_type type) {
	switch (type) {
	case GENERATOR_LOOP_START:
	case GENERATOR_LOOP_START_COARSE:
	case GENERATOR_LOOP_END:
	case GENERATOR_LOOP_END_COARSE:
	case GENERATOR_LFO_TO_PITCH:
	case GENERATOR_VIBRATO_TO_PITCH:
	case GENERATOR_MOD_ENV_TO_PITCH:
	case GENERATOR_COARSE_TUNE:
	case GENERATOR_FINE_TUNE:
		return true;
	default:
		return false;
	}
}

// The highest pitch of the voice, in cents above the sample's own, without the channel's bend and
// tuning, which midi_state limits. `modulation` is 1 with modulators, or 0 without.
static double highest_cents(const struct voice_plan *plan, struct note note, double modulation) {
	double root = value_of(plan, GENERATOR_ROOT_KEY, -1),
	       key = value_of(plan, GENERATOR_KEY, -1);
	double scale = value_of(plan, GENERATOR_SCALE_TUNE, 100);
	root = root > -1 ? root : plan->sample->root_key;
	key = key >= 0 ? key : note.key;
	double glide = note.highest_key > note.key
			       ? scale * (scale > 0 ? note.highest_key - fmin(key, note.key) : -key)
			       : 0;
	double cents = scale * (key - root) + glide + plan->sample->cents +
		       100 * value_of(plan, GENERATOR_COARSE_TUNE, 0) +
		       value_of(plan, GENERATOR_FINE_TUNE, 0) +
		       modulation * (100 * reach_of(plan, GENERATOR_COARSE_TUNE) +
				     reach_of(plan, GENERATOR_FINE_TUNE));
	for (size_t i = 0; i < COUNT_OF(swings); i++) {
		double swing = value_of(plan, swings[i], 0);
		swing = swings[i] == GENERATOR_MOD_ENV_TO_PITCH ? swing : fabs(swing);
		cents += fmin(fmax(swing + modulation * reach_of(plan, swings[i]), 0),
			      SWING_CENTS_MAX);
	}
	return cents;
}

static double loop_point(const struct voice_plan *plan, double frame, enum generator_type fine,
			 enum generator_type coarse) {
	frame += value_of(plan, fine, 0) + COARSE_FRAMES * value_of(plan, coarse, 0);
	return fmin(fmax(frame, 0), plan->sample->frames);
}

// The frames of the loop at its shortest, or of the sample if there is none.
static double shortest_loop(const struct voice_plan *plan, double modulation) {
	const struct font_sample *sample = plan->sample;
	if ((int)value_of(plan, GENERATOR_LOOP_MODE, 0) % 2 == 0) {
		return sample->frames;
	}
	double frames = fabs(
		loop_point(plan, sample->loop_end, GENERATOR_LOOP_END, GENERATOR_LOOP_END_COARSE) -
		loop_point(plan, sample->loop_start, GENERATOR_LOOP_START,
			   GENERATOR_LOOP_START_COARSE));
	double reach = reach_of(plan, GENERATOR_LOOP_START) + reach_of(plan, GENERATOR_LOOP_END) +
		       COARSE_FRAMES * (reach_of(plan, GENERATOR_LOOP_START_COARSE) +
					reach_of(plan, GENERATOR_LOOP_END_COARSE));
	return fmax(frames - modulation * reach, LOOP_FRAMES_MIN);
}

static bool is_too_fast(const struct voice_plan *plan, struct note note, unsigned rate,
			double modulation) {
	double step =
		exp2(highest_cents(plan, note, modulation) / 1200) * plan->sample->rate / rate;
	return step > PASSES_PER_FRAME_MAX * shortest_loop(plan, modulation);
}

// These generators say what a voice is, and the standard lets no controller move them.
static bool is_fixed(enum generator_type type) {
	return type == GENERATOR_KEY || type == GENERATOR_VELOCITY || type >= GENERATOR_SAMPLE;
}

static int source_flags(uint16_t source) {
	static const int curves[] = {FLUID_MOD_LINEAR, FLUID_MOD_CONCAVE, FLUID_MOD_CONVEX,
				     FLUID_MOD_SWITCH};
	return curves[(source >> SOURCE_CURVE_SHIFT) % COUNT_OF(curves)] |
	       (source & SOURCE_CONTROLLER ? FLUID_MOD_CC : 0) |
	       (source & SOURCE_NEGATIVE ? FLUID_MOD_NEGATIVE : 0) |
	       (source & SOURCE_BIPOLAR ? FLUID_MOD_BIPOLAR : 0);
}

static void add_modulators(struct note_context *context, fluid_voice_t *voice,
			   const struct layer *layer, enum fluid_voice_add_mod mode,
			   bool keep_speed) {
	fluid_mod_t *fluid = context->modulator;
	for (unsigned i = 0; i < layer->modulator_count; i++) {
		const struct font_modulator *modulator = &layer->modulators[i];
		if (is_fixed(modulator->generator) ||
		    (keep_speed && affects_speed(modulator->generator))) {
			continue;
		}
		fluid_mod_set_source1(fluid, modulator->source & SOURCE_INDEX,
				      source_flags(modulator->source));
		fluid_mod_set_source2(fluid, modulator->amount_source & SOURCE_INDEX,
				      source_flags(modulator->amount_source));
		fluid_mod_set_dest(fluid, modulator->generator);
		fluid_mod_set_amount(fluid, modulator->amount);
		fluid_voice_add_mod(voice, fluid, mode);
	}
}

// A voice that its modulators could make too fast plays without them. One that is too fast anyway
// does not play.
static void start_voice(struct note_context *context, const struct voice_plan *plan,
			struct note note) {
	bool keep_speed = is_too_fast(plan, note, context->rate, 1);
	if (keep_speed && is_too_fast(plan, note, context->rate, 0)) {
		return;
	}
	fluid_sample_t *sample = describe_sample(context, plan->sample);
	fluid_voice_t *voice =
		sample ? fluid_synth_alloc_voice(context->fluid, sample, note.channel, note.key,
						 note.velocity)
		       : NULL;
	if (!voice) {
		return;
	}
	for (int type = 0; type < GENERATOR_COUNT; type++) {
		if (plan->own.is_set[type]) {
			fluid_voice_gen_set(voice, type, plan->own.values[type]);
		}
		if (plan->added->is_set[type]) {
			fluid_voice_gen_incr(voice, type, plan->added->values[type]);
		}
	}
	add_modulators(context, voice, &plan->own, FLUID_VOICE_OVERWRITE, keep_speed);
	add_modulators(context, voice, plan->added, FLUID_VOICE_ADD, keep_speed);
	fluid_synth_start_voice(context->fluid, voice);
}

// Gives the count of layers that may still be played.
static unsigned start_samples(struct note_context *context, const struct font_zones *list,
			      const struct layer *added, struct note note, unsigned layers) {
	for (size_t i = 0; i < list->count && layers > 0; i++) {
		const struct font_zone *zone = &list->zones[i];
		if (zone->sample && covers(list, zone, note)) {
			struct voice_plan plan = {.sample = zone->sample, .added = added};
			overlay(&plan.own, list->global);
			overlay(&plan.own, zone);
			start_voice(context, &plan, note);
			layers--;
		}
	}
	return layers;
}

void note_start(struct note_context *context, const struct font_preset *preset, struct note note) {
	static const struct layer nothing;
	const struct font_zones *list = &preset->zones;
	unsigned layers = start_samples(context, list, &nothing, note, LAYERS_MAX);
	for (size_t i = 0, instruments = 0; i < list->count && instruments < LAYERS_MAX; i++) {
		const struct font_zone *zone = &list->zones[i];
		if (zone->instrument && covers(list, zone, note)) {
			struct layer added = {0};
			overlay(&added, list->global);
			overlay(&added, zone);
			layers = start_samples(context, zone->instrument, &added, note, layers);
			instruments++;
		}
	}
}
