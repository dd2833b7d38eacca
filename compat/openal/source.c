#include "compat/openal/source.h"

#include <math.h>
#include <stdlib.h>

#include "compat/openal/effects.h"
#include "compat/openal/formats.h"
#include "compat/openal/listener.h"
#include "compat/openal/playback.h"
#include "compat/openal/queue.h"

#define OF(member) MEMBER(struct source, member)

// Those that games set on every frame come first.
static const struct property properties[] = {
	{AL_POSITION, OF(position), FINITE},
	{AL_VELOCITY, OF(velocity), FINITE},
	{AL_GAIN, OF(gain), 0, INFINITY, 1},
	{AL_PITCH, OF(pitch), 0, INFINITY, 1},
	{AL_DIRECTION, OF(direction), FINITE},
	{AL_LOOPING, OF(looping), BOOLEAN(false)},
	{AL_SOURCE_RELATIVE, OF(relative), BOOLEAN(false)},
	{AL_REFERENCE_DISTANCE, OF(reference_distance), 0, INFINITY, 1},
	{AL_MAX_DISTANCE, OF(max_distance), 0, INFINITY, FLT_MAX},
	{AL_ROLLOFF_FACTOR, OF(rolloff), 0, INFINITY, 1},
	{AL_MIN_GAIN, OF(min_gain), 0, INFINITY, 0},
	{AL_MAX_GAIN, OF(max_gain), 0, INFINITY, 1},
	{AL_CONE_INNER_ANGLE, OF(cone_inner), 0, 360, 360},
	{AL_CONE_OUTER_ANGLE, OF(cone_outer), 0, 360, 360},
	{AL_CONE_OUTER_GAIN, OF(cone_gain), 0, 1, 0},
	{AL_CONE_OUTER_GAINHF, OF(cone_gain_hf), 0, 1, 1},
	{AL_DOPPLER_FACTOR, OF(doppler), 0, 1, 1},
	{AL_AIR_ABSORPTION_FACTOR, OF(air_absorption), 0, 10, 0},
	{AL_ROOM_ROLLOFF_FACTOR, OF(room_rolloff), 0, 10, 0},
	{AL_DIRECT_FILTER_GAINHF_AUTO, OF(direct_hf_auto), BOOLEAN(true)},
	{AL_AUXILIARY_SEND_FILTER_GAIN_AUTO, OF(send_gain_auto), BOOLEAN(true)},
	{AL_AUXILIARY_SEND_FILTER_GAINHF_AUTO, OF(send_hf_auto), BOOLEAN(true)},
	{AL_DISTANCE_MODEL, OF(distance_model), 0, AL_EXPONENT_DISTANCE_CLAMPED,
	 AL_INVERSE_DISTANCE_CLAMPED, true},
	{AL_SOURCE_RADIUS, OF(radius), 0, FLT_MAX, 0},
	{AL_DIRECT_CHANNELS_SOFT, OF(direct_channels), BOOLEAN(false)},
	{AL_SOURCE_SPATIALIZE_SOFT, OF(spatialize), AL_FALSE, AL_AUTO_SOFT, AL_AUTO_SOFT, true},
	{AL_SOURCE_RESAMPLER_SOFT, OF(resampler), 0, 0, 0, true},
	{0},
};

static struct names *names_of(struct context *context) {
	return &context->sources;
}

static ALuint limit(const struct context *context) {
	return (ALuint)context->setup.voices;
}

static void init(void *object, ALuint name) {
	struct source *source = object;
	*source = (struct source){name, AL_INITIAL, AL_UNDETERMINED, .direct = no_filter,
				  .send = no_filter};
	list_init(&source->changed);
	properties_init(properties, source);
}

static void clear_queue(struct context *context, struct source *source) {
	while (source->queue.count) {
		queue_pop(context, source);
	}
}

static void set_slot(struct source *source, struct slot *slot) {
	if (source->slot) {
		source->slot->users--;
	}
	if ((source->slot = slot)) {
		slot->users++;
	}
}

static void finish(struct context *context, void *object) {
	struct source *source = object;
	playback_stop(context, source);
	clear_queue(context, source);
	set_slot(source, NULL);
	list_remove(&source->changed);
	free(source->queue.entries);
}

static ALenum set_buffer(struct context *context, struct source *source, ALuint name) {
	struct buffer *buffer = names_find(&context->device->buffers, name);
	if (name && !buffer) {
		return AL_INVALID_VALUE;
	}
	playback_refresh(context, source);
	if (source_is_active(source)) {
		return AL_INVALID_OPERATION;
	}
	if (!queue_reserve(&source->queue, 1)) {
		return AL_OUT_OF_MEMORY;
	}
	clear_queue(context, source);
	source->type = buffer ? AL_STATIC : AL_UNDETERMINED;
	if (buffer) {
		queue_push(&source->queue, buffer);
		source_change(context, source); // so that it is loaded before it is played
	}
	return AL_NO_ERROR;
}

// A source takes a copy of a filter, and does not follow its later changes.
static ALenum copy_filter(const struct context *context, double name, struct filter *copy) {
	const struct filter *filter =
		name != 0 ? names_find(&context->device->filters, value_name(name)) : &no_filter;
	if (!filter) {
		return AL_INVALID_VALUE;
	}
	*copy = *filter;
	return AL_NO_ERROR;
}

static ALenum set_send(struct context *context, struct source *source, const double numbers[3]) {
	struct slot *slot = names_find(&context->slots, value_name(numbers[0]));
	if ((numbers[0] != 0 && !slot) ||
	    value_name(numbers[1]) >= (ALuint)context->device->sends ||
	    copy_filter(context, numbers[2], &source->send)) {
		return AL_INVALID_VALUE;
	}
	set_slot(source, slot);
	return AL_NO_ERROR;
}

static ALenum set_one(struct context *context, struct source *source, ALenum name,
		      struct values values) {
	double numbers[3];
	ALenum error;
	switch (name) {
	case AL_BUFFER:
		error = values_read(values, 1, numbers);
		return error ? error : set_buffer(context, source, value_name(numbers[0]));
	case AL_SEC_OFFSET:
	case AL_SAMPLE_OFFSET:
	case AL_BYTE_OFFSET:
		error = values_read(values, 1, numbers);
		return error ? error : playback_seek(context, source, name, numbers[0]);
	case AL_DIRECT_FILTER:
		error = values_read(values, 1, numbers);
		return error ? error : copy_filter(context, numbers[0], &source->direct);
	case AL_AUXILIARY_SEND_FILTER:
		error = values_read(values, 3, numbers);
		return error ? error : set_send(context, source, numbers);
	case AL_DISTANCE_MODEL:
		if (!values_read(values, 1, numbers) && !is_distance_model(numbers[0])) {
			return AL_INVALID_VALUE;
		}
		break;
	case AL_PITCH:
	case AL_LOOPING:
		playback_refresh(context, source); // up to here it ran with the old value
		break;
	case AL_SOURCE_STATE:
	case AL_SOURCE_TYPE:
	case AL_BUFFERS_QUEUED:
	case AL_BUFFERS_PROCESSED:
	case AL_SAMPLE_OFFSET_LATENCY_SOFT:
	case AL_SEC_OFFSET_LATENCY_SOFT:
		return AL_INVALID_OPERATION;
	default:
		break;
	}
	return property_set(properties, source, name, values);
}

static ALenum set(struct context *context, void *object, ALenum name, struct values values) {
	ALenum error = set_one(context, object, name, values);
	if (!error && source_is_active(object)) {
		source_change(context, object);
	}
	return error;
}

static ALenum get(struct context *context, void *object, ALenum name, struct values values) {
	struct source *source = object;
	const struct queue *queue = &source->queue;
	switch (name) {
	case AL_SOURCE_STATE:
		playback_refresh(context, source);
		return value_write(values, source->state);
	case AL_BUFFERS_PROCESSED:
		return value_write(values, (double)playback_processed(context, source));
	case AL_BUFFERS_QUEUED:
		return value_write(values, (double)queue->count);
	case AL_SOURCE_TYPE:
		return value_write(values, source->type);
	case AL_BUFFER:
		return value_write(values, source->type == AL_STATIC
						   ? queue->entries[queue->head].buffer->name
						   : 0);
	case AL_SEC_OFFSET:
	case AL_SAMPLE_OFFSET:
	case AL_BYTE_OFFSET:
		return value_write(values, playback_offset(context, source, name));
	// An offset is the one being heard, so no latency is left to add.
	case AL_SEC_OFFSET_LATENCY_SOFT:
		return values_write(values, 2,
				    (double[]){playback_offset(context, source, AL_SEC_OFFSET), 0});
	case AL_SAMPLE_OFFSET_LATENCY_SOFT:
		return values_write(
			values, 2,
			(double[]){playback_offset(context, source, AL_SAMPLE_OFFSET) * 0x1p32, 0});
	case AL_SEC_LENGTH_SOFT:
		return value_write(values, playback_length(source, AL_SEC_OFFSET));
	case AL_SAMPLE_LENGTH_SOFT:
		return value_write(values, playback_length(source, AL_SAMPLE_OFFSET));
	case AL_BYTE_LENGTH_SOFT:
		return value_write(values, playback_length(source, AL_BYTE_OFFSET));
	default:
		return property_get(properties, source, name, values);
	}
}

const struct kind source_kind = {
	sizeof(struct source), false, names_of, limit, init, NULL, finish, set, get,
};

// Acts on all of the sources, or on none.
static void act(void (*action)(struct context *, struct source *), ALsizei count,
		const ALuint *names) {
	struct context *context = context_enter();
	if (!context) {
		return;
	}
	ALenum error = count < 0 || (count && !names) ? AL_INVALID_VALUE : AL_NO_ERROR;
	for (ALsizei i = 0; !error && i < count; i++) {
		error = names_find(&context->sources, names[i]) ? AL_NO_ERROR : AL_INVALID_NAME;
	}
	for (ALsizei i = 0; !error && i < count; i++) {
		struct source *source = names_find(&context->sources, names[i]);
		action(context, source);
		source->starts_with_others |=
			count > 1 && source->state == AL_PLAYING && !source->voice;
	}
	context_leave(context, error);
}

#define ACTION(Verb, action) \
	void alSource##Verb(ALuint source) { \
		act(action, 1, &source); \
	} \
	void alSource##Verb##v(ALsizei n, const ALuint *sources) { \
		act(action, n, sources); \
	}

ACTION(Play, playback_play)
ACTION(Pause, playback_pause)
ACTION(Stop, playback_stop)
ACTION(Rewind, playback_rewind)

static bool formats_match(const struct buffer *a, const struct buffer *b) {
	return a->rate == b->rate && a->format->encoding == b->format->encoding &&
	       a->format->channels == b->format->channels &&
	       a->format->is_rear == b->format->is_rear;
}

static ALenum enqueue(struct context *context, struct source *source, size_t count,
		      const ALuint *names) {
	if (source->type == AL_STATIC) {
		return AL_INVALID_OPERATION;
	}
	// A source that has run dry must be seen to have stopped before it has more.
	playback_refresh(context, source);
	const struct buffer *model = source->queue.model;
	for (size_t i = 0; i < count; i++) {
		const struct buffer *buffer = names_find(&context->device->buffers, names[i]);
		if (names[i] && !buffer) {
			return AL_INVALID_NAME;
		}
		if (buffer && buffer->pcm.frames) {
			if (model && !formats_match(model, buffer)) {
				return AL_INVALID_OPERATION;
			}
			model = buffer;
		}
	}
	if (!queue_reserve(&source->queue, count)) {
		return AL_OUT_OF_MEMORY;
	}
	for (size_t i = 0; i < count; i++) {
		queue_push(&source->queue, names_find(&context->device->buffers, names[i]));
	}
	source->type = AL_STREAMING;
	return AL_NO_ERROR;
}

static ALenum unqueue(struct context *context, struct source *source, size_t count, ALuint *names) {
	if (count > playback_processed(context, source)) {
		return AL_INVALID_VALUE;
	}
	for (size_t i = 0; i < count; i++) {
		names[i] = queue_pop(context, source);
	}
	if (source_is_active(source) && !source->queue.model) {
		playback_stop(context, source); // what is queued next may have another format
	}
	return AL_NO_ERROR;
}

// One of `added` and `removed` is given.
static void change_queue(ALuint name, ALsizei count, const ALuint *added, ALuint *removed) {
	struct context *context = count ? context_enter() : NULL;
	if (!context) {
		return;
	}
	struct source *source = names_find(&context->sources, name);
	ALenum error = count < 0 || !(added || removed) ? AL_INVALID_VALUE
		       : !source                        ? AL_INVALID_NAME
		       : added                          ? enqueue(context, source, count, added)
							: unqueue(context, source, count, removed);
	if (!error && source_is_active(source)) {
		source_change(context, source);
	}
	context_leave(context, error);
}

void alSourceQueueBuffers(ALuint source, ALsizei nb, const ALuint *buffers) {
	change_queue(source, nb, buffers, NULL);
}

void alSourceUnqueueBuffers(ALuint source, ALsizei nb, ALuint *buffers) {
	change_queue(source, nb, NULL, buffers);
}
