#include "ff8/game.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "formats/audio/decoder.h"

#define PROGRAM "FF8_EN.exe"
#define EFFECTS "Data/Sound/audio.fmt"
#define SEGMENTS "Data/Music/dmusic"
#define MOVED_SEGMENTS "Data/Music/dmusic_backup" // where a popular mod puts the originals
#define STREAMS "Data/Music/stream"
#define INSTRUMENTS SEGMENTS "/FF8.dls"
#define MOD_EFFECTS "sfx"

// FFNx's default, and the folder that packs most often set in its place.
static const char *const mod_songs[] = {SEGMENTS "/ogg", "music"};

// A folder that is not there counts as empty.
static bool list(struct folder *folder, const char *root, const char *name,
		 const char *const *extensions, struct fault *fault) {
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/%s", root, name);
	return folder_list(folder, path, extensions, fault) || fault->code == FAULT_NOT_FOUND;
}

static bool open_effects(struct ff8_game *game, struct fault *fault) {
	char *path = path_findf(fault, "%s/" EFFECTS, game->path);
	if (!path && fault->code == FAULT_NOT_FOUND) {
		fault_set(fault, FAULT_NOT_FOUND,
			  "path: expected the game's folder, but found no " EFFECTS " in %s",
			  game->path);
	}
	game->effects = path ? bank_open(path, fault) : NULL;
	free(path);
	return game->effects != NULL;
}

// A missing executable is an error only if the caller named it.
static bool read_tables(struct ff8_game *game, const char *named, struct fault *fault) {
	char usual[PATH_MAX];
	snprintf(usual, sizeof(usual), "%s/" PROGRAM, game->path);
	ff8_tables_approximate(&game->tables);
	struct input program;
	if (input_open(&program, named ? named : usual, fault)) {
		if (!ff8_tables_read(&game->tables, &program, fault)) {
			fault_prefix(fault, "%s", program.name);
		}
		input_close(&program);
	} else if (named) {
		return fault_prefix(fault, "exe");
	}
	if (!game->tables.exact) {
		log_warning("%s; volumes and pans will be approximate", fault->message);
	}
	return true;
}

static bool find_instruments(struct ff8_game *game, const char *named, struct fault *fault) {
	if (named) {
		game->instruments = path_find(named, fault);
		return game->instruments || fault_prefix(fault, "instruments");
	}
	// Effects and streams play without it, so only a segment reports that it is missing.
	if (asprintf(&game->instruments, "%s/" INSTRUMENTS, game->path) < 0) {
		game->instruments = NULL;
		return fault_no_memory(fault);
	}
	return true;
}

static char *find_pack(const char *path, struct fault *fault) {
	char *root = path_find(path, fault);
	if (root && !path_is_folder(root)) {
		fault_set(fault, FAULT_BAD_ARGUMENT, "%s: expected a folder; unpack it first",
			  root);
		free(root);
		return NULL;
	}
	return root;
}

// Replaces effects at once, and adds the pack's songs to `sources`.
static bool add_mod(struct ff8_game *game, const char *path, struct ff8_song_sources *sources,
		    struct fault *fault) {
	char *root = find_pack(path, fault);
	struct folder effects = {0};
	bool added = root && list(&effects, root, MOD_EFFECTS, decoder_extensions, fault) &&
		     bank_replace(game->effects, &effects, fault);
	size_t files = effects.count;
	for (size_t i = 0; added && i < COUNT_OF(mod_songs); i++) {
		struct folder *songs = &sources->replacements[sources->replacement_count++];
		added = list(songs, root, mod_songs[i], decoder_extensions, fault);
		files += songs->count;
	}
	if (added && !files) {
		log_warning("%s replaces nothing; expected recordings in " MOD_EFFECTS ", %s or %s",
			    root, mod_songs[0], mod_songs[1]);
	}
	folder_finish(&effects);
	free(root);
	return added || fault_prefix(fault, "mods");
}

static bool find_songs_and_mods(struct ff8_game *game, const struct ff8_options *options,
				struct fault *fault) {
	static const char *const sgt[] = {"sgt", NULL}, *const wav[] = {"wav", NULL};
	struct folder replacements[FF8_MODS_MAX * COUNT_OF(mod_songs)];
	struct ff8_song_sources sources = {
		.replacements = replacements,
		.tables = &game->tables,
		.xg = options->xg,
	};
	bool found = list(&sources.segments, game->path, SEGMENTS, sgt, fault) &&
		     list(&sources.moved_segments, game->path, MOVED_SEGMENTS, sgt, fault) &&
		     list(&sources.streams, game->path, STREAMS, wav, fault);
	for (size_t i = 0; found && i < options->mod_count; i++) {
		found = add_mod(game, options->mods[i], &sources, fault);
	}
	found = found && ff8_songs_find(&game->songs, &sources, fault);

	folder_finish(&sources.segments);
	folder_finish(&sources.moved_segments);
	folder_finish(&sources.streams);
	for (size_t i = 0; i < sources.replacement_count; i++) {
		folder_finish(&replacements[i]);
	}
	return found;
}

struct ff8_game *ff8_game_open(const struct ff8_options *options, struct fault *fault) {
	struct ff8_game *game = calloc(1, sizeof(*game));
	if (!game) {
		fault_no_memory(fault);
		return NULL;
	}
	game->path = path_find(options->path, fault);
	if (!game->path) {
		fault_prefix(fault, "path: expected the game's folder, with " EFFECTS " in it");
	}
	if (!game->path || !open_effects(game, fault) || !read_tables(game, options->exe, fault) ||
	    !find_instruments(game, options->instruments, fault) ||
	    !find_songs_and_mods(game, options, fault)) {
		ff8_game_close(game);
		return NULL;
	}
	game->prelude = options->xg ? game->songs.by_id[FF8_XG_RESET].path : NULL;
	if (options->xg && !game->prelude) {
		log_warning("%s/" SEGMENTS " has no Xgon.sgt; songs will play without the XG reset",
			    game->path);
	}
	return game;
}

void ff8_game_close(struct ff8_game *game) {
	if (!game) {
		return;
	}
	ff8_songs_finish(&game->songs);
	bank_close(game->effects);
	free(game->instruments);
	free(game->path);
	free(game);
}

const struct ff8_song *ff8_game_song(const struct ff8_game *game, unsigned id,
				     struct fault *fault) {
	if (id < FF8_SONG_IDS && game->songs.by_id[id].path) {
		return &game->songs.by_id[id];
	}
	if (id == FF8_CONCERT) {
		fault_set(fault, FAULT_NOT_FOUND, "song %u: is the concert; call ff8.concert", id);
		return NULL;
	}
	bool ambient = id < FF8_SONG_IDS && ff8_is_ambient(id);
	fault_set(fault, FAULT_NOT_FOUND, "song %u: found no %03u%s in %s/%s", id, id,
		  ambient ? "-*.wav" : "s-*.sgt", game->path, ambient ? STREAMS : SEGMENTS);
	return NULL;
}

const struct ff8_song *ff8_game_part(const struct ff8_game *game, unsigned part,
				     struct fault *fault) {
	if (game->songs.parts[part].path) {
		return &game->songs.parts[part];
	}
	fault_set(fault, FAULT_NOT_FOUND, "the concert: found no %03d%c-*.sgt in %s/" SEGMENTS,
		  FF8_CONCERT, 'a' + part, game->path);
	return NULL;
}
