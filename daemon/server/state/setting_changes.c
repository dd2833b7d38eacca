#include "server/state/setting_changes.h"

#include <unistd.h>

#include "server/rpc/call.h"
#include "server/state/self_test.h"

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

	struct settings settings; // the copy
	struct output_device device;
	struct hrtf_load hrtf;
};

static float volume_of(const struct settings *settings, enum bus bus) {
	return settings_unsigned(settings, SETTING_MUTE + bus)
		       ? 0
		       : (float)settings_number(settings, SETTING_VOLUME + bus);
}

// `old` is NULL at start-up.
static void apply(struct server *server, const struct settings *old) {
	const struct settings *settings = server->settings;
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		if (volume_of(settings, bus) != (old ? volume_of(old, bus) : 1)) {
			struct command *command = command_create_or_die(server, NULL, MIX_VOLUME);
			command->mix.volume.bus = bus;
			command->mix.volume.gain = volume_of(settings, bus);
			command_send(command);
		}
	}
	server->budget.limit = (size_t)settings_unsigned(settings, SETTING_MEMORY_MIB) << 20;
	const char *device = settings_text(settings, SETTING_DEVICE);
	if (old && strcmp(device, settings_text(old, SETTING_DEVICE)) != 0) {
		output_choose_device(server->output, device);
	}
}

void setting_apply_all(struct server *server) {
	const struct settings *settings = server->settings;
	struct fault fault;
	if (!log_set_file(settings_text(settings, SETTING_LOG_FILE), &fault)) {
		log_warning("there will be no log file: %s", fault.message);
	}
	log_info("ffsndd %s, with %s", FFSND_VERSION,
		 settings->config_was_read ? settings->config_path : "no settings file");
	if (settings->saved_fault.code) {
		log_warning("the saved settings are ignored: %s", settings->saved_fault.message);
	}
	apply(server, NULL);
	speaker_plan_update(server);
	self_test_start(server);
}

static void keep_lifelong_settings(struct settings *settings, const struct setting_layer *old) {
	static const enum setting lifelong[] = {SETTING_RATE, SETTING_QUANTUM, SETTING_VOICES};
	struct setting_layer *config = &settings->layers[SOURCE_CONFIG];
	for (size_t i = 0; i < COUNT_OF(lifelong); i++) {
		enum setting setting = lifelong[i];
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
	keep_lifelong_settings(settings, &old);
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
	if (speaker_choice_wants_hrtf(&change->settings, &change->device)) {
		hrtf_store_load(&job->server->plan.hrtfs, &change->settings, &change->hrtf);
	}
	return true;
}

static void start_next(struct server *server) {
	struct change *change = CONTAINER_OF(server->setting_changes.next, struct change, link);
	change->settings = *server->settings;
	change->device = server->plan.device;
	job_start(&change->job, server, NULL, JOB_UPKEEP);
}

static void commit(struct server *server, const struct change *change) {
	struct settings old = *server->settings;
	*server->settings = change->settings;
	hrtf_store_add(&server->plan.hrtfs, &change->hrtf);
	if (server->output) {
		apply(server, &old);
	}
}

static void end_change(struct job *job, const struct fault *fault) {
	struct change *change = CONTAINER_OF(job, struct change, job);
	struct server *server = job->server;
	if (!fault) {
		commit(server, change);
	}
	list_remove(&change->link);
	if (!list_empty(&server->setting_changes)) {
		start_next(server);
	}
	if (server->output) {
		speaker_plan_update(server);
	}
	if (change->call) {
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

static void enqueue(struct server *server, struct change *change) {
	list_append(&server->setting_changes, &change->link);
	if (server->setting_changes.next == &change->link) {
		start_next(server);
	}
}

static void enqueue_own(struct server *server, enum change_kind kind) {
	struct change *change = create_change(kind);
	if (change) {
		enqueue(server, change);
	} else {
		log_error("the old settings stay: out of memory");
	}
}

void setting_reload(struct server *server) {
	struct list *changes = &server->setting_changes;
	// One that has yet to start will read the same file.
	if (changes->previous == changes->next ||
	    CONTAINER_OF(changes->previous, struct change, link)->kind != CHANGE_RELOAD) {
		enqueue_own(server, CHANGE_RELOAD);
	}
}

// Any change that is under way ends by asking again.
void setting_load_hrtf(struct server *server) {
	if (list_empty(&server->setting_changes)) {
		enqueue_own(server, CHANGE_NOTHING);
	}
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
	enqueue(call->server, change);
	return true;
}

void setting_pack_status(struct server *server, struct pack *pack) {
	const struct settings *settings = server->settings;
	pack_map(pack, "volumes");
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		pack_map(pack, bus_choices[bus]);
		pack_float(pack, "gain", (float)settings_number(settings, SETTING_VOLUME + bus));
		pack_boolean(pack, "mute", settings_unsigned(settings, SETTING_MUTE + bus));
		pack_end(pack);
	}
	pack_end(pack);

	pack_map(pack, "settings");
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		enum setting_source source = settings_source(settings, setting);
		char value[PATH_MAX];
		layer_format(&settings->layers[source], setting, value);
		pack_map(pack, setting_name(setting).full);
		pack_text(pack, "value", value);
		pack_text(pack, "source", settings_source_name(source));
		pack_end(pack);
	}
	pack_end(pack);
}

void setting_pack_files(struct server *server, struct pack *pack) {
	const struct settings *settings = server->settings;
	const char *instruments = setting_instruments(server), *hrtf = hrtf_store_path(settings);
	// Only the system's own file is looked for: one that is set may be on a slow disk.
	bool has_hrtf = !server->plan.hrtfs.fault.code &&
			(settings_text(settings, SETTING_HRTF) || access(hrtf, R_OK) == 0);
	pack_text(pack, "config", settings->config_was_read ? settings->config_path : NULL);
	pack_text(pack, "saved", *settings->saved_path ? settings->saved_path : NULL);
	pack_text(pack, "instruments", instruments ? instruments : music_default_instruments());
	pack_text(pack, "synth", music_synth_module());
	pack_text(pack, "hrtf", has_hrtf ? hrtf : NULL);
}

const char *setting_instruments(const struct server *server) {
	return settings_text(server->settings, SETTING_INSTRUMENTS);
}
