// library_calls FILE: moves voices of that sound through libffsnd. Prints the nanoseconds of a
// buffered call in the median burst, first for a move and then for a set that has to be a message,
// and how many allocations all the calls made.
#include <err.h>
#include <ffsnd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "checks.h"

#define VOICES 32
#define PERIODS_US 8000 // in which the mixer confirms all calls so far
#define BURSTS 201
#define CALLS 1024 // in a burst

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *pointer, size_t size);

static volatile unsigned long allocations;

void *malloc(size_t size) {
	allocations++;
	return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
	allocations++;
	return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
	allocations++;
	return __libc_realloc(ptr, size);
}

static double now_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
	if (argc != 2) {
		errx(2, "expected FILE");
	}
	struct ffsnd *audio = ffsnd_connect("bench", NULL);
	checked(audio, ffsnd_sound_load(audio, "sound", argv[1], NULL, NULL));
	// The library remembers a looping voice's parameters, so this is the costlier kind to set.
	struct ffsnd_voice_options looping = {.loop = ffsnd_bool(true)};
	int64_t voices[VOICES];
	for (int i = 0; i < VOICES; i++) {
		voices[i] = checked(audio, ffsnd_voice_play(audio, "sound", &looping));
	}
	if (allocations == 0) {
		errx(EXIT_FAILURE, "the library's allocations are not being counted");
	}

	unsigned long made = 0;
	for (int ramp_ms = 0; ramp_ms <= 1; ramp_ms++) {
		double costs[BURSTS];
		for (int burst = 0; burst < BURSTS; burst++) {
			checked(audio, ffsnd_sync(audio));
			usleep(PERIODS_US);
			unsigned long before = allocations;
			double start = now_ns();
			for (int i = 0; i < CALLS; i++) {
				struct ffsnd_voice_options moved = {
					.position = ffsnd_vector(i, 0, 2), .ramp_ms = ramp_ms};
				checked(audio, ffsnd_voice_set(audio, voices[i % VOICES], &moved));
			}
			costs[burst] = (now_ns() - start) / CALLS;
			made += allocations - before;
		}
		qsort(costs, BURSTS, sizeof(*costs), compare);
		printf("%.1f ", costs[BURSTS / 2]);
	}
	printf("%lu\n", made);
	ffsnd_disconnect(audio);
	return EXIT_SUCCESS;
}
