// What ogg.c needs of a codec whose packets an Ogg file carries.
#ifndef FFSND_OGG_CODEC_H
#define FFSND_OGG_CODEC_H

#include <ogg/ogg.h>

#include "formats/audio/codec.h"

enum ogg_header_result {
	OGG_HEADER_BAD, // the fault says why, if it is more than damage
	OGG_HEADER_MORE,
	OGG_HEADER_LAST,
};

// `state` starts zeroed. `count` and `decode` pass over any packet that is not audio.
struct ogg_codec {
	const char *format, *title; // for music.info, and for messages
	const char *signature;      // how its first packet begins
	size_t state_size;
	bool trims_start; // a first page with more frames than its position says loses the extra

	// Takes the packets from the first on. Sets the decoder's shape, but for the length.
	enum ogg_header_result (*read_header)(void *state, struct decoder *decoder,
					      ogg_packet *packet, struct fault *fault);
	// The frames that decoding the packet would give, or -1 if it is not audio.
	int (*count)(void *state, ogg_packet *packet);
	void (*decode)(void *state, ogg_packet *packet, struct audio_block *block);
	// The next packet does not follow the last. May be NULL.
	void (*restart)(void *state);
	void (*close)(void *state);
};

extern const struct ogg_codec ogg_vorbis_codec, ogg_opus_codec, ogg_flac_codec;

#endif
