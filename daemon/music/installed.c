#include "music/installed.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "opl/opl.h"
#include "synth/synth.h"
#include "tracker/tracker.h"

#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"
#define PLACES_MAX 96
#define INSTALL "install the package ffsnd-%s, or build ffsnd with %s"

// Where something may be, best first.
struct places {
	char *paths[PLACES_MAX];
	unsigned count;
};

// A shared module, NAME.so in the package ffsnd-NAME. Its symbol is a struct that begins with the
// version of ffsnd.
struct plugin {
	const char *name, *symbol;
	const char *variable; // of the environment, to name another file
	const char *title, *needed_by, *library;
	const char *program; // in place of NAME.so, for a module that is run and not loaded
	struct places places;
	const void *loaded; // for good: GLib cannot be unloaded
};

static struct plugin synth = {"synth",       SYNTH_SYMBOL,      "FFSND_SYNTH",
			      "synthesiser", "sequenced music", "FluidSynth"};
static struct plugin tracker = {"tracker", TRACKER_SYMBOL,  "FFSND_TRACKER",
				"tracker", "tracker music", "libopenmpt"};
static struct plugin opl = {"opl", OPL_SYMBOL, "FFSND_OPL", "OPL", "FM music", "libadplug"};
static struct plugin chip = {"chip",       NULL,     "FFSND_CHIP", "chip player",
			     "chip music", "libgme", "ffsnd-chip"};
static struct plugin *const plugins[] = {&synth, &opl, &tracker, &chip};
static struct places font_places, opl_bank_places;

static void add_place(struct places *places, const char *folder, size_t folder_size,
		      const char *name) {
	char *path;
	if (places->count < PLACES_MAX &&
	    asprintf(&path, "%.*s%s", (int)folder_size, folder, name) >= 0) {
		places->paths[places->count++] = path;
	}
}

static void list_plugin_places(struct plugin *plugin) {
	const char *chosen = getenv(plugin->variable);
	if (chosen && *chosen) {
		add_place(&plugin->places, "", 0, chosen);
		return;
	}
	char program[PATH_MAX], name[NAME_MAX];
	snprintf(name, sizeof(name), "/%s/%s%s", plugin->name,
		 plugin->program ? plugin->program : plugin->name, plugin->program ? "" : ".so");
	if (realpath("/proc/self/exe", program)) { // to run from the build folder
		const char *folder = dirname(program);
		add_place(&plugin->places, folder, strlen(folder), name);
	}
	add_place(&plugin->places, PLUGIN_FOLDER, strlen(PLUGIN_FOLDER), strrchr(name, '/'));
}

static void list_data_places(struct places *places, const char *const *names, size_t count) {
	const char *folders = getenv("XDG_DATA_DIRS");
	if (!folders || !*folders) {
		folders = DEFAULT_DATA_DIRS;
	}
	while (*folders) {
		size_t size = strcspn(folders, ":");
		for (size_t i = 0; *folders == '/' && i < count; i++) {
			add_place(places, folders, size - (folders[size - 1] == '/'), names[i]);
		}
		folders += size + (folders[size] == ':');
	}
}

static void list_places(void) {
	// Debian's two alternatives, then the name that Fedora and Arch use.
	static const char *const fonts[] = {"/sounds/sf2/default-GM.sf2",
					    "/sounds/sf3/default-GM.sf3",
					    "/soundfonts/default.sf2"};
	// The two folders that Doom's engines search.
	static const char *const wads[] = {"/games/doom/freedoom2.wad", "/games/doom/freedoom1.wad",
					   "/doom/freedoom2.wad", "/doom/freedoom1.wad"};
	for (size_t i = 0; i < COUNT_OF(plugins); i++) {
		list_plugin_places(plugins[i]);
	}
	list_data_places(&font_places, fonts, COUNT_OF(fonts));
	list_data_places(&opl_bank_places, wads, COUNT_OF(wads));
}

static const char *first_present(const struct places *places) {
	static pthread_once_t listed = PTHREAD_ONCE_INIT;
	pthread_once(&listed, list_places);
	for (unsigned i = 0; i < places->count; i++) {
		if (access(places->paths[i], R_OK) == 0) {
			return places->paths[i];
		}
	}
	return NULL;
}

const char *music_default_instruments(void) {
	return first_present(&font_places);
}

const char *music_default_opl_bank(void) {
	return first_present(&opl_bank_places);
}

const char *music_module_name(size_t index) {
	return index < COUNT_OF(plugins) ? plugins[index]->name : NULL;
}

const char *music_module_path(size_t index) {
	return first_present(&plugins[index]->places);
}

const char *installed_font(struct fault *fault) {
	const char *path = music_default_instruments();
	if (!path) {
		fault_set(fault, FAULT_NOT_FOUND,
			  "instruments: the system has no General MIDI font; install the package "
			  "timgm6mb-soundfont or fluid-soundfont-gm, or name an SF2 or DLS file");
	}
	return path;
}

const char *installed_opl_bank(struct fault *fault) {
	const char *path = music_default_opl_bank();
	if (!path) {
		fault_set(fault, FAULT_NOT_FOUND,
			  "instruments: the system has no OPL bank; install the package freedoom, "
			  "or name an AIL bank, a GENMIDI lump or a WAD");
	}
	return path;
}

static const char *find_plugin(const struct plugin *plugin, struct fault *fault) {
	const char *path = first_present(&plugin->places);
	if (!path) {
		fault_set(fault, FAULT_UNSUPPORTED, "%s needs the %s module; " INSTALL,
			  plugin->needed_by, plugin->title, plugin->name, plugin->library);
	}
	return path;
}

static bool refuse_plugin(const struct plugin *plugin, const char *path, struct fault *fault) {
	return fault_set(fault, FAULT_UNSUPPORTED,
			 "%s: not the %s of ffsnd " FFSND_VERSION
			 "; restart ffsndd after an upgrade, or " INSTALL,
			 path, plugin->title, plugin->name, plugin->library);
}

static const void *open_plugin(const struct plugin *plugin, struct fault *fault) {
	const char *path = find_plugin(plugin, fault);
	if (!path) {
		return NULL;
	}
	void *library = dlopen(path, RTLD_NOW);
	if (!library) {
		fault_set(fault, FAULT_UNSUPPORTED, "%s; " INSTALL, dlerror(), plugin->name,
			  plugin->library);
		return NULL;
	}
	const char *const *version = dlsym(library, plugin->symbol);
	if (!version || strcmp(*version, FFSND_VERSION) != 0) {
		refuse_plugin(plugin, path, fault);
		dlclose(library);
		return NULL;
	}
	return version;
}

static const void *load_plugin(struct plugin *plugin, struct fault *fault) {
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	if (!plugin->loaded) {
		plugin->loaded = open_plugin(plugin, fault);
	}
	const void *loaded = plugin->loaded;
	pthread_mutex_unlock(&lock);
	return loaded;
}

const char *installed_chip(struct fault *fault) {
	return find_plugin(&chip, fault);
}

bool installed_chip_is_unfit(struct fault *fault) {
	const char *path = find_plugin(&chip, fault);
	return path && refuse_plugin(&chip, path, fault);
}

const struct opl_module *installed_opl(struct fault *fault) {
	return load_plugin(&opl, fault);
}

const struct synth_module *installed_synth(struct fault *fault) {
	return load_plugin(&synth, fault);
}

const struct tracker_module *installed_tracker(struct fault *fault) {
	return load_plugin(&tracker, fault);
}
