#include "compat/openal/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "compat/common/log.h"
#include "compat/openal/formats.h"

// A sound is cheaper to mix, but is heard only when all of it is prepared. A queue starts at once.
#define QUICK_SAMPLES_MAX ((size_t)1 << 19)
// Within the daemon's limits for a sound.
#define RATE_MIN 1000
#define RATE_MAX 384000
#define SOUND_SECONDS_MAX 290
#define SOUND_BYTES_MAX ((size_t)60 << 20)

struct sound_name sound_name(const char *noun, ALuint name) {
	struct sound_name sound;
	snprintf(sound.text, sizeof(sound.text), "%s-%u", noun, name);
	return sound;
}

int buffer_daemon_rate(const struct buffer *buffer) {
	return buffer->rate < RATE_MIN   ? RATE_MIN
	       : buffer->rate > RATE_MAX ? RATE_MAX
					 : buffer->rate;
}

static bool fits_sound(const struct buffer *buffer) {
	return buffer->pcm.frames <= (size_t)SOUND_SECONDS_MAX * buffer_daemon_rate(buffer) &&
	       buffer->pcm.frames * buffer->pcm.frame_size <= SOUND_BYTES_MAX;
}

static bool has_loop_points(const struct buffer *buffer) {
	return buffer->loop_start > 0 || (size_t)buffer->loop_end < buffer->pcm.frames;
}

bool buffer_is_sound(const struct buffer *buffer) {
	return fits_sound(buffer) &&
	       (has_loop_points(buffer) ||
		buffer->pcm.frames * buffer->pcm.channels <= QUICK_SAMPLES_MAX);
}

bool buffer_load(struct context *context, struct buffer *buffer) {
	uint32_t bit = UINT32_C(1) << context->index;
	if (buffer->loaded & bit) {
		return true;
	}
	struct ffsnd_sound_options options = {
		.size = sizeof(options),
		.raw_format = buffer->pcm.format,
		.raw_rate = buffer_daemon_rate(buffer),
		.raw_channels = (int)buffer->pcm.channels,
		.loop_start = {buffer->loop_start, has_loop_points(buffer)},
		.loop_end = {buffer->loop_end, has_loop_points(buffer)},
		.background = true,
	};
	if (ffsnd_sound_load_data(context_handle(context), sound_name("buffer", buffer->name).text,
				  buffer->pcm.samples, buffer->pcm.frames * buffer->pcm.frame_size,
				  &options, NULL) < 0) {
		return false;
	}
	buffer->loaded |= bit;
	return true;
}

void buffer_unload(struct context *context, struct buffer *buffer) {
	uint32_t bit = UINT32_C(1) << context->index;
	if (buffer->loaded & bit) {
		buffer->loaded &= ~bit;
		ffsnd_sound_unload(context_handle(context),
				   sound_name("buffer", buffer->name).text);
		session_send(context->session);
	}
}

static void unload_everywhere(const struct device *device, struct buffer *buffer) {
	for (unsigned i = 0; buffer->loaded && i < CONTEXTS_MAX; i++) {
		if (device->contexts[i]) {
			buffer_unload(device->contexts[i], buffer);
		}
	}
}

static struct names *names_of(struct context *context) {
	return &context->device->buffers;
}

static void init(void *object, ALuint name) {
	*(struct buffer *)object = (struct buffer){name, .format = format_find(AL_FORMAT_MONO8)};
}

static bool is_in_use(const void *object) {
	return ((const struct buffer *)object)->users;
}

static void finish(struct context *context, void *object) {
	struct buffer *buffer = object;
	if (context) {
		unload_everywhere(context->device, buffer);
	}
	free(buffer->pcm.samples);
}

static ALenum set(struct context *context, void *object, ALenum name, struct values values) {
	struct buffer *buffer = object;
	double points[2];
	ALenum error =
		name == AL_LOOP_POINTS_SOFT ? values_read(values, 2, points) : AL_INVALID_ENUM;
	if (error || buffer->users) {
		return error ? error : AL_INVALID_OPERATION;
	}
	if (!(points[0] >= 0 && points[0] + 1 <= points[1] &&
	      points[1] <= (double)buffer->pcm.frames)) {
		return AL_INVALID_VALUE;
	}
	unload_everywhere(context->device, buffer);
	buffer->loop_start = (int)points[0];
	buffer->loop_end = (int)points[1];
	if (has_loop_points(buffer) && !fits_sound(buffer)) {
		log_once("OpenAL: a buffer this long loops as a whole, without its loop points");
		buffer->loop_start = 0;
		buffer->loop_end = (int)buffer->pcm.frames;
	}
	return AL_NO_ERROR;
}

static ALenum get(struct context *context, void *object, ALenum name, struct values values) {
	(void)context;
	const struct buffer *buffer = object;
	double frame_size = format_frame_size(buffer->format);
	switch (name) {
	case AL_FREQUENCY:
		return value_write(values, buffer->rate);
	case AL_BITS:
		return value_write(values, 8 * frame_size / buffer->format->channels);
	case AL_CHANNELS:
		return value_write(values, buffer->format->channels);
	case AL_SIZE:
		return value_write(values, (double)buffer->pcm.frames * frame_size);
	case AL_LOOP_POINTS_SOFT:
		return values_write(values, 2, (double[]){buffer->loop_start, buffer->loop_end});
	default:
		return AL_INVALID_ENUM;
	}
}

const struct kind buffer_kind = {
	sizeof(struct buffer), true, names_of, NULL, init, is_in_use, finish, set, get,
};

void alBufferData(ALuint bid, ALenum format, const ALvoid *data, ALsizei size, ALsizei freq) {
	// Outside the lock, so that a loading thread does not hold up the game's frame.
	const struct format *found = format_find(format);
	struct pcm pcm = {0};
	ALenum error = size < 0 || freq < 1              ? AL_INVALID_VALUE
		       : !found                          ? AL_INVALID_ENUM
		       : size % format_frame_size(found) ? AL_INVALID_VALUE
		       : format_convert(found, data, size / format_frame_size(found), &pcm)
			       ? AL_NO_ERROR
			       : AL_OUT_OF_MEMORY;
	if (error == AL_INVALID_ENUM) {
		log_once("OpenAL: buffer format 0x%x is not supported", (unsigned)format);
	}
	void *unused = pcm.samples;
	struct context *context = context_enter();
	if (context) {
		struct buffer *buffer = names_find(&context->device->buffers, bid);
		error = !buffer         ? AL_INVALID_NAME
			: error         ? error
			: buffer->users ? AL_INVALID_OPERATION
					: 0;
		if (!error) {
			unload_everywhere(context->device, buffer);
			unused = buffer->pcm.samples;
			*buffer = (struct buffer){bid, 0, found, freq, pcm, 0, (int)pcm.frames};
		}
		context_leave(context, error);
	}
	free(unused);
}
