// moving_game VOICES: the game's side of the mixing rows, on a daemon with a manual clock.
//
// Prints its client's id, so that the row can join it and start the voices. For each `m` of input it
// moves them all and updates, as peer.c does, for each block of a slice. For any other byte it makes
// only the calls that stand for the device, with no frames. Then it prints its CPU nanoseconds.
#include <err.h>
#include <ffsnd.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "orbit.h"

#define BLOCK 256

static void check(const struct ffsnd *audio, int64_t result) {
	if (result < 0) {
		errx(EXIT_FAILURE, "%s", ffsnd_error_message(audio));
	}
}

static void move_voices(struct ffsnd *audio, unsigned voices, unsigned tick) {
	for (unsigned voice = 0; voice < voices; voice++) {
		const float *place = orbit_place(tick, voice);
		struct ffsnd_voice_options moved = {.position = ffsnd_vector(place[0], 0, place[1])};
		check(audio, ffsnd_voice_set(audio, voice + 1, &moved));
	}
	check(audio, ffsnd_update(audio));
}

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR) {
		errx(EXIT_FAILURE, "%s", event->text);
	}
}

int main(int argc, char **argv) {
	if (argc != 2) {
		errx(2, "expected VOICES");
	}
	unsigned voices = strtoul(argv[1], NULL, 10), tick = 0;
	struct ffsnd *audio =
		ffsnd_connect("bench", &(struct ffsnd_connect_options){.on_event = on_event});
	struct ffsnd_hello_result hello = {0};
	check(audio, ffsnd_hello(audio, &hello));
	orbit_prepare();
	setlinebuf(stdout);
	printf("%" PRId64 "\n", hello.client);
	for (int order; (order = getchar()) != EOF;) {
		double start = cpu_ns();
		for (unsigned frame = 0; frame < SLICE_FRAMES; frame += BLOCK) {
			if (order == 'm') {
				move_voices(audio, voices, tick++);
			}
			check(audio, ffsnd_clock_advance(audio, order == 'm' ? BLOCK : 0));
		}
		printf("%.0f\n", cpu_ns() - start);
	}
	ffsnd_disconnect(audio);
	return EXIT_SUCCESS;
}
