// The list of recording formats, and what the file of each one defines.
#ifndef FFSND_AUDIO_FORMATS_H
#define FFSND_AUDIO_FORMATS_H

#include "formats/audio/codec.h"

// A row names the `struct audio_format` that its file defines, and the extensions that banks look
// for. Of two files with one stem, a bank takes the one whose extension comes first here.
#define AUDIO_FORMATS(ROW) \
	ROW(flac_format, "flac") \
	ROW(wav_format, "wav", "wave") \
	ROW(aiff_format, "aiff", "aif", "aifc") \
	ROW(ogg_format, "ogg", "oga", "opus") \
	ROW(mp3_format, "mp3") \
	ROW(voc_format, "voc") \
	ROW(au_format, "au") \
	ROW(mp3_format, "mp2") \
	ROW(vag_format, "vag") \
	ROW(dmx_format, "lmp")

struct audio_format {
	const char *name; // as music.info gives it, unless `open` sets another
	// How its files begin. `?` stands for any byte.
	const char *signatures[5];
	// Reads the headers from the decoder's stream, sets its shape, and attaches a codec.
	bool (*open)(struct decoder *decoder, struct fault *fault);
	// Optional, for a file with no format's signature: whether this format's data is in it.
	// Later rows are asked first.
	bool (*search)(struct input_stream *stream);
};

#define DECLARE_FORMAT(format, ...) extern const struct audio_format format;
AUDIO_FORMATS(DECLARE_FORMAT) // NOLINT(readability-redundant-declaration)

#endif
