#include "music/instruments.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/instruments/soundfont.h"
#include "music/installed.h"

#define SIGNATURE_SIZE 12

void instrument_cache_init(struct instrument_cache *cache, struct budget *budget) {
	cache->budget = budget;
	pthread_mutex_init(&cache->lock, NULL);
	list_init(&cache->banks);
}

static void unload(struct instruments *instruments) {
	if (instruments->bank) {
		instruments->module->unload(instruments->bank);
	}
	dls_free(&instruments->dls);
	budget_release(instruments->cache->budget, instruments->reserved);
	instruments->bank = NULL;
	instruments->reserved = 0;
}

static void discard(struct instruments *instruments) {
	list_remove(&instruments->link);
	unload(instruments);
	pthread_mutex_destroy(&instruments->loading);
	free(instruments);
}

size_t instrument_cache_evict(struct instrument_cache *cache) {
	size_t freed = 0;
	pthread_mutex_lock(&cache->lock);
	list_for_each(link, &cache->banks) {
		struct instruments *instruments = CONTAINER_OF(link, struct instruments, link);
		if (instruments->users == 0) {
			freed += instruments->reserved + instruments->dls.reserved;
			discard(instruments);
		}
	}
	pthread_mutex_unlock(&cache->lock);
	return freed;
}

void instrument_cache_clear(struct instrument_cache *cache) {
	instrument_cache_evict(cache);
	pthread_mutex_destroy(&cache->lock);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct instruments *find_or_add(struct instrument_cache *cache, const struct stat *file) {
	list_for_each(link, &cache->banks) {
		struct instruments *instruments = CONTAINER_OF(link, struct instruments, link);
		if (is_same_file(&instruments->file, file)) {
			return instruments;
		}
	}
	struct instruments *instruments = calloc(1, sizeof(*instruments));
	if (instruments) {
		instruments->cache = cache;
		instruments->file = *file;
		pthread_mutex_init(&instruments->loading, NULL);
		list_append(&cache->banks, &instruments->link);
	}
	return instruments;
}

static bool load_dls(struct instruments *instruments, const struct input *input,
		     struct fault *fault) {
	struct budget *budget = instruments->cache->budget;
	if (!budget_reserve(budget, input->size, fault)) {
		return false;
	}
	uint8_t *bytes = input_read_all(input, DLS_FILE_MAX, fault);
	bool parsed = bytes && dls_parse(&instruments->dls, bytes, input->size, budget, fault);
	free(bytes);
	budget_release(budget, input->size);
	if (!parsed) {
		return false;
	}
	instruments->bank = instruments->module->load_dls(&instruments->dls);
	return instruments->bank || fault_no_memory(fault);
}

static bool load_soundfont(struct instruments *instruments, const struct input *input,
			   struct fault *fault) {
	struct soundfont_outline outline;
	if (!soundfont_outline(input, &outline, fault) ||
	    !budget_reserve(instruments->cache->budget, outline.memory, fault)) {
		return false;
	}
	instruments->reserved = outline.memory;
	char *path = path_find(input->name, fault);
	if (!path) {
		return false;
	}
	char reason[SYNTH_REASON_SIZE];
	instruments->bank = instruments->module->load_soundfont(path, reason);
	free(path);
	return instruments->bank ||
	       fault_set(fault, FAULT_CORRUPT,
			 "at offset %" PRIu64 ": FluidSynth cannot load the font's tables: %s",
			 outline.tables_offset, reason);
}

static bool load(struct instruments *instruments, const struct input *input, struct fault *fault) {
	char signature[SIGNATURE_SIZE] = {0};
	if (input_read(input, 0, signature, sizeof(signature), fault) < 0) {
		return false;
	}
	bool is_riff = memcmp(signature, "RIFF", 4) == 0;
	if (is_riff && input->size < SIGNATURE_SIZE) {
		return fault_set(fault, FAULT_CORRUPT, "at offset %" PRIu64 ": cut short",
				 input->size);
	}
	if (is_riff && memcmp(signature + 8, "DLS ", 4) == 0) {
		return load_dls(instruments, input, fault);
	}
	if (is_riff && memcmp(signature + 8, "sfbk", 4) == 0) {
		return load_soundfont(instruments, input, fault);
	}
	return fault_set(fault, FAULT_UNSUPPORTED, "expected an SF2, SF3 or DLS instrument bank");
}

// Whoever asks for a bank while another loads it waits here.
static bool make_ready(struct instruments *instruments, const struct synth_module *module,
		       const struct input *input, struct fault *fault) {
	bool ready = true;
	pthread_mutex_lock(&instruments->loading);
	if (!instruments->bank) {
		instruments->module = module;
		ready = load(instruments, input, fault) || fault_prefix(fault, "%s", input->name);
	}
	if (!ready) {
		unload(instruments);
	}
	pthread_mutex_unlock(&instruments->loading);
	return ready;
}

static struct instruments *claim(struct instrument_cache *cache, const struct input *input,
				 struct fault *fault) {
	struct stat file;
	if (fstat(input->file, &file) < 0) {
		fault_from_errno(fault, errno, input->name);
		return NULL;
	}
	pthread_mutex_lock(&cache->lock);
	struct instruments *instruments = find_or_add(cache, &file);
	if (instruments) {
		instruments->users++;
	} else {
		fault_no_memory(fault);
	}
	pthread_mutex_unlock(&cache->lock);
	return instruments;
}

struct instruments *instruments_acquire(struct instrument_cache *cache, const char *path,
					struct fault *fault) {
	const struct synth_module *module = installed_synth(fault);
	struct input input;
	if (!module || (!path && !(path = installed_font(fault))) ||
	    !input_open(&input, path, fault)) {
		return NULL;
	}
	struct instruments *instruments = claim(cache, &input, fault);
	if (instruments && !make_ready(instruments, module, &input, fault)) {
		instruments_release(instruments);
		instruments = NULL;
	}
	input_close(&input);
	return instruments;
}

void instruments_release(struct instruments *instruments) {
	struct instrument_cache *cache = instruments->cache;
	pthread_mutex_lock(&cache->lock);
	if (--instruments->users == 0 && !instruments->bank) {
		discard(instruments);
	}
	pthread_mutex_unlock(&cache->lock);
}
