// A stem that plays a score on a synthesiser of its own.
#ifndef FFSND_SEQUENCE_STEM_H
#define FFSND_SEQUENCE_STEM_H

#include "music/shared_score.h"
#include "music/stem.h"
#include "music/synthesiser.h"

// Takes over `shared` and `synth`, also on failure. The messages of `prelude`, which may be
// NULL, come before the score's.
struct stem *sequence_stem_open(struct shared_score *shared, const struct score *prelude,
				struct synthesiser *synth, struct fault *fault);

#endif
