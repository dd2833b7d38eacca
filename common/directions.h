// The test that a listener's `forward` and `up` must pass, for the daemon and its clients alike.
#ifndef FFSND_DIRECTIONS_H
#define FFSND_DIRECTIONS_H

#include <stdbool.h>

// Also true if either has no length.
static inline bool directions_are_parallel(const float a[3], const float b[3]) {
	const double least_sine = 1e-6;
	double cross = 0, length_a = 0, length_b = 0;
	for (int i = 0; i < 3; i++) {
		int next = (i + 1) % 3;
		double part = (double)a[i] * b[next] - (double)a[next] * b[i];
		cross += part * part;
		length_a += (double)a[i] * a[i];
		length_b += (double)b[i] * b[i];
	}
	return cross <= least_sine * least_sine * length_a * length_b;
}

#endif
