#include "server/state/sound.h"

#include "server/state/banks.h"
#include "server/state/stream.h"

// Giving more than this back to the system could hold the control thread up.
#define QUICK_FREE_BYTES (1 << 20)

struct waiter {
	struct list link;
	struct call *call;
	struct command *start; // NULL if the call wants the shape
};

struct sound *sound_create(struct server *server, const char *name, struct fault *fault) {
	size_t name_size = strlen(name) + 1;
	struct sound *sound = calloc(1, sizeof(*sound) + name_size);
	if (!sound) {
		fault_no_memory(fault);
		return NULL;
	}
	memcpy(sound->name, name, name_size);
	sound->item = (struct named){.name = sound->name, .names = 1, .drop = sound_drop};
	sound->server = server;
	sound->holds = 1;
	list_init(&sound->waiters);
	list_init(&sound->bank_link);
	return sound;
}

struct sound *sound_hold(struct sound *sound) {
	sound->holds++;
	return sound;
}

static void destroy_sample(void *sample) {
	sample_destroy(sample);
}

static void destroy(struct sound *sound) {
	if (sound->sample && sound->reserved > QUICK_FREE_BYTES) {
		job_dispose(sound->server, destroy_sample, sound->sample);
	} else if (sound->sample) {
		sample_destroy(sound->sample);
	}
	stream_destroy(sound->stream);
	budget_release(&sound->server->budget, sound->reserved);
	creating_call_release(&sound->item.creating_call);
	list_remove(&sound->bank_link);
	free(sound->path);
	free(sound);
}

void sound_release(struct sound *sound) {
	while (sound && --sound->holds == 0) {
		struct sound *previous = sound->previous;
		destroy(sound);
		sound = previous;
	}
}

void sound_drop(struct named *item) {
	struct sound *sound = sound_of(item);
	if (sound->stream) {
		stream_lose_name(sound);
	}
	sound_release(sound);
}

static void pack_shape(struct pack *result, const struct sample *sample) {
	const struct audio_shape *shape = sample_shape(sample);
	pack_unsigned(result, "rate", shape->rate);
	pack_unsigned(result, "channels", shape->channels.count);
	pack_unsigned(result, "frames", shape->frames);
	if (shape->loop.end) {
		pack_unsigned(result, "loop_start", shape->loop.start);
		pack_unsigned(result, "loop_end", shape->loop.end);
	} else {
		pack_nil(result, "loop_start");
		pack_nil(result, "loop_end");
	}
	if (warning_text(sample_warning(sample))) {
		pack_text(result, "warning", warning_text(sample_warning(sample)));
	}
}

static void serve(struct call *call, const struct sample *sample, struct command *start) {
	if (start) {
		start->mix.voice_play.sample = sample;
	} else {
		pack_shape(call_result(call), sample);
	}
}

void sound_finish(struct sound *sound, struct sample *sample, const struct fault *fault) {
	sound->state = sample ? SOUND_READY : SOUND_FAILED;
	sound->sample = sample;
	sound->reserved += sample ? sample_size(sample_shape(sample), sound->server->rate) : 0;
	list_for_each(link, &sound->waiters) {
		struct waiter waiter = *CONTAINER_OF(link, struct waiter, link);
		free(CONTAINER_OF(link, struct waiter, link));
		if (sample) {
			serve(waiter.call, sample, waiter.start);
		}
		if (waiter.start) {
			command_release(waiter.start);
		}
		call_resume(waiter.call, sample ? NULL : fault);
	}
	list_init(&sound->waiters);
}

struct sound *sound_find(struct call *call, const char *name) {
	struct named *item = names_find(call->client, NAME_OF_SOUND, name);
	return item ? sound_of(item) : banks_find(call->client, name, &call->fault);
}

static bool serve_when_ready(struct call *call, struct sound *sound, struct command *start) {
	if (sound->state == SOUND_READY) {
		serve(call, sound->sample, start);
		return true;
	}
	struct waiter *waiter = malloc(sizeof(*waiter));
	if (!waiter) {
		return fault_no_memory(&call->fault);
	}
	*waiter = (struct waiter){.call = call, .start = start ? command_hold(start) : NULL};
	list_append(&sound->waiters, &waiter->link);
	call_wait(call, start ? WAIT_FOR_DATA : WAIT_FOR_RESULT);
	return true;
}

bool sound_supply(struct call *call, struct sound *sound, struct command *start) {
	return serve_when_ready(call, sound, start);
}

bool sound_describe(struct call *call, struct sound *sound) {
	return serve_when_ready(call, sound, NULL);
}
