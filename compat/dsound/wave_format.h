// Checks a buffer's WAVEFORMATEX, and turns its samples into a form that the daemon takes.
#ifndef FFSND_DSOUND_WAVE_FORMAT_H
#define FFSND_DSOUND_WAVE_FORMAT_H

#include "client-lib/ffsnd.h"
#include "compat/dsound/api.h"

struct wave_format {
	WAVEFORMATEXTENSIBLE given; // as GetFormat() reports it
	bool is_float;
	unsigned sample_size, frame_size;

	// What the daemon is given. Unless `is_converted`, that is the buffer's own bytes.
	bool is_converted;
	enum ffsnd_format format;
	int rate, channels;
	int8_t destinations[FFSND_SPEAKERS]; // the daemon's channel for each of the buffer's, or -1
};

// DSERR_INVALIDPARAM if it contradicts itself, DSERR_BADFORMAT if it cannot be played.
HRESULT wave_format_read(struct wave_format *format, const WAVEFORMATEX *given);
// The size of `given` that counts.
DWORD wave_format_size(const struct wave_format *format);
// Writes `channels` floats for each frame.
void wave_format_convert(const struct wave_format *format, float *out, const uint8_t *in,
			 size_t frames);

#endif
