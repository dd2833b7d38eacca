// A mixer, rendering offline. peer.c drives one of these.
#ifndef FFSND_BENCH_PEER_H
#define FFSND_BENCH_PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PEER_RATE 48000
#define PEER_VOICES_MAX 1024
#define PEER_BLOCK_MAX 480
#define PEER_GAIN 0.05F

struct peer_setup {
	unsigned voices, channels;
	bool hrtf, reverb;
	const char *resampler;
	const int16_t *sound; // mono; each voice loops a copy of its own
	size_t frames;
	unsigned rate;
	const float *pitches;
};

extern const bool peer_is_planar;

// Gives the frames in a block. These exit on failure.
unsigned peer_open(const struct peer_setup *setup);
void peer_print_name(void);
void peer_move(unsigned voice, float right, float ahead);
void peer_render(float *out); // interleaved, or else a block of each channel in turn
void peer_check_playing(unsigned voice);

#endif
