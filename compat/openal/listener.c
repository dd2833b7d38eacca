#include "compat/openal/listener.h"

#include <string.h>

#define OF(member) MEMBER(struct listener, member)

static const struct property properties[] = {
	{AL_POSITION, OF(position), FINITE},
	{AL_ORIENTATION, OF(orientation), FINITE},
	{AL_VELOCITY, OF(velocity), FINITE},
	{AL_GAIN, OF(gain), 0, FLT_MAX, 1},
	{AL_METERS_PER_UNIT, OF(metres_per_unit), FLT_MIN, FLT_MAX, 1},
	{0},
};

static const struct property globals[] = {
	{AL_DOPPLER_FACTOR, OF(doppler_factor), 0, FLT_MAX, 1},
	{AL_DOPPLER_VELOCITY, OF(doppler_velocity), 0, FLT_MAX, 1},
	{AL_SPEED_OF_SOUND, OF(speed_of_sound), FLT_TRUE_MIN, FLT_MAX, 343.3F},
	{0},
};

void listener_init(struct listener *listener) {
	properties_init(properties, listener);
	properties_init(globals, listener);
	memcpy(listener->orientation, (float[]){0, 0, -1, 0, 1, 0}, sizeof(listener->orientation));
	listener->distance_model = AL_INVERSE_DISTANCE_CLAMPED;
}

bool is_distance_model(double number) {
	return number == AL_NONE ||
	       (number >= AL_INVERSE_DISTANCE && number <= AL_EXPONENT_DISTANCE_CLAMPED);
}

// Many games set all of the listener on every frame, whether it has changed or not.
static ALenum set(struct context *context, const struct property *table, ALenum name,
		  struct values values) {
	double before[VALUES_MAX] = {0}, after[VALUES_MAX] = {0};
	property_get(table, &context->listener, name, (struct values){before, VALUE_DOUBLE});
	ALenum error = property_set(table, &context->listener, name, values);
	property_get(table, &context->listener, name, (struct values){after, VALUE_DOUBLE});
	for (int i = 0; i < VALUES_MAX; i++) {
		if (before[i] != after[i]) {
			context_change(context, name == AL_GAIN ? CHANGE_MASTER : CHANGE_LISTENER);
		}
	}
	return error;
}

ALenum listener_set(struct context *context, ALenum name, struct values values) {
	return set(context, properties, name, values);
}

ALenum listener_get(struct context *context, ALenum name, struct values values) {
	return property_get(properties, &context->listener, name, values);
}

ALenum global_get(struct context *context, ALenum name, struct values values) {
	switch (name) {
	case AL_DISTANCE_MODEL:
		return value_write(values, context->listener.distance_model);
	case AL_DEFERRED_UPDATES_SOFT:
		return value_write(values, context->defers);
	case AL_GAIN_LIMIT_SOFT:
		return value_write(values, GAIN_LIMIT);
	case AL_NUM_RESAMPLERS_SOFT:
		return value_write(values, 1);
	case AL_DEFAULT_RESAMPLER_SOFT:
		return value_write(values, 0);
	default:
		return property_get(globals, &context->listener, name, values);
	}
}

static void set_global(ALenum name, float value) {
	struct context *context = context_enter();
	if (context) {
		context_leave(context,
			      set(context, globals, name, (struct values){&value, VALUE_FLOAT}));
	}
}

void alDopplerFactor(ALfloat value) {
	set_global(AL_DOPPLER_FACTOR, value);
}

void alDopplerVelocity(ALfloat value) {
	set_global(AL_DOPPLER_VELOCITY, value);
}

void alSpeedOfSound(ALfloat value) {
	set_global(AL_SPEED_OF_SOUND, value);
}

void alDistanceModel(ALenum distanceModel) {
	struct context *context = context_enter();
	if (!context) {
		return;
	}
	bool is_valid = is_distance_model(distanceModel);
	if (is_valid && distanceModel != context->listener.distance_model) {
		context->listener.distance_model = distanceModel;
		context_change(context, CHANGE_SOURCES);
	}
	context_leave(context, is_valid ? AL_NO_ERROR : AL_INVALID_VALUE);
}

static void enable(ALenum capability, bool is_on) {
	struct context *context = context_enter();
	if (!context) {
		return;
	}
	bool is_valid = capability == AL_SOURCE_DISTANCE_MODEL;
	if (is_valid) {
		context->listener.sources_have_models = is_on;
		context_change(context, CHANGE_SOURCES);
	}
	context_leave(context, is_valid ? AL_NO_ERROR : AL_INVALID_VALUE);
}

void alEnable(ALenum capability) {
	enable(capability, true);
}

void alDisable(ALenum capability) {
	enable(capability, false);
}

ALboolean alIsEnabled(ALenum capability) {
	struct context *context = context_enter();
	if (!context) {
		return AL_FALSE;
	}
	bool is_valid = capability == AL_SOURCE_DISTANCE_MODEL;
	bool is_on = is_valid && context->listener.sources_have_models;
	context_leave(context, is_valid ? AL_NO_ERROR : AL_INVALID_VALUE);
	return (ALboolean)is_on;
}

ALenum alGetError(void) {
	struct context *context = context_enter();
	if (!context) {
		return AL_INVALID_OPERATION;
	}
	ALenum error = context->error;
	context->error = AL_NO_ERROR;
	context_leave(context, AL_NO_ERROR);
	return error;
}
