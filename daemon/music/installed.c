#include "music/installed.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "synth/synth.h"

#define MODULE_NAME "synth.so"
#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"
#define PLACES_MAX 96
#define INSTALL_SYNTH "install the package ffsnd-synth, or build ffsnd with FluidSynth"

// Where something may be, best first.
struct places {
	char *paths[PLACES_MAX];
	unsigned count;
};

static struct places module_places, font_places;

static void add_place(struct places *places, const char *folder, size_t folder_size,
		      const char *name) {
	char *path;
	if (places->count < PLACES_MAX &&
	    asprintf(&path, "%.*s%s", (int)folder_size, folder, name) >= 0) {
		places->paths[places->count++] = path;
	}
}

static void list_module_places(void) {
	const char *chosen = getenv("FFSND_SYNTH");
	if (chosen && *chosen) {
		add_place(&module_places, "", 0, chosen);
		return;
	}
	char program[PATH_MAX];
	if (realpath("/proc/self/exe", program)) { // to run from the build folder
		const char *folder = dirname(program);
		add_place(&module_places, folder, strlen(folder), "/synth/" MODULE_NAME);
	}
	add_place(&module_places, "", 0, SYNTH_FOLDER "/" MODULE_NAME);
}

static void list_font_places(void) {
	// Debian's two alternatives, then the name that Fedora and Arch use.
	static const char *const names[] = {"/sounds/sf2/default-GM.sf2",
					    "/sounds/sf3/default-GM.sf3",
					    "/soundfonts/default.sf2"};
	const char *folders = getenv("XDG_DATA_DIRS");
	if (!folders || !*folders) {
		folders = DEFAULT_DATA_DIRS;
	}
	while (*folders) {
		size_t size = strcspn(folders, ":");
		for (size_t i = 0; *folders == '/' && i < COUNT_OF(names); i++) {
			add_place(&font_places, folders, size - (folders[size - 1] == '/'),
				  names[i]);
		}
		folders += size + (folders[size] == ':');
	}
}

static void list_places(void) {
	list_module_places();
	list_font_places();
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

const char *music_synth_module(void) {
	return first_present(&module_places);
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

static const struct synth_module *open_module(struct fault *fault) {
	const char *path = music_synth_module();
	if (!path) {
		fault_set(fault, FAULT_UNSUPPORTED,
			  "sequenced music needs the synthesiser module; " INSTALL_SYNTH);
		return NULL;
	}
	void *library = dlopen(path, RTLD_NOW);
	if (!library) {
		fault_set(fault, FAULT_UNSUPPORTED, "%s; " INSTALL_SYNTH, dlerror());
		return NULL;
	}
	const struct synth_module *module = dlsym(library, SYNTH_SYMBOL);
	if (!module || strcmp(module->version, FFSND_VERSION) != 0) {
		fault_set(fault, FAULT_UNSUPPORTED,
			  "%s: not the synthesiser of ffsnd " FFSND_VERSION
			  "; restart ffsndd after an upgrade, or " INSTALL_SYNTH,
			  path);
		dlclose(library);
		return NULL;
	}
	return module;
}

const struct synth_module *installed_synth(struct fault *fault) {
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static const struct synth_module *loaded; // for good: GLib cannot be unloaded
	pthread_mutex_lock(&lock);
	if (!loaded) {
		loaded = open_module(fault);
	}
	const struct synth_module *module = loaded;
	pthread_mutex_unlock(&lock);
	return module;
}
