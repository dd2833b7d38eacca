// The work that the programs of the mixing rows share. It agrees with mixers.py.
#ifndef FFSND_BENCH_ORBIT_H
#define FFSND_BENCH_ORBIT_H

#include <math.h>
#include <time.h>

#define SLICE_FRAMES 11520 // a multiple of every mixer's block
#define ORBIT_STEPS 750
#define ORBIT_SPACING 287
#define ORBIT_RADIUS 2

static float orbit[ORBIT_STEPS][2];

static inline void orbit_prepare(void) {
	for (int i = 0; i < ORBIT_STEPS; i++) {
		orbit[i][0] = (float)(ORBIT_RADIUS * sin(2 * M_PI * i / ORBIT_STEPS));
		orbit[i][1] = (float)(ORBIT_RADIUS * cos(2 * M_PI * i / ORBIT_STEPS));
	}
}

// How far to the right, and how far ahead.
static inline const float *orbit_place(unsigned tick, unsigned voice) {
	return orbit[(tick + voice * ORBIT_SPACING) % ORBIT_STEPS];
}

static inline double cpu_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#endif
