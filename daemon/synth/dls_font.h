// Offers a DLS bank to FluidSynth as a font. FluidSynth 2.3's own DLS loader drops envelopes, gain
// and pan.
#ifndef FFSND_DLS_FONT_H
#define FFSND_DLS_FONT_H

#include <fluidsynth.h>

#include "formats/instruments/dls.h"

struct dls_font;

// `dls` must outlive the font.
struct dls_font *dls_font_create(const struct dls *dls);
void dls_font_destroy(struct dls_font *font);
// Its bank numbers are those of dls_font_find(), each with the one program 0.
fluid_sfont_t *dls_font_sfont(const struct dls_font *font);
// The instrument nearest to `patch`, or -1.
int dls_font_find(const struct dls_font *font, struct patch patch);

#endif
