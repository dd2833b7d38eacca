#include "formats/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/path.h"
#include "formats/spellings.h"

// The place of `extension` in the list, or -1.
static int rank(const char *extension, const char *const *extensions) {
	for (int i = 0; extensions[i]; i++) {
		if (strcasecmp(extension, extensions[i]) == 0) {
			return i;
		}
	}
	return -1;
}

static int compare_files(const void *left, const void *right, void *extensions) {
	const struct folder_file *a = left, *b = right;
	int order = spellings_compare(a->stem, b->stem);
	order = order ? order : strcmp(a->stem, b->stem);
	order = order ? order : rank(a->extension, extensions) - rank(b->extension, extensions);
	return order ? order : strcmp(a->extension, b->extension);
}

static bool is_wanted(DIR *listing, const struct dirent *entry, const char *const *extensions) {
	const char *dot = strrchr(entry->d_name, '.');
	if (entry->d_name[0] == '.' || !dot || rank(dot + 1, extensions) < 0) {
		return false;
	}
	struct stat status;
	return entry->d_type == DT_REG ||
	       (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode));
}

static bool add_file(struct folder *folder, const char *name, struct fault *fault) {
	enum {
		GROWTH = 1024
	};
	if (folder->count == FOLDER_FILES_MAX) {
		return fault_set(fault, FAULT_LIMIT, "%s: has over %d sound files", folder->path,
				 FOLDER_FILES_MAX);
	}
	if (folder->count % GROWTH == 0) {
		void *grown =
			reallocarray(folder->files, folder->count + GROWTH, sizeof(*folder->files));
		if (!grown) {
			return fault_no_memory(fault);
		}
		folder->files = grown;
	}
	char *stem = strdup(name);
	if (!stem) {
		return fault_no_memory(fault);
	}
	char *dot = strrchr(stem, '.');
	*dot = '\0';
	folder->files[folder->count++] = (struct folder_file){stem, dot + 1};
	return true;
}

static void drop_repeats(struct folder *folder) {
	size_t kept = 1;
	for (size_t i = 1; i < folder->count; i++) {
		if (strcmp(folder->files[i].stem, folder->files[kept - 1].stem) == 0) {
			free(folder->files[i].stem);
		} else {
			folder->files[kept++] = folder->files[i];
		}
	}
	folder->count = kept;
}

bool folder_list(struct folder *folder, const char *path, const char *const *extensions,
		 struct fault *fault) {
	*folder = (struct folder){.path = path_find(path, fault)};
	if (!folder->path) {
		return false;
	}
	DIR *listing = spellings_open_folder(folder->path);
	bool listed = listing || fault_from_errno(fault, errno, folder->path);
	for (const struct dirent *entry; listing && listed && (entry = readdir(listing));) {
		listed = !is_wanted(listing, entry, extensions) ||
			 add_file(folder, entry->d_name, fault);
	}
	if (listing) {
		closedir(listing);
	}
	if (!listed) {
		folder_finish(folder);
	} else if (folder->count) {
		qsort_r(folder->files, folder->count, sizeof(*folder->files), compare_files,
			(void *)extensions);
		drop_repeats(folder);
	}
	return listed;
}

void folder_finish(struct folder *folder) {
	for (size_t i = 0; i < folder->count; i++) {
		free(folder->files[i].stem);
	}
	free(folder->files);
	free(folder->path);
	*folder = (struct folder){0};
}

const struct folder_file *folder_find(const struct folder *folder, const char *stem) {
	size_t first = 0;
	for (size_t end = folder->count; first < end;) {
		size_t middle = first + (end - first) / 2;
		if (spellings_compare(folder->files[middle].stem, stem) < 0) {
			first = middle + 1;
		} else {
			end = middle;
		}
	}
	const struct folder_file *found = NULL;
	for (size_t i = first;
	     i < folder->count && spellings_compare(folder->files[i].stem, stem) == 0; i++) {
		if (!found || strcmp(folder->files[i].stem, stem) == 0) {
			found = &folder->files[i];
		}
	}
	return found;
}

void folder_path(const struct folder *folder, const struct folder_file *file, char *path) {
	snprintf(path, PATH_MAX, "%s/%s.%s", folder->path, file->stem, file->extension);
}
