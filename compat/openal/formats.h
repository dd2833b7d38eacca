// The formats of alBufferData(), and their conversion to the daemon's.
#ifndef FFSND_OPENAL_FORMATS_H
#define FFSND_OPENAL_FORMATS_H

#include "compat/openal/state.h"

enum encoding {
	ENCODING_U8,
	ENCODING_S16,
	ENCODING_FLOAT,
	ENCODING_DOUBLE,
	ENCODING_MULAW,
	ENCODING_ALAW,
};

struct format {
	ALenum name;
	enum encoding encoding;
	unsigned channels;
	bool is_rear;
};

// NULL if there is no such format.
const struct format *format_find(ALenum name);
unsigned format_frame_size(const struct format *format);
// `data` is NULL for silence. False for want of memory. Needs no lock.
bool format_convert(const struct format *format, const void *data, size_t frames, struct pcm *pcm);

#endif
