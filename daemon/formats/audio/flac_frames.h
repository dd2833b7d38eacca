// Decodes FLAC frames through libFLAC, for FLAC files and for FLAC in Ogg. The library is shown no
// metadata but STREAMINFO, and that without the length, which it would believe.
#ifndef FFSND_FLAC_FRAMES_H
#define FFSND_FLAC_FRAMES_H

#include <FLAC/stream_decoder.h>

#include "formats/audio/codec.h"

#define FLAC_BLOCK_HEADER_SIZE 4 // of a block of metadata
#define FLAC_STREAM_INFO_SIZE 34
#define FLAC_LAST_BLOCK 0x80

struct flac_frames {
	FLAC__StreamDecoder *library;
	struct input_stream *source;
	unsigned channels;
	uint64_t claimed_frames; // by STREAMINFO; 0 if unknown
	float *samples;

	struct audio_block block; // the last frame's, numbered as its header says
	bool is_damaged;          // what came just before that frame was none
};

// Sets the decoder's rate and channels. `frames` starts zeroed, and is closed even after a failure.
bool flac_frames_open(struct flac_frames *frames, struct decoder *decoder,
		      const uint8_t info[FLAC_STREAM_INFO_SIZE], struct fault *fault);
// Goes on from the position of `source`, which need not be the start of a frame.
void flac_frames_restart(struct flac_frames *frames, struct input_stream *source);
// Decodes the next whole frame into `block`. False at the end of the source.
bool flac_frames_next(struct flac_frames *frames);
void flac_frames_close(struct flac_frames *frames);

#endif
