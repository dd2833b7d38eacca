// Head-related transfer functions as short minimum-phase filters and a delay for each ear.
#ifndef FFSND_HRTF_H
#define FFSND_HRTF_H

#define HRTF_EARS 2        // left, then right
#define HRTF_TAPS_MAX 128  // frames
#define HRTF_DELAY_MAX 192 // frames

struct hrtf;

struct hrtf_filter {
	float taps[HRTF_EARS][HRTF_TAPS_MAX];
	unsigned delay[HRTF_EARS]; // whole frames; the taps hold the fraction
};

void hrtf_destroy(struct hrtf *hrtf);

#endif
