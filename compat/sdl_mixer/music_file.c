#include "compat/sdl_mixer/music_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compat/common/log.h"
#include "compat/sdl_mixer/connection.h"
#include "compat/sdl_mixer/fonts.h"

// A file that begins as a known format does is accepted after this long without the daemon's word.
#define QUICK_ANSWER_MS 100

#if IS_SDL2
#define TYPE_OF_MP3 MUS_MP3
#define TYPE_OF_OPUS MUS_OPUS
#define TYPE_OF_CHIP ((Mix_MusicType)12) // MUS_GME, from 2.8
#else
#define TYPE_OF_MP3 MUS_MP3_MAD
#define TYPE_OF_OPUS MUS_OGG
#define TYPE_OF_CHIP MUS_WAV
#endif

// For MIDI, the real libraries give FluidSynth a gain of 1.2 and 0.8, where the daemon's is 0.4.
// For modules these are libmodplug's and MikMod's median levels over libopenmpt's.
static const struct kind {
	const char *format; // as music.info names it
	Mix_MusicType type;
	float sdl2_db, sdl1_db;
	const char *signature;
	size_t offset;
} kinds[] = {
	{"wav", MUS_WAV, 0, 0, "WAVEfmt ", 8},
	{"opus", TYPE_OF_OPUS, 0, 0, "OpusHead", 28},
	{"vorbis", MUS_OGG, 0, 0, "\1vorbis", 28},
	{"flac", MUS_FLAC, 0, 0, "fLaC"},
	{"mp3", TYPE_OF_MP3, 0, 0, "ID3"},
	{"mp3", TYPE_OF_MP3, 0, 0, "\xff\xfb"},
	{"midi", MUS_MID, 9.54F, 6.02F, "MThd"},
	{"xmi", MUS_MID, 9.54F, 6.02F, "XDIR", 8},
	{"mus", MUS_MID, 9.54F, 6.02F, "MUS\x1a"},
	{"sq", MUS_MID, 9.54F, 6.02F, "IECSuqeS", 16},
	{"sgt", MUS_MID, 9.54F, 6.02F, "DMSG", 8},
	{"xm", MUS_MOD, -1.5F, -3.1F, "Extended Module:"},
	{"it", MUS_MOD, 2.5F, 0.4F, "IMPM"},
	{"s3m", MUS_MOD, 2.1F, -0.1F, "SCRM", 44},
	{"mod", MUS_MOD, 2.4F, -2.7F, "M.K.", 1080},
	{"module", MUS_MOD, 0, 0, "MMD0"},
	{"ay", TYPE_OF_CHIP, 0, 0, "ZXAYEMUL"},
	{"gbs", TYPE_OF_CHIP, 0, 0, "GBS\1"},
	{"gym", TYPE_OF_CHIP, 0, 0, "GYMX"},
	{"hes", TYPE_OF_CHIP, 0, 0, "HESM"},
	{"kss", TYPE_OF_CHIP, 0, 0, "KSCC"},
	{"nsf", TYPE_OF_CHIP, 0, 0, "NESM\x1a"},
	{"nsfe", TYPE_OF_CHIP, 0, 0, "NSFE"},
	{"sap", TYPE_OF_CHIP, 0, 0, "SAP\r\n"},
	{"spc", TYPE_OF_CHIP, 0, 0, "SNES-SPC700"},
	{"vgm", TYPE_OF_CHIP, 0, 0, "Vgm "},
};

static float gain_of(const struct kind *kind, const struct source *source) {
	if (source->is_on_port || fonts_is_chip_bank(source->instruments)) {
		return 1; // the chip's full scale is the output's, and a port's is the score's
	}
	return powf(10, (IS_SDL2 ? kind->sdl2_db : kind->sdl1_db) / 20);
}

static const struct kind *kind_by_signature(const struct source *source) {
	for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
		if (source_has(source, kind->offset, kind->signature)) {
			return kind;
		}
	}
	return NULL;
}

// Other recordings count as WAV.
static const struct kind *kind_of_format(const char *format) {
	for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
		if (strcmp(format, kind->format) == 0) {
			return kind;
		}
	}
	return kinds;
}

static int info_job(struct ffsnd *ffsnd, const char *name, void *user) {
	static const char *const tags[MUSIC_TAGS] = {"title", "artist", "album", "copyright"};
	(void)name;
	struct music_file *file = user;
	struct source_request request = source_request(file->source);
	struct ffsnd_music_info_result result = {sizeof(result)};
	int error = ffsnd_music_info(ffsnd, request.path, &request.options, &result);
	free(request.copy);
	if (error < 0) {
		return error;
	}
	const struct kind *kind = kind_of_format(result.format);
	struct music_info info = {true,
				  kind->type,
				  gain_of(kind, file->source),
				  result.duration_ms / 1000,
				  result.loop_start_ms / 1000,
				  result.loop_end_ms / 1000,
				  IS_SDL2 && kind->type == TYPE_OF_CHIP ? result.sequences : 0};
	for (int i = 0; i < MUSIC_TAGS; i++) {
		ffsnd_value_text(ffsnd_value_get(result.tags, tags[i]), info.tags[i],
				 sizeof(info.tags[i]));
	}
	HOLD_STATE;
	if (!file->info.is_known) {
		file->info = info;
	}
	return 0;
}

static bool is_unanswered(int error) {
	return error == FFSND_ERROR_TIMEOUT || error == FFSND_ERROR_OFFLINE;
}

// A game in a container can open files that the daemon cannot.
static bool inspect(struct music_file *file) {
	struct source *source = file->source;
	bool is_plausible = file->info.type != MUS_NONE;
	int timeout_ms = is_plausible ? QUICK_ANSWER_MS : CONNECTION_PATIENCE_MS;
	int error = connection_run(info_job, file, timeout_ms);
	if (error < 0 && !is_unanswered(error) && source->is_on_port) {
		log_once("SDL_mixer: SDL_NATIVE_MUSIC is ignored: %s", SDL_GetError());
		source->is_on_port = false;
		error = connection_run(info_job, file, timeout_ms);
	}
	if (error < 0 && !is_unanswered(error) && source->path) {
		free(source->path);
		source->path = NULL;
		error = connection_run(info_job, file, timeout_ms);
	}
	if (error < 0 && !is_unanswered(error) && source->instruments) {
		log_once("SDL_mixer: trying MIDI without %s: %s", source->instruments,
			 SDL_GetError());
		free(source->instruments);
		source->instruments = NULL;
		error = connection_run(info_job, file, timeout_ms);
	}
	if (error < 0 && is_plausible && !is_unanswered(error)) {
		log_once("SDL_mixer: music: %s", SDL_GetError());
	}
	return error >= 0 || (is_plausible && is_unanswered(error));
}

static struct music_file *create(struct source *source) {
	struct music_file *file = source ? calloc(1, sizeof(*file)) : NULL;
	if (!file) {
		source_release(source);
		return NULL;
	}
	file->source = source;
	const struct kind *kind = kind_by_signature(source);
	if (kind) {
		source->instruments = kind->type == MUS_MID ? fonts_choose() : NULL;
		const char *native = getenv("SDL_NATIVE_MUSIC");
		source->is_on_port = kind->type == MUS_MID && native && *native && *native != '0';
		file->info = (struct music_info){false, kind->type, gain_of(kind, source)};
	}
	if (!inspect(file)) {
		music_file_destroy(file);
		return NULL;
	}
	return file;
}

static bool can_load(void) {
	HOLD_STATE;
	return !IS_SDL2 || mixer_is_open();
}

struct music_file *music_file_from_path(const char *path) {
	struct music_file *file = can_load() ? create(source_from_path(path)) : NULL;
	if (file) {
		snprintf(file->name, sizeof(file->name), "%s", basename(path));
	}
	return file;
}

struct music_file *music_file_from_stream(SDL_RWops *stream, bool closes_stream) {
	if (!stream) {
		mixer_fail(0, "RWops pointer is NULL");
		return NULL;
	}
	int64_t start = SDL_RWtell(stream);
	struct music_file *file = can_load() ? create(source_from_stream(stream)) : NULL;
	// The real library reads a recording as it plays, so a game may count on its stream so
	// long.
	bool is_recording = file && file->info.type != MUS_MID && file->info.type != MUS_MOD;
	if (closes_stream && is_recording) {
		file->stream = stream;
	} else if (closes_stream) {
		SDL_RWclose(stream);
	} else if (!file) {
		SDL_RWseek(stream, start, RW_SEEK_SET);
	}
	return file;
}

void music_file_destroy(struct music_file *file) {
	if (file->stream) {
		SDL_RWclose(file->stream);
	}
	source_release(file->source);
	free(file);
}

bool music_file_select(struct music_file *file, int track) {
	mixer_lock_state();
	file->source->sequence = track;
	file->info.is_known = false;
	mixer_unlock_state();
	return connection_run(info_job, file, CONNECTION_PATIENCE_MS) >= 0;
}

void music_file_learn(struct music_file *file) {
	mixer_lock_state();
	bool is_known = file->info.is_known;
	mixer_unlock_state();
	if (!is_known) {
		connection_run(info_job, file, CONNECTION_PATIENCE_MS);
	}
}
