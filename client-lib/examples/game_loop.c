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

int main(int argc, char **argv) {
	if (argc != 4) {
		fprintf(stderr, "usage: game_loop MUSIC ENGINE SHOT\n");
		return 2;
	}
	struct ffsnd *audio =
		ffsnd_connect("game loop", &(struct ffsnd_connect_options){.on_event = on_event});
	if (ffsnd_sound_load(audio, "engine", argv[2], NULL, NULL) < 0 ||
	    ffsnd_sound_load(audio, "shot", argv[3], NULL, NULL) < 0) {
		fprintf(stderr, "%s\n", ffsnd_error_message(audio));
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
