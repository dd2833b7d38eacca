// A PlayStation 2 bank's .hd file: which waves of its .bd a program plays, and how.
#ifndef FFSND_HD_H
#define FFSND_HD_H

#include "base/budget.h"
#include "base/warning.h"
#include "formats/input.h"
#include "formats/midi.h"

#define HD_FINE_STEPS 128 // to a semitone
#define BD_FILE_MAX (64 << 20)

// Where a zone's two sides go.
enum hd_route {
	HD_DRY_LEFT,
	HD_DRY_RIGHT,
	HD_REVERB_LEFT,
	HD_REVERB_RIGHT,
	HD_ROUTES,
};

struct hd_wave {
	unsigned id;
	uint32_t offset; // in the .bd
	unsigned rate;
};

// One sample of a split, with its program's and its split's values worked in.
struct hd_zone {
	struct hd_wave wave;
	uint8_t key_low, key_high, velocity_low, velocity_high;
	uint8_t velocity_curve, group, priority;
	uint8_t routes; // a bit for each hd_route
	uint16_t adsr1, adsr2;
	uint16_t bend_down, bend_up; // in fine steps, as is `tuning`
	int tuning;                  // of key 0, from the wave's own pitch
	int pan;                     // 64 is the centre
	struct hd_pan_slope {
		int8_t per_octave;
		uint8_t centre_key;
	} pan_slopes[2];
	float gain;
};

struct hd {
	uint32_t bd_size; // as it claims
	struct hd_program {
		unsigned first_zone, zone_count;
	} programs[MIDI_VALUES];
	struct hd_zone *zones;
	size_t zone_count;
	struct hd_wave *waves; // by id, without the empty slots
	size_t wave_count;
	struct warning warning;

	struct budget *budget;
	size_t reserved;
};

// Whether it begins as an .hd does.
bool hd_recognise(const struct input *input);
// Leaves nothing to free on failure. Messages do not name the file. `budget` may be NULL for a bank
// that is not to be played: then it has only its waves.
bool hd_load(struct hd *hd, const struct input *input, struct budget *budget, struct fault *fault);
void hd_free(struct hd *hd);

// The name of the .bd beside it, in some letter case, to be freed. NULL when memory runs out.
char *hd_samples_path(const char *path);
// `corrupt` if a .bd of this size holds none of the waves, and a warning if it is cut short.
bool hd_check_samples(const struct hd *hd, uint64_t bd_size, struct warning *warning,
		      struct fault *fault);

#endif
