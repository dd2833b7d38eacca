#include "formats/spellings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#define LISTINGS_MAX 256
#define CACHE_BYTES_MAX (16 << 20) // a folder too large for this is read each time
#define TIME_STEP_SECONDS 2        // of the coarsest file system, FAT

struct listing {
	struct stat status; // of the folder, before it was read
	bool may_be_stale;
	char *text; // the names, each with its zero
	size_t text_size;
	uint32_t *offsets; // of the names, sorted without case
	size_t count;
};

// The listing last used comes first. The lock is never held while the disk is read.
static struct {
	pthread_mutex_t lock;
	struct listing *listings[LISTINGS_MAX];
	size_t count, bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Moves past one letter, and gives it in lower case. A byte that is not UTF-8 matches only itself.
static int64_t take_letter(const char **text) {
	unsigned char byte = (unsigned char)**text;
	wchar_t letter = byte;
	size_t size = byte < 0x80 ? 1 : mbrtowc(&letter, *text, MB_LEN_MAX, &(mbstate_t){0});
	bool is_letter = size <= MB_LEN_MAX;
	*text += is_letter ? size : 1;
	return is_letter ? (int64_t)towlower((wint_t)letter) : -byte;
}

int spellings_compare(const char *left, const char *right) {
	for (;;) {
		int64_t a = take_letter(&left), b = take_letter(&right);
		if (a != b || a == 0) {
			return (a > b) - (a < b);
		}
	}
}

// ThreadSanitizer sees neither opendir() take a descriptor nor libuv close one, and so would take
// a folder for the connection that last had its number.
DIR *spellings_open_folder(const char *path) {
	int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
	if (!folder && descriptor >= 0) {
		close(descriptor);
	}
	return folder;
}

// Keeps the names that sort first, so that the choice never depends on the folder's own order.
static void add_if_spelling(struct spellings *found, const char *name, const char *other) {
	if (strlen(other) != strlen(name) || spellings_compare(name, other) != 0) {
		return;
	}
	size_t place = 0;
	while (place < found->count && strcmp(found->names[place], other) < 0) {
		place++;
	}
	if (place < SPELLINGS_MAX) {
		found->count += found->count < SPELLINGS_MAX;
		memmove(found->names + place + 1, found->names + place,
			(found->count - place - 1) * sizeof(*found->names));
		memcpy(found->names[place], other, strlen(other) + 1);
	}
}

static void search_listing(const struct listing *listing, const char *name,
			   struct spellings *found) {
	size_t first = 0;
	for (size_t end = listing->count; first < end;) {
		size_t middle = first + (end - first) / 2;
		if (spellings_compare(listing->text + listing->offsets[middle], name) < 0) {
			first = middle + 1;
		} else {
			end = middle;
		}
	}
	for (; first < listing->count &&
	       spellings_compare(listing->text + listing->offsets[first], name) == 0;
	     first++) {
		add_if_spelling(found, name, listing->text + listing->offsets[first]);
	}
	found->may_be_stale = listing->may_be_stale;
}

static size_t listing_bytes(const struct listing *listing) {
	return listing->text_size + listing->count * sizeof(*listing->offsets);
}

// Takes NULL.
static void listing_free(struct listing *listing) {
	if (listing) {
		free(listing->text);
		free(listing->offsets);
	}
	free(listing);
}

static struct listing *cache_remove_at(size_t index) {
	struct listing *listing = cache.listings[index];
	for (cache.count--; index < cache.count; index++) {
		cache.listings[index] = cache.listings[index + 1];
	}
	cache.bytes -= listing_bytes(listing);
	return listing;
}

// Gives that folder's listing, or NULL.
static struct listing *cache_remove(const struct stat *folder) {
	for (size_t i = 0; i < cache.count; i++) {
		const struct stat *listed = &cache.listings[i]->status;
		if (listed->st_dev == folder->st_dev && listed->st_ino == folder->st_ino) {
			return cache_remove_at(i);
		}
	}
	return NULL;
}

static void cache_add(struct listing *listing) {
	while (cache.count == LISTINGS_MAX ||
	       cache.bytes + listing_bytes(listing) > CACHE_BYTES_MAX) {
		listing_free(cache_remove_at(cache.count - 1));
	}
	for (size_t i = cache.count++; i > 0; i--) {
		cache.listings[i] = cache.listings[i - 1];
	}
	cache.listings[0] = listing;
	cache.bytes += listing_bytes(listing);
}

static bool same_time(struct timespec a, struct timespec b) {
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool search_cache(const struct stat *folder, const char *name, bool be_sure,
			 struct spellings *found) {
	pthread_mutex_lock(&cache.lock);
	struct listing *listing = cache_remove(folder);
	bool serves = listing && same_time(listing->status.st_ctim, folder->st_ctim) &&
		      same_time(listing->status.st_mtim, folder->st_mtim) &&
		      !(be_sure && listing->may_be_stale);
	if (serves) {
		search_listing(listing, name, found);
		cache_add(listing);
	} else {
		listing_free(listing);
	}
	pthread_mutex_unlock(&cache.lock);
	return serves;
}

static int compare_offsets(const void *left, const void *right, void *text) {
	return spellings_compare((char *)text + *(const uint32_t *)left,
				 (char *)text + *(const uint32_t *)right);
}

// Takes over a listing that has its text.
static void sort_and_keep(struct listing *listing) {
	listing->offsets = calloc(listing->count + 1, sizeof(*listing->offsets));
	if (!listing->offsets) {
		listing_free(listing);
		return;
	}
	for (size_t i = 0, offset = 0; i < listing->count; i++) {
		listing->offsets[i] = (uint32_t)offset;
		offset += strlen(listing->text + offset) + 1;
	}
	qsort_r(listing->offsets, listing->count, sizeof(*listing->offsets), compare_offsets,
		listing->text);
	pthread_mutex_lock(&cache.lock);
	listing_free(cache_remove(&listing->status)); // another thread's
	cache_add(listing);
	pthread_mutex_unlock(&cache.lock);
}

static bool read_folder(const char *path, const struct stat *status, const char *name,
			struct spellings *found) {
	DIR *folder = spellings_open_folder(path);
	if (!folder) {
		return false;
	}
	struct listing *listing = malloc(sizeof(*listing));
	FILE *text = NULL;
	if (listing) {
		*listing = (struct listing){*status,
					    time(NULL) <= status->st_ctime + TIME_STEP_SECONDS};
		text = open_memstream(&listing->text, &listing->text_size);
	}
	bool is_whole = text != NULL;
	size_t bytes = 0;
	for (const struct dirent *entry; (errno = 0, entry = readdir(folder));) {
		add_if_spelling(found, name, entry->d_name);
		size_t size = strlen(entry->d_name) + 1;
		bytes += size + sizeof(*listing->offsets);
		is_whole = is_whole && bytes <= CACHE_BYTES_MAX &&
			   fwrite(entry->d_name, size, 1, text) == 1;
		if (is_whole) {
			listing->count++;
		}
	}
	is_whole = is_whole && errno == 0;
	closedir(folder);
	if (text && fclose(text) == 0 && is_whole) {
		sort_and_keep(listing);
	} else {
		listing_free(listing);
	}
	return true;
}

bool spellings_find(const char *folder, const char *name, bool be_sure, struct spellings *found) {
	found->count = 0;
	found->may_be_stale = false;
	struct stat status;
	return stat(folder, &status) == 0 && (search_cache(&status, name, be_sure, found) ||
					      read_folder(folder, &status, name, found));
}
