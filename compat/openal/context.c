#include "compat/openal/context.h"

#include <stdlib.h>

#include "compat/openal/buffer.h"
#include "compat/openal/connection.h"
#include "compat/openal/effects.h"
#include "compat/openal/listener.h"
#include "compat/openal/playback.h"
#include "compat/openal/source.h"

#define SOURCES_MIN 256
#define SOURCES_MAX 1024
#define SENDS_MAX 1

// Held, before the state's lock, by the calls that connect or destroy. They release the state's
// while they wait, and this keeps their device and contexts from going meanwhile.
static pthread_mutex_t setup_mutex = PTHREAD_MUTEX_INITIALIZER;
static ALCenum error_without_device;

static void lock(void) {
	pthread_mutex_lock(&state_mutex);
}

static void unlock(void) {
	pthread_mutex_unlock(&state_mutex);
}

static void begin_setup(void) {
	pthread_mutex_lock(&setup_mutex);
	lock();
}

static void end_setup(void) {
	unlock();
	pthread_mutex_unlock(&setup_mutex);
}

void device_fail(struct device *device, ALCenum error) {
	*(device ? &device->error : &error_without_device) = error;
}

static struct device *check_device(const ALCdevice *pointer) {
	struct device *device = device_find(pointer);
	if (!device) {
		device_fail(NULL, ALC_INVALID_DEVICE);
	}
	return device;
}

static struct context *check_context(const ALCcontext *pointer) {
	struct context *context = context_find(pointer);
	if (!context) {
		device_fail(NULL, ALC_INVALID_CONTEXT);
	}
	return context;
}

ALCenum alcGetError(ALCdevice *device) {
	lock();
	struct device *own = device_find(device);
	ALCenum error = own ? own->error : error_without_device;
	device_fail(own, ALC_NO_ERROR);
	unlock();
	return error;
}

// Gives it a client as its device now wants, unless it has one.
static bool connect_context(struct context *context) {
	struct client_setup setup = context->device->setup;
	if (context->session && setup.voices == context->setup.voices &&
	    setup.wants_hrtf == context->setup.wants_hrtf) {
		return true;
	}
	unlock();
	bool is_open = connection_open(context, setup);
	lock();
	return is_open;
}

static struct context *make_context(struct device *device) {
	struct context *context = calloc(1, sizeof(*context));
	if (!context) {
		return NULL;
	}
	context->device = device;
	context->index = CONTEXTS_MAX;
	listener_init(&context->listener);
	list_init(&context->changed_sources);
	if (!connect_context(context)) {
		free(context);
		return NULL;
	}
	return context;
}

static void delete_all(const struct kind *kind, struct context *context, struct names *names) {
	for (ALuint name = 1; name <= names->room; name++) {
		if (names_find(names, name)) {
			if (kind->finish) {
				kind->finish(context, names_find(names, name));
			}
			names_remove(names, name);
		}
	}
	names_finish(names);
	*names = (struct names){0};
}

static void destroy_context(struct context *context) {
	delete_all(&source_kind, context, &context->sources);
	delete_all(&slot_kind, context, &context->slots);
	connection_forget(context);
	ffsnd_set_event_handler(context_handle(context), NULL, NULL);
	if (context->index < CONTEXTS_MAX) {
		context->device->contexts[context->index] = NULL;
	}
	process_context = process_context == context ? NULL : process_context;
	unlock();
	session_close(context->session);
	lock();
	free(context);
}

// Any name opens the one device, since a game may have saved that of another library's.
ALCdevice *alcOpenDevice(const ALCchar *devicename) {
	(void)devicename;
	struct device *device = malloc(sizeof(*device));
	begin_setup();
	if (device) {
		*device = (struct device){
			.stereo_sources = 1, .sends = SENDS_MAX, .setup = {SOURCES_MIN}};
		device->spare = make_context(device);
	}
	if (device && device->spare) {
		list_append(&devices, &device->link);
	} else {
		device_fail(NULL, device ? ALC_INVALID_VALUE : ALC_OUT_OF_MEMORY);
		free(device);
		device = NULL;
	}
	end_setup();
	return (ALCdevice *)device;
}

ALCboolean alcCloseDevice(ALCdevice *device) {
	begin_setup();
	struct device *own = check_device(device);
	bool is_valid = own;
	if (own) {
		for (int i = 0; i < CONTEXTS_MAX; i++) {
			if (own->contexts[i]) {
				destroy_context(own->contexts[i]);
			}
		}
		if (own->spare) {
			destroy_context(own->spare);
		}
		delete_all(&buffer_kind, NULL, &own->buffers);
		delete_all(&effect_kind, NULL, &own->effects);
		delete_all(&filter_kind, NULL, &own->filters);
		list_remove(&own->link);
		free(own);
	}
	end_setup();
	return (ALCboolean)is_valid;
}

static int clamp(int64_t value, int least, int most) {
	return value > most ? most : value > least ? (int)value : least;
}

// Attributes are hints, and the rate and the period are the daemon's.
static bool apply_attributes(struct device *device, const ALCint *attributes) {
	int mono = device->setup.voices - device->stereo_sources, stereo = device->stereo_sources;
	for (; attributes && attributes[0]; attributes += 2) {
		if (attributes[0] == ALC_MONO_SOURCES) {
			mono = clamp(attributes[1], 0, SOURCES_MAX);
		} else if (attributes[0] == ALC_STEREO_SOURCES) {
			stereo = clamp(attributes[1], 0, SOURCES_MAX);
			mono = mono == device->setup.voices - device->stereo_sources ? 0 : mono;
		} else if (attributes[0] == ALC_MAX_AUXILIARY_SENDS) {
			device->sends = clamp(attributes[1], 0, SENDS_MAX);
		} else if (attributes[0] == ALC_HRTF_SOFT) {
			device->setup.wants_hrtf = attributes[1] == ALC_TRUE;
			device->refuses_hrtf = attributes[1] == ALC_FALSE;
		}
	}
	// The sources that a context has already made must still fit.
	device->setup.voices = clamp(mono + stereo, device->setup.voices, SOURCES_MAX);
	device->stereo_sources = stereo;
	bool is_connected = !device->spare || connect_context(device->spare);
	for (int i = 0; i < CONTEXTS_MAX; i++) {
		is_connected &= !device->contexts[i] || connect_context(device->contexts[i]);
	}
	return is_connected;
}

static struct context *add_context(struct device *device, const ALCint *attributes) {
	unsigned index = 0;
	while (index < CONTEXTS_MAX && device->contexts[index]) {
		index++;
	}
	struct context *context = NULL;
	if (index < CONTEXTS_MAX) {
		apply_attributes(device,
				 attributes); // if that fails, the client that there is will do
		context = device->spare ? device->spare : make_context(device);
	}
	if (!context) {
		device_fail(device, ALC_INVALID_VALUE);
		return NULL;
	}
	device->spare = NULL;
	context->index = index;
	return device->contexts[index] = context;
}

ALCcontext *alcCreateContext(ALCdevice *device, const ALCint *attrlist) {
	begin_setup();
	struct device *own = check_device(device);
	struct context *context = own ? add_context(own, attrlist) : NULL;
	end_setup();
	return (ALCcontext *)context;
}

void alcDestroyContext(ALCcontext *context) {
	begin_setup();
	struct context *own = check_context(context);
	if (own) {
		destroy_context(own);
	}
	end_setup();
}

ALCboolean alcResetDeviceSOFT(ALCdevice *device, const ALCint *attribs) {
	begin_setup();
	struct device *own = check_device(device);
	bool is_reset = own && apply_attributes(own, attribs);
	if (own && !is_reset) {
		device_fail(own, ALC_INVALID_VALUE);
	}
	end_setup();
	return (ALCboolean)is_reset;
}

static void pause_device(ALCdevice *pointer, bool is_paused) {
	lock();
	struct device *device = check_device(pointer);
	for (int i = 0; device && i < CONTEXTS_MAX; i++) {
		if (device->contexts[i]) {
			FOR_EACH_SOURCE(source, device->contexts[i]) {
				playback_refresh(device->contexts[i], source);
			}
			context_change(device->contexts[i], CHANGE_MASTER);
		}
	}
	if (device) {
		device->is_paused = is_paused;
		if (device->spare) {
			context_change(device->spare, CHANGE_MASTER);
		}
	}
	unlock();
}

void alcDevicePauseSOFT(ALCdevice *device) {
	pause_device(device, true);
}

void alcDeviceResumeSOFT(ALCdevice *device) {
	pause_device(device, false);
}

static ALCboolean make_current(ALCcontext *pointer, bool is_for_thread) {
	lock();
	struct context *context = pointer ? check_context(pointer) : NULL;
	bool is_valid = context || !pointer;
	if (is_valid) {
		thread_context_set(is_for_thread ? context : NULL);
		process_context = is_for_thread ? process_context : context;
	}
	unlock();
	return (ALCboolean)is_valid;
}

ALCboolean alcMakeContextCurrent(ALCcontext *context) {
	return make_current(context, false);
}

ALCboolean alcSetThreadContext(ALCcontext *context) {
	return make_current(context, true);
}

ALCcontext *alcGetCurrentContext(void) {
	struct context *context = context_enter();
	if (context) {
		context_leave(context, AL_NO_ERROR);
	}
	return (ALCcontext *)context;
}

ALCcontext *alcGetThreadContext(void) {
	lock();
	struct context *context = thread_context();
	unlock();
	return (ALCcontext *)context;
}

ALCdevice *alcGetContextsDevice(ALCcontext *context) {
	lock();
	const struct context *own = check_context(context);
	struct device *device = own ? own->device : NULL;
	unlock();
	return (ALCdevice *)device;
}

static void suspend(ALCcontext *pointer, bool defers) {
	lock();
	struct context *context = check_context(pointer);
	if (context) {
		connection_defer(context, defers);
	}
	unlock();
}

void alcSuspendContext(ALCcontext *context) {
	suspend(context, true);
}

void alcProcessContext(ALCcontext *context) {
	suspend(context, false);
}

static void defer_current(bool defers) {
	struct context *context = context_enter();
	if (context) {
		connection_defer(context, defers);
		context_leave(context, AL_NO_ERROR);
	}
}

void alDeferUpdatesSOFT(void) {
	defer_current(true);
}

void alProcessUpdatesSOFT(void) {
	defer_current(false);
}
