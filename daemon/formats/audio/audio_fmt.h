// audio.fmt, the index of the effects in audio.dat, as Final Fantasy VII and VIII have it.
#ifndef FFSND_AUDIO_FMT_H
#define FFSND_AUDIO_FMT_H

#include "formats/audio/decoder.h"

#define AUDIO_FMT_ENTRIES_MAX 65536

// An entry that is not empty.
struct audio_entry {
	unsigned id;
	uint32_t size, offset; // in audio.dat
	bool loops;
	uint32_t loop_start, loop_end; // bytes of decoded audio
	uint32_t format_at, format_size;
};

struct audio_fmt {
	const uint8_t *bytes;        // borrowed
	struct audio_entry *entries; // by id
	size_t count;
};

// Checks only what it takes to find each entry, so that a damaged one fails alone.
bool audio_fmt_parse(struct audio_fmt *index, const uint8_t *bytes, size_t size,
		     struct fault *fault);
void audio_fmt_finish(struct audio_fmt *index);
// The decoder's shape has the entry's loop. `data` is audio.dat.
struct decoder *audio_fmt_open(const struct audio_fmt *index, const struct audio_entry *entry,
			       const struct input *data, struct fault *fault);

#endif
