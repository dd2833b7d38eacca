#include "ff8/songs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XG_DEFAULTS 116
#define FILLER "_Missing" // what the executable's table has for an unused id

bool ff8_is_ambient(unsigned id) {
	static const uint8_t ids[] = {3,  6,  10, 11, 30, 31, 32, 33, 34,
				      37, 38, 39, 40, 44, 74, 87, 94, 95};
	return memchr(ids, (int)id, sizeof(ids)) != NULL;
}

static bool has_xg_variant(unsigned id) {
	return id == 1 || id == 5 || id == 13 || id == 47;
}

// A file is named NNN, a type, '-' and a plain name. Only the first two can be relied on.
static const struct folder_file *find_numbered(const struct folder *folder, unsigned id,
					       const char *type) {
	char prefix[16];
	size_t length = (size_t)snprintf(prefix, sizeof(prefix), "%03u%s", id, type);
	for (size_t i = 0; i < folder->count; i++) {
		const char *stem = folder->files[i].stem;
		if (strncasecmp(stem, prefix, length) == 0 &&
		    (!stem[length] || stem[length] == '-')) {
			return &folder->files[i];
		}
	}
	return NULL;
}

// The song's file name without its extension, if the tables or its id give one; else "".
static const char *known_stem(const struct ff8_tables *tables, unsigned id) {
	if (id < FF8_SONGS && *tables->stems[id] && strcasecmp(tables->stems[id], FILLER) != 0) {
		return tables->stems[id];
	}
	if (id == FF8_XG_RESET || id == XG_DEFAULTS) {
		return id == FF8_XG_RESET ? "Xgon" : "XGdefault";
	}
	return "";
}

// `part` is a concert part's letter, or "" for a whole song.
static const struct folder_file *find_original(const struct ff8_song_sources *sources,
					       const struct folder *folder, unsigned id,
					       const char *part) {
	if (*part) {
		return find_numbered(folder, id, part);
	}
	const struct folder_file *file =
		sources->xg && has_xg_variant(id) ? find_numbered(folder, id, "xg") : NULL;
	file = file ? file : folder_find(folder, known_stem(sources->tables, id));
	file = file ? file : find_numbered(folder, id, "s");
	return file ? file : find_numbered(folder, id, "");
}

// Packs name a song by what follows the first '-' of its file's name, or keep the name whole.
static bool find_replacement(const struct ff8_song_sources *sources, const char *stem, char *path) {
	const char *hyphen = strchr(stem, '-');
	for (size_t i = 0; i < sources->replacement_count; i++) {
		const struct folder *folder = &sources->replacements[i];
		const struct folder_file *file = hyphen ? folder_find(folder, hyphen + 1) : NULL;
		file = file ? file : folder_find(folder, stem);
		if (file) {
			folder_path(folder, file, path);
			return true;
		}
	}
	return false;
}

static bool find_song(struct ff8_song *song, const struct ff8_song_sources *sources, unsigned id,
		      const char *part) {
	const struct folder *folder = ff8_is_ambient(id) ? &sources->streams : &sources->segments;
	const struct folder_file *file = find_original(sources, folder, id, part);
	if (!file && folder == &sources->segments) {
		folder = &sources->moved_segments;
		file = find_original(sources, folder, id, part);
	}
	const char *stem = file ? file->stem : known_stem(sources->tables, id);
	char path[PATH_MAX];
	if ((file || !*part) && id != FF8_XG_RESET && find_replacement(sources, stem, path)) {
		song->streamed = true;
	} else if (file) {
		song->streamed = folder == &sources->streams;
		folder_path(folder, file, path);
	} else {
		return true;
	}
	song->path = strdup(path);
	return song->path != NULL;
}

bool ff8_songs_find(struct ff8_songs *songs, const struct ff8_song_sources *sources,
		    struct fault *fault) {
	bool copied = true;
	for (unsigned id = 0; id < FF8_SONG_IDS; id++) {
		copied &= id == FF8_CONCERT || find_song(&songs->by_id[id], sources, id, "");
	}
	for (int part = 0; part < FF8_CONCERT_PARTS; part++) {
		const char letter[] = {(char)('a' + part), '\0'};
		copied &= find_song(&songs->parts[part], sources, FF8_CONCERT, letter);
	}
	return copied || fault_no_memory(fault);
}

void ff8_songs_finish(struct ff8_songs *songs) {
	for (unsigned id = 0; id < FF8_SONG_IDS; id++) {
		free(songs->by_id[id].path);
	}
	for (int part = 0; part < FF8_CONCERT_PARTS; part++) {
		free(songs->parts[part].path);
	}
}

unsigned ff8_songs_count(const struct ff8_songs *songs) {
	unsigned count = 0;
	for (int part = 0; part < FF8_CONCERT_PARTS; part++) {
		count |= songs->parts[part].path != NULL;
	}
	for (unsigned id = 0; id < FF8_SONG_IDS; id++) {
		count += songs->by_id[id].path && id != FF8_XG_RESET && id != XG_DEFAULTS;
	}
	return count;
}
