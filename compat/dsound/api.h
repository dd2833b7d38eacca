// Windows' and DirectSound's own headers, set up for C, and DirectSound's units.
#ifndef FFSND_DSOUND_API_H
#define FFSND_DSOUND_API_H

#define COBJMACROS
#define CONST_VTABLE

#include <windows.h>

#include <mmreg.h>
#include <mmsystem.h>
#include <objbase.h>

#include <dsound.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// Levels are in millibels, which are hundredths of a decibel.
static inline float gain_of_level(float level) {
	return level <= DSBVOLUME_MIN ? 0 : powf(10, level / 2000);
}

static inline float clamp(float value, float low, float high) {
	return value < low ? low : value > high ? high : value;
}

#endif
