// Finds how a name is spelt in a folder, without case. The folders last asked about stay listed in
// memory, so that a game that gets every name wrong does not read its folder for each. Any thread.
#ifndef FFSND_SPELLINGS_H
#define FFSND_SPELLINGS_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define SPELLINGS_MAX 8

struct spellings {
	size_t count;
	char names[SPELLINGS_MAX][NAME_MAX + 1]; // in the order of strcmp()
	// They come from a listing made so soon after the folder's last change that another change
	// could have left its times as they were.
	bool may_be_stale;
};

// The names in `folder` that are `name` in any case, and as long as it. With `be_sure`, none is
// stale. False, with errno, if the folder cannot be listed.
bool spellings_find(const char *folder, const char *name, bool be_sure, struct spellings *found);

// As strcasecmp(), but for every letter of UTF-8.
int spellings_compare(const char *left, const char *right);
// As opendir().
DIR *spellings_open_folder(const char *path);

#endif
