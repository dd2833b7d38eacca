#include "compat/openal/effects.h"

#include "compat/common/log.h"

#define SLOTS_MAX 64

// A row from efx.h's names for a parameter, its range and its default.
#define ROW(type, TYPE, NAME, member) \
	{ \
		AL_##TYPE##_##NAME, MEMBER(struct type, member), AL_##TYPE##_MIN_##NAME, \
			AL_##TYPE##_MAX_##NAME, AL_##TYPE##_DEFAULT_##NAME \
	}
// EFX stops at 1, and OpenAL Soft at 4.
#define GAIN_ROW(TYPE) \
	{ AL_##TYPE##_GAIN, MEMBER(struct filter, gain), 0, 4, 1 }
#define REVERB_ROWS(TYPE) \
	ROW(effect, TYPE, DENSITY, density), ROW(effect, TYPE, DIFFUSION, diffusion), \
		ROW(effect, TYPE, GAIN, gain), ROW(effect, TYPE, GAINHF, gain_hf), \
		ROW(effect, TYPE, DECAY_TIME, decay_time), \
		ROW(effect, TYPE, DECAY_HFRATIO, decay_hf_ratio), \
		ROW(effect, TYPE, REFLECTIONS_GAIN, reflections_gain), \
		ROW(effect, TYPE, REFLECTIONS_DELAY, reflections_delay), \
		ROW(effect, TYPE, LATE_REVERB_GAIN, late_gain), \
		ROW(effect, TYPE, LATE_REVERB_DELAY, late_delay), \
		ROW(effect, TYPE, AIR_ABSORPTION_GAINHF, air_gain_hf), \
		ROW(effect, TYPE, ROOM_ROLLOFF_FACTOR, room_rolloff), \
		ROW(effect, TYPE, DECAY_HFLIMIT, decay_hf_limit)

const struct filter no_filter = {AL_FILTER_NULL, 1, 1, 1};

static const struct property no_properties[1];

static const struct property filter_properties[][4] = {
	[AL_FILTER_LOWPASS] = {GAIN_ROW(LOWPASS), ROW(filter, LOWPASS, GAINHF, gain_hf)},
	[AL_FILTER_HIGHPASS] = {GAIN_ROW(HIGHPASS), ROW(filter, HIGHPASS, GAINLF, gain_lf)},
	[AL_FILTER_BANDPASS] = {GAIN_ROW(BANDPASS), ROW(filter, BANDPASS, GAINLF, gain_lf),
				ROW(filter, BANDPASS, GAINHF, gain_hf)},
};

static const struct property reverb_properties[] = {REVERB_ROWS(REVERB), {0}};

static const struct property eax_reverb_properties[] = {
	REVERB_ROWS(EAXREVERB),
	ROW(effect, EAXREVERB, GAINLF, gain_lf),
	ROW(effect, EAXREVERB, DECAY_LFRATIO, decay_lf_ratio),
	ROW(effect, EAXREVERB, ECHO_TIME, echo_time),
	ROW(effect, EAXREVERB, ECHO_DEPTH, echo_depth),
	ROW(effect, EAXREVERB, MODULATION_TIME, modulation_time),
	ROW(effect, EAXREVERB, MODULATION_DEPTH, modulation_depth),
	ROW(effect, EAXREVERB, HFREFERENCE, hf_reference),
	ROW(effect, EAXREVERB, LFREFERENCE, lf_reference),
	{AL_EAXREVERB_REFLECTIONS_PAN, MEMBER(struct effect, reflections_pan), FINITE},
	{AL_EAXREVERB_LATE_REVERB_PAN, MEMBER(struct effect, late_pan), FINITE},
	{0},
};

static const struct property slot_properties[] = {
	{AL_EFFECTSLOT_GAIN, MEMBER(struct slot, gain), 0, 1, 1},
	{AL_EFFECTSLOT_AUXILIARY_SEND_AUTO, MEMBER(struct slot, send_auto), BOOLEAN(true)},
	{0},
};

static struct names *filter_names(struct context *context) {
	return &context->device->filters;
}

static void filter_init(void *object, ALuint name) {
	(void)name;
	*(struct filter *)object = no_filter;
}

static ALenum filter_set(struct context *context, void *object, ALenum name, struct values values) {
	(void)context;
	struct filter *filter = object;
	if (name != AL_FILTER_TYPE) {
		return property_set(filter_properties[filter->type], filter, name, values);
	}
	double type;
	ALenum error = values_read(values, 1, &type);
	if (error || value_name(type) >= COUNT_OF(filter_properties)) {
		return error ? error : AL_INVALID_VALUE;
	}
	*filter = no_filter;
	filter->type = (ALenum)type;
	return AL_NO_ERROR;
}

static ALenum filter_get(struct context *context, void *object, ALenum name, struct values values) {
	(void)context;
	const struct filter *filter = object;
	return name == AL_FILTER_TYPE
		       ? value_write(values, filter->type)
		       : property_get(filter_properties[filter->type], filter, name, values);
}

const struct kind filter_kind = {
	sizeof(struct filter),
	true,
	filter_names,
	NULL,
	filter_init,
	NULL,
	NULL,
	filter_set,
	filter_get,
};

static struct names *effect_names(struct context *context) {
	return &context->device->effects;
}

static void effect_init(void *object, ALuint name) {
	(void)name;
	properties_init(eax_reverb_properties, object);
}

static const struct property *properties_of(const struct effect *effect) {
	return effect->type == AL_EFFECT_EAXREVERB ? eax_reverb_properties
	       : effect->type == AL_EFFECT_REVERB  ? reverb_properties
						   : no_properties;
}

static ALenum effect_set(struct context *context, void *object, ALenum name, struct values values) {
	(void)context;
	struct effect *effect = object;
	if (name != AL_EFFECT_TYPE) {
		return property_set(properties_of(effect), effect, name, values);
	}
	double type;
	ALenum error = values_read(values, 1, &type);
	if (error) {
		return error;
	}
	if (type != AL_EFFECT_NULL && type != AL_EFFECT_REVERB && type != AL_EFFECT_EAXREVERB) {
		log_once("OpenAL: of EFX's effects, only the reverbs are supported");
		return AL_INVALID_VALUE;
	}
	effect_init(effect, 0);
	effect->type = (ALenum)type;
	return AL_NO_ERROR;
}

static ALenum effect_get(struct context *context, void *object, ALenum name, struct values values) {
	(void)context;
	const struct effect *effect = object;
	return name == AL_EFFECT_TYPE ? value_write(values, effect->type)
				      : property_get(properties_of(effect), effect, name, values);
}

const struct kind effect_kind = {
	sizeof(struct effect),
	true,
	effect_names,
	NULL,
	effect_init,
	NULL,
	NULL,
	effect_set,
	effect_get,
};

static struct names *slot_names(struct context *context) {
	return &context->slots;
}

static ALuint slot_limit(const struct context *context) {
	(void)context;
	return SLOTS_MAX;
}

static void slot_init(void *object, ALuint name) {
	(void)name;
	properties_init(slot_properties, object);
}

static bool slot_is_in_use(const void *object) {
	return ((const struct slot *)object)->users;
}

static void slot_finish(struct context *context, void *object) {
	for (int unit = 0; unit < REVERB_UNITS; unit++) {
		context->units[unit] = context->units[unit] == object ? NULL : context->units[unit];
	}
	context_change(context, CHANGE_REVERBS | CHANGE_SOURCES);
}

// A slot takes a copy of an effect, and does not follow its later changes.
static ALenum load_effect(const struct context *context, struct slot *slot, struct values values) {
	double name;
	ALenum error = values_read(values, 1, &name);
	const struct effect *effect = names_find(&context->device->effects, value_name(name));
	if (error || (name != 0 && !effect)) {
		return error ? error : AL_INVALID_VALUE;
	}
	slot->effect = effect ? *effect : (struct effect){AL_EFFECT_NULL};
	slot->effect_name = value_name(name);
	return AL_NO_ERROR;
}

static ALenum slot_set(struct context *context, void *object, ALenum name, struct values values) {
	context_change(context, CHANGE_REVERBS | CHANGE_SOURCES);
	return name == AL_EFFECTSLOT_EFFECT ? load_effect(context, object, values)
					    : property_set(slot_properties, object, name, values);
}

static ALenum slot_get(struct context *context, void *object, ALenum name, struct values values) {
	(void)context;
	const struct slot *slot = object;
	return name == AL_EFFECTSLOT_EFFECT ? value_write(values, slot->effect_name)
					    : property_get(slot_properties, slot, name, values);
}

const struct kind slot_kind = {
	sizeof(struct slot), false,       slot_names, slot_limit, slot_init,
	slot_is_in_use,      slot_finish, slot_set,   slot_get,
};
