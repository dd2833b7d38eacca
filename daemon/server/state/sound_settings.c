#include "server/state/sound_settings.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "server/state/banks.h"

struct sound_settings *sound_settings_find(const struct client *client, const char *name) {
	return sound_settings_of(names_find(&client->names, NAME_OF_SOUND_SETTINGS, name));
}

void sound_settings_release(struct sound_settings *settings) {
	if (settings && --settings->holds == 0) {
		free(settings->variants);
		free(settings);
	}
}

static void drop(struct named *item) {
	sound_settings_release(sound_settings_of(item));
}

// FNV-1a.
static uint32_t hash_of(const struct name *name) {
	uint32_t hash = UINT32_C(2166136261);
	for (const char *letter = name->text; *letter; letter++) {
		hash = (hash ^ (uint8_t)*letter) * UINT32_C(16777619);
	}
	return hash;
}

// The default seed is a hash of the name, so that two sounds do not vary in step.
static struct sound_settings *create(struct call *call, const struct name *name, size_t count) {
	struct sound_settings *settings = malloc(sizeof(*settings));
	if (!settings) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	*settings = (struct sound_settings){
		.item = {.name = settings->name.text, .count = count, .drop = drop},
		.holds = 1,
		.random = hash_of(name),
		.name = *name,
	};
	list_init(&settings->instances.starts);
	if (!names_put(&call->client->names, NAME_OF_SOUND_SETTINGS, &settings->item,
		       &call->fault)) {
		free(settings);
		return NULL;
	}
	return settings;
}

static bool read_variants(struct call *call, struct name *variants, unsigned count) {
	struct arg_list list = call->args->values[KEY_variants].list;
	for (unsigned i = 0; i < count; i++) {
		variants[i] = arg_list_name(&list);
		if (!banks_has_sound(call->client, variants[i].text)) {
			return fault_set(&call->fault, FAULT_NOT_FOUND,
					 "variants[%u]: this client has not loaded \"%s\"", i,
					 variants[i].text);
		}
		for (unsigned k = 0; k < i; k++) {
			if (strcmp(variants[k].text, variants[i].text) == 0) {
				return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
						 "variants[%u]: \"%s\" is in the list twice", i,
						 variants[i].text);
			}
		}
	}
	return true;
}

// The settings of the name, with room for that many variants.
static struct sound_settings *prepare(struct call *call, const struct name *name, unsigned count) {
	struct sound_settings *settings = sound_settings_find(call->client, name->text);
	if (settings) {
		return !args_has(call->args, KEY_variants) ||
				       names_recount(&call->client->names, &settings->item,
						     1 + count, &call->fault)
			       ? settings
			       : NULL;
	}
	if (!count && !banks_has_sound(call->client, name->text)) {
		fault_set(&call->fault, FAULT_NOT_FOUND,
			  "sound: this client has not loaded \"%s\", and no variants are given",
			  name->text);
		return NULL;
	}
	return create(call, name, 1 + count);
}

static double number_or(const struct args *args, enum key key, double otherwise) {
	return args_has(args, key) ? args_number(args, key) : otherwise;
}

bool sound_settings_change(struct call *call) {
	const struct args *args = call->args;
	struct name name = args_name(args, KEY_sound);
	unsigned count = args_has(args, KEY_variants) ? args->values[KEY_variants].list.count : 0;
	struct name *variants = count ? malloc(count * sizeof(*variants)) : NULL;
	if (count && !variants) {
		return fault_no_memory(&call->fault);
	}
	struct sound_settings *settings =
		!count || read_variants(call, variants, count) ? prepare(call, &name, count) : NULL;
	if (!settings) {
		free(variants);
		return false;
	}
	if (args_has(args, KEY_variants)) {
		free(settings->variants);
		settings->variants = variants;
		settings->variant_count = count;
		settings->last_variant = 0;
	}
	// A bank's sounds are decoded now, or the first play of each would be late.
	for (unsigned i = 0; i < count; i++) {
		banks_find_sound(call->client, variants[i].text, &(struct fault){0});
	}
	if (args_has(args, KEY_seed)) {
		settings->random = args_unsigned(args, KEY_seed);
		settings->last_variant = 0;
	}
	settings->max_voices = (unsigned)number_or(args, KEY_max_voices, settings->max_voices);
	settings->min_gap_ms = number_or(args, KEY_min_gap_ms, settings->min_gap_ms);
	settings->pitch_spread = number_or(args, KEY_pitch_spread, settings->pitch_spread);
	settings->gain_spread = number_or(args, KEY_gain_spread, settings->gain_spread);
	return true;
}

// SplitMix64, as a number from 0 up to 1.
static double draw(struct sound_settings *settings) {
	uint64_t bits = settings->random += UINT64_C(0x9e3779b97f4a7c15);
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static uint64_t gap_frames(const struct call *call, const struct sound_settings *settings) {
	return (uint64_t)llround(settings->min_gap_ms * call->engine->rate / 1000);
}

// The mixer decides. This guess keeps a variant that is never heard from parting two that are the
// same.
static bool is_likely_heard(struct call *call, struct sound_settings *settings) {
	uint64_t frame = MAX(call->at, mixer_frame(call->client->out->mixer));
	uint64_t gap = gap_frames(call, settings);
	if (!args_has(call->args, KEY_on) && frame < settings->gap_end &&
	    frame + gap >= settings->gap_end) {
		return false;
	}
	settings->gap_end = frame + gap;
	return true;
}

const char *sound_settings_pick(struct call *call, struct sound_settings *settings) {
	unsigned count = settings->variant_count, last = count > 1 ? settings->last_variant : 0;
	if (!count) {
		return settings->name.text;
	}
	unsigned index = (unsigned)(draw(settings) * (count - (last > 0)));
	index += last > 0 && index >= last - 1;
	// A trace knows it by its name's hash, since its opening may have had to shorten the list.
	double chosen = call_choose(call, CHOICE_VALUE, hash_of(&settings->variants[index]));
	for (unsigned i = 0; i < count && hash_of(&settings->variants[index]) != chosen; i++) {
		index = i;
	}
	if (is_likely_heard(call, settings)) {
		settings->last_variant = index + 1;
	}
	return settings->variants[index].text;
}

// How far a factor is from 1.
static float draw_deviation(struct call *call, struct sound_settings *settings, double spread) {
	double units = FACTOR_UNIT + trunc((2 * draw(settings) - 1) * spread * FACTOR_UNIT);
	return (float)(fmin(call_choose(call, CHOICE_VALUE, units) / FACTOR_UNIT, 2) - 1);
}

void sound_settings_apply(struct call *call, struct sound_settings *settings,
			  struct mix_voice_play *play) {
	settings->holds++;
	play->limits = (struct mix_limits){&settings->instances, settings->max_voices,
					   gap_frames(call, settings)};
	play->deviation.gain = draw_deviation(call, settings, settings->gain_spread);
	play->deviation.pitch = draw_deviation(call, settings, settings->pitch_spread);
}
