// Loads a file once for all who use it at the same time: instrument banks, and parsed scores.
// Any thread. One who waits for a load waits only for the very file that it asked for.
#ifndef FFSND_FILE_CACHE_H
#define FFSND_FILE_CACHE_H

#include <pthread.h>
#include <sys/stat.h>

#include "base/budget.h"
#include "common/list.h"
#include "formats/input.h"

struct file_cache {
	struct budget *budget;
	pthread_mutex_t lock; // guards the list and the counts of users, and is never held for long
	struct list files;
};

struct cached_file;

// What a file is loaded as: a struct of `size` bytes that begins with a struct cached_file.
struct cached_class {
	size_t size;
	bool outlasts_users; // is kept until file_cache_evict()
	// Leaves nothing to unload on failure.
	bool (*load)(struct cached_file *file, const struct input *input, struct fault *fault);
	void (*unload)(struct cached_file *file);
};

struct cached_file {
	struct file_cache *cache;
	unsigned variant; // of one file, such as which of its sequences

	// The cache's own.
	const struct cached_class *class;
	struct list link;
	struct stat status;
	const uint8_t *bytes; // in place of a file
	uint64_t start, size;
	unsigned users;
	pthread_mutex_t loading;
	bool is_loaded, is_kept, is_private;
};

void file_cache_init(struct file_cache *cache, struct budget *budget);
// Unloads what has no user. Gives how many files that was.
size_t file_cache_evict(struct file_cache *cache);
// No file may have a user.
void file_cache_clear(struct file_cache *cache);

// Blocks on the disk. An input of bytes is known by their address, so they must stay as they are
// until the release. The message does not name the file.
struct cached_file *file_cache_acquire(struct file_cache *cache, const struct cached_class *class,
				       const struct input *input, unsigned variant,
				       struct fault *fault);
// The same for the file at a path, which the message does name.
struct cached_file *file_cache_acquire_path(struct file_cache *cache,
					    const struct cached_class *class, const char *path,
					    struct fault *fault);
void file_cache_release(struct cached_file *file);

#endif
