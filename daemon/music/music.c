#include "music/music.h"

#include <stdlib.h>

#include "music/chip_stem.h"
#include "music/recording.h"
#include "music/sequence_stem.h"
#include "music/standby.h"
#include "music/tracker_file.h"
#include "music/tracker_stem.h"

_Static_assert(SCORE_SEQUENCES_MAX <= MUSIC_SEQUENCES_MAX, "an info must hold every sequence");

struct music {
	unsigned output_rate;
	struct budget *budget;
	void (*filled)(void *context);
	void *context;
	struct file_cache files;
	struct standby standby;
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
	file_cache_init(&music->files, budget);
	standby_init(&music->standby);
	return music;
}

void music_destroy(struct music *music) {
	if (music) {
		standby_clear(&music->standby);
		file_cache_clear(&music->files);
	}
	free(music);
}

size_t music_evict(struct music *music) {
	return file_cache_evict(&music->files);
}

struct budget *music_budget(const struct music *music) {
	return music->budget;
}

struct standby *music_standby(struct music *music) {
	return &music->standby;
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

static struct shared_score *acquire_prelude(struct music *music, const char *path,
					    struct warning *warning, struct fault *fault) {
	struct input input;
	if (!input_open(&input, path, fault)) {
		return NULL;
	}
	struct shared_score *prelude =
		shared_score_acquire(&music->files, &input, (struct score_options){0}, fault);
	input_close(&input);
	if (prelude) {
		warning_report(warning, path, &prelude->score.warning);
	}
	return prelude;
}

static struct stem *open_sequence(struct music *music, const struct music_request *request,
				  const struct input *input, struct warning *warning,
				  struct fault *fault) {
	const struct synthesiser_class *class = synth_choose(request->synth, request->instruments);
	struct score_options options = {request->sequence, request->mt32, class->is_external};
	struct shared_score *shared = shared_score_acquire(&music->files, input, options, fault);
	if (!shared) {
		return NULL;
	}
	struct instrument_sources sources = {request->instruments, &shared->score, input,
					     &request->port};
	struct shared_score *prelude = NULL;
	struct synthesiser *synth;
	struct stem *stem = NULL;
	if ((!request->prelude ||
	     (prelude = acquire_prelude(music, request->prelude, warning, fault))) &&
	    (synth = class->open(&music->files, sources, music->output_rate, warning, fault))) {
		stem = sequence_stem_open(shared, prelude ? &prelude->score : NULL, synth, fault);
	} else {
		shared_score_release(shared);
	}
	shared_score_release(prelude);
	return stem;
}

// The rarer trackers' formats have weak signatures or none, so they are looked for last.
static bool is_rare_tracker(const struct input *input, const struct fault *of_recording) {
	return of_recording->code == FAULT_UNSUPPORTED && input_holds_any_tracker(input);
}

static struct stem *check_recording(struct stem *stem, const struct music_request *request,
				    const struct input *input, struct fault *fault) {
	if (stem && request->sequence > 0 && request->path_count <= 1) {
		fault_set(fault, FAULT_BAD_ARGUMENT,
			  "%s: sequence: expected 0 for a recording, found %u", input->name,
			  request->sequence);
		stem->class->destroy(stem);
		return NULL;
	}
	return stem;
}

struct stem *music_open_stem(struct music *music, const struct music_request *request,
			     const struct input *input, bool is_first, struct warning *warning,
			     struct fault *fault) {
	struct loop_request loop = is_first ? request->loop_points : loop_of_file;
	bool is_tracker = input_holds_common_tracker(input);
	bool is_chip = !is_tracker && input_holds_chip(input);
	if (!is_tracker && !is_chip && !input_holds_score(input)) {
		struct stem *stem = recording_open(input, loop, fault);
		if (stem || !is_rare_tracker(input, fault)) {
			return check_recording(stem, request, input, fault);
		}
		is_tracker = true;
	}
	if (loop.start != LOOP_UNSET || loop.end != LOOP_UNSET) {
		fault_set(fault, FAULT_BAD_ARGUMENT,
			  "%s: loop_start and loop_end are frames of a recording; a sequence loops "
			  "as its file says",
			  input->name);
		return NULL;
	}
	if (is_chip) {
		return chip_stem_open(input, request->sequence, fault);
	}
	return is_tracker
		       ? tracker_stem_open(input, request->sequence, request->offset_ms == 0, fault)
		       : open_sequence(music, request, input, warning, fault);
}

static struct sequence_info describe(const struct score *score) {
	struct sequence_info info = {.duration_ms = score->length * 1000, .notes = score->notes};
	if (score->main_loop) {
		info.loop_start_ms = score->events[score->main_loop->value].time * 1000;
		info.loop_end_ms = score->main_loop->time * 1000;
	}
	return info;
}

static bool inspect_tracker(const struct input *input, struct music_info *info,
			    struct fault *fault) {
	struct tracker_file file;
	if (!tracker_file_open(&file, input, fault)) {
		return false;
	}
	info->format = file.format;
	info->sequence_count = file.song_count;
	for (enum tag tag = TAG_TITLE; tag <= TAG_ARTIST; tag++) {
		file.module->get_text(file.silent, tag_name(tag), info->tags.text[tag],
				      sizeof(info->tags.text[tag]));
	}
	bool ok = true;
	for (unsigned i = 0; ok && i < file.song_count; i++) {
		struct score form;
		ok = tracker_file_scan(&file, i, &form, fault);
		info->sequences[i] = describe(&form);
		if (i == 0) {
			warning_report(&info->warning, input->name, &form.warning);
		}
		score_free(&form);
	}
	tracker_file_close(&file);
	return ok;
}

static bool inspect_chip(const struct input *input, struct music_info *info, struct fault *fault) {
	struct stem *stem = chip_stem_open(input, 0, fault);
	if (!stem) {
		return false;
	}
	info->format = stem->format;
	info->tags = *stem->tags;
	info->sequence_count = stem->form->sequence_count;
	warning_report(&info->warning, input->name, &stem->form->warning);
	bool ok = true;
	for (unsigned i = 0; ok && i < info->sequence_count; i++) {
		ok = chip_stem_select(stem, i, fault);
		info->sequences[i] = describe(stem->form);
	}
	stem->class->destroy(stem);
	return ok;
}

static bool inspect_recording(const struct input *input, struct music_info *info,
			      struct fault *fault) {
	struct stem *stem = recording_open(input, loop_of_file, fault);
	if (!stem) {
		return is_rare_tracker(input, fault) && inspect_tracker(input, info, fault);
	}
	info->format = stem->format;
	info->tags = *stem->tags;
	tags_read_id3(&info->tags, input);
	info->sequence_count = 1;
	info->sequences[0] = describe(stem->form);
	warning_report(&info->warning, input->name, &stem->form->warning);
	stem->class->destroy(stem);
	return true;
}

bool music_preload(struct music *music, const char *path, struct fault *fault) {
	return synth_choose(SYNTH_BY_INSTRUMENTS, path)
		->ready(&music->files, (struct instrument_sources){path}, &(struct warning){0},
			fault);
}

const char *music_request_bank(const struct music_request *request) {
	if (request->instruments) {
		return request->instruments;
	}
	const struct synthesiser_class *class = synth_choose(request->synth, NULL);
	return class->default_bank ? class->default_bank() : NULL;
}

// `score` and `input` are NULL for a recording.
static bool ready_instruments(struct music *music, const struct music_request *request,
			      const struct score *score, const struct input *input,
			      struct music_info *info, struct fault *fault) {
	// A system that cannot play a score can still describe it, unless told what to play it on.
	if (!request->instruments &&
	    !(score && (request->synth != SYNTH_BY_INSTRUMENTS ||
			(music_default_instruments() && installed_synth(&(struct fault){0}))))) {
		return true;
	}
	struct instrument_sources sources = {request->instruments, score, input, &request->port};
	return synth_choose(request->synth, request->instruments)
		->ready(&music->files, sources, &info->warning, fault);
}

static bool inspect_score(struct music *music, const struct music_request *request,
			  const struct input *input, struct music_info *info, struct fault *fault) {
	uint8_t *bytes = score_bytes_read(input, music->budget, fault);
	bool ok = bytes != NULL;
	struct score score = {0};
	info->sequence_count = 1;
	for (unsigned i = 0; ok && i < info->sequence_count; i++) {
		score_free(&score);
		ok = score_parse(&score, bytes, input->size, (struct score_options){.sequence = i},
				 music->budget, fault);
		if (ok) {
			info->format = score.format;
			info->sequence_count = score.sequence_count;
			info->sequences[i] = describe(&score);
			warning_report(&info->warning, input->name, &score.warning);
		}
	}
	score_bytes_free(bytes, input, music->budget);
	if (!ok) {
		return fault_prefix(fault, "%s", input->name);
	}
	ok = ready_instruments(music, request, &score, input, info, fault);
	score_free(&score);
	return ok;
}

bool music_inspect(struct music *music, const struct music_request *request,
		   struct music_info *info, struct fault *fault) {
	struct input input;
	if (!music_open_input(request, 0, &input, fault)) {
		return false;
	}
	bool ok;
	if (input_holds_common_tracker(&input)) {
		ok = inspect_tracker(&input, info, fault);
	} else if (input_holds_chip(&input)) {
		ok = inspect_chip(&input, info, fault);
	} else if (input_holds_score(&input)) {
		ok = inspect_score(music, request, &input, info, fault);
	} else {
		ok = inspect_recording(&input, info, fault) &&
		     ready_instruments(music, request, NULL, NULL, info, fault);
	}
	input_close(&input);
	return ok;
}
