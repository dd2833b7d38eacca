// The sound.* methods.
#include <stdio.h>
#include <stdlib.h>

#include "server/methods/handlers.h"
#include "server/methods/stream.h"
#include "server/state/banks.h"
#include "server/state/job.h"
#include "server/state/sound_settings.h"
#include "server/state/waiters.h"
#include "server/state/writable.h"

struct load {
	struct job job;
	struct call *call;
	struct sound *sound;
	struct pcm_layout raw;
	struct load_request request;
	struct sample *sample;
};

// Bytes that a client sent are kept for traces, so they count towards the budget too.
static bool load_work(struct job *job, struct fault *fault) {
	struct load *load = CONTAINER_OF(job, struct load, job);
	const struct load_context *context = &job->engine->loading;
	if (!budget_reserve(context->budget, load->request.size, fault)) {
		return false;
	}
	load->sample = load_sample(context, &load->request, fault);
	if (!load->sample) {
		budget_release(context->budget, load->request.size);
	}
	return load->sample;
}

static bool answer_shape(struct call *call, struct command *unused, void *sound) {
	(void)unused;
	struct pack *result = call_result(call);
	const struct sample *sample = ((struct sound *)sound)->sample;
	const struct audio_shape *shape = sample_shape(sample);
	pack_unsigned(result, "rate", shape->rate);
	pack_unsigned(result, "channels", shape->channels.count);
	const struct writable *writable = ((struct sound *)sound)->writable;
	pack_unsigned(result, "frames", writable ? writable->pages.end : shape->frames);
	if (writable && writable->is_queue) {
		pack_unsigned(result, "first_frame", writable->pages.first);
		pack_unsigned(result, "buffers", writable->buffer_count);
	}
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
	return true;
}

static void give_name_back(struct client *client, struct sound *failed) {
	struct sound *previous = failed->previous;
	while (previous && previous->state == SOUND_FAILED) {
		previous = previous->previous;
	}
	if (names_find(&client->names, NAME_OF_SOUND, failed->name) != &failed->item) {
		return;
	}
	if (previous) {
		names_put(&client->names, NAME_OF_SOUND, &sound_hold(previous)->item,
			  &(struct fault){0});
	} else {
		names_remove(&client->names, NAME_OF_SOUND, &failed->item);
	}
}

static void load_free(struct load *load) {
	sound_release(load->sound);
	free(load);
}

static void load_done(struct job *job, const struct fault *fault) {
	struct load *load = CONTAINER_OF(job, struct load, job);
	struct sound *sound = load->sound;
	if (fault) {
		creating_call_release(&sound->item.creating_call);
		give_name_back(job->client, sound);
	} else {
		sound->reserved = load->request.size;
		sound_release(sound->previous);
		sound->previous = NULL;
	}
	sound->sample = load->sample;
	if (!fault) {
		answer_shape(load->call, NULL, sound);
	}
	// The load ends before the starts that wait for it, which is the order that a replay needs.
	call_resume(load->call, fault);
	sound_finish(sound, load->sample, fault);
	load_free(load);
}

static bool read_request(struct call *call, struct load *load) {
	const struct args *args = call->args;
	struct creating_call *creating_call = &load->sound->item.creating_call;
	if (!call_keep(call, creating_call) ||
	    !args_copy_path(args, KEY_path, &load->sound->path, &call->fault)) {
		return false;
	}
	load->request =
		(struct load_request){.path = load->sound->path, .loop = call_loop_points(call)};
	if (args_has(args, KEY_data)) {
		load->request.bytes = call_kept(call, creating_call, args->values[KEY_data].span);
		load->job.input = creating_call->params.blob;
		load->request.size = args->values[KEY_data].span.size;
	}
	if (args_has(args, KEY_raw)) {
		load->raw = stream_layout_of(args);
		load->request.raw = &load->raw;
	}
	return true;
}

static bool take_name(struct call *call, struct sound *sound) {
	struct named *old = names_find(&call->client->names, NAME_OF_SOUND, sound->name);
	if (old && !sound_of(old)->stream) {
		sound->previous = sound_hold(sound_of(old));
	}
	if (!names_put(&call->client->names, NAME_OF_SOUND, &sound->item, &call->fault)) {
		return false;
	}
	sound_hold(sound);
	return true;
}

static bool describe(struct call *call, struct sound *sound) {
	return sound->state == SOUND_READY
		       ? answer_shape(call, NULL, sound)
		       : waiters_add(&sound->waiters, call, WAIT_FOR_RESULT, answer_shape, NULL);
}

static bool handle_load(struct call *call) {
	struct load *load = calloc(1, sizeof(*load));
	if (!load) {
		return fault_no_memory(&call->fault);
	}
	load->job = (struct job){load_work, load_done};
	load->sound =
		sound_create(call->engine, args_name(call->args, KEY_sound).text, &call->fault);
	if (!load->sound || !read_request(call, load) || !take_name(call, load->sound)) {
		load_free(load);
		return false;
	}
	load->call = call;
	call_start_job(call, &load->job, JOB_LOAD, WAIT_FOR_RESULT);
	return true;
}

static bool handle_info(struct call *call) {
	struct name name = args_name(call->args, KEY_sound);
	const struct sound_settings *settings = sound_settings_find(call->client, name.text);
	if (settings && settings->variant_count) {
		name = settings->variants[0];
	}
	struct sound *sound = banks_find_sound(call->client, name.text, &call->fault);
	if (sound && sound->stream) {
		stream_pack_shape(sound, call_result(call));
		return true;
	}
	return sound && describe(call, sound);
}

static bool handle_unload(struct call *call) {
	struct name name = args_name(call->args, KEY_sound);
	struct named *item = names_find(&call->client->names, NAME_OF_SOUND, name.text);
	struct sound_settings *settings = sound_settings_find(call->client, name.text);
	if (settings) {
		names_remove(&call->client->names, NAME_OF_SOUND_SETTINGS, &settings->item);
	}
	if (!item) {
		return banks_forget(call->client, name.text,
				    settings ? &(struct fault){0} : &call->fault) ||
		       settings;
	}
	names_remove(&call->client->names, NAME_OF_SOUND, item);
	return true;
}

static void list_sound(struct named *item, void *names) {
	pack_text(names, NULL, item->name);
}

static void list_variant_set(struct named *item, void *context) {
	struct call *call = context;
	if (sound_settings_of(item)->variant_count && !banks_has_sound(call->client, item->name)) {
		pack_text(call_result(call), NULL, item->name);
	}
}

static void list_bank(struct named *bank, void *names) {
	const struct bank *files = banks_files(bank);
	for (size_t i = 0; i < bank_count(files); i++) {
		char name[2 * sizeof(struct name)];
		snprintf(name, sizeof(name), "%s/%s", bank->name, bank_name(files, i));
		pack_text(names, NULL, name);
	}
}

static bool handle_list(struct call *call) {
	struct named *bank = NULL;
	if (args_has(call->args, KEY_bank) &&
	    !(bank = banks_find(call->client, args_name(call->args, KEY_bank).text,
				&call->fault))) {
		return false;
	}
	struct pack *result = call_result(call);
	pack_list(result, "sounds");
	if (bank) {
		list_bank(bank, result);
	} else {
		names_each(&call->client->names, NAME_OF_SOUND, list_sound, result);
		names_each(&call->client->names, NAME_OF_SOUND_SETTINGS, list_variant_set, call);
		names_each(&call->client->names, NAME_OF_BANK, list_bank, result);
	}
	pack_end(result);
	return true;
}

const struct handler sound_handlers[] = {
	{"sound.load", handle_load}, {"sound.set", sound_settings_change},
	{"sound.info", handle_info}, {"sound.unload", handle_unload},
	{"sound.list", handle_list}, {0},
};
