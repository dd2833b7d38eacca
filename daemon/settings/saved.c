#include "settings/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/log.h"
#include "settings/file.h"

#define STEP_VOLUME_MIN 0.001 // -60 dB

static bool is_unclaimed(const struct setting_entry *entry) {
	return entry->key.scope == SCOPE_ALL && setting_has_scope(entry->key.setting, SCOPE_DEVICE);
}

static speaker_set speakers_named(const struct setting_entry *entry) {
	enum setting setting = entry->key.setting;
	unsigned number = (unsigned)fabs(entry->value.number);
	if (setting == SETTING_CHANNELS) {
		struct wiring wiring = setting_wiring(entry->value.text);
		return wiring_speakers(&wiring);
	}
	if (setting == SETTING_LAYOUT) {
		return number == LAYOUT_AUTO || number == LAYOUT_MONO ? 0 : layout_speakers(number);
	}
	if (setting == SETTING_DISABLED) {
		return number;
	}
	if (entry->value.number == 0) {
		return 0;
	}
	return SPEAKER_BIT(setting == SETTING_CROSSOVER_HZ
				   ? SPEAKER_LFE
				   : (setting - SETTING_TRIM_DB) % SPEAKER_COUNT);
}

bool saved_may_claim(const struct settings *settings, speaker_set speakers) {
	const struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	bool any = false;
	speaker_set named = 0;
	for (unsigned i = 0; i < saved->count; i++) {
		if (is_unclaimed(&saved->entries[i])) {
			any = true;
			named |= speakers_named(&saved->entries[i]);
		}
	}
	speaker_set beyond_stereo = ~layout_speakers(LAYOUT_STEREO);
	return any && (speakers & beyond_stereo || !(named & beyond_stereo));
}

bool saved_claim(struct settings *settings, const char *device, struct fault *fault) {
	struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	// An entry with an owner goes after all that have none, so these keep their places.
	for (unsigned i = saved->count; *device && i-- > 0;) {
		struct setting_entry entry = saved->entries[i];
		if (is_unclaimed(&entry)) {
			entry.key = setting_key_on(device, entry.key.setting);
			if (!layer_set(saved, &entry, fault)) {
				return false;
			}
			layer_remove(saved, i);
		}
	}
	return true;
}

static void read_file(struct settings *settings) {
	struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	struct fault fault;
	settings->saved_fault.code = FAULT_NONE;
	if (!(setting_file_read_saved(settings->saved_path, saved, &fault) &&
	      saved_claim(settings, settings_device(settings, ""), &fault)) &&
	    fault.code != FAULT_NOT_FOUND) {
		layer_release(saved);
		settings->saved_fault = fault;
		fault_prefix(&settings->saved_fault, "the saved settings are ignored");
	}
}

// The lock is on the folder, as the file is replaced, and lasts as long as the process. A file
// system without locks counts as locked.
static bool lock(struct settings *settings) {
	static int folder = -1;
	char path[PATH_MAX];
	memcpy(path, settings->saved_path, sizeof(path));
	folder = folder < 0 ? open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : folder;
	settings->lock_fault.code = FAULT_NONE;
	settings->has_lock =
		folder >= 0 &&
		(flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
		 fault_set(
			 &settings->lock_fault, FAULT_BUSY,
			 "changes are not saved while another ffsndd has %s; give each daemon its "
			 "own XDG_STATE_HOME",
			 settings->saved_path));
	return settings->has_lock;
}

void saved_open(struct settings *settings) {
	settings_find_xdg_file(settings->saved_path, "XDG_STATE_HOME", ".local/state",
			       "saved.conf");
	if (*settings->saved_path) {
		lock(settings);
		read_file(settings);
	}
}

// Another daemon may have saved before this one got the lock, so it goes on from what is there now,
// and adds its own.
bool saved_begin(struct settings *settings, struct fault *fault) {
	if (!*settings->saved_path || settings->has_lock) {
		return true;
	}
	setting_file_make_folders(settings->saved_path);
	if (!lock(settings)) {
		return true;
	}
	struct setting_layer *saved = &settings->layers[SOURCE_SAVED], own = *saved;
	*saved = (struct setting_layer){0};
	read_file(settings);
	bool kept = true;
	for (unsigned i = 0; kept && i < own.count; i++) {
		kept = !own.entries[i].is_fresh || layer_set(saved, &own.entries[i], fault);
	}
	layer_release(&own);
	return kept;
}

// A factor cannot raise 0, so steps start from a floor.
static double step_volume(double gain, double decibels) {
	double lowest = fmin(gain, STEP_VOLUME_MIN);
	double from = decibels > 0 ? fmax(gain, STEP_VOLUME_MIN) : gain;
	return fmin(fmax(from * pow(10, decibels / 20), lowest), VOLUME_MAX);
}

// The default device undoes a route. It needs saving only to hide one in ffsnd.conf.
static bool undoes_route(const struct settings *settings, const struct setting_entry *entry) {
	return entry->key.setting == SETTING_ROUTE &&
	       strcmp(entry->value.text, setting_default(SETTING_ROUTE).text) == 0 &&
	       !layer_find(&settings->layers[SOURCE_CONFIG], entry->key);
}

bool saved_change(struct settings *settings, const struct setting_layer *changes,
		  struct fault *fault) {
	struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	for (unsigned i = 0; i < changes->count; i++) {
		const struct setting_entry *change = &changes->entries[i];
		struct setting_entry entry = {change->key, change->value, .is_fresh = true};
		if (change->is_step) {
			entry.value.number = step_volume(settings_get(settings, entry.key).number,
							 change->value.number);
		}
		if (undoes_route(settings, &entry)) {
			layer_unset(saved, entry.key);
		} else if (!layer_set(saved, &entry, fault)) {
			return false;
		}
	}
	return true;
}

// Whether `start` is all of `path`, or its first parts.
static bool begins_path(const char *start, const char *path) {
	size_t length = strlen(start);
	bool may_be_section = !strchr(path + strnlen(path, length), '/');
	return strncmp(start, path, length) == 0 &&
	       (!path[length] || path[length] == '/' || (path[length] == '.' && may_be_section));
}

static bool is_section(const char *key) {
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (strcmp(key, setting_name(setting).section) == 0) {
			return true;
		}
	}
	return false;
}

bool saved_forget(struct settings *settings, const char *key, const char *device,
		  struct fault *fault) {
	struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	bool has_owner = strchr(key, '/');
	struct setting_name name;
	if (*key && !has_owner && !is_section(key)) {
		enum setting setting = 0;
		if (!setting_find("", key, &setting, fault)) {
			return fault_prefix(fault, "key");
		}
		name = setting_name(setting);
		key = name.full;
	}
	unsigned before = saved->count;
	for (unsigned i = saved->count; i-- > 0;) {
		struct setting_key own = saved->entries[i].key;
		if (!has_owner && own.scope == SCOPE_DEVICE && strcmp(own.owner, device) == 0) {
			own = (struct setting_key){own.setting};
		}
		if (!*key || begins_path(key, setting_path(own).text)) {
			layer_remove(saved, i);
		}
	}
	return !has_owner || saved->count < before ||
	       fault_set(fault, FAULT_NOT_FOUND, "key: nothing is saved as %s", key);
}

// A file that could not be read may be a newer version's, so it is not written over.
static bool set_unread_file_aside(struct settings *settings, struct fault *fault) {
	char aside[PATH_MAX + sizeof(".unread")];
	snprintf(aside, sizeof(aside), "%s.unread", settings->saved_path);
	if (settings->saved_fault.code && rename(settings->saved_path, aside) != 0 &&
	    errno != ENOENT) {
		return fault_from_errno(fault, errno, aside);
	}
	settings->saved_fault.code = FAULT_NONE;
	return true;
}

bool saved_write(struct settings *settings, struct fault *fault) {
	const char *path = settings->saved_path;
	const struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	if (settings->lock_fault.code) {
		log_warning("%s", settings->lock_fault.message);
	}
	if (!*path || settings->lock_fault.code) {
		return true;
	}
	if (!set_unread_file_aside(settings, fault)) {
		return false;
	}
	if (saved->count) {
		return setting_file_write(path, saved, fault);
	}
	return unlink(path) == 0 || errno == ENOENT || fault_from_errno(fault, errno, path);
}
