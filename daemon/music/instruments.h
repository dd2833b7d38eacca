// The instrument banks of one sequence, and the choice of a preset from them. A bank is loaded
// once, shared by all that play it, and kept until it is evicted.
#ifndef FFSND_INSTRUMENTS_H
#define FFSND_INSTRUMENTS_H

#include "music/synthesiser.h"

struct shared_font {
	struct cached_file file;
	struct font font;
};

// At least one of the two banks is there.
struct instruments {
	const struct synth_module *module;
	struct shared_font *embedded; // inside the score's file
	unsigned bank_offset;         // of `embedded`
	struct shared_font *general;  // for all that `embedded` lacks
};

// Blocks on the disk. Adds what is untidy in the banks to `warning`. On failure there is nothing to
// release.
bool instruments_acquire(struct instruments *instruments, struct file_cache *cache,
			 struct instrument_sources sources, struct warning *warning,
			 struct fault *fault);
// Also takes one that is all zeros.
void instruments_release(struct instruments *instruments);

// Whether a bank is a SoundFont. DLS plays dry, as its Level 1 has no effects.
bool instruments_have_effects(const struct instruments *instruments);
// The preset nearest to `patch`, or NULL. After an XG reset banks are numbered XG's way.
const struct font_preset *instruments_find(const struct instruments *instruments,
					   struct patch patch, bool xg);

#endif
