#include "music/sampler.h"

#include <stdlib.h>

#include "music/spu_driver.h"

// The two files are cached apart, so that a change to either is noticed.
struct shared_hd {
	struct cached_file file;
	struct hd hd;
};

struct shared_bd {
	struct cached_file file;
	uint8_t *bytes;
};

struct sampler {
	struct synthesiser base;
	struct cached_file *hd, *bd;
	struct spu_driver driver;
};

#define sampler_of(pointer) CONTAINER_OF(pointer, struct sampler, base)
#define hd_of(pointer) (&CONTAINER_OF(pointer, struct shared_hd, file)->hd)
#define bytes_of(pointer) (CONTAINER_OF(pointer, struct shared_bd, file)->bytes)

static bool load_hd(struct cached_file *file, const struct input *input, struct fault *fault) {
	return hd_load(hd_of(file), input, file->cache->budget, fault);
}

static void unload_hd(struct cached_file *file) {
	hd_free(hd_of(file));
}

static void unload_bd(struct cached_file *file) {
	free(bytes_of(file));
	budget_release(file->cache->budget, file->size);
}

static bool load_bd(struct cached_file *file, const struct input *input, struct fault *fault) {
	if (file->size <= BD_FILE_MAX && !budget_reserve(file->cache->budget, file->size, fault)) {
		return false;
	}
	bytes_of(file) = input_read_all(input, BD_FILE_MAX, fault);
	if (!bytes_of(file) && file->size <= BD_FILE_MAX) {
		unload_bd(file);
		return false;
	}
	return bytes_of(file);
}

static const struct cached_class hd_class = {sizeof(struct shared_hd), true, load_hd, unload_hd};
static const struct cached_class bd_class = {sizeof(struct shared_bd), true, load_bd, unload_bd};

static bool acquire_bank(struct sampler *sampler, struct file_cache *cache, const char *path,
			 struct warning *warning, struct fault *fault) {
	if (!path) {
		return fault_set(
			fault, FAULT_BAD_ARGUMENT,
			"instruments: expected an .hd bank, as the spu has none of its own");
	}
	if (!(sampler->hd = file_cache_acquire_path(cache, &hd_class, path, fault))) {
		return false;
	}
	char *bd_path = hd_samples_path(path);
	if (!bd_path) {
		return fault_no_memory(fault);
	}
	struct warning found = {0};
	bool ok = (sampler->bd = file_cache_acquire_path(cache, &bd_class, bd_path, fault)) &&
		  (hd_check_samples(hd_of(sampler->hd), sampler->bd->size, &found, fault) ||
		   fault_prefix(fault, "%s", bd_path));
	warning_report(warning, path, &hd_of(sampler->hd)->warning);
	warning_report(warning, bd_path, &found);
	free(bd_path);
	return ok;
}

static void sampler_close(struct synthesiser *synth) {
	struct sampler *sampler = sampler_of(synth);
	if (sampler->hd) {
		file_cache_release(sampler->hd);
	}
	if (sampler->bd) {
		file_cache_release(sampler->bd);
	}
	free(sampler);
}

static struct synthesiser *sampler_open(struct file_cache *cache, struct instrument_sources sources,
					unsigned output_rate, struct warning *warning,
					struct fault *fault) {
	(void)output_rate;
	struct sampler *sampler = calloc(1, sizeof(*sampler));
	if (!sampler) {
		fault_no_memory(fault);
		return NULL;
	}
	sampler->base = (struct synthesiser){
		.class = &sampler_class,
		.rate = SPU_RATE,
		.bytes = sizeof(*sampler),
		.starts_at_full_volume = true,
		.has_own_send = true,
	};
	if (!acquire_bank(sampler, cache, sources.path, warning, fault)) {
		sampler_close(&sampler->base);
		return NULL;
	}
	spu_driver_init(&sampler->driver, hd_of(sampler->hd), bytes_of(sampler->bd),
			sampler->bd->size);
	return &sampler->base;
}

static bool sampler_ready(struct file_cache *cache, struct instrument_sources sources,
			  struct warning *warning, struct fault *fault) {
	struct synthesiser *synth = sampler_open(cache, sources, SPU_RATE, warning, fault);
	if (synth) {
		sampler_close(synth);
	}
	return synth;
}

// A bank has neither drum kits nor further banks.
static void sampler_select(struct synthesiser *synth, unsigned channel, struct patch patch,
			   bool xg) {
	(void)xg;
	spu_driver_send(&sampler_of(synth)->driver, channel, MIDI_PROGRAM, patch.program, 0);
}

static void sampler_send(struct synthesiser *synth, unsigned channel, unsigned status,
			 unsigned first, unsigned second) {
	spu_driver_send(&sampler_of(synth)->driver, channel, status, first, second);
}

static void sampler_render(struct synthesiser *synth, float *samples) {
	spu_driver_render(&sampler_of(synth)->driver, samples);
}

const struct synthesiser_class sampler_class = {
	.takes_bank = hd_recognise,
	.ready = sampler_ready,
	.open = sampler_open,
	.close = sampler_close,
	.select = sampler_select,
	.send = sampler_send,
	.render = sampler_render,
};
