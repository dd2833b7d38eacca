// Reads a recording in any format that ffsnd knows, recognised by its content.
// These calls block on the disk. A decoder is used by one thread at a time.
// Messages begin with the input's name.
#ifndef FFSND_DECODER_H
#define FFSND_DECODER_H

#include "base/audio.h"
#include "base/markers.h"
#include "base/warning.h"
#include "formats/audio/loop.h"
#include "formats/audio/pcm.h"
#include "formats/audio/tags.h"
#include "formats/audio/wave.h"
#include "formats/input.h"

struct decoder;

// The file name extensions of recordings, the preferred first. Ends in NULL.
extern const char *const decoder_extensions[];

// `input` must outlive the decoder. `raw` is NULL unless the bytes are headerless.
// Fails with `unsupported` when the bytes are no known recording.
struct decoder *decoder_open(const struct input *input, const struct pcm_layout *raw,
			     struct fault *fault);
// For samples whose format is kept elsewhere.
struct decoder *decoder_open_wave(const struct input *input, const struct wave_format *format,
				  struct fault *fault);
// Takes NULL.
void decoder_close(struct decoder *decoder);

const struct audio_shape *decoder_shape(const struct decoder *decoder);
// "wav", "flac", "vorbis", "opus", "mp3", "voc", "aiff", "raw" ...
const char *decoder_format(const struct decoder *decoder);
// Those inside the format; see tags_read_id3() for those around it.
const struct tags *decoder_tags(const struct decoder *decoder);
// NULL if it has none. They last as long as the decoder.
const struct markers *decoder_markers(const struct decoder *decoder);
// What was untidy. Reading may add to it.
const struct warning *decoder_warning(const struct decoder *decoder);
// The input's, for messages.
const char *decoder_name(const struct decoder *decoder);

// Where its samples lie, if the input is in memory and they need no decoding. Otherwise NULL.
const uint8_t *decoder_plain_samples(const struct decoder *decoder, enum pcm_format *format);
// Gives finite, interleaved samples: `frames` of them, fewer only at the end. Damaged audio is
// silence. Gives -1 if the file can no longer be read.
int64_t decoder_read(struct decoder *decoder, float *samples, size_t frames, struct fault *fault);
// Exact: what follows is what a straight decode gives there. Past the end is the end.
bool decoder_seek(struct decoder *decoder, uint64_t frame, struct fault *fault);

#endif
