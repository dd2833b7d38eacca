// FLAC, through libFLAC: libsndfile hides its tags, and fails a file whose header has no length.
#include <FLAC/stream_decoder.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/channels.h"
#include "formats/audio/codec.h"
#include "formats/audio/loop.h"

#define MASK_TAG "WAVEFORMATEXTENSIBLE_CHANNEL_MASK="
#define TAIL_MIN (1 << 16)
#define TAIL_MAX (1 << 22) // holds the largest frame that the format allows

struct flac {
	FLAC__StreamDecoder *stream;
	FLAC__StreamMetadata_StreamInfo info;
	struct loop_tags tags;
	uint32_t speaker_mask;
	bool damaged;
	// The block last decoded: frames `first` to `end` of the file.
	uint64_t first, end;
	float *samples;
};

static FLAC__StreamDecoderReadStatus on_read(const FLAC__StreamDecoder *stream, FLAC__byte *bytes,
					     size_t *size, void *context) {
	(void)stream;
	*size = cursor_read(&((struct decoder *)context)->cursor, bytes, *size);
	return *size ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
		     : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderSeekStatus on_seek(const FLAC__StreamDecoder *stream, FLAC__uint64 offset,
					     void *context) {
	(void)stream;
	((struct decoder *)context)->cursor.position = offset;
	return FLAC__STREAM_DECODER_SEEK_STATUS_OK;
}

static FLAC__StreamDecoderTellStatus on_tell(const FLAC__StreamDecoder *stream,
					     FLAC__uint64 *offset, void *context) {
	(void)stream;
	*offset = ((struct decoder *)context)->cursor.position;
	return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderLengthStatus on_length(const FLAC__StreamDecoder *stream,
						 FLAC__uint64 *length, void *context) {
	(void)stream;
	*length = ((struct decoder *)context)->cursor.input.size;
	return FLAC__STREAM_DECODER_LENGTH_STATUS_OK;
}

static FLAC__bool on_eof(const FLAC__StreamDecoder *stream, void *context) {
	(void)stream;
	const struct cursor *cursor = &((struct decoder *)context)->cursor;
	return cursor->position >= cursor->input.size;
}

static FLAC__StreamDecoderWriteStatus on_block(const FLAC__StreamDecoder *stream,
					       const FLAC__Frame *frame,
					       const FLAC__int32 *const planes[], void *context) {
	(void)stream;
	struct flac *flac = ((struct decoder *)context)->state;
	const FLAC__FrameHeader *header = &frame->header;
	if (!flac->samples || header->channels != flac->info.channels) {
		return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
	}
	float scale = ldexpf(1, 1 - (int)header->bits_per_sample);
	float *sample = flac->samples;
	for (size_t i = 0; i < header->blocksize; i++) {
		for (size_t channel = 0; channel < header->channels; channel++) {
			*sample++ = (float)planes[channel][i] * scale;
		}
	}
	flac->first = header->number.sample_number;
	flac->end = flac->first + header->blocksize;
	return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void on_metadata(const FLAC__StreamDecoder *stream, const FLAC__StreamMetadata *metadata,
			void *context) {
	(void)stream;
	struct flac *flac = ((struct decoder *)context)->state;
	if (flac->samples) {
		return; // open already, and sized for what came first
	}
	if (metadata->type == FLAC__METADATA_TYPE_STREAMINFO) {
		flac->info = metadata->data.stream_info;
		return;
	}
	const FLAC__StreamMetadata_VorbisComment *tags = &metadata->data.vorbis_comment;
	for (size_t i = 0; i < tags->num_comments; i++) {
		const char *comment = (const char *)tags->comments[i].entry;
		if (comment && strncasecmp(comment, MASK_TAG, sizeof(MASK_TAG) - 1) == 0) {
			flac->speaker_mask =
				(uint32_t)strtoul(comment + sizeof(MASK_TAG) - 1, NULL, 16);
		} else if (comment) {
			loop_tags_add(&flac->tags, comment, flac->info.sample_rate);
		}
	}
}

static void on_error(const FLAC__StreamDecoder *stream, FLAC__StreamDecoderErrorStatus status,
		     void *context) {
	(void)stream;
	(void)status;
	((struct flac *)((struct decoder *)context)->state)->damaged = true;
}

static size_t flac_read(struct decoder *decoder, float *samples, size_t frames,
			struct fault *fault) {
	(void)fault;
	struct flac *flac = decoder->state;
	uint64_t position = decoder->position;
	if (position >= flac->end) {
		FLAC__stream_decoder_process_single(flac->stream);
	}
	if (flac->damaged || position < flac->first || position >= flac->end) {
		return 0;
	}
	frames = MIN(frames, flac->end - position);
	size_t channels = flac->info.channels;
	memcpy(samples, flac->samples + (position - flac->first) * channels,
	       frames * channels * sizeof(float));
	return frames;
}

static bool flac_seek(struct decoder *decoder, uint64_t frame) {
	struct flac *flac = decoder->state;
	bool found = FLAC__stream_decoder_flush(flac->stream) &&
		     FLAC__stream_decoder_seek_absolute(flac->stream, frame);
	flac->damaged = !found; // losing the thread while searching is no damage
	return found;
}

static void flac_close(struct decoder *decoder) {
	struct flac *flac = decoder->state;
	if (flac->stream) {
		FLAC__stream_decoder_delete(flac->stream);
	}
	free(flac->samples);
}

// Every block carries its place, so the length costs only the tail of the file.
static bool measure(struct decoder *decoder) {
	struct flac *flac = decoder->state;
	struct cursor *cursor = &decoder->cursor;
	FLAC__uint64 audio_start = 0;
	FLAC__stream_decoder_get_decode_position(flac->stream, &audio_start);
	for (uint64_t tail = TAIL_MIN; tail <= TAIL_MAX && !flac->end; tail *= 4) {
		FLAC__stream_decoder_flush(flac->stream);
		cursor->position =
			MAX(audio_start, cursor->input.size - MIN(tail, cursor->input.size));
		FLAC__stream_decoder_process_until_end_of_stream(flac->stream);
	}
	decoder->shape.frames = flac->end;
	return flac->end ? flac_seek(decoder, 0) : audio_start == cursor->input.size;
}

bool flac_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {flac_read, flac_seek, flac_close};
	if (!decoder_set_codec(decoder, &codec, sizeof(struct flac), fault)) {
		return false;
	}
	struct flac *flac = decoder->state;
	flac->stream = FLAC__stream_decoder_new();
	if (!flac->stream) {
		return fault_no_memory(fault);
	}
	FLAC__stream_decoder_set_metadata_respond(flac->stream, FLAC__METADATA_TYPE_VORBIS_COMMENT);
	if (FLAC__stream_decoder_init_stream(flac->stream, on_read, on_seek, on_tell, on_length,
					     on_eof, on_block, on_metadata, on_error, decoder) ||
	    !FLAC__stream_decoder_process_until_end_of_metadata(flac->stream)) {
		return fault_set(fault, FAULT_CORRUPT, "the FLAC header is damaged or cut short");
	}
	if (!decoder_set_shape(decoder, flac->info.sample_rate, flac->info.channels, fault)) {
		return false;
	}
	// The header's own largest block may be wrong. Pages that no block reaches cost nothing.
	flac->samples = malloc(sizeof(float) * (FLAC__MAX_BLOCK_SIZE + 1) * flac->info.channels);
	if (!flac->samples) {
		return fault_no_memory(fault);
	}
	struct audio_shape *shape = &decoder->shape;
	shape->frames = flac->info.total_samples;
	if (!shape->frames && !measure(decoder)) {
		return fault_set(fault, FAULT_CORRUPT,
				 "has no length, and no FLAC block near its end");
	}
	shape->channels = channels_from_mask(flac->info.channels, flac->speaker_mask);
	shape->loop = loop_from_tags(&flac->tags, shape->frames);
	return true;
}
