// A loaded sound, in the form that the kernels read. It never changes once it is made.
#ifndef FFSND_SAMPLE_H
#define FFSND_SAMPLE_H

#include <stddef.h>

#include "base/audio.h"

struct sample;

// The memory that sample_create() will keep, known before anything is decoded.
size_t sample_size(const struct audio_shape *shape, unsigned output_rate);
// For worker threads. `samples` is finite and interleaved. NULL when memory runs out.
struct sample *sample_create(const struct audio_shape *shape, const float *samples,
			     unsigned output_rate);
void sample_destroy(struct sample *sample);

const struct audio_shape *sample_shape(const struct sample *sample);

#endif
