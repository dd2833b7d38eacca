// Writes the mix as a 32-bit float WAV file, which becomes RF64 past 4 GiB. Long silences are
// left as holes, so they take no disk space.
#ifndef FFSND_WAV_SINK_H
#define FFSND_WAV_SINK_H

#include "common/fault.h"
#include "mixer/mixer.h"
#include "output/config.h"

struct wav_sink;

struct wav_sink *wav_sink_open(const struct output_config *config, struct fault *fault);
// Ends the file at `end_frame` of the clock. If writing failed, what came before is still a valid
// file.
bool wav_sink_close(struct wav_sink *sink, uint64_t end_frame, struct fault *fault);

mix_sink wav_sink_write;
// Puts the speakers on other channels than the header says. Any thread.
void wav_sink_wire(struct wav_sink *sink, packed_wiring wiring);
// Writes silence as a hole in the file, in constant time.
void wav_sink_pass(struct wav_sink *sink, uint64_t frames);
// False once a write has failed; all later ones are dropped. Any thread.
bool wav_sink_check(const struct wav_sink *sink, struct fault *fault);

#endif
