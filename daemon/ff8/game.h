// Opens a Final Fantasy VIII game folder, and the mod packs that replace its effects and songs.
#ifndef FFSND_FF8_GAME_H
#define FFSND_FF8_GAME_H

#include "ff8/songs.h"
#include "sounds/bank.h"

#define FF8_MODS_MAX 16

struct ff8_options {
	char *path;
	char *exe, *instruments; // may be NULL
	char *mods[FF8_MODS_MAX];
	size_t mod_count;
	bool xg;
};

struct ff8_game {
	char *path;
	char *instruments;
	const char *prelude;  // the XG reset that is sent before each segment, or NULL
	struct bank *effects; // set it to NULL to take ownership
	struct ff8_tables tables;
	struct ff8_songs songs;
};

// For worker threads. Lists every file, so that nothing later needs the disk to find one.
struct ff8_game *ff8_game_open(const struct ff8_options *options, struct fault *fault);
// Takes NULL.
void ff8_game_close(struct ff8_game *game);

// Each fails with `not_found`, saying what was looked for and where.
const struct ff8_song *ff8_game_song(const struct ff8_game *game, unsigned id, struct fault *fault);
const struct ff8_song *ff8_game_part(const struct ff8_game *game, unsigned part,
				     struct fault *fault);

#endif
