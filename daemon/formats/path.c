#include "formats/path.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Folders that differ only in case may each hold part of a tree, so a search backs up and tries
// the next. This bounds the folders read when links make such a tree endless.
#define FOLDERS_MAX 256

// Respells `path` in place from `name` on. Case is folded in ASCII, which keeps the length.
// NOLINTNEXTLINE(misc-no-recursion)
static bool respell(char *path, char *name, int *folders_left) {
	if (access(path, F_OK) == 0) {
		return true;
	}
	name += strspn(name, "/");
	size_t length = strcspn(name, "/");
	if (length == 0 || (*folders_left)-- <= 0) {
		return false;
	}
	char first = *name;
	*name = '\0';
	DIR *folder = opendir(name == path ? "." : path);
	*name = first;
	if (!folder) {
		// A folder that cannot be listed may still be passed through.
		return errno == EACCES && respell(path, name + length, folders_left);
	}
	bool found = false;
	for (const struct dirent *entry; !found && (entry = readdir(folder));) {
		if (strlen(entry->d_name) == length &&
		    strncasecmp(entry->d_name, name, length) == 0) {
			memcpy(name, entry->d_name, length);
			found = respell(path, name + length, folders_left);
		}
	}
	closedir(folder);
	return found;
}

char *path_find(const char *path, struct fault *fault) {
	int error = access(path, F_OK) == 0 ? 0 : errno;
	char *found = strdup(path);
	if (!found) {
		fault_no_memory(fault);
		return NULL;
	}
	int folders_left = FOLDERS_MAX;
	if (!error ||
	    ((error == ENOENT || error == ENOTDIR) && respell(found, found, &folders_left))) {
		return found;
	}
	free(found);
	fault_from_errno(fault, error, path);
	return NULL;
}

char *path_findf(struct fault *fault, const char *format, ...) {
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length >= PATH_MAX) {
		fault_from_errno(fault, ENAMETOOLONG, "path");
		return NULL;
	}
	return path_find(path, fault);
}

bool path_is_folder(const char *path) {
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
