// Saturation, for the integer codecs.
#ifndef FFSND_AUDIO_CLAMP_H
#define FFSND_AUDIO_CLAMP_H

#include <stdint.h>

static inline int clamp_int(int64_t value, int low, int high) {
	if (value < low) {
		return low;
	}
	return value > high ? high : (int)value;
}

static inline int clamp_int16(int64_t value) {
	return clamp_int(value, INT16_MIN, INT16_MAX);
}

#endif
