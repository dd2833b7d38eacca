// scene_ffsnd MUSIC, scene_openal MUSIC: one game on two libraries. Its voices circle the listener,
// and are moved 60 times a second until its input ends.
#include "scene_game.h"

#include <err.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SECOND_NS 1000000000LL
#define FRAME_NS (SECOND_NS / 60)
#define ORBIT_STEPS 250
#define ORBIT_SPACING 97
#define ORBIT_RADIUS 2

static void start_voices(void) {
	static int16_t noise[2 * SCENE_SOUND_RATE];
	for (size_t i = 0; i < sizeof(noise) / sizeof(*noise); i++) {
		noise[i] = (int16_t)(random() % 32768 - 16384);
	}
	for (unsigned voice = 0; voice < SCENE_VOICES; voice++) {
		scene_play(voice, noise, sizeof(noise),
			   0.75F + 0.75F * ((float)voice + 0.5F) / SCENE_VOICES);
	}
}

static void move_voices(unsigned tick) {
	for (unsigned voice = 0; voice < SCENE_VOICES; voice++) {
		float angle = (float)((tick + voice * ORBIT_SPACING) % ORBIT_STEPS) *
			      (float)(2 * M_PI / ORBIT_STEPS);
		scene_move(voice, ORBIT_RADIUS * sinf(angle), ORBIT_RADIUS * cosf(angle));
	}
}

static long long now_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND_NS + now.tv_nsec;
}

// Gives 0 once the input has ended.
static int sleep_until(long long due_ns) {
	long long left_ns = due_ns - now_ns();
	struct timespec left = {.tv_nsec = left_ns > 0 ? left_ns : 0};
	return ppoll(&(struct pollfd){0, POLLIN}, 1, &left, NULL) == 0;
}

int main(int argc, char **argv) {
	if (argc != 2) {
		errx(2, "expected a Vorbis file");
	}
	scene_open(argv[1]);
	start_voices();
	fflush(stdout);
	long long start_ns = now_ns();
	for (unsigned tick = 0; sleep_until(start_ns + tick * FRAME_NS); tick++) {
		move_voices(tick);
		scene_end_frame();
	}
	scene_close();
	return EXIT_SUCCESS;
}
