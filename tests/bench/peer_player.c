// usage: peer_player FILE SECONDS RATE
// Plays a module on libopenmpt alone, or else a chip's file on libgme alone, and prints the CPU
// time of the playing in nanoseconds, and the peak.
#include <gme/gme.h>
#include <libopenmpt/libopenmpt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define BLOCK_FRAMES 1000

static long long cpu_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **words) {
	static char bytes[16 << 20];
	FILE *file = count == 4 ? fopen(words[1], "rbe") : NULL;
	if (!file) {
		return 1;
	}
	size_t size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	int rate = (int)strtol(words[3], NULL, 10);
	Music_Emu *chip = NULL;
	openmpt_module *module = NULL;
	if (!gme_open_data(bytes, (long)size, &chip, rate)) {
		gme_ignore_silence(chip, 1);
		gme_set_autoload_playback_limit(chip, 0);
		gme_start_track(chip, 0);
	} else if ((module = openmpt_module_create_from_memory2(bytes, size, NULL, NULL, NULL, NULL,
								NULL, NULL, NULL))) {
		openmpt_module_select_subsong(module, 0);
		openmpt_module_set_repeat_count(module, -1);
	} else {
		return 1;
	}
	short shorts[2 * BLOCK_FRAMES] = {0};
	float floats[2 * BLOCK_FRAMES] = {0}, peak = 0;
	long long start = cpu_ns();
	for (long left = rate * strtol(words[2], NULL, 10); left > 0; left -= BLOCK_FRAMES) {
		if (chip) {
			gme_play(chip, 2 * BLOCK_FRAMES, shorts);
		} else {
			openmpt_module_read_interleaved_float_stereo(module, rate, BLOCK_FRAMES,
								     floats);
		}
		float first = floats[0] + (float)shorts[0] / 32768;
		peak = first > peak ? first : peak;
	}
	printf("%lld %f\n", cpu_ns() - start, peak);
	return 0;
}
