// Writes the mix as a 24-bit FLAC file.
#ifndef FFSND_FLAC_SINK_H
#define FFSND_FLAC_SINK_H

#include "common/fault.h"
#include "mixer/mixer.h"
#include "output/config.h"

struct flac_sink;

// Takes the path, the rate and the speakers.
struct flac_sink *flac_sink_open(const struct output_config *config, struct fault *fault);
bool flac_sink_close(struct flac_sink *sink, struct fault *fault);

mix_sink flac_sink_write;
// Writes silence.
void flac_sink_pass(struct flac_sink *sink, uint64_t frames);
// False once a write has failed; all later ones are dropped. Any thread.
bool flac_sink_check(const struct flac_sink *sink, struct fault *fault);

#endif
