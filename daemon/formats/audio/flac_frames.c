#include "formats/audio/flac_frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHAPE_AT 10 // in STREAMINFO: 20 bits of rate, 3 of channels, 5 of depth, 36 of length
#define LENGTH_BITS 36

static struct input_stream *source_of(void *frames) {
	return ((struct flac_frames *)frames)->source;
}

static FLAC__StreamDecoderReadStatus on_read(const FLAC__StreamDecoder *library, FLAC__byte *bytes,
					     size_t *size, void *context) {
	(void)library;
	*size = input_stream_read(source_of(context), bytes, *size);
	return *size ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
		     : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

// The library seeks back when what looked like a frame is none.
static FLAC__StreamDecoderSeekStatus on_seek(const FLAC__StreamDecoder *library,
					     FLAC__uint64 offset, void *context) {
	(void)library;
	source_of(context)->position = offset;
	return FLAC__STREAM_DECODER_SEEK_STATUS_OK;
}

static FLAC__StreamDecoderTellStatus on_tell(const FLAC__StreamDecoder *library,
					     FLAC__uint64 *offset, void *context) {
	(void)library;
	*offset = source_of(context)->position;
	return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderLengthStatus on_length(const FLAC__StreamDecoder *library,
						 FLAC__uint64 *length, void *context) {
	(void)library;
	*length = source_of(context)->input.size;
	return FLAC__STREAM_DECODER_LENGTH_STATUS_OK;
}

static FLAC__bool on_eof(const FLAC__StreamDecoder *library, void *context) {
	(void)library;
	return source_of(context)->position >= source_of(context)->input.size;
}

static FLAC__StreamDecoderWriteStatus on_frame(const FLAC__StreamDecoder *library,
					       const FLAC__Frame *frame,
					       const FLAC__int32 *const planes[], void *context) {
	(void)library;
	struct flac_frames *frames = context;
	const FLAC__FrameHeader *header = &frame->header;
	float scale = ldexpf(1, 1 - (int)header->bits_per_sample);
	for (size_t channel = 0; channel < frames->channels; channel++) {
		const FLAC__int32 *plane = planes[channel % header->channels];
		for (size_t i = 0; i < header->blocksize; i++) {
			frames->samples[i * frames->channels + channel] = (float)plane[i] * scale;
		}
	}
	frames->block = (struct audio_block){frames->samples, header->number.sample_number,
					     header->blocksize};
	return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void on_error(const FLAC__StreamDecoder *library, FLAC__StreamDecoderErrorStatus status,
		     void *context) {
	(void)library;
	(void)status;
	((struct flac_frames *)context)->is_damaged = true;
}

static bool start_library(struct flac_frames *frames, const uint8_t *info) {
	uint8_t header[8 + FLAC_STREAM_INFO_SIZE] = {
		'f', 'L', 'a', 'C', FLAC_LAST_BLOCK, 0, 0, FLAC_STREAM_INFO_SIZE};
	uint8_t *copy = memcpy(header + 8, info, FLAC_STREAM_INFO_SIZE);
	copy[SHAPE_AT + 3] &= 0xf0;
	memset(copy + SHAPE_AT + 4, 0, 4);
	struct input_stream source = {.input = input_from_bytes(header, sizeof(header))};
	frames->source = &source;
	bool started = !FLAC__stream_decoder_init_stream(frames->library, on_read, on_seek, on_tell,
							 on_length, on_eof, on_frame, NULL,
							 on_error, frames) &&
		       FLAC__stream_decoder_process_until_end_of_metadata(frames->library);
	frames->source = NULL;
	return started;
}

bool flac_frames_open(struct flac_frames *frames, struct decoder *decoder,
		      const uint8_t info[FLAC_STREAM_INFO_SIZE], struct fault *fault) {
	struct reader reader = reader_begin(info + SHAPE_AT, 8, fault);
	uint64_t fields = reader_be(&reader, 8);
	frames->channels = (fields >> 41 & 7) + 1;
	frames->claimed_frames = fields & ((UINT64_C(1) << LENGTH_BITS) - 1);
	if (!codec_set_shape(decoder, (int64_t)(fields >> 44), frames->channels, fault)) {
		return false;
	}
	frames->library = FLAC__stream_decoder_new();
	// STREAMINFO's largest block may be wrong. Pages that no frame reaches cost nothing.
	frames->samples = malloc(sizeof(float) * (FLAC__MAX_BLOCK_SIZE + 1) * frames->channels);
	return (frames->library && frames->samples && start_library(frames, info)) ||
	       fault_no_memory(fault);
}

void flac_frames_restart(struct flac_frames *frames, struct input_stream *source) {
	frames->source = source;
	frames->block.frames = 0;
	FLAC__stream_decoder_flush(frames->library);
}

static bool decode_next(struct flac_frames *frames) {
	frames->block.frames = 0;
	for (bool goes_on = true; goes_on && !frames->block.frames;) {
		goes_on = FLAC__stream_decoder_process_single(frames->library) &&
			  FLAC__stream_decoder_get_state(frames->library) <
				  FLAC__STREAM_DECODER_END_OF_STREAM;
	}
	return frames->block.frames > 0;
}

// libFLAC 1.4 makes up silence for a damaged frame, and in doing so wipes the good one after it. So
// the search for that one is made again, from a fresh start.
bool flac_frames_next(struct flac_frames *frames) {
	FLAC__uint64 start = 0;
	FLAC__stream_decoder_get_decode_position(frames->library, &start);
	bool follows_frame = frames->block.frames > 0;
	frames->is_damaged = false;
	if (decode_next(frames) && frames->is_damaged && follows_frame) {
		frames->source->position = start + 1;
		FLAC__stream_decoder_flush(frames->library);
		decode_next(frames);
	}
	return frames->block.frames > 0;
}

void flac_frames_close(struct flac_frames *frames) {
	if (frames->library) {
		FLAC__stream_decoder_delete(frames->library);
	}
	free(frames->samples);
}
