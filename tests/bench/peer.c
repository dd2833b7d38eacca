// PEER VOICES CHANNELS RESAMPLER FILE RATE moving|hrtf|reverb|still|tail
//
// Prints the peer's name and version, and plays a file of 16-bit samples on every voice. For each
// byte of input it renders a slice, and writes the CPU nanoseconds that each frame took, a double,
// and then the slice's first channel, floats. The voices circle the listener as in mixers.py,
// unless they are still at pitch 1. `tail` is still, with the reverb.
#include "peer.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SLICE_FRAMES 11520 // a multiple of every peer's block
#define SOUND_FRAMES_MAX (1 << 17)
#define CHANNELS_MAX 6
#define ORBIT_STEPS 750
#define ORBIT_SPACING 287
#define ORBIT_RADIUS 2

static float orbit[ORBIT_STEPS][2];

static double cpu_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static struct peer_setup read_arguments(char **argv, bool still) {
	static int16_t sound[SOUND_FRAMES_MAX];
	static float pitches[PEER_VOICES_MAX];
	FILE *file = fopen(argv[4], "rb");
	if (!file) {
		err(EXIT_FAILURE, "%s", argv[4]);
	}
	struct peer_setup setup = {
		.voices = strtoul(argv[1], NULL, 10),
		.channels = strtoul(argv[2], NULL, 10),
		.resampler = argv[3],
		.sound = sound,
		.frames = fread(sound, sizeof(*sound), SOUND_FRAMES_MAX, file),
		.rate = strtoul(argv[5], NULL, 10),
		.hrtf = strcmp(argv[6], "hrtf") == 0,
		.reverb = strcmp(argv[6], "reverb") == 0 || strcmp(argv[6], "tail") == 0,
		.pitches = pitches,
	};
	fclose(file);
	if (setup.voices > PEER_VOICES_MAX || setup.channels > CHANNELS_MAX) {
		errx(EXIT_FAILURE, "too many voices or channels");
	}
	for (unsigned voice = 0; voice < setup.voices; voice++) {
		pitches[voice] = still ? 1 : 0.75F + 0.75F * (voice + 0.5F) / setup.voices;
	}
	return setup;
}

static void render_slice(const struct peer_setup *setup, unsigned block, bool still) {
	static float out[PEER_BLOCK_MAX * CHANNELS_MAX], heard[SLICE_FRAMES];
	static unsigned tick;
	double start = cpu_ns();
	for (unsigned frame = 0; frame < SLICE_FRAMES; frame += block, tick += !still) {
		for (unsigned voice = 0; voice < setup->voices; voice++) {
			const float *place = orbit[(tick + voice * ORBIT_SPACING) % ORBIT_STEPS];
			peer_move(voice, place[0], place[1]);
		}
		peer_render(out);
		// The last block is enough to show that a timed slice was not silent.
		for (unsigned i = 0; i < block && (still || frame + block == SLICE_FRAMES); i++) {
			heard[frame + i] = out[peer_is_planar ? i : i * setup->channels];
		}
	}
	double cost = (cpu_ns() - start) / SLICE_FRAMES;
	for (unsigned voice = 0; voice < setup->voices; voice++) {
		peer_check_playing(voice);
	}
	fwrite(&cost, sizeof(cost), 1, stdout);
	fwrite(heard, sizeof(heard), 1, stdout);
	fflush(stdout);
}

int main(int argc, char **argv) {
	if (argc != 7) {
		errx(2,
		     "expected VOICES CHANNELS RESAMPLER FILE RATE moving|hrtf|reverb|still|tail");
	}
	bool still = strcmp(argv[6], "still") == 0 || strcmp(argv[6], "tail") == 0;
	struct peer_setup setup = read_arguments(argv, still);
	for (int i = 0; i < ORBIT_STEPS; i++) {
		orbit[i][0] = (float)(ORBIT_RADIUS * sin(2 * M_PI * i / ORBIT_STEPS));
		orbit[i][1] = (float)(ORBIT_RADIUS * cos(2 * M_PI * i / ORBIT_STEPS));
	}
	unsigned block = peer_open(&setup);
	peer_print_name();
	fflush(stdout);
	while (getchar() != EOF) {
		render_slice(&setup, block, still);
	}
	return EXIT_SUCCESS;
}
