#include "music/music.h"

#include <stdlib.h>

#include "formats/score/score_file.h"
#include "music/instruments.h"
#include "music/recording.h"
#include "music/sequence_stem.h"

_Static_assert(SCORE_SEQUENCES_MAX <= MUSIC_SEQUENCES_MAX, "an info must hold every sequence");

struct music {
	unsigned output_rate;
	struct budget *budget;
	void (*filled)(void *context);
	void *context;
	atomic_uint player_count;
	struct instrument_cache instruments;
};

static const struct loop_request loop_of_file = {LOOP_UNSET, LOOP_UNSET};

struct music *music_create(unsigned output_rate, struct budget *budget, void (*filled)(void *),
			   void *context) {
	struct music *music = calloc(1, sizeof(*music));
	if (!music) {
		return NULL;
	}
	music->output_rate = output_rate;
	music->budget = budget;
	music->filled = filled;
	music->context = context;
	instrument_cache_init(&music->instruments, budget);
	return music;
}

void music_destroy(struct music *music) {
	if (music) {
		instrument_cache_clear(&music->instruments);
	}
	free(music);
}

size_t music_evict(struct music *music) {
	return instrument_cache_evict(&music->instruments);
}

struct budget *music_budget(const struct music *music) {
	return music->budget;
}

atomic_uint *music_player_count(struct music *music) {
	return &music->player_count;
}

void music_report_filled(const struct music *music) {
	music->filled(music->context);
}

bool music_open_input(const struct music_request *request, unsigned index, struct input *input,
		      struct fault *fault) {
	if (request->path_count > 0) {
		return input_open(input, request->paths[index], fault);
	}
	*input = input_from_bytes(request->bytes, request->size);
	return true;
}

// A file that cannot be read is left for the decoder to complain of.
static bool holds_score(const struct input *input) {
	uint8_t signature[SCORE_SIGNATURE_SIZE] = {0};
	struct fault ignored;
	return input_read(input, 0, signature, sizeof(signature), &ignored) > 0 &&
	       score_recognise(signature);
}

static bool read_score(struct music *music, const struct input *input, struct score_options options,
		       struct score *score, struct fault *fault) {
	uint8_t *bytes = input_read_all(input, SCORE_FILE_MAX, fault);
	bool ok = bytes && score_parse(score, bytes, input->size, options, music->budget, fault);
	free(bytes);
	return ok || fault_prefix(fault, "%s", input->name);
}

static bool read_prelude(struct music *music, const char *path, struct score *prelude,
			 struct fault *fault) {
	struct input input;
	if (!input_open(&input, path, fault)) {
		return false;
	}
	bool ok = read_score(music, &input, (struct score_options){0}, prelude, fault);
	input_close(&input);
	return ok;
}

static struct stem *open_sequence(struct music *music, const struct music_request *request,
				  const struct input *input, struct fault *fault) {
	struct score_options options = {.sequence = request->sequence, .mt32 = request->mt32};
	struct score score = {0}, prelude = {0};
	struct instruments *instruments = NULL;
	struct stem *stem = NULL;
	if (read_score(music, input, options, &score, fault) &&
	    (!request->prelude || read_prelude(music, request->prelude, &prelude, fault))) {
		instruments = instruments_acquire(&music->instruments, request->instruments, fault);
	}
	if (instruments) {
		stem = sequence_stem_open(&score, &prelude, instruments, music->output_rate, fault);
	} else {
		score_free(&score);
	}
	score_free(&prelude);
	return stem;
}

struct stem *music_open_stem(struct music *music, const struct music_request *request,
			     const struct input *input, bool is_first, struct fault *fault) {
	struct loop_request loop = is_first ? request->loop_points : loop_of_file;
	if (!holds_score(input)) {
		if (request->sequence > 0 && request->path_count <= 1) {
			fault_set(fault, FAULT_BAD_ARGUMENT,
				  "%s: sequence: expected 0 for a recording, found %u", input->name,
				  request->sequence);
			return NULL;
		}
		return recording_open(input, loop, fault);
	}
	if (loop.start != LOOP_UNSET || loop.end != LOOP_UNSET) {
		fault_set(fault, FAULT_BAD_ARGUMENT,
			  "%s: loop_start and loop_end are frames of a recording; a sequence loops "
			  "as its file says",
			  input->name);
		return NULL;
	}
	return open_sequence(music, request, input, fault);
}

static struct sequence_info describe(const struct score *score) {
	struct sequence_info info = {.duration_ms = score->length * 1000, .notes = score->notes};
	if (score->main_loop) {
		info.loop_start_ms = score->events[score->main_loop->value].time * 1000;
		info.loop_end_ms = score->main_loop->time * 1000;
	}
	return info;
}

static bool inspect_recording(const struct input *input, struct music_info *info,
			      struct fault *fault) {
	struct stem *stem = recording_open(input, loop_of_file, fault);
	if (!stem) {
		return false;
	}
	info->format = stem->format;
	info->sequence_count = 1;
	info->sequences[0] = describe(stem->form);
	warning_report(&info->warning, input->name, &stem->form->warning);
	stem->class->destroy(stem);
	return true;
}

static bool inspect_score(struct music *music, const struct input *input, struct music_info *info,
			  struct fault *fault) {
	uint8_t *bytes = input_read_all(input, SCORE_FILE_MAX, fault);
	bool ok = bytes != NULL;
	info->sequence_count = 1;
	for (unsigned i = 0; ok && i < info->sequence_count; i++) {
		struct score score;
		ok = score_parse(&score, bytes, input->size, (struct score_options){.sequence = i},
				 music->budget, fault);
		if (ok) {
			info->format = score.format;
			info->sequence_count = score.sequence_count;
			info->sequences[i] = describe(&score);
			warning_report(&info->warning, input->name, &score.warning);
			score_free(&score);
		}
	}
	free(bytes);
	return ok || fault_prefix(fault, "%s", input->name);
}

static bool ready_instruments(struct music *music, const char *path, struct fault *fault) {
	struct instruments *instruments = instruments_acquire(&music->instruments, path, fault);
	if (instruments) {
		instruments_release(instruments);
	}
	return instruments != NULL;
}

bool music_inspect(struct music *music, const struct music_request *request,
		   struct music_info *info, struct fault *fault) {
	struct input input;
	if (!music_open_input(request, 0, &input, fault)) {
		return false;
	}
	bool is_score = holds_score(&input);
	bool ok = is_score ? inspect_score(music, &input, info, fault)
			   : inspect_recording(&input, info, fault);
	input_close(&input);

	// A system that cannot play a score can still describe it.
	struct fault lack;
	bool wants_instruments = request->instruments ||
				 (is_score && installed_font(&lack) && installed_synth(&lack));
	return ok && (!wants_instruments || ready_instruments(music, request->instruments, fault));
}
