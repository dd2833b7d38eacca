// The scene through libffsnd.
#include <err.h>
#include <ffsnd.h>
#include <stdio.h>
#include <stdlib.h>

#include "checks.h"
#include "scene_game.h"

static struct ffsnd *audio;

void scene_open(const char *music) {
	audio = ffsnd_connect("bench",
			      &(struct ffsnd_connect_options){.on_event = exit_on_error_event});
	checked(audio, ffsnd_reverb_set(audio, "eax.generic", NULL));
	for (int track = 0; track < SCENE_TRACKS; track++) {
		struct ffsnd_music_options options = {.channel = ffsnd_int(track),
						      .gain = ffsnd_float(SCENE_MUSIC_GAIN)};
		checked(audio, ffsnd_music_play(audio, music, &options));
	}
	puts("ffsnd");
}

void scene_play(unsigned voice, const int16_t *sound, size_t size, float pitch) {
	char name[16];
	snprintf(name, sizeof(name), "%u", voice);
	struct ffsnd_sound_options format = {
		.raw_format = FFSND_FORMAT_S16, .raw_rate = SCENE_SOUND_RATE, .raw_channels = 1};
	checked(audio, ffsnd_sound_load_data(audio, name, sound, size, &format, NULL));
	struct ffsnd_voice_options options = {.voice = voice + 1,
					      .loop = ffsnd_bool(true),
					      .gain = ffsnd_float(SCENE_VOICE_GAIN),
					      .pitch = ffsnd_float(pitch),
					      .position = ffsnd_vector(0, 0, 1),
					      .reverb = ffsnd_float(1)};
	checked(audio, ffsnd_voice_play(audio, name, &options));
}

void scene_move(unsigned voice, float right, float ahead) {
	struct ffsnd_voice_options options = {.position = ffsnd_vector(right, 0, ahead)};
	checked(audio, ffsnd_voice_set(audio, voice + 1, &options));
}

void scene_end_frame(void) {
	checked(audio, ffsnd_update(audio));
}

void scene_close(void) {
	for (int voice = 0; voice < SCENE_VOICES; voice++) {
		struct ffsnd_voice_status_result status = {sizeof(status)};
		checked(audio, ffsnd_voice_status(audio, voice + 1, &status));
		if (status.state != FFSND_VOICE_STATE_PLAYING) {
			errx(EXIT_FAILURE, "voice %d is not playing", voice);
		}
	}
	for (int track = 0; track < SCENE_TRACKS; track++) {
		struct ffsnd_music_status_result status = {sizeof(status)};
		checked(audio, ffsnd_music_status(audio, track, &status));
		if (status.state != FFSND_MUSIC_STATE_PLAYING) {
			errx(EXIT_FAILURE, "track %d is not playing", track);
		}
	}
	ffsnd_disconnect(audio);
}
