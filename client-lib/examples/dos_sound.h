// The sound layer of a DOS game, which once called MIDPAK and a Sound Blaster, on ffsnd.
// Functions that give a bool say whether they worked; ffsnd_error_message() says why not.
#ifndef FFSND_EXAMPLES_DOS_SOUND_H
#define FFSND_EXAMPLES_DOS_SOUND_H

#include <ffsnd.h>

#define SOUND_EFFECT_RATE 11025

enum music_status {
	MUSIC_STOPPED,
	MUSIC_PLAYING,
	MUSIC_DONE,
};

struct sound {
	struct ffsnd *audio;
	const char *xmi;
	int tracks;
};

// Also loads the instruments, so that the first track starts at once. `path` is kept.
static inline bool music_register(struct sound *sound, const char *path) {
	struct ffsnd_music_info_result info = {0};
	if (ffsnd_music_info(sound->audio, path, NULL, &info) < 0) {
		return false;
	}
	sound->xmi = path;
	sound->tracks = info.sequences;
	return true;
}

static inline bool music_play(struct sound *sound, int track, bool repeat) {
	struct ffsnd_music_options options = {.sequence = track, .loop = ffsnd_bool(repeat)};
	return track >= 0 && track < sound->tracks &&
	       ffsnd_music_play(sound->audio, sound->xmi, &options) >= 0;
}

// From 0 to 100. The driver scaled each channel's volume controller, which is a square law.
// Set on the bus, it lasts from one track to the next.
static inline void music_volume(struct sound *sound, int percent, int ramp_ms) {
	float part = (float)percent / 100;
	struct ffsnd_bus_options options = {.gain = ffsnd_float(part * part),
					    .ramp_ms = (float)ramp_ms};
	ffsnd_bus_set(sound->audio, FFSND_BUS_MUSIC, &options);
}

static inline enum music_status music_status(struct sound *sound) {
	struct ffsnd_music_status_result status = {0};
	ffsnd_music_status(sound->audio, FFSND_CHANNEL_DEFAULT, &status);
	if (status.state == FFSND_MUSIC_STATE_PLAYING) {
		return MUSIC_PLAYING;
	}
	return status.state == FFSND_MUSIC_STATE_DONE ? MUSIC_DONE : MUSIC_STOPPED;
}

static inline void music_stop(struct sound *sound) {
	ffsnd_music_stop(sound->audio, FFSND_CHANNEL_DEFAULT, NULL);
}

// Unsigned 8-bit mono, with no header. The file's path becomes its name.
static inline bool effect_load(struct sound *sound, const char *path) {
	struct ffsnd_sound_options options = {
		.raw_format = FFSND_FORMAT_U8, .raw_rate = SOUND_EFFECT_RATE, .raw_channels = 1};
	return ffsnd_sound_load(sound->audio, path, path, &options, NULL) >= 0;
}

// The card had one voice. All effects share one id, so each cuts off the last.
static inline void effect_play(struct sound *sound, const char *path) {
	struct ffsnd_voice_options options = {.voice = 1, .pan_law = FFSND_PAN_BALANCE};
	ffsnd_voice_play(sound->audio, path, &options);
}

#endif
