#include "music/music.h"

#include <stdlib.h>
#include <unistd.h>

#include "music/recording.h"

static const struct loop_request loop_of_file = {LOOP_UNSET, LOOP_UNSET};

struct music *music_create(unsigned output_rate, struct budget *budget, void (*filled)(void *),
			   void *context) {
	struct music *music = calloc(1, sizeof(*music));
	if (!music)
		return NULL;
	music->output_rate = output_rate;
	music->budget = budget;
	music->filled = filled;
	music->context = context;
	return music;
}

void music_destroy(struct music *music) {
	free(music);
}

size_t music_evict(struct music *music) {
	(void)music;
	return 0;
}

const char *music_default_instruments(void) {
	return NULL;
}

const char *music_synth_module(void) {
	return NULL;
}

bool music_open_input(const struct music_request *request, unsigned index, struct input *input,
		      struct fault *fault) {
	if (request->path_count > 0)
		return input_open(input, request->paths[index], fault);
	*input = input_from_bytes(request->bytes, request->size);
	return true;
}

struct stem *music_open_stem(struct music *music, const struct music_request *request,
			     const struct input *input, bool leads, struct fault *fault) {
	(void)music;
	return recording_open(input, leads ? request->loop_points : loop_of_file, fault);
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
	if (!stem)
		return false;
	info->format = stem->format;
	info->sequence_count = 1;
	info->sequences[0] = describe(stem->form);
	stem->class->destroy(stem);
	return true;
}

bool music_inspect(struct music *music, const struct music_request *request,
		   struct music_info *info, struct fault *fault) {
	(void)music;
	struct input input;
	if (!music_open_input(request, 0, &input, fault))
		return false;
	bool ok = inspect_recording(&input, info, fault);
	input_close(&input);
	return ok;
}
