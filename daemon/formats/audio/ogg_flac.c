// FLAC in Ogg: a packet for each block of metadata, and then one for each frame.
#include "formats/audio/comments.h"
#include "formats/audio/flac_frames.h"
#include "formats/audio/ogg_codec.h"

#define INFO_AT 17 // in the first packet
#define FRAME_SYNC 0xfff8

struct ogg_flac {
	struct flac_frames frames;
	struct input_stream packet;
};

// The block size in the frame's header.
static int flac_count(void *state, ogg_packet *packet) {
	(void)state;
	struct fault fault;
	struct reader reader = reader_begin(packet->packet, (size_t)packet->bytes, &fault);
	bool is_frame = (reader_be16(&reader) & ~1U) == FRAME_SYNC;
	unsigned code = reader_be16(&reader) >> 12;
	if (!is_frame || code == 0) {
		return -1;
	}
	if (code != 6 && code != 7) {
		return code == 1 ? 192 : (code < 6 ? 144 : 1) << code;
	}
	// It follows the frame's number, whose first byte gives its length as in UTF-8.
	for (unsigned lead = reader_u8(&reader); (lead & 0xc0) == 0xc0; lead <<= 1) {
		reader_skip(&reader, 1);
	}
	return (int)reader_be(&reader, code - 5) + 1;
}

static enum ogg_header_result flac_read_header(void *state, struct decoder *decoder,
					       ogg_packet *packet, struct fault *fault) {
	struct ogg_flac *flac = state;
	size_t size = (size_t)packet->bytes;
	if (!decoder->shape.rate) {
		bool opened =
			size >= INFO_AT + FLAC_STREAM_INFO_SIZE &&
			flac_frames_open(&flac->frames, decoder, packet->packet + INFO_AT, fault);
		return opened ? OGG_HEADER_MORE : OGG_HEADER_BAD;
	}
	unsigned type = size >= FLAC_BLOCK_HEADER_SIZE ? packet->packet[0] : 0;
	if ((type & ~FLAC_LAST_BLOCK) == FLAC__METADATA_TYPE_VORBIS_COMMENT) {
		comments_read(decoder, input_from_bytes(packet->packet + FLAC_BLOCK_HEADER_SIZE,
							size - FLAC_BLOCK_HEADER_SIZE));
	}
	return type & FLAC_LAST_BLOCK ? OGG_HEADER_LAST : OGG_HEADER_MORE;
}

static void flac_decode(void *state, ogg_packet *packet, struct audio_block *block) {
	struct ogg_flac *flac = state;
	int frames = flac_count(state, packet);
	if (frames < 0) {
		return;
	}
	input_stream_attach(&flac->packet, input_from_bytes(packet->packet, (size_t)packet->bytes));
	flac_frames_restart(&flac->frames, &flac->packet);
	block->frames = (size_t)frames;
	if (flac_frames_next(&flac->frames) && flac->frames.block.frames == block->frames) {
		block->samples = flac->frames.block.samples;
	}
}

static void flac_close(void *state) {
	flac_frames_close(&((struct ogg_flac *)state)->frames);
}

const struct ogg_codec ogg_flac_codec = {
	.format = "flac",
	.title = "FLAC",
	.signature = "\177FLAC",
	.state_size = sizeof(struct ogg_flac),
	.read_header = flac_read_header,
	.count = flac_count,
	.decode = flac_decode,
	.close = flac_close,
};
