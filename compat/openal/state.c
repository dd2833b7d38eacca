#include "compat/openal/state.h"

pthread_mutex_t state_mutex = PTHREAD_MUTEX_INITIALIZER;
struct list devices = {&devices, &devices};
struct context *process_context;

// Another thread may destroy it, so it is looked up before each use.
static _Thread_local struct context *own_context;

struct context *context_find(const void *pointer) {
	list_for_each(link, &devices) {
		const struct device *device = CONTAINER_OF(link, struct device, link);
		for (unsigned i = 0; pointer && i < CONTEXTS_MAX; i++) {
			if (device->contexts[i] == pointer) {
				return device->contexts[i];
			}
		}
	}
	return NULL;
}

struct device *device_find(const void *pointer) {
	list_for_each(link, &devices) {
		if (CONTAINER_OF(link, struct device, link) == pointer) {
			return CONTAINER_OF(link, struct device, link);
		}
	}
	return NULL;
}

struct context *thread_context(void) {
	return own_context ? own_context = context_find(own_context) : NULL;
}

void thread_context_set(struct context *context) {
	own_context = context;
}

struct context *context_enter(void) {
	pthread_mutex_lock(&state_mutex);
	struct context *context = thread_context();
	context = context ? context : process_context;
	if (!context) {
		pthread_mutex_unlock(&state_mutex);
	}
	return context;
}

void context_leave(struct context *context, ALenum error) {
	context->error = context->error ? context->error : error;
	pthread_mutex_unlock(&state_mutex);
}

void context_change(struct context *context, unsigned changes) {
	context->changes |= changes;
	session_send(context->session);
}

void source_change(struct context *context, struct source *source) {
	if (list_empty(&source->changed)) {
		list_append(&context->changed_sources, &source->changed);
	}
	session_send(context->session);
}
