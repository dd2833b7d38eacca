// A game's main loop: music, an engine that drives past from left to right, and a shot when it
// has gone. Kill the daemon meanwhile, and the music and the engine come back by themselves.
//
//	cc game_loop.c $(pkg-config --cflags --libs ffsnd) -o game_loop
//	./game_loop MUSIC ENGINE SHOT
#include <ffsnd.h>
#include <stdio.h>
#include <time.h>

#define FRAMES 120
#define FRAME_NS (1000000000 / 60)

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR || event->type == FFSND_EVENT_DISCONNECTED) {
		fprintf(stderr, "%s\n", event->text);
	}
}

// Without a daemon the game goes on, and the sound is loaded when one comes.
static bool load(struct ffsnd *audio, const char *sound, const char *path) {
	int status = ffsnd_sound_load(audio, sound, path, NULL, NULL);
	if (status < 0) {
		fprintf(stderr, "%s\n", ffsnd_error_message(audio));
	}
	return status >= 0 || status == FFSND_ERROR_OFFLINE;
}

int main(int argc, char **argv) {
	if (argc != 4) {
		fprintf(stderr, "usage: game_loop MUSIC ENGINE SHOT\n");
		return 2;
	}
	struct ffsnd *audio =
		ffsnd_connect("game loop", &(struct ffsnd_connect_options){.on_event = on_event});
	if (!load(audio, "engine", argv[2]) || !load(audio, "shot", argv[3])) {
		ffsnd_disconnect(audio);
		return 1;
	}

	ffsnd_music_play(audio, argv[1], &(struct ffsnd_music_options){.gain = ffsnd_float(0.5f)});
	struct ffsnd_voice_options car = {.loop = ffsnd_bool(true),
					  .position = ffsnd_vector(-4, 0, 2)};
	int64_t engine = ffsnd_voice_play(audio, "engine", &car);

	for (int frame = 0; frame < FRAMES; frame++) {
		struct ffsnd_voice_options moved = {
			.position = ffsnd_vector(-4 + 8.0f * (float)frame / FRAMES, 0, 2),
		};
		ffsnd_voice_set(audio, engine, &moved);
		ffsnd_update(audio);
		nanosleep(&(struct timespec){.tv_nsec = FRAME_NS}, NULL); // a game draws here
	}

	ffsnd_voice_stop(audio, engine, NULL);
	ffsnd_voice_play(audio, "shot", &(struct ffsnd_voice_options){.pan = ffsnd_float(1)});
	ffsnd_drain(audio, FFSND_FOREVER);
	ffsnd_disconnect(audio);
	return 0;
}
