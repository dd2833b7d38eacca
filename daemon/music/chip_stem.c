#include "music/chip_stem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/tags.h"
#include "music/chip_process.h"

#define BLOCK_FRAMES 512
#define PROCESS_BYTES (2 << 20) // an allowance for the process's own pages
#define FILE_COPIES 4           // here, and there as it came and as libgme has it
#define UNTIMED_SECONDS 150     // a pass of a song that has no length, as in libgme's players
#define UNTAGGED_FADE_SECONDS 2
#define LOG_FADE_SECONDS 0.005
#define SILENT_LEVEL 8          // libgme's own
#define SILENT_SEAM_SECONDS 0.5 // a song that is silent so long at the end of a pass is over
#define SILENT_END_SECONDS 6    // and one that has no length, at any time
#define END_NOTICE_SECONDS 0.25 // more than is rendered at once

_Static_assert(sizeof((struct chip_file){0}.tags) == sizeof(struct tags), "a file has every tag");

struct chip_stem {
	struct stem stem;
	const char *name;
	uint8_t *bytes;
	size_t size;
	struct chip_process process;
	struct chip_file file;
	struct tags tags;
	unsigned index;
	struct chip_song song; // with a length, even if the file has none
	struct score form;
	struct score_event loop[2];

	uint64_t position, silent_frames;
	bool has_started; // the process has been told where to begin
	bool must_seek, is_finished;
	uint64_t fade, fade_left;
};

static const struct {
	const char *name, *signature;
} formats[] = {
	{"ay", "ZXAYEMUL"}, {"gbs", "GBS\1"},       {"gym", "GYMX"},     {"hes", "HESM"},
	{"kss", "KSCC"},    {"kss", "KSSX"},        {"nsf", "NESM\x1a"}, {"nsfe", "NSFE"},
	{"sap", "SAP\r\n"}, {"spc", "SNES-SPC700"}, {"vgm", "Vgm "},     {"vgm", "\x1f\x8b\x08"},
};

bool input_holds_chip(const struct input *input) {
	char head[16] = {0};
	input_read(input, 0, head, sizeof(head), &(struct fault){0});
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		if (memcmp(head, formats[i].signature, strlen(formats[i].signature)) == 0) {
			return true;
		}
	}
	return false;
}

// The same name, in memory that outlasts the stem.
static const char *lasting_name(const char *format) {
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		if (strcmp(format, formats[i].name) == 0) {
			return formats[i].name;
		}
	}
	return "chip";
}

static struct chip_stem *chip_of(const struct stem *stem) {
	return CONTAINER_OF(stem, struct chip_stem, stem);
}

static uint64_t frames_in(const struct chip_stem *chip, double seconds) {
	return (uint64_t)llround(seconds * chip->stem.rate);
}

static double seconds_in(const struct chip_stem *chip, uint64_t frames) {
	return (double)frames / chip->stem.rate;
}

// A process plays only onwards, so a second start takes a new one.
static bool seek(struct chip_stem *chip, struct fault *fault) {
	if (chip->has_started) {
		chip_process_close(&chip->process);
		if (!chip_process_open(&chip->process, chip->bytes, chip->size,
				       &(struct chip_file){0}, fault)) {
			return false;
		}
	}
	chip->has_started = true;
	chip->must_seek = false;
	chip->silent_frames = 0;
	return chip_process_start(
		&chip->process, (struct chip_start){chip->index, (uint32_t)chip->position}, fault);
}

// A program does not tell when it is over. Its end is put a fixed time after the silence began,
// so that it does not depend on how the frames are divided.
static void watch_silence(struct chip_stem *chip, const int16_t *stereo, size_t frames) {
	size_t loud = 2 * frames;
	while (loud > 0 && abs(stereo[loud - 1]) <= SILENT_LEVEL) {
		loud--;
	}
	uint64_t silent = frames - (loud + 1) / 2, before = chip->silent_frames;
	uint64_t limit = frames_in(chip, SILENT_END_SECONDS - END_NOTICE_SECONDS);
	size_t leading = 0;
	while (leading < 2 * frames && abs(stereo[leading]) <= SILENT_LEVEL) {
		leading++;
	}
	if (!chip->file.songs[chip->index].length && before < limit &&
	    before + leading / 2 >= limit) {
		uint64_t end =
			chip->position + limit - before + frames_in(chip, END_NOTICE_SECONDS);
		chip->form.length = fmin(chip->form.length, seconds_in(chip, end));
	}
	chip->silent_frames = loud ? silent : before + silent;
}

static bool is_over(const struct chip_stem *chip) {
	return chip->silent_frames >= frames_in(chip, SILENT_SEAM_SECONDS);
}

static void fade_out(struct chip_stem *chip, int16_t *stereo, size_t frames) {
	for (size_t i = 0; i < frames; i++) {
		float gain = (float)--chip->fade_left / (float)chip->fade;
		stereo[2 * i] = (int16_t)lrintf((float)stereo[2 * i] * gain);
		stereo[2 * i + 1] = (int16_t)lrintf((float)stereo[2 * i + 1] * gain);
	}
}

// Lowers `frames` to where the pass or the fade ends.
static bool play(struct chip_stem *chip, float *stereo, size_t *frames, struct fault *fault) {
	bool fades = chip->is_finished || chip->position >= chip->song.length;
	if (fades && !chip->fade_left) {
		memset(stereo, 0, *frames * 2 * sizeof(*stereo));
		return true;
	}
	*frames = MIN(*frames, fades ? chip->fade_left : chip->song.length - chip->position);
	int16_t samples[2 * BLOCK_FRAMES] = {0};
	if ((chip->must_seek && !seek(chip, fault)) ||
	    !chip_process_read(&chip->process, samples, *frames, fault)) {
		return fault_prefix(fault, "%s", chip->name);
	}
	if (fades) {
		fade_out(chip, samples, *frames);
	} else {
		watch_silence(chip, samples, *frames);
		chip->fade_left = is_over(chip) ? 0 : chip->fade;
	}
	for (size_t i = 0; i < 2 * BLOCK_FRAMES; i++) { // a fixed count makes vectors of it
		stereo[i] = (float)samples[i] / 32768;
	}
	chip->position += *frames;
	return true;
}

static bool chip_render(struct stem *stem, double until, struct fault *fault) {
	uint64_t end = (uint64_t)llround(until);
	for (uint64_t stored; (stored = frame_ring_stored(stem->ring)) < end;) {
		float stereo[2 * BLOCK_FRAMES];
		size_t frames = MIN(end - stored, BLOCK_FRAMES);
		if (!play(chip_of(stem), stereo, &frames, fault)) {
			return false;
		}
		frame_ring_store(stem->ring, stereo, frames);
	}
	return true;
}

// A log takes its own loop, and so does a program, at a point that only it knows.
static bool loops_by_itself(const struct chip_stem *chip, uint64_t target) {
	if (chip->position != chip->song.length) {
		return false;
	}
	return chip->song.has_loop ? target == chip->song.loop_start
				   : target == 0 && !chip->file.is_log && !is_over(chip);
}

static void chip_jump(struct stem *stem, const struct jump *jump, double frame) {
	(void)frame;
	struct chip_stem *chip = chip_of(stem);
	uint64_t target = frames_in(chip, jump->time);
	if (target != chip->position && !loops_by_itself(chip, target)) {
		chip->must_seek = true;
		chip->fade_left = 0;
	}
	chip->position = target;
	chip->form.length = seconds_in(chip, chip->song.length);
}

static void chip_finish(struct stem *stem, double frame) {
	(void)frame;
	chip_of(stem)->is_finished = true;
}

static bool chip_has_tail(const struct stem *stem) {
	return chip_of(stem)->fade_left > 0;
}

static void chip_destroy(struct stem *stem) {
	struct chip_stem *chip = chip_of(stem);
	chip_process_close(&chip->process);
	free(chip->bytes);
	free(chip);
}

static const struct stem_class chip_class = {
	.render = chip_render,
	.jump = chip_jump,
	.finish = chip_finish,
	.has_tail = chip_has_tail,
	.destroy = chip_destroy,
};

bool chip_stem_select(struct stem *stem, unsigned index, struct fault *fault) {
	struct chip_stem *chip = chip_of(stem);
	if (index >= chip->file.song_count) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "%s: sequence: expected 0 to %u, found %u", chip->name,
				 chip->file.song_count - 1, index);
	}
	struct chip_song *song = &chip->song;
	*song = chip->file.songs[index];
	chip->index = index;
	if (!song->length) {
		song->length = UNTIMED_SECONDS * stem->rate;
	}
	if (song->length > CHIP_SECONDS_MAX * stem->rate) {
		return fault_set(fault, FAULT_LIMIT, "%s: lasts more than %d hours", chip->name,
				 CHIP_SECONDS_MAX / 3600);
	}
	uint64_t shortest = frames_in(chip, 2 * SEAM_TOLERANCE_SECONDS);
	song->has_loop = song->has_loop && song->loop_start + shortest <= song->length;

	struct score *form = &chip->form;
	form->length = seconds_in(chip, song->length);
	// Each repeat of a log without a loop starts a process.
	form->plays_once = !song->has_loop && form->length < END_NOTICE_SECONDS;
	chip->loop[0] = (struct score_event){.kind = SCORE_LOOP_START,
					     .time = seconds_in(chip, song->loop_start)};
	chip->loop[1] = (struct score_event){.kind = SCORE_LOOP_END, .time = form->length};
	form->events = chip->loop;
	form->event_count = song->has_loop ? COUNT_OF(chip->loop) : 0;
	form->main_loop = song->has_loop ? &chip->loop[1] : NULL;
	return true;
}

static bool load(struct chip_stem *chip, const struct input *input, struct fault *fault) {
	const struct chip_file *file = &chip->file;
	chip->name = input->name;
	chip->size = input->size;
	chip->must_seek = true;
	chip->bytes = input_read_all(input, CHIP_FILE_MAX, fault);
	if (!chip->bytes ||
	    !chip_process_open(&chip->process, chip->bytes, chip->size, &chip->file, fault)) {
		return fault_prefix(fault, "%s", chip->name);
	}
	chip->stem = (struct stem){
		.class = &chip_class,
		.format = lasting_name(file->format),
		.rate = file->rate,
		.channels = channel_map_default(2),
		.form = &chip->form,
		.tags = &chip->tags,
		.bytes = PROCESS_BYTES + FILE_COPIES * MAX(chip->size, file->size),
	};
	chip->form.sequence_count = file->song_count;
	if (*file->warning) {
		warning_add(&chip->form.warning, "%s", file->warning);
	}
	memcpy(chip->tags.text, file->tags, sizeof(file->tags));
	chip->fade = file->fade ? file->fade
				: frames_in(chip, file->is_log ? LOG_FADE_SECONDS
							       : UNTAGGED_FADE_SECONDS);
	return true;
}

struct stem *chip_stem_open(const struct input *input, unsigned index, struct fault *fault) {
	struct chip_stem *chip = calloc(1, sizeof(*chip));
	if (!chip) {
		fault_no_memory(fault);
		return NULL;
	}
	if (!load(chip, input, fault) || !chip_stem_select(&chip->stem, index, fault)) {
		chip_destroy(&chip->stem);
		return NULL;
	}
	return &chip->stem;
}
