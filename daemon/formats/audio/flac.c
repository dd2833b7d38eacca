// FLAC files. Every frame says where it belongs, so the length is read from the last frame and a
// seek is a bisection. Neither depends on the metadata.
#include <string.h>
#include <sys/param.h>

#include "formats/audio/comments.h"
#include "formats/audio/flac_frames.h"
#include "formats/audio/formats.h"

#define SIGNATURE "fLaC"
#define SIGNATURE_SIZE 4
#define INFO_AT (SIGNATURE_SIZE + FLAC_BLOCK_HEADER_SIZE)
#define FRAME_SYNC 0xff // its first byte, which begins no block of metadata
#define BLOCKS_MAX 65536
#define NEAR_SIZE (1 << 14) // so few bytes are decoded rather than searched

struct flac {
	struct flac_frames frames;
	uint64_t origin; // the number of the first frame, which is not 0 in a part of a stream
	bool is_sought;  // no frame has been decoded since a seek
};

static void restart_at(struct decoder *decoder, uint64_t offset) {
	struct flac *flac = decoder->state;
	decoder->stream.position = offset;
	flac_frames_restart(&flac->frames, &decoder->stream);
	flac->is_sought = offset > 0;
}

static bool flac_decode(struct decoder *decoder, struct audio_block *block) {
	struct flac *flac = decoder->state;
	if (!flac_frames_next(&flac->frames)) {
		return false;
	}
	if (flac->frames.is_damaged && !flac->is_sought) {
		warning_add(&decoder->warning, "has damaged FLAC frames, or junk between them");
	}
	flac->is_sought = false;
	if (flac->frames.block.first >= flac->origin) {
		*block = flac->frames.block;
		block->first -= flac->origin;
	}
	return true;
}

static uint64_t flac_seek(struct decoder *decoder, uint64_t frame) {
	struct flac *flac = decoder->state;
	uint64_t low = 0, high = frame ? decoder->stream.input.size : 0, first = flac->origin;
	while (high - low > NEAR_SIZE) {
		uint64_t middle = low + (high - low) / 2;
		restart_at(decoder, middle);
		if (flac_frames_next(&flac->frames) &&
		    flac->frames.block.first - flac->origin <= frame) {
			low = middle;
			first = flac->frames.block.first;
		} else {
			high = middle;
		}
	}
	restart_at(decoder, low);
	return first - flac->origin;
}

static void flac_close(struct decoder *decoder) {
	flac_frames_close(&((struct flac *)decoder->state)->frames);
}

// Narrows the stream to the frames. False if the file ends inside the metadata.
static bool read_metadata(struct decoder *decoder) {
	struct input_stream *stream = &decoder->stream;
	uint64_t offset = SIGNATURE_SIZE;
	for (unsigned type = 0, count = 0; !(type & FLAC_LAST_BLOCK) && count < BLOCKS_MAX;
	     count++) {
		const uint8_t *header = input_stream_peek(stream, offset, FLAC_BLOCK_HEADER_SIZE);
		if (!header) {
			return false;
		}
		type = header[0];
		if (type == FRAME_SYNC) {
			warning_add(&decoder->warning,
				    "no block of its metadata is marked as the last");
			break;
		}
		uint32_t size = (uint32_t)header[1] << 16 | header[2] << 8 | header[3];
		offset += FLAC_BLOCK_HEADER_SIZE;
		if (offset + size > stream->input.size) {
			return false;
		}
		if ((type & ~FLAC_LAST_BLOCK) == FLAC__METADATA_TYPE_VORBIS_COMMENT) {
			comments_read(decoder, input_slice(&stream->input, offset, size));
		}
		offset += size;
	}
	input_stream_narrow(stream, offset, UINT64_MAX);
	return true;
}

static uint64_t measure(struct decoder *decoder) {
	struct flac *flac = decoder->state;
	uint64_t end = 0, start = decoder->stream.input.size;
	for (uint64_t tail = NEAR_SIZE; start > 0 && end == 0; tail *= 4) {
		start = decoder->stream.input.size - MIN(tail, decoder->stream.input.size);
		restart_at(decoder, start);
		while (flac_frames_next(&flac->frames)) {
			end = flac->frames.block.first + flac->frames.block.frames;
		}
	}
	return end - MIN(end, flac->origin);
}

// Whether another FLAC file was joined on. If so, the stream now ends before it.
static bool split_off_rest(struct decoder *decoder) {
	struct input_stream *stream = &decoder->stream;
	uint64_t size = stream->input.size;
	for (uint64_t at = 0;
	     (at = input_stream_find(stream, at, size, SIGNATURE, SIGNATURE_SIZE)) < size; at++) {
		const uint8_t *header = input_stream_peek(stream, at, INFO_AT);
		if (header && memcmp(header + SIGNATURE_SIZE + 1, "\0\0\x22", 3) == 0) {
			warning_add(&decoder->warning, "is several FLAC files joined together");
			decoder->rest = input_slice(&stream->input, at, UINT64_MAX);
			input_stream_narrow(stream, 0, at);
			return true;
		}
	}
	return false;
}

static bool flac_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {flac_decode, flac_seek, flac_close};
	struct flac *flac = codec_attach(decoder, &codec, sizeof(*flac), fault);
	const uint8_t *info = input_stream_peek(&decoder->stream, INFO_AT, FLAC_STREAM_INFO_SIZE);
	if (!flac || (info && !flac_frames_open(&flac->frames, decoder, info, fault))) {
		return false;
	}
	if (!info || !read_metadata(decoder)) {
		return fault_set(fault, FAULT_CORRUPT, "the FLAC header is damaged or cut short");
	}
	uint64_t claimed = flac->frames.claimed_frames, found = measure(decoder);
	if (found != claimed) {
		restart_at(decoder, 0);
		flac->origin = flac_frames_next(&flac->frames) ? flac->frames.block.first : 0;
		found -= MIN(found, flac->origin);
	}
	bool may_be_joined =
		decoder->stream.input.size <= WHOLE_SCAN_MAX || (claimed && found != claimed);
	if (may_be_joined && split_off_rest(decoder)) {
		found = measure(decoder);
	}
	if (claimed) {
		codec_check_count(decoder, "frames", claimed, found);
	}
	decoder->shape.frames = found;
	restart_at(decoder, 0);
	return true;
}

const struct audio_format flac_format = {"flac", {SIGNATURE}, flac_open};
