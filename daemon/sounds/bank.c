#include "sounds/bank.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "formats/audio/audio_fmt.h"
#include "formats/audio/spu_adpcm.h"
#include "formats/instruments/hd.h"

#define INDEX_SIZE_MAX (16 << 20)

// A wave of an .hd, or a sound of an audio.fmt, which has an entry, a replacement or both.
struct effect {
	unsigned id;
	char name[sizeof("65536")];
	const struct hd_wave *wave;
	const struct audio_entry *entry;
	char *replacement; // a path
};

struct bank {
	struct folder folder; // or, when that has no path, all the rest
	uint8_t *index_bytes;
	struct audio_fmt index;
	struct hd hd;
	char *data_path;
	struct input data;
	struct effect *effects; // by id
	size_t count;
};

static int compare_effects(const void *left, const void *right) {
	return (int)((const struct effect *)left)->id - (int)((const struct effect *)right)->id;
}

static struct effect effect_of(unsigned id) {
	struct effect effect = {.id = id};
	snprintf(effect.name, sizeof(effect.name), "%u", id % (AUDIO_FMT_ENTRIES_MAX + 1));
	return effect;
}

// An id has one spelling: decimal, and not padded.
static bool parse_id(const char *name, struct effect *effect) {
	*effect = effect_of((unsigned)strtoul(name, NULL, 10));
	return strcmp(effect->name, name) == 0;
}

static struct effect *find_effect(const struct bank *bank, const struct effect *key) {
	return bsearch(key, bank->effects, bank->count, sizeof(*key), compare_effects);
}

static bool read_index(struct bank *bank, const struct input *input, struct fault *fault) {
	bank->index_bytes = input_read_all(input, INDEX_SIZE_MAX, fault);
	if (!bank->index_bytes ||
	    !audio_fmt_parse(&bank->index, bank->index_bytes, input->size, fault)) {
		return fault_prefix(fault, "%s", input->name);
	}
	bank->effects = calloc(bank->index.count + 1, sizeof(*bank->effects));
	if (!bank->effects) {
		return fault_no_memory(fault);
	}
	for (; bank->count < bank->index.count; bank->count++) {
		const struct audio_entry *entry = &bank->index.entries[bank->count];
		bank->effects[bank->count] = effect_of(entry->id);
		bank->effects[bank->count].entry = entry;
	}
	return true;
}

static bool open_audio_fmt(struct bank *bank, const struct input *input, struct fault *fault) {
	const char *path = input->name, *dot = strrchr(path, '.');
	if (!dot || strcasecmp(dot, ".fmt") != 0) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "%s: expected a folder, or an audio.fmt or .hd", path);
	}
	if (!read_index(bank, input, fault)) {
		return false;
	}
	bank->data_path = path_findf(fault, "%.*s.dat", (int)(dot - path), path);
	return bank->data_path && input_open(&bank->data, bank->data_path, fault);
}

static bool open_hd(struct bank *bank, const struct input *input, struct fault *fault) {
	if (!hd_load(&bank->hd, input, NULL, fault)) {
		return fault_prefix(fault, "%s", input->name);
	}
	bank->effects = calloc(bank->hd.wave_count + 1, sizeof(*bank->effects));
	bank->data_path = hd_samples_path(input->name);
	if (!bank->effects || !bank->data_path) {
		return fault_no_memory(fault);
	}
	for (; bank->count < bank->hd.wave_count; bank->count++) {
		bank->effects[bank->count] = effect_of(bank->hd.waves[bank->count].id);
		bank->effects[bank->count].wave = &bank->hd.waves[bank->count];
	}
	return input_open(&bank->data, bank->data_path, fault) &&
	       (hd_check_samples(&bank->hd, bank->data.size, NULL, fault) ||
		fault_prefix(fault, "%s", bank->data_path));
}

static bool open_index(struct bank *bank, const char *path, struct fault *fault) {
	struct input input;
	if (!input_open(&input, path, fault)) {
		return false;
	}
	bool opened = (hd_recognise(&input) ? open_hd : open_audio_fmt)(bank, &input, fault);
	input_close(&input);
	return opened;
}

// A folder with no recordings stands for the audio.fmt in it.
static bool open_folder(struct bank *bank, const char *path, struct fault *fault) {
	if (!folder_list(&bank->folder, path, decoder_extensions, fault)) {
		return false;
	}
	bank->count = bank->folder.count;
	char *index_path = bank->count ? NULL : path_findf(fault, "%s/audio.fmt", path);
	if (!index_path) {
		return true;
	}
	folder_finish(&bank->folder);
	bool opened = open_index(bank, index_path, fault);
	free(index_path);
	return opened;
}

struct bank *bank_open(const char *path, struct fault *fault) {
	struct bank *bank = calloc(1, sizeof(*bank));
	if (!bank) {
		fault_no_memory(fault);
		return NULL;
	}
	bank->data.file = -1;
	char *found = path_find(path, fault);
	bool opened =
		found && (path_is_folder(found) ? open_folder : open_index)(bank, found, fault);
	free(found);
	if (!opened) {
		bank_close(bank);
		return NULL;
	}
	return bank;
}

bool bank_replace(struct bank *bank, const struct folder *folder, struct fault *fault) {
	struct effect *effects =
		reallocarray(bank->effects, bank->count + folder->count + 1, sizeof(*effects));
	if (!effects) {
		return fault_no_memory(fault);
	}
	bank->effects = effects;
	size_t count = bank->count;
	bool copied = true;
	for (size_t i = 0; i < folder->count && copied; i++) {
		struct effect key;
		if (!parse_id(folder->files[i].stem, &key)) {
			continue;
		}
		struct effect *effect = find_effect(bank, &key);
		if (!effect) {
			effect = &effects[count];
			*effect = key;
		}
		if (!effect->replacement) {
			char path[PATH_MAX];
			folder_path(folder, &folder->files[i], path);
			effect->replacement = strdup(path);
			copied = effect->replacement != NULL;
		}
		count += copied && effect == &effects[count];
	}
	bank->count = count;
	qsort(effects, count, sizeof(*effects), compare_effects);
	return copied || fault_no_memory(fault);
}

// With `loops`, a file that has no loop points repeats whole.
static struct sample *load_file(const char *path, bool loops, const struct load_context *context,
				struct fault *fault) {
	struct load_request request = {
		.path = path, .loop = {LOOP_UNSET, LOOP_UNSET}, .loops = loops};
	return load_sample(context, &request, fault);
}

static struct decoder *open_wave(const struct hd_wave *wave, const struct input *data,
				 struct fault *fault) {
	struct input rest = input_slice(data, wave->offset, UINT64_MAX);
	if (rest.size < SPU_BLOCK_SIZE) {
		fault_set(fault, FAULT_CORRUPT, "%s: lies past the end of the file", data->name);
		return NULL;
	}
	struct wave_format format = {.tag = WAVE_SPU_ADPCM, .channels = 1, .rate = wave->rate};
	return decoder_open_wave(&rest, &format, fault);
}

static struct sample *load_entry(const struct bank *bank, const struct effect *effect,
				 const struct load_context *context, struct fault *fault) {
	char name[PATH_MAX];
	snprintf(name, sizeof(name), "%s: entry %s", bank->data_path, effect->name);
	struct input data = bank->data;
	data.name = name;
	struct decoder *decoder =
		effect->wave ? open_wave(effect->wave, &data, fault)
			     : audio_fmt_open(&bank->index, effect->entry, &data, fault);
	struct sample *sample =
		decoder ? load_decoded(context, decoder, decoder_shape(decoder), fault) : NULL;
	decoder_close(decoder);
	return sample;
}

struct sample *bank_load(const struct bank *bank, size_t index, const struct load_context *context,
			 struct fault *fault) {
	if (bank->folder.path) {
		char path[PATH_MAX];
		folder_path(&bank->folder, &bank->folder.files[index], path);
		return load_file(path, false, context, fault);
	}
	const struct effect *effect = &bank->effects[index];
	if (effect->replacement) {
		bool loops = effect->entry && effect->entry->loops;
		struct sample *sample = load_file(effect->replacement, loops, context, fault);
		if (sample || !effect->entry || fault->shortfall) {
			return sample;
		}
		log_warning("%s; playing the original effect", fault->message);
	}
	return load_entry(bank, effect, context, fault);
}

void bank_path(const struct bank *bank, size_t index, char path[PATH_MAX]) {
	if (bank->folder.path) {
		folder_path(&bank->folder, &bank->folder.files[index], path);
	} else {
		const char *replacement = bank->effects[index].replacement;
		snprintf(path, PATH_MAX, "%s", replacement ? replacement : bank->data_path);
	}
}

void bank_close(struct bank *bank) {
	if (!bank) {
		return;
	}
	for (size_t i = 0; bank->effects && i < bank->count; i++) {
		free(bank->effects[i].replacement);
	}
	free(bank->effects);
	input_close(&bank->data);
	free(bank->data_path);
	hd_free(&bank->hd);
	audio_fmt_finish(&bank->index);
	free(bank->index_bytes);
	folder_finish(&bank->folder);
	free(bank);
}

unsigned bank_open_files(const struct bank *bank) {
	return bank->data_path != NULL;
}

size_t bank_count(const struct bank *bank) {
	return bank->count;
}

const char *bank_name(const struct bank *bank, size_t index) {
	return bank->folder.path ? bank->folder.files[index].stem : bank->effects[index].name;
}

bool bank_find(const struct bank *bank, const char *name, size_t *index) {
	if (bank->folder.path) {
		const struct folder_file *file = folder_find(&bank->folder, name);
		*index = file ? (size_t)(file - bank->folder.files) : 0;
		return file != NULL;
	}
	struct effect key;
	const struct effect *effect = parse_id(name, &key) ? find_effect(bank, &key) : NULL;
	*index = effect ? (size_t)(effect - bank->effects) : 0;
	return effect != NULL;
}
