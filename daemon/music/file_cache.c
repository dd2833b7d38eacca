#include "music/file_cache.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define FILE_CLOCK_SECONDS 0.02 // the steps of a modification time

void file_cache_init(struct file_cache *cache, struct budget *budget) {
	cache->budget = budget;
	pthread_mutex_init(&cache->lock, NULL);
	list_init(&cache->files);
}

static void destroy(struct cached_file *file) {
	if (file->is_loaded) {
		file->class->unload(file);
	}
	pthread_mutex_destroy(&file->loading);
	free(file);
}

size_t file_cache_evict(struct file_cache *cache) {
	struct list unused;
	list_init(&unused);
	pthread_mutex_lock(&cache->lock);
	list_for_each(link, &cache->files) {
		if (CONTAINER_OF(link, struct cached_file, link)->users == 0) {
			list_remove(link);
			list_append(&unused, link);
		}
	}
	pthread_mutex_unlock(&cache->lock);

	size_t count = 0;
	list_for_each(link, &unused) {
		destroy(CONTAINER_OF(link, struct cached_file, link));
		count++;
	}
	return count;
}

void file_cache_clear(struct file_cache *cache) {
	file_cache_evict(cache);
	pthread_mutex_destroy(&cache->lock);
}

static bool is_same(const struct cached_file *a, const struct cached_file *b) {
	return !a->is_private && a->class == b->class && a->variant == b->variant &&
	       a->bytes == b->bytes && a->start == b->start && a->size == b->size &&
	       a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino &&
	       a->status.st_mtim.tv_sec == b->status.st_mtim.tv_sec &&
	       a->status.st_mtim.tv_nsec == b->status.st_mtim.tv_nsec;
}

// A file that was written a moment ago can be written again, and keep its time.
static bool is_just_written(const struct stat *status) {
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return fabs(difftime(now.tv_sec, status->st_mtim.tv_sec) +
		    (double)(now.tv_nsec - status->st_mtim.tv_nsec) / 1e9) < FILE_CLOCK_SECONDS;
}

static struct cached_file *find_or_add(struct file_cache *cache, const struct cached_file *wanted) {
	list_for_each(link, &cache->files) {
		struct cached_file *file = CONTAINER_OF(link, struct cached_file, link);
		if (is_same(file, wanted)) {
			return file;
		}
	}
	struct cached_file *file = calloc(1, wanted->class->size);
	if (file) {
		*file = *wanted;
		pthread_mutex_init(&file->loading, NULL);
		list_append(&cache->files, &file->link);
	}
	return file;
}

struct cached_file *file_cache_acquire(struct file_cache *cache, const struct cached_class *class,
				       const struct input *input, unsigned variant,
				       struct fault *fault) {
	struct cached_file wanted = {
		.cache = cache,
		.variant = variant,
		.class = class,
		.bytes = input->bytes,
		.start = input->start,
		.size = input->size,
		.is_kept = class->outlasts_users && input->file >= 0,
	};
	if (input->file >= 0 && fstat(input->file, &wanted.status) < 0) {
		fault_from_errno(fault, errno, "cannot read");
		return NULL;
	}
	wanted.is_private = !wanted.is_kept && is_just_written(&wanted.status);
	pthread_mutex_lock(&cache->lock);
	struct cached_file *file = find_or_add(cache, &wanted);
	if (file) {
		file->users++;
	}
	pthread_mutex_unlock(&cache->lock);
	if (!file) {
		fault_no_memory(fault);
		return NULL;
	}

	pthread_mutex_lock(&file->loading);
	if (!file->is_loaded) {
		file->is_loaded = class->load(file, input, fault);
	}
	bool is_loaded = file->is_loaded;
	pthread_mutex_unlock(&file->loading);
	if (!is_loaded) {
		file_cache_release(file);
		return NULL;
	}
	return file;
}

struct cached_file *file_cache_acquire_path(struct file_cache *cache,
					    const struct cached_class *class, const char *path,
					    struct fault *fault) {
	struct input input;
	if (!input_open(&input, path, fault)) {
		return NULL;
	}
	struct cached_file *file = file_cache_acquire(cache, class, &input, 0, fault);
	input_close(&input);
	if (!file) {
		fault_prefix(fault, "%s", path);
	}
	return file;
}

void file_cache_release(struct cached_file *file) {
	struct file_cache *cache = file->cache;
	pthread_mutex_lock(&cache->lock);
	bool is_done = --file->users == 0 && !(file->is_loaded && file->is_kept);
	if (is_done) {
		list_remove(&file->link);
	}
	pthread_mutex_unlock(&cache->lock);
	if (is_done) {
		destroy(file);
	}
}
