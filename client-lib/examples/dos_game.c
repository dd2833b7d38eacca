// Four seconds of a DOS game, to show its sound layer, dos_sound.h, at work. It prints the music's
// status after each step.
//
//	cc dos_game.c $(pkg-config --cflags --libs ffsnd) -o dos_game
//	./dos_game MUSIC.XMI SHOT.RAW HIT.RAW
#include <stdio.h>

#include "dos_sound.h"
#include "stage.h"

#define LEVEL_TRACK 0
#define VICTORY_TRACK 1

static void run_for(const struct stage *stage, struct sound *sound, int ms) {
	for (; ms > 0; ms -= STAGE_TICK_MS) {
		stage_tick(stage);
	}
	printf("status %d\n", music_status(sound));
}

int main(int argc, char **argv) {
	if (argc != 4) {
		errx(2, "expected an XMI file of two tracks, and two raw effects");
	}
	const char *shot = argv[2], *hit = argv[3];
	struct stage stage = stage_open("dos_game", NULL, NULL);
	struct sound sound = {.audio = stage.audio};
	if (!music_register(&sound, argv[1]) || !effect_load(&sound, shot) ||
	    !effect_load(&sound, hit)) {
		errx(1, "%s", ffsnd_error_message(stage.audio));
	}
	run_for(&stage, &sound, 0);

	music_play(&sound, LEVEL_TRACK, true);
	run_for(&stage, &sound, 1000);
	music_volume(&sound, 50, 0);
	effect_play(&sound, shot);
	run_for(&stage, &sound, 300);
	effect_play(&sound, hit);
	run_for(&stage, &sound, 700);
	music_stop(&sound);
	run_for(&stage, &sound, 500);

	music_volume(&sound, 100, 0);
	if (!music_play(&sound, VICTORY_TRACK, false)) {
		errx(1, "%s has no track %d", argv[1], VICTORY_TRACK);
	}
	run_for(&stage, &sound, 1500);
	ffsnd_disconnect(stage.audio);
	return 0;
}
