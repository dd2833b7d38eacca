// Lists the files of a folder that have certain extensions, to be looked up by their stems. Listing
// blocks on the disk; looking up does not.
#ifndef FFSND_FOLDER_H
#define FFSND_FOLDER_H

#include "common/fault.h"

#define FOLDER_FILES_MAX 65536

struct folder_file {
	char *stem;            // the name, less its last dot and what follows
	const char *extension; // what follows
};

struct folder {
	char *path;
	struct folder_file *files; // by stem, without case
	size_t count;
};

// Lists the regular, visible files that have one of `extensions`, a list that ends in NULL. Of
// files with one stem it keeps that of the earliest extension. `path` is matched without case.
bool folder_list(struct folder *folder, const char *path, const char *const *extensions,
		 struct fault *fault);
// Takes a zeroed folder too.
void folder_finish(struct folder *folder);
// Matches exactly, else without case. NULL if there is none.
const struct folder_file *folder_find(const struct folder *folder, const char *stem);
// `path` has room for PATH_MAX bytes.
void folder_path(const struct folder *folder, const struct folder_file *file, char *path);

#endif
