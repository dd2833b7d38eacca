#include "server/state/setting_changes.h"

#include <argz.h>

#include "server/state/job.h"
#include "server/state/pending.h"
#include "server/state/preload.h"
#include "server/state/route_plan.h"
#include "server/state/self_test.h"
#include "server/state/speaker_plan.h"
#include "settings/config.h"
#include "settings/saved.h"

enum change_kind {
	CHANGE_SET,
	CHANGE_RESET,
	CHANGE_RELOAD,
	CHANGE_CLAIM,   // see saved.h
	CHANGE_NOTHING, // only for the HRTF
};

struct change {
	struct job job;
	struct list link;
	enum change_kind kind;
	struct call *call; // or NULL
	struct setting_layer changes;
	struct name key;        // to reset
	hrtf_callback *on_hrtf; // or NULL
	void *context;

	struct settings settings; // the copy
	struct fault copy_fault;
	struct output_device device;
	struct name owner; // see speaker_plan_owner()
	struct hrtf_load hrtf;
};

// The bank to have ready, which is "" for the system's; or NULL.
static const char *bank_to_preload(const struct settings *settings) {
	if (!settings || !settings_unsigned(settings, SETTING_PRELOAD_INSTRUMENTS)) {
		return NULL;
	}
	const char *path = settings_text(settings, SETTING_INSTRUMENTS);
	return path ? path : "";
}

static void send_volume(struct engine *engine, struct client *client, enum bus bus, float gain) {
	struct command *command = command_create_or_die(engine, client, MIX_VOLUME);
	command->mix.volume.bus = bus;
	command->mix.volume.gain = gain;
	command_send(command);
}

static void apply_client_volumes(struct engine *engine, const struct settings *old,
				 const char *name) {
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		float gain = settings_volume(engine->settings, name, bus);
		if (gain == settings_volume(old, name, bus)) {
			continue;
		}
		engine->observer->client_volume(engine, name, bus);
		list_for_each(link, &engine->clients) {
			struct client *client = CONTAINER_OF(link, struct client, link);
			if (strcmp(client->name.text, name) == 0) {
				send_volume(engine, client, bus, gain);
			}
		}
	}
}

static const char *next_client_of_either(const struct settings *a, const struct settings *b,
					 const char *previous) {
	const char *of_a = settings_next_owner(a, SCOPE_CLIENT, previous);
	const char *of_b = settings_next_owner(b, SCOPE_CLIENT, previous);
	return of_a && (!of_b || strcmp(of_a, of_b) < 0) ? of_a : of_b;
}

// `old` is NULL at start-up.
static void apply(struct engine *engine, const struct settings *old) {
	const struct settings *settings = engine->settings;
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		if (settings_volume(settings, NULL, bus) != engine->volumes[bus]) {
			engine->volumes[bus] = settings_volume(settings, NULL, bus);
			send_volume(engine, NULL, bus, engine->volumes[bus]);
		}
	}
	for (const char *name = NULL; old && (name = next_client_of_either(settings, old, name));) {
		apply_client_volumes(engine, old, name);
	}
	engine->budget.limit = (size_t)settings_unsigned(settings, SETTING_MEMORY_MIB) << 20;
	const char *bank = bank_to_preload(settings), *old_bank = bank_to_preload(old);
	if (bank && (!old_bank || strcmp(bank, old_bank) != 0)) {
		preload_instruments(engine, NULL, NULL);
	}
	const char *device = settings_text(settings, SETTING_DEVICE);
	if (old && strcmp(device, settings_text(old, SETTING_DEVICE)) != 0) {
		output_choose_device(engine->out.output, device);
	}
}

// It is opened again even if its name is the same, so that it can be rotated.
static void open_log_file(struct settings *settings) {
	settings->log_fault.code = FAULT_NONE;
	if (!log_set_file(settings_text(settings, SETTING_LOG_FILE), &settings->log_fault)) {
		fault_prefix(&settings->log_fault, "%s", setting_name(SETTING_LOG_FILE).full);
	}
}

static void log_errors(const struct settings *settings) {
	for (const char *error = NULL; (error = settings_next_error(settings, error));) {
		log_error("%s", error);
	}
}

void setting_apply_all(struct engine *engine) {
	struct settings *settings = engine->settings;
	const struct text_list *files = &settings->config_files;
	open_log_file(settings);
	log_info("ffsndd %s, with %s", FFSND_VERSION,
		 files->size ? files->bytes : "no settings file");
	for (const char *file = files->bytes;
	     (file = argz_next(files->bytes, files->size, file));) {
		log_info("and with %s", file);
	}
	log_errors(settings);
	if (settings->bad_lines.size) {
		log_warning("starting without the settings that are wrong");
	}
	apply(engine, NULL);
	// A new link silences its receiver, which a daemon that crashed could not.
	const char *port = settings_text(settings, SETTING_MIDI_PORT);
	if (port) {
		output_open_midi(engine->out.output, port, &(struct midi_out *){0});
	}
	setting_update_speakers(engine);
	self_test_start(engine);
}

static bool keep_startup_settings(struct settings *settings, const struct setting_layer *old,
				  struct fault *fault) {
	static const enum setting startup[] = {SETTING_RATE, SETTING_QUANTUM, SETTING_VOICES};
	struct setting_layer *config = &settings->layers[SOURCE_CONFIG];
	for (size_t i = 0; i < COUNT_OF(startup); i++) {
		enum setting setting = startup[i];
		unsigned wanted = settings_unsigned(settings, setting);
		const struct setting_entry *kept = layer_find(old, (struct setting_key){setting});
		layer_unset(config, (struct setting_key){setting});
		if (kept && !layer_set(config, kept, fault)) {
			return false;
		}
		if (wanted != settings_unsigned(settings, setting)) {
			log_warning("%s stays %u until the daemon restarts",
				    setting_name(setting).full,
				    settings_unsigned(settings, setting));
		}
	}
	return true;
}

// Here there are working settings to stay with, which is better than a file with a hole in it.
static bool refuse_bad_lines(const struct text_list *lines, struct fault *fault) {
	return !lines->size || fault_set(fault, FAULT_BAD_ARGUMENT, "%s", lines->bytes);
}

static bool reload(struct settings *settings, struct fault *fault) {
	open_log_file(settings); // a rotation must not wait for a bad line to be mended
	struct setting_layer old = settings->layers[SOURCE_CONFIG];
	settings->layers[SOURCE_CONFIG] = (struct setting_layer){0};
	bool is_read = config_read(settings, fault) &&
		       refuse_bad_lines(&settings->bad_lines, fault) &&
		       keep_startup_settings(settings, &old, fault);
	layer_release(&old);
	if (is_read) {
		open_log_file(settings);
		log_errors(settings);
	}
	return is_read;
}

// Nothing is lost if it cannot be written: the next start claims them again.
static bool claim(struct settings *settings, const char *device, struct fault *fault) {
	if (!saved_claim(settings, device, fault)) {
		return false;
	}
	log_info("the speaker settings that were saved without a device now belong to %s", device);
	if (!saved_write(settings, fault)) {
		log_warning("%s", fault->message);
	}
	return true;
}

static bool edit(struct change *change, struct fault *fault) {
	struct settings *settings = &change->settings;
	switch (change->kind) {
	case CHANGE_SET:
		return saved_begin(settings, fault) &&
		       saved_change(settings, &change->changes, fault) &&
		       saved_write(settings, fault);
	case CHANGE_RESET:
		return saved_begin(settings, fault) &&
		       saved_forget(settings, change->key.text, change->owner.text, fault) &&
		       saved_write(settings, fault);
	case CHANGE_RELOAD:
		return reload(settings, fault);
	case CHANGE_CLAIM:
		return saved_begin(settings, fault) && claim(settings, change->owner.text, fault);
	default:
		return true;
	}
}

static bool try_change(struct job *job, struct fault *fault) {
	struct change *change = CONTAINER_OF(job, struct change, job);
	*fault = change->copy_fault;
	if (fault->code || !edit(change, fault)) {
		return false;
	}
	struct speaker_facts facts = {.settings = &change->settings,
				      .device = &change->device,
				      .owner = change->owner.text};
	if (change->kind == CHANGE_NOTHING || speaker_choice_wants_hrtf(&facts)) {
		hrtf_store_load(&job->engine->hrtfs, &change->settings, &change->hrtf);
	}
	return true;
}

static void start_next(struct engine *engine) {
	struct change *change = CONTAINER_OF(engine->setting_changes.next, struct change, link);
	settings_copy(&change->settings, engine->settings, &change->copy_fault);
	change->device = engine->out.device;
	snprintf(change->owner.text, sizeof(change->owner.text), "%s", speaker_plan_owner(engine));
	job_start(&change->job, engine, NULL, JOB_UPKEEP);
}

// Leaves the old settings in the change.
static void commit(struct engine *engine, struct change *change) {
	struct settings old = *engine->settings;
	*engine->settings = change->settings;
	change->settings = old;
	hrtf_store_add(&engine->hrtfs, &change->hrtf);
	if (engine->out.output) {
		apply(engine, &old);
	}
}

static void end_change(struct job *job, const struct fault *fault) {
	struct change *change = CONTAINER_OF(job, struct change, job);
	struct engine *engine = job->engine;
	if (!fault) {
		commit(engine, change);
	}
	engine->has_failed_to_claim |= fault && change->kind == CHANGE_CLAIM;
	list_remove(&change->link);
	if (!list_empty(&engine->setting_changes)) {
		start_next(engine);
	}
	if (engine->out.output) {
		setting_update_speakers(engine);
	}
	if (change->on_hrtf) {
		change->on_hrtf(change->context, hrtf_store_find(&engine->hrtfs, engine->settings),
				fault ? fault : &change->hrtf.fault);
	} else if (change->call) {
		call_resume(change->call, fault);
	} else if (fault) {
		log_error("the old settings stay: %s", fault->message);
	} else if (change->kind == CHANGE_RELOAD) {
		log_info("reloaded the settings");
	}
	settings_release(&change->settings);
	layer_release(&change->changes);
	free(change);
}

static struct change *create_change(enum change_kind kind) {
	struct change *change = calloc(1, sizeof(*change));
	if (change) {
		change->job = (struct job){try_change, end_change};
		change->kind = kind;
	}
	return change;
}

static void enqueue(struct engine *engine, struct change *change) {
	list_append(&engine->setting_changes, &change->link);
	if (engine->setting_changes.next == &change->link) {
		start_next(engine);
	}
}

static void enqueue_own(struct engine *engine, enum change_kind kind) {
	struct change *change = create_change(kind);
	if (change) {
		enqueue(engine, change);
	} else {
		log_error("the old settings stay: out of memory");
	}
}

void setting_reload(struct engine *engine) {
	struct list *changes = &engine->setting_changes;
	// One that has yet to start will read the same file.
	if (changes->previous == changes->next ||
	    CONTAINER_OF(changes->previous, struct change, link)->kind != CHANGE_RELOAD) {
		enqueue_own(engine, CHANGE_RELOAD);
	}
}

static bool may_claim(const struct engine *engine) {
	const struct output_device *device = &engine->out.device;
	return engine->output_kind == OUTPUT_PIPEWIRE && *device->name &&
	       !engine->has_failed_to_claim &&
	       (device->is_default ||
		strcmp(device->name, settings_device(engine->settings, "")) == 0) &&
	       saved_may_claim(engine->settings, device->speakers);
}

// Any change that is under way ends by calling this again.
void setting_update_speakers(struct engine *engine) {
	bool lacks_hrtf = speaker_plan_update(engine);
	lacks_hrtf |= route_plan_update(engine);
	if (lacks_hrtf && list_empty(&engine->setting_changes)) {
		enqueue_own(engine, CHANGE_NOTHING);
	}
	if (list_empty(&engine->setting_changes) && may_claim(engine)) {
		enqueue_own(engine, CHANGE_CLAIM);
	}
}

bool setting_load_hrtf(struct engine *engine, hrtf_callback *done, void *context) {
	struct change *change = create_change(CHANGE_NOTHING);
	if (change) {
		change->on_hrtf = done;
		change->context = context;
		enqueue(engine, change);
	}
	return change;
}

static struct change *create_for_call(struct call *call, enum change_kind kind) {
	struct change *change = create_change(kind);
	if (change) {
		change->call = call;
		call_wait(call, WAIT_BLOCKING);
	} else {
		fault_no_memory(&call->fault);
	}
	return change;
}

bool setting_change(struct call *call, struct setting_layer *changes) {
	struct change *change = create_for_call(call, CHANGE_SET);
	if (change) {
		change->changes = *changes;
		*changes = (struct setting_layer){0};
		enqueue(call->engine, change);
	}
	return change;
}

bool setting_reset(struct call *call, struct name key) {
	struct change *change = create_for_call(call, CHANGE_RESET);
	if (change) {
		change->key = key;
		enqueue(call->engine, change);
	}
	return change;
}
