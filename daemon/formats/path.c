#include "formats/path.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/spellings.h"

// Folders that differ only in case may each hold part of a tree, so a search backs up and tries
// the next. This bounds the folders read when links make such a tree endless.
#define FOLDERS_MAX 256

struct search {
	char *path; // respelt in place
	int folders_left;
	bool be_sure, may_be_stale; // as in spellings_find()
};

// The name at `name` has `length` bytes.
static bool find_spellings(struct search *search, char *name, size_t length,
			   struct spellings *found) {
	char wanted[NAME_MAX + 1];
	snprintf(wanted, sizeof(wanted), "%.*s", (int)length, name);
	*name = '\0';
	bool listed = spellings_find(name == search->path ? "." : search->path, wanted,
				     search->be_sure, found);
	*name = wanted[0];
	search->may_be_stale |= found->may_be_stale;
	return listed;
}

static bool exists_up_to(const char *path, char *end) {
	char after = *end;
	*end = '\0';
	bool exists = access(path, F_OK) == 0;
	*end = after;
	return exists;
}

// Respells the path from `name` on, or leaves it as it was. A folder is listed only if the name as
// given leads nowhere.
// NOLINTNEXTLINE(misc-no-recursion)
static bool respell(struct search *search, char *name) {
	name += strspn(name, "/");
	size_t length = strcspn(name, "/");
	if (length == 0) {
		return access(search->path, F_OK) == 0;
	}
	if (length > NAME_MAX || search->folders_left-- <= 0) {
		return false;
	}
	if (exists_up_to(search->path, name + length) && respell(search, name + length)) {
		return true;
	}
	char given[NAME_MAX];
	memcpy(given, name, length);
	struct spellings spellings;
	bool listed = find_spellings(search, name, length, &spellings);
	for (size_t i = 0; listed && i < spellings.count; i++) {
		memcpy(name, spellings.names[i], length);
		if (memcmp(name, given, length) != 0 && respell(search, name + length)) {
			return true;
		}
	}
	memcpy(name, given, length);
	return false;
}

// What is found exists, however old the listing that led to it. Only a miss has to be made sure of.
static bool respell_all(char *path) {
	struct search search = {path, FOLDERS_MAX};
	return respell(&search, path) ||
	       (search.may_be_stale && respell(&(struct search){path, FOLDERS_MAX, true}, path));
}

char *path_find(const char *path, struct fault *fault) {
	int error = access(path, F_OK) == 0 ? 0 : errno;
	char *found = strdup(path);
	if (!found) {
		fault_no_memory(fault);
		return NULL;
	}
	if (!error || ((error == ENOENT || error == ENOTDIR) && respell_all(found))) {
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
