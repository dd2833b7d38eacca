#include "formats/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

// Folders that differ only in case may each hold part of a tree, so a search backs up and tries
// the next. This bounds the folders read when links make such a tree endless.
#define FOLDERS_MAX 256

// Moves past one letter, and gives it in lower case. A byte that is not UTF-8 matches only itself.
static int64_t take_letter(const char **text) {
	unsigned char byte = (unsigned char)**text;
	wchar_t letter = byte;
	size_t size = byte < 0x80 ? 1 : mbrtowc(&letter, *text, MB_LEN_MAX, &(mbstate_t){0});
	bool is_letter = size <= MB_LEN_MAX;
	*text += is_letter ? size : 1;
	return is_letter ? (int64_t)towlower((wint_t)letter) : -byte;
}

int path_compare_names(const char *left, const char *right) {
	for (;;) {
		int64_t a = take_letter(&left), b = take_letter(&right);
		if (a != b || a == 0) {
			return (a > b) - (a < b);
		}
	}
}

// Whether the `length` bytes at `name` are `other` in another case, and as long as it.
static bool is_spelling_of(char *name, size_t length, const char *other) {
	char after = name[length];
	name[length] = '\0';
	bool matches = strlen(other) == length && path_compare_names(name, other) == 0;
	name[length] = after;
	return matches;
}

// Respells `path` in place from `name` on.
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
	DIR *folder = path_open_folder(name == path ? "." : path);
	*name = first;
	if (!folder) {
		// A folder that cannot be listed may still be passed through.
		return errno == EACCES && respell(path, name + length, folders_left);
	}
	bool found = false;
	for (const struct dirent *entry; !found && (entry = readdir(folder));) {
		if (is_spelling_of(name, length, entry->d_name)) {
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

// ThreadSanitizer sees neither opendir() take a descriptor nor libuv close one, and so would take
// a folder for the connection that last had its number.
DIR *path_open_folder(const char *path) {
	int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
	if (!folder && descriptor >= 0) {
		close(descriptor);
	}
	return folder;
}
