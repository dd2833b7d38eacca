#include "compat/openal/connection.h"

#include <string.h>

#include "compat/openal/buffer.h"
#include "compat/openal/playback.h"
#include "compat/openal/queue.h"
#include "compat/openal/reverb.h"
#include "compat/openal/voice.h"

#define BATCH_MAX 256

static struct source *source_of(struct list *link) {
	return CONTAINER_OF(link, struct source, changed);
}

static bool plays_sound(const struct source *source) {
	return source->type == AL_STATIC && buffer_is_sound(source->queue.model);
}

// False until the daemon has been sent enough for the source to start.
static bool send_samples(struct context *context, struct source *source) {
	struct queue *queue = &source->queue;
	if (plays_sound(source)) {
		return buffer_load(context, queue->entries[queue->head].buffer);
	}
	if (source_is_active(source)) {
		queue_send(context, source);
	}
	return queue->is_open && (double)queue->sent > source->frame;
}

static bool lacks_samples(const struct source *source) {
	const struct queue *queue = &source->queue;
	return queue->is_open && (queue->sent < queue->end || queue->removals);
}

static void start(struct context *context, struct source *source) {
	const struct queue *queue = &source->queue;
	struct ffsnd_voice_options wanted, options;
	voice_describe(context, source, &wanted);
	source->sent = voice_defaults_assumed;
	voice_take_changes(&source->sent, &wanted, &options);
	bool is_sound = plays_sound(source);
	options.offset_frames = (int64_t)source->frame - (is_sound ? queue->first : queue->origin);
	struct sound_name sound = is_sound ? sound_name("buffer", queue->model->name)
					   : sound_name("source", source->name);
	int64_t voice = ffsnd_voice_play(context_handle(context), sound.text, &options);
	source->voice = voice > 0 ? voice : 0;
}

// False if the daemon still lacks a change.
static bool update(struct context *context, struct source *source) {
	// Pausing and looping decide whether the source ends, so they are not deferred.
	if (context->defers && source->sent.paused.value == voice_is_held(source) &&
	    source->sent.loop.value == (source->looping != 0)) {
		return false;
	}
	struct ffsnd_voice_options wanted, changes;
	voice_describe(context, source, &wanted);
	if (voice_take_changes(&source->sent, &wanted, &changes) &&
	    ffsnd_voice_set(context_handle(context), source->voice, &changes) < 0) {
		source->sent = (struct ffsnd_voice_options){0};
		return false;
	}
	return true;
}

// Those of alSourcePlayv() start on one frame, once the daemon has the samples of them all.
static void start_together(struct context *context, struct source **sources, size_t count) {
	ffsnd_batch_begin(context_handle(context));
	for (size_t i = 0; i < count; i++) {
		start(context, sources[i]);
	}
	bool is_sent = ffsnd_batch_end(context_handle(context), 0) >= 0;
	for (size_t i = 0; i < count; i++) {
		sources[i]->voice = is_sent ? sources[i]->voice : 0;
		sources[i]->starts_with_others = !is_sent;
		sources[i]->counted_ns = sources[0]->counted_ns; // in step without a daemon too
	}
}

static void send_sources(struct context *context) {
	struct source *group[BATCH_MAX];
	size_t group_size = 0;
	bool group_is_ready = true;
	list_for_each(link, &context->changed_sources) {
		struct source *source = source_of(link);
		bool is_done = true;
		bool has_samples = source->queue.model && send_samples(context, source);
		if (!source->queue.model || !source_is_active(source)) {
			// There is no voice to tell.
		} else if (source->voice) {
			is_done = update(context, source);
		} else if (source->starts_with_others && group_size < BATCH_MAX) {
			group[group_size++] = source;
			group_is_ready &= has_samples;
			is_done = false;
		} else {
			if (has_samples) {
				start(context, source);
			}
			is_done = source->voice;
		}
		if (is_done && !lacks_samples(source)) {
			list_remove(link);
		}
	}
	if (group_size && group_is_ready) {
		start_together(context, group, group_size);
	}
}

static bool send_master(const struct context *context) {
	float gain = context->listener.gain;
	struct ffsnd_bus_options options = {
		.size = sizeof(options),
		.gain = ffsnd_float(gain < GAIN_LIMIT ? gain : GAIN_LIMIT),
		.paused = ffsnd_bool(context->device->is_paused),
	};
	return ffsnd_bus_set(context_handle(context), FFSND_BUS_MASTER, &options) >= 0;
}

static bool send_listener(const struct context *context) {
	struct ffsnd_listener_options options = voice_describe_listener(&context->listener);
	return ffsnd_listener_set(context_handle(context), &options) >= 0;
}

// What the library has no room for stays marked, and is tried again when the daemon has read more.
static void send_changes(void *user) {
	struct context *context = user;
	if (!context->is_online) {
		return;
	}
	unsigned due = context->defers ? context->changes & CHANGE_MASTER : context->changes;
	if (due & CHANGE_MASTER && send_master(context)) {
		context->changes &= ~CHANGE_MASTER;
	}
	if (due & CHANGE_LISTENER && send_listener(context)) {
		context->changes &= ~CHANGE_LISTENER;
	}
	if (due & CHANGE_SOURCES) {
		context->changes &= ~CHANGE_SOURCES;
		FOR_EACH_SOURCE(source, context) {
			if (source_is_active(source) && list_empty(&source->changed)) {
				list_append(&context->changed_sources, &source->changed);
			}
		}
	}
	send_sources(context);
	if (context->changes & CHANGE_REVERBS && !context->defers && reverbs_send(context)) {
		context->changes &= ~CHANGE_REVERBS;
	}
}

void connection_defer(struct context *context, bool defers) {
	if (defers == context->defers) {
		return;
	}
	// All that was deferred goes out together, and what came before it is not held back.
	context->defers = false;
	if (context->changes || !list_empty(&context->changed_sources)) {
		send_changes(context);
		session_send(context->session);
	}
	context->defers = defers;
}

// Each is loaded again when it is next played.
static void unload_buffers(struct context *context) {
	const struct names *buffers = &context->device->buffers;
	for (ALuint name = 1; context->index < CONTEXTS_MAX && name <= buffers->room; name++) {
		if (names_find(buffers, name)) {
			buffer_unload(context, names_find(buffers, name));
		}
	}
}

// The library would load every sound again before it sent our starts, and could not start them
// where they should be by now. So it is left nothing to restore.
void connection_forget(struct context *context) {
	context->is_online = false;
	ffsnd_voice_stop_many(context_handle(context), &(struct ffsnd_target){.all = true}, NULL);
	FOR_EACH_SOURCE(source, context) {
		source->voice = 0;
		queue_close(context, source);
	}
	unload_buffers(context);
}

static void go_online(struct context *context) {
	playback_refresh_all(context);
	context->is_online = true;
	context_change(context, CHANGE_LISTENER | CHANGE_MASTER | CHANGE_REVERBS | CHANGE_SOURCES);
	bool defers = context->defers;
	context->defers = false;
	send_changes(context);
	context->defers = defers;
}

static void on_event(void *user, const struct ffsnd_event *event) {
	struct context *context = user;
	if (!context->session) {
		return;
	}
	if (event->type == FFSND_EVENT_DISCONNECTED) {
		connection_forget(context);
	} else if (event->type == FFSND_EVENT_RECONNECTED) {
		go_online(context);
	} else if (event->error == FFSND_ERROR_LIMIT && strcmp(event->method, "sound.load") == 0) {
		unload_buffers(context); // the daemon's memory is full of all that was ever played
	} else if (event->type == FFSND_EVENT_VOICE_ENDED && event->reason != FFSND_REASON_LOST &&
		   event->reason != FFSND_REASON_STOPPED) {
		FOR_EACH_SOURCE(source, context) {
			// One that was paused too late stays paused.
			if (source->voice == event->voice && source->state == AL_PLAYING) {
				playback_finish(context, source);
			}
		}
	}
}

bool connection_open(struct context *context, struct client_setup setup) {
	struct session *session = session_open(&(struct session_options){
		.voices = setup.voices,
		.layout = setup.wants_hrtf ? "headphones" : NULL,
		.forget_sets = true,
		.on_event = on_event,
		.before_send = send_changes,
		.user = context,
		.lock = &state_mutex,
	});
	if (!session) {
		return false;
	}
	struct ffsnd_hello_result hello = {sizeof(hello)};
	bool is_online = ffsnd_hello(session_lock(session), &hello) >= 0;
	struct session *old = context->session;
	if (old) {
		connection_forget(context);
		ffsnd_set_event_handler(session_handle(old), NULL, NULL);
	}
	context->session = session;
	context->setup = setup;
	memset(context->unit_is_on, 0, sizeof(context->unit_is_on));
	if (is_online) {
		context->device->rate = hello.rate;
		context->device->has_hrtf = strcmp(hello.layout, "headphones") == 0;
		go_online(context);
	}
	session_unlock(session);
	session_close(old);
	return true;
}
