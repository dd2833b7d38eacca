#include "music/instruments.h"

#include "formats/instruments/font_file.h"
#include "formats/midi.h"
#include "music/installed.h"

static struct shared_font *font_of(struct cached_file *file) {
	return CONTAINER_OF(file, struct shared_font, file);
}

static bool load(struct cached_file *file, const struct input *input, struct fault *fault) {
	return font_load(&font_of(file)->font, input, file->cache->budget, fault);
}

static void unload(struct cached_file *file) {
	font_free(&font_of(file)->font);
}

static const struct cached_class font_class = {
	.size = sizeof(struct shared_font),
	.outlasts_users = true,
	.load = load,
	.unload = unload,
};

// Reports the font's warning. Takes NULL.
static struct shared_font *take(struct cached_file *file, const char *name,
				struct warning *warning) {
	if (!file) {
		return NULL;
	}
	warning_report(warning, name, &font_of(file)->font.warning);
	return font_of(file);
}

// A bank that makes no sense is passed over, as a player that knows of no embedded banks would.
static bool acquire_embedded(struct instruments *instruments, struct file_cache *cache,
			     struct instrument_sources sources, struct warning *warning,
			     struct fault *fault) {
	const struct embedded_bank *bank = &sources.score->embedded_bank;
	struct input input = input_slice(sources.score_input, bank->start, bank->size);
	instruments->embedded =
		take(file_cache_acquire(cache, &font_class, &input, 0, fault), input.name, warning);
	instruments->bank_offset = bank->bank_offset;
	if (instruments->embedded) {
		return true;
	}
	if (fault->code != FAULT_CORRUPT) {
		return fault_prefix(fault, "%s", input.name);
	}
	struct warning found = {0};
	warning_add(&found, "its instrument bank is not used: %s", fault->message);
	warning_report(warning, input.name, &found);
	fault->code = FAULT_NONE;
	return true;
}

static bool acquire_general(struct instruments *instruments, struct file_cache *cache,
			    const char *path, struct warning *warning, struct fault *fault) {
	if (!path && instruments->embedded && !music_default_instruments()) {
		return true;
	}
	if (!path && !(path = installed_font(fault))) {
		return false;
	}
	instruments->general =
		take(file_cache_acquire_path(cache, &font_class, path, fault), path, warning);
	return instruments->general;
}

bool instruments_acquire(struct instruments *instruments, struct file_cache *cache,
			 struct instrument_sources sources, struct warning *warning,
			 struct fault *fault) {
	*instruments = (struct instruments){.module = installed_synth(fault)};
	bool embeds = sources.score && sources.score->embedded_bank.size > 0;
	if (!instruments->module ||
	    (embeds && !acquire_embedded(instruments, cache, sources, warning, fault)) ||
	    !acquire_general(instruments, cache, sources.path, warning, fault)) {
		instruments_release(instruments);
		return false;
	}
	if (sources.score && sources.score->selects_drum_bank &&
	    !instruments_have_effects(instruments)) {
		struct warning found = {0};
		warning_add(
			&found,
			"selects drums by a bank number, which DLS does not; a drum kit is played");
		warning_report(warning, sources.score_input->name, &found);
	}
	return true;
}

void instruments_release(struct instruments *instruments) {
	if (instruments->embedded) {
		file_cache_release(&instruments->embedded->file);
	}
	if (instruments->general) {
		file_cache_release(&instruments->general->file);
	}
	*instruments = (struct instruments){0};
}

bool instruments_have_effects(const struct instruments *instruments) {
	return (instruments->embedded && !instruments->embedded->font.is_dls) ||
	       (instruments->general && !instruments->general->font.is_dls);
}

const struct font_preset *instruments_find(const struct instruments *instruments,
					   struct patch patch, bool xg) {
	if (!patch.drums && midi_is_drum_bank(patch.bank, xg)) {
		patch.drums = patch.or_melodic = true;
	}
	const struct font_preset *own = NULL, *general = NULL;
	enum font_match own_match = MATCH_NONE;
	if (instruments->embedded && (patch.drums || patch.bank >= instruments->bank_offset)) {
		struct patch shifted = patch;
		shifted.bank -= patch.drums ? 0 : instruments->bank_offset;
		own_match = font_find_preset(&instruments->embedded->font, shifted, &own);
	}
	if (own_match < MATCH_MELODIC && instruments->general) {
		font_find_preset(&instruments->general->font, patch, &general);
	}
	return general ? general : own;
}
