// The synthesiser: a module of its own, loaded at first use, because FluidSynth brings some sixty
// libraries with it. The module calls nothing in the daemon.
#ifndef FFSND_SYNTH_H
#define FFSND_SYNTH_H

#include "formats/instruments/font.h"

#define SYNTH_SYMBOL "ffsnd_synth"
#define SYNTH_BLOCK 64 // frames; what is sent takes effect with the next block
#define SYNTH_RATE_MIN 44100
#define SYNTH_RATE_MAX 96000
#define SYNTH_BYTES (4 << 20) // roughly what one synthesiser takes

// Synthesisers share nothing that changes, so one that is slow holds up no other.
struct synth;

struct synth_config {
	unsigned rate, channels;
	bool has_effects; // reverb and chorus
	bool has_tunings; // `send_sysex` may be called
};

struct synth_module {
	const char *version; // of ffsnd; it stays first, and the rest is not fixed between versions

	// NULL on failure.
	struct synth *(*create)(struct synth_config config);
	void (*destroy)(struct synth *synth);
	// What the channel's next notes play, or NULL. Its font must outlive the synthesiser.
	void (*select)(struct synth *synth, unsigned channel, const struct font_preset *preset);
	// A channel message other than a program change.
	void (*send)(struct synth *synth, unsigned channel, unsigned status, unsigned first,
		     unsigned second);
	// A MIDI tuning message, without F0 and F7.
	void (*send_sysex)(struct synth *synth, const uint8_t *bytes, size_t size);
	void (*render)(struct synth *synth, float stereo[2 * SYNTH_BLOCK]);
};

#endif
