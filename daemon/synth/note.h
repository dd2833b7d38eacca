// Starts FluidSynth's voices for one note of a preset. FluidSynth loads no font itself: its DLS
// loader drops envelopes in version 2.3, and its fonts cannot be shared between threads without a
// lock.
#ifndef FFSND_NOTE_H
#define FFSND_NOTE_H

#include <fluidsynth.h>

#include "formats/instruments/font.h"

// What one synthesiser keeps from note to note.
struct note_context {
	fluid_synth_t *fluid;
	unsigned rate;
	fluid_mod_t *modulator; // to fill in and copy from
	void *samples; // a tsearch() tree of FluidSynth's descriptions of those played so far
};

struct note {
	int channel, key, velocity;
	int highest_key; // whose pitch it may take on, by a glide or a tuning
};

// Only from within a preset's note-on callback.
void note_start(struct note_context *context, const struct font_preset *preset, struct note note);
// The synthesiser must be gone.
void note_context_clear(struct note_context *context);

#endif
