// The notation that the tables of methods are written in.
#ifndef FFSND_TABLE_H
#define FFSND_TABLE_H

#include <float.h>

#include "protocol/param.h"

#define PARAMS(...) ((const struct param[]){__VA_ARGS__, {0}})
#define NO_PARAMS ((const struct param[]){{0}})
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
#define NO_FIELDS ((const struct field[]){{0}})

// A name, a type and a line of help, then any other members of struct param.
#define PARAM(name, type, ...) \
	{ #name, sizeof(#name) - 1, .key = KEY_##name, PARAM_##type, .help = __VA_ARGS__ }
// The same from a row of params.h, with a comma after it.
#define AS_PARAM(key, bit, type, treatment, initial, ...) PARAM(key, type, __VA_ARGS__, initial),
#define RANGE(low, high) .min = (low), .max = (high)
#define DEFAULT(...) .flags = PARAM_HAS_DEFAULT, .initial = {__VA_ARGS__}
#define NO_DEFAULT .flags = 0
#define MAIN_DEFAULT(...) .flags = PARAM_HAS_DEFAULT | PARAM_MAIN, .initial = {__VA_ARGS__}
#define DIRECTION(...) .flags = PARAM_HAS_DEFAULT | PARAM_NONZERO, .initial = {__VA_ARGS__}
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define REQUIRED .flags = PARAM_REQUIRED
#define SUBJECT .flags = (PARAM_REQUIRED | PARAM_MAIN)

#define GAIN_RANGE RANGE(0, 16)
#define CUTOFF_RANGE RANGE(0, 192000)
#define DISTANCE_RANGE RANGE(1e-6, FLT_MAX)
#define DURATION_RANGE RANGE(0, 86400000)
#define OFFSET_RANGE RANGE(0, 1e11)
#define FRAME_RANGE RANGE(0, 0x1p53)
#define SPACE_RANGE RANGE(-1e12, 1e12)
#define SLOT_RANGE RANGE(0, 1023)

#define AT_PARAM PARAM(at, INTEGER, "the clock frame to act on; absent or past is now", FRAME_RANGE)
#define ON_PARAM \
	PARAM(on, CHOICE, "instead of at: wait for this in the client's music", \
	      .choices = cue_choices)
#define RAMP_PARAM PARAM(ramp_ms, NUMBER, "time to reach the new values", DURATION_RANGE)
#define GAIN_PARAM PARAM(gain, NUMBER, "linear gain", GAIN_RANGE, DEFAULT(1))
#define LOOP_POINT_PARAMS \
	PARAM(loop_start, INTEGER, "the loop's first frame, in place of the file's", FRAME_RANGE), \
		PARAM(loop_end, INTEGER, "the frame after the loop's last", FRAME_RANGE)

#define WARNING_FIELD \
	{ "warning", "string", "what was untidy in a file that plays all the same; else absent" }

// Indices into bus_choices.
#define BUS_CHOICE_MASTER 0
#define BUS_CHOICE_SFX 1
#define BUS_CHOICE_MUSIC 2

// A bus's name: a standard one, or one that the client has created.
#define ANY_BUS .choices = bus_choices, .takes_created_bus = true

#endif
