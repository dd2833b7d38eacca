#include "server/state/setting_changes.h"

#include <unistd.h>

#include "server/state/job.h"
#include "server/state/pending.h"
#include "server/state/preload.h"
#include "server/state/route_plan.h"
#include "server/state/self_test.h"
#include "server/state/speaker_plan.h"

enum change_kind {
	CHANGE_SET,
	CHANGE_RESET,
	CHANGE_RELOAD,
	CHANGE_NOTHING, // only for the HRTF
};

struct change {
	struct job job;
	struct list link;
	enum change_kind kind;
	struct call *call; // or NULL
	struct setting_layer changes;
	hrtf_callback *on_hrtf; // or NULL
	void *context;

	struct settings settings; // the copy
	struct output_device device;
	struct hrtf_load hrtf;
};

static float volume_of(const struct settings *settings, enum bus bus) {
	return settings_unsigned(settings, SETTING_MUTE + bus)
		       ? 0
		       : (float)settings_number(settings, SETTING_VOLUME + bus);
}

// The bank to have ready, which is "" for the system's; or NULL.
static const char *bank_to_preload(const struct settings *settings) {
	if (!settings || !settings_unsigned(settings, SETTING_PRELOAD_INSTRUMENTS)) {
		return NULL;
	}
	const char *path = settings_text(settings, SETTING_INSTRUMENTS);
	return path ? path : "";
}

// `old` is NULL at start-up.
static void apply(struct engine *engine, const struct settings *old) {
	const struct settings *settings = engine->settings;
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		if (volume_of(settings, bus) != (old ? volume_of(old, bus) : 1)) {
			struct command *command = command_create_or_die(engine, NULL, MIX_VOLUME);
			command->mix.volume.bus = bus;
			command->mix.volume.gain = engine->volumes[bus] = volume_of(settings, bus);
			command_send(command);
		}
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

void setting_apply_all(struct engine *engine) {
	const struct settings *settings = engine->settings;
	struct fault fault;
	if (!log_set_file(settings_text(settings, SETTING_LOG_FILE), &fault)) {
		log_warning("there will be no log file: %s", fault.message);
	}
	log_info("ffsndd %s, with %s", FFSND_VERSION,
		 settings->config_was_read ? settings->config_path : "no settings file");
	if (settings->saved_fault.code) {
		log_warning("the saved settings are ignored: %s", settings->saved_fault.message);
	}
	apply(engine, NULL);
	setting_update_speakers(engine);
	self_test_start(engine);
}

static void keep_startup_settings(struct settings *settings, const struct setting_layer *old) {
	static const enum setting startup[] = {SETTING_RATE, SETTING_QUANTUM, SETTING_VOICES};
	struct setting_layer *config = &settings->layers[SOURCE_CONFIG];
	for (size_t i = 0; i < COUNT_OF(startup); i++) {
		enum setting setting = startup[i];
		unsigned wanted = settings_unsigned(settings, setting);
		config->given[setting] = old->given[setting];
		config->numbers[setting] = old->numbers[setting];
		if (wanted != settings_unsigned(settings, setting)) {
			log_warning("%s stays %u until the daemon restarts",
				    setting_name(setting).full,
				    settings_unsigned(settings, setting));
		}
	}
}

// The log file is opened again even if its name is the same, so that it can be rotated.
static bool reload(struct settings *settings, struct fault *fault) {
	struct setting_layer old = settings->layers[SOURCE_CONFIG];
	if (!settings_read_config(settings, fault)) {
		return false;
	}
	keep_startup_settings(settings, &old);
	return log_set_file(settings_text(settings, SETTING_LOG_FILE), fault) ||
	       fault_prefix(fault, "%s", setting_name(SETTING_LOG_FILE).full);
}

static bool edit(struct change *change, struct fault *fault) {
	switch (change->kind) {
	case CHANGE_SET:
		settings_change(&change->settings, &change->changes);
		return settings_save(&change->settings, fault);
	case CHANGE_RESET:
		settings_forget_saved(&change->settings);
		return settings_save(&change->settings, fault);
	case CHANGE_RELOAD:
		return reload(&change->settings, fault);
	default:
		return true;
	}
}

static bool try_change(struct job *job, struct fault *fault) {
	struct change *change = CONTAINER_OF(job, struct change, job);
	if (!edit(change, fault)) {
		return false;
	}
	if (change->kind == CHANGE_NOTHING ||
	    speaker_choice_wants_hrtf(&change->settings, &change->device)) {
		hrtf_store_load(&job->engine->hrtfs, &change->settings, &change->hrtf);
	}
	return true;
}

static void start_next(struct engine *engine) {
	struct change *change = CONTAINER_OF(engine->setting_changes.next, struct change, link);
	change->settings = *engine->settings;
	change->device = engine->out.device;
	job_start(&change->job, engine, NULL, JOB_UPKEEP);
}

static void commit(struct engine *engine, const struct change *change) {
	struct settings old = *engine->settings;
	*engine->settings = change->settings;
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

// Any change that is under way ends by calling this again.
void setting_update_speakers(struct engine *engine) {
	bool lacks_hrtf = speaker_plan_update(engine);
	lacks_hrtf |= route_plan_update(engine);
	if (lacks_hrtf && list_empty(&engine->setting_changes)) {
		enqueue_own(engine, CHANGE_NOTHING);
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

bool setting_change(struct call *call, const struct setting_layer *changes) {
	struct change *change = create_change(changes ? CHANGE_SET : CHANGE_RESET);
	if (!change) {
		return fault_no_memory(&call->fault);
	}
	if (changes) {
		change->changes = *changes;
	}
	change->call = call;
	call_wait(call, WAIT_BLOCKING);
	enqueue(call->engine, change);
	return true;
}
