#include "music/fm.h"

#include <stdlib.h>
#include <string.h>

#include "music/installed.h"
#include "opl/opl.h"

_Static_assert(OPL_BLOCK == SYNTH_BLOCK && OPL_CHANNELS == SCORE_CHANNELS_MAX,
	       "the module must take what the sequencer gives");

struct shared_bank {
	struct cached_file file;
	struct opl_bank bank;
};

struct fm {
	struct synthesiser base;
	const struct opl_module *module;
	struct shared_bank *shared;
	struct opl_driver *driver;
	bool mirrors_pan;
	struct patch patches[SCORE_CHANNELS_MAX];
};

#define fm_of(pointer) CONTAINER_OF(pointer, struct fm, base)
#define shared_of(pointer) CONTAINER_OF(pointer, struct shared_bank, file)

static bool load(struct cached_file *file, const struct input *input, struct fault *fault) {
	return opl_bank_load(&shared_of(file)->bank, input, file->cache->budget, fault);
}

static void unload(struct cached_file *file) {
	opl_bank_free(&shared_of(file)->bank);
}

static const struct opl_timbre *find_timbre(const struct opl_bank *bank, struct patch patch,
					    unsigned key) {
	if (patch.drums) {
		return opl_bank_find(bank, OPL_DRUM_BANK, key);
	}
	return opl_bank_find(bank, bank->rules == OPL_AIL ? patch.ail_bank : 0, patch.program);
}

// An XMI that has timbres of its own needs its game's bank, and is otherwise silent without a clue.
static void report_missing_timbre(const struct opl_bank *bank, struct instrument_sources sources,
				  struct warning *warning) {
	const struct score *score = sources.score;
	struct midi_state *midi = malloc(sizeof(*midi));
	if (!midi) {
		return;
	}
	midi_state_init(midi, score);
	struct warning found = {0};
	for (size_t i = 0; i < score->event_count && !warning_text(&found); i++) {
		const struct score_event *event = &score->events[i];
		midi_state_apply(midi, score, event);
		struct patch patch = midi->channels[event->channel].patch;
		if (event->kind == SCORE_NOTE && !patch.drums && !find_timbre(bank, patch, 0)) {
			warning_add(&found,
				    "the instruments lack timbre %u of bank %u, which is silent",
				    patch.program, patch.ail_bank);
		}
	}
	free(midi);
	warning_report(warning, sources.score_input->name, &found);
}

static struct shared_bank *acquire_bank(struct file_cache *cache, struct instrument_sources sources,
					struct warning *warning, struct fault *fault) {
	static const struct cached_class class = {
		.size = sizeof(struct shared_bank),
		.outlasts_users = true,
		.load = load,
		.unload = unload,
	};
	const char *path = sources.path ? sources.path : installed_opl_bank(fault);
	struct cached_file *file =
		path ? file_cache_acquire_path(cache, &class, path, fault) : NULL;
	if (!file) {
		return NULL;
	}
	const struct opl_bank *bank = &shared_of(file)->bank;
	warning_report(warning, path, &bank->warning);
	if (sources.score && bank->rules == OPL_AIL) {
		report_missing_timbre(bank, sources, warning);
	}
	return shared_of(file);
}

static bool fm_ready(struct file_cache *cache, struct instrument_sources sources,
		     struct warning *warning, struct fault *fault) {
	struct shared_bank *shared =
		installed_opl(fault) ? acquire_bank(cache, sources, warning, fault) : NULL;
	if (shared) {
		file_cache_release(&shared->file);
	}
	return shared;
}

static void fm_close(struct synthesiser *synth) {
	struct fm *fm = fm_of(synth);
	if (fm->driver) {
		fm->module->destroy(fm->driver);
	}
	if (fm->shared) {
		file_cache_release(&fm->shared->file);
	}
	free(fm);
}

// An .OPL bank with no timbre of four operators differs from an .AD one only in its name.
static bool is_for_opl3(const struct opl_bank *bank, const char *path) {
	const char *extension = path ? strrchr(path, '.') : NULL;
	return bank->has_four_operators || (extension && strcasecmp(extension, ".opl") == 0);
}

static struct synthesiser *fm_open(struct file_cache *cache, struct instrument_sources sources,
				   unsigned output_rate, struct warning *warning,
				   struct fault *fault) {
	(void)output_rate;
	struct fm *fm = calloc(1, sizeof(*fm));
	if (!fm) {
		fault_no_memory(fault);
		return NULL;
	}
	if ((fm->module = installed_opl(fault)) &&
	    (fm->shared = acquire_bank(cache, sources, warning, fault))) {
		const struct opl_bank *bank = &fm->shared->bank;
		fm->base = (struct synthesiser){
			.class = &fm_class,
			.rate = OPL_RATE,
			.bytes = sizeof(*fm) + OPL_BYTES,
			.is_ail = bank->rules == OPL_AIL,
			.starts_at_full_volume = bank->rules == OPL_AIL,
		};
		fm->mirrors_pan = sources.score->is_from_mt32; // AIL has the MT-32's sides
		if ((fm->driver =
			     fm->module->create(bank->rules, is_for_opl3(bank, sources.path)))) {
			return &fm->base;
		}
		fault_no_memory(fault);
	}
	fm_close(&fm->base);
	return NULL;
}

static void fm_select(struct synthesiser *synth, unsigned channel, struct patch patch, bool xg) {
	(void)xg;
	fm_of(synth)->patches[channel] = patch;
}

static void fm_send(struct synthesiser *synth, unsigned channel, unsigned status, unsigned first,
		    unsigned second) {
	struct fm *fm = fm_of(synth);
	if (status != MIDI_NOTE_ON) {
		bool mirrors = fm->mirrors_pan && status == MIDI_CONTROL && first == CONTROL_PAN;
		fm->module->send(fm->driver, channel, status, first,
				 mirrors ? MIDI_VALUES - second : second);
		return;
	}
	struct patch patch = fm->patches[channel];
	const struct opl_timbre *timbre = find_timbre(&fm->shared->bank, patch, first);
	if (timbre) {
		fm->module->start_note(
			fm->driver, (struct opl_note){timbre, channel, first, second, patch.drums});
	}
}

static void fm_render(struct synthesiser *synth, float stereo[2 * SYNTH_BLOCK]) {
	fm_of(synth)->module->render(fm_of(synth)->driver, stereo);
}

const struct synthesiser_class fm_class = {
	.takes_bank = opl_bank_recognise,
	.default_bank = music_default_opl_bank,
	.ready = fm_ready,
	.open = fm_open,
	.close = fm_close,
	.select = fm_select,
	.send = fm_send,
	.render = fm_render,
};
