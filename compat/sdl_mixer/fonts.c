#include "compat/sdl_mixer/fonts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compat/common/log.h"
#include "compat/sdl_mixer/mixer.h"

// What Debian's library answers. Some games offer MIDI only if there is an answer.
#define SYSTEM_FONT "/usr/share/sounds/sf3/default-GM.sf3"

static char *game_fonts;

static int replace(char **kept, const char *text) {
	char *copy = text && *text ? strdup(text) : NULL;
	HOLD_STATE;
	free(*kept);
	*kept = copy;
	return copy || !text || !*text || mixer_fail(false, "Out of memory");
}

int Mix_SetSoundFonts(const char *paths) {
	return replace(&game_fonts, paths);
}

const char *Mix_GetSoundFonts(void) {
	const char *users = getenv("SDL_SOUNDFONTS"), *force = getenv("SDL_FORCE_SOUNDFONTS");
	bool is_forced = force && *force && *force != '0' && strcasecmp(force, "false") != 0;
	HOLD_STATE;
	if (users && *users && (is_forced || !game_fonts)) {
		return users;
	}
	return game_fonts ? game_fonts : access(SYSTEM_FONT, R_OK) == 0 ? SYSTEM_FONT : NULL;
}

int Mix_EachSoundFont(int (*function)(const char *, void *), void *data) {
	const char *fonts = Mix_GetSoundFonts();
	char *paths = fonts ? strdup(fonts) : NULL, *rest;
	if (!paths) {
		return mixer_fail(0, "No SoundFonts have been requested");
	}
	bool found = false;
	for (char *path = strtok_r(paths, ":;", &rest); path; path = strtok_r(NULL, ":;", &rest)) {
		found |= function(path, data) != 0;
	}
	free(paths);
	return found;
}

// In the real library a later font covers an earlier one.
static int take_font(const char *path, void *user) {
	char **chosen = user;
	if (access(path, R_OK) != 0) {
		return false;
	}
	if (*chosen) {
		log_once("SDL_mixer: MIDI plays on one SoundFont, so %s is left out", *chosen);
	}
	free(*chosen);
	*chosen = strdup(path);
	return true;
}

bool fonts_is_chip_bank(const char *path) {
	char id[4]; // every SF2, SF3 and DLS file begins alike
	FILE *file = path ? fopen(path, "rbe") : NULL;
	bool is_other =
		file && fread(id, sizeof(id), 1, file) && memcmp(id, "RIFF", sizeof(id)) != 0;
	if (file) {
		fclose(file);
	}
	return is_other;
}

char *fonts_choose(void) {
	const char *fonts = Mix_GetSoundFonts();
	char *chosen = NULL;
	if (fonts && strcmp(fonts, SYSTEM_FONT) != 0 && !Mix_EachSoundFont(take_font, &chosen)) {
		log_once("SDL_mixer: MIDI plays on ffsnd's SoundFont, as %s cannot be read", fonts);
	}
	return chosen;
}

#if IS_SDL2

static char *timidity_config;

int Mix_SetTimidityCfg(const char *path) {
	if (path && *path) {
		log_once("SDL_mixer: MIDI plays on a SoundFont, not on the patches of %s", path);
	}
	return replace(&timidity_config, path);
}

const char *Mix_GetTimidityCfg(void) {
	HOLD_STATE;
	return timidity_config;
}

#endif
