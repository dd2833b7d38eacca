// The inside of a decoder. A format's file fills it in while opening, and supplies a codec that
// decodes one block after another. This file turns those blocks into exact reads and seeks.
#ifndef FFSND_CODEC_H
#define FFSND_CODEC_H

#include "base/markers.h"
#include "base/warning.h"
#include "formats/audio/loop.h"
#include "formats/audio/tags.h"
#include "formats/input_stream.h"

// Opening may read all of a file up to this size to check its length. Music is opened again for
// each seek, so a larger file is read whole only if a look at its ends finds something wrong.
#define WHOLE_SCAN_MAX (2 << 20)

struct decoder;

// A codec counts frames from the first that it decodes, the decoder's `delay` included.
struct audio_block {
	const float *samples; // interleaved, and the codec's own; NULL for silence
	uint64_t first;
	size_t frames;
};

struct codec {
	// Decodes the next block, which may be empty. `first` comes set to the end of the last one.
	// False at the end of the data.
	bool (*decode)(struct decoder *decoder, struct audio_block *block);
	// Goes to a block that begins at or before `frame`, and gives that block's first frame.
	uint64_t (*seek)(struct decoder *decoder, uint64_t frame);
	// Frees what `state` holds, however far opening got. May be NULL.
	void (*close)(struct decoder *decoder);
};

struct decoder {
	const struct codec *codec;
	void *state;
	const char *format;
	struct audio_shape shape; // a format leaves the loop out, and sets `loop`
	struct loop_tags loop;
	uint64_t delay;    // frames that the codec gives before the sound's first
	unsigned preroll;  // frames that the codec needs after a seek to settle
	struct input rest; // another recording that follows in the same file, if its size is not 0
	struct tags tags;
	struct markers *markers; // freed with the decoder
	struct warning warning;

	uint64_t position; // the next frame to read
	struct audio_block block;
	bool has_ended; // the codec has no more blocks
	struct input_stream stream;
};

// NULL when memory runs out.
struct decoder *codec_create(const struct input *input, struct fault *fault);
// Takes NULL.
void codec_destroy(struct decoder *decoder);

// Gives the decoder's `state`: zeroed memory, which it frees. NULL when memory runs out.
void *codec_attach(struct decoder *decoder, const struct codec *codec, size_t state_size,
		   struct fault *fault);
// Checks both against the limits, and assumes the default channel order.
bool codec_set_shape(struct decoder *decoder, int64_t rate, int64_t channels, struct fault *fault);
// Warns if a header's count, of "frames" or "bytes of samples", say, is not what the file has.
void codec_check_count(struct decoder *decoder, const char *what, uint64_t claimed, uint64_t found);

// Gives `frames`, fewer only at the end. What the codec cannot decode is silence, with a warning.
// A failure of the disk is left in the stream's fault.
size_t codec_read(struct decoder *decoder, float *samples, size_t frames);
void codec_seek(struct decoder *decoder, uint64_t frame);

#endif
