// ffsnd-chip: plays one song for the daemon, as chip.h describes. It ends with its socket.
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "chip/emulator.h"

// Blocks grow, so that the first comes soon and the rest take few system calls.
#define FIRST_BLOCK_FRAMES 1024
#define BLOCK_FRAMES_MAX 4096

static bool receive(void *bytes, size_t size) {
	ssize_t got = 1;
	for (size_t done = 0; done < size && got > 0; done += (size_t)got) {
		got = read(STDIN_FILENO, (uint8_t *)bytes + done, size - done);
	}
	return got > 0;
}

static bool transmit(const void *bytes, size_t size) {
	ssize_t sent = 1;
	for (size_t done = 0; done < size && sent > 0; done += (size_t)sent) {
		sent = send(STDIN_FILENO, (const uint8_t *)bytes + done, size - done, MSG_NOSIGNAL);
	}
	return sent > 0;
}

static void renew_cpu_limit(void) {
	setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CHIP_CPU_SECONDS}, NULL);
}

static void stream(struct emulator *emulator) {
	int16_t stereo[2 * BLOCK_FRAMES_MAX];
	for (uint64_t done = 0, renewal = 0;;) {
		if (done >= renewal) {
			renew_cpu_limit();
			renewal = done + emulator->file.rate;
		}
		unsigned frames = done < BLOCK_FRAMES_MAX ? FIRST_BLOCK_FRAMES : BLOCK_FRAMES_MAX;
		if (!emulator_play(emulator, stereo, frames) ||
		    !transmit(stereo, frames * 2 * sizeof(*stereo))) {
			return;
		}
		done += frames;
	}
}

int main(int count, char **words) {
	static uint8_t bytes[CHIP_FILE_MAX];
	static struct emulator emulator;
	if (count != 2 || strcmp(words[1], FFSND_VERSION) != 0) {
		return CHIP_EXIT_VERSION;
	}
	prctl(PR_SET_DUMPABLE, 0); // a damaged file is no reason for a core dump
	uint64_t size;
	if (!receive(&size, sizeof(size)) || size > sizeof(bytes) || !receive(bytes, size)) {
		return EXIT_FAILURE;
	}
	renew_cpu_limit();
	bool is_open = emulator_open(&emulator, bytes, size);
	struct chip_start start;
	if (transmit(&emulator.file, sizeof(emulator.file)) && is_open &&
	    receive(&start, sizeof(start))) {
		renew_cpu_limit();
		if (emulator_start(&emulator, start)) {
			stream(&emulator);
		}
	}
	return EXIT_FAILURE;
}
