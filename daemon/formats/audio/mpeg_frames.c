#include "formats/audio/mpeg_frames.h"

#define JUNK_MAX (1 << 20)
// Other data has what looks like a header every few KiB, so only a run of frames is believed.
#define RUN_AT_START 2
#define RUN_AFTER_JUNK 4
#define VBRI_AT 36

static unsigned kilobits(const struct mpeg_frame *frame, unsigned index) {
	static const uint16_t rates[][15] = {
		{0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
		{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
		{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
		{0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
		{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
	};
	return rates[frame->is_version_1 ? frame->layer - 1 : 3 + (frame->layer > 1)][index];
}

// A header without a bit rate is taken only if `free_size` says how long its frame is.
static bool read_header(struct input_stream *stream, uint64_t offset, unsigned free_size,
			struct mpeg_frame *frame) {
	static const unsigned rates[] = {44100, 48000, 32000};
	const uint8_t *header = input_stream_peek(stream, offset, MPEG_HEADER_SIZE);
	if (!header || header[0] != 0xff || header[1] < 0xe0) {
		return false;
	}
	unsigned version = header[1] >> 3 & 3, layer = 4 - (header[1] >> 1 & 3);
	unsigned bit_rate = header[2] >> 4, rate = header[2] >> 2 & 3;
	if (version == 1 || layer == 4 || bit_rate == 15 || rate == 3 ||
	    (bit_rate == 0) != (free_size > 0)) {
		return false;
	}
	*frame = (struct mpeg_frame){
		.offset = offset,
		.layer = layer,
		.rate = rates[rate] >> (version ? 3 - version : 2),
		.channels = header[3] >> 6 == 3 ? 1 : 2,
		.samples = layer == 3 && version != 3 ? 576 : 1152,
		.is_version_1 = version == 3,
		.free_size = free_size,
	};
	unsigned slot = layer == 1 ? 4 : 1;
	frame->samples = layer == 1 ? 384 : frame->samples;
	unsigned slots = frame->samples * 125 / slot * kilobits(frame, bit_rate) / frame->rate;
	frame->size = free_size + (slots + (header[2] >> 1 & 1)) * slot;
	return true;
}

bool mpeg_same_format(const struct mpeg_frame *a, const struct mpeg_frame *b) {
	return a->layer == b->layer && a->rate == b->rate && a->channels == b->channels;
}

static bool is_end_of_audio(struct input_stream *stream, uint64_t offset) {
	struct fault ignored;
	struct reader next = input_stream_reader(stream, offset, 16, &ignored);
	return offset == stream->input.size || reader_match(&next, "TAG") ||
	       reader_match(&next, "ID3") || reader_match(&next, "APETAGEX") ||
	       reader_match(&next, "LYRICSBEGIN");
}

// Whether `length` frames follow each other from `first`, or fewer that end where the audio does.
static bool starts_run(struct input_stream *stream, const struct mpeg_frame *first,
		       unsigned length) {
	struct mpeg_frame frame = *first;
	for (unsigned count = 1; count < length; count++) {
		uint64_t end = frame.offset + frame.size;
		if (!read_header(stream, end, first->free_size, &frame) ||
		    !mpeg_same_format(first, &frame)) {
			return (count > 1 || first->offset == 0) && is_end_of_audio(stream, end);
		}
	}
	return true;
}

static bool find_run(struct input_stream *stream, uint64_t offset, uint64_t end, unsigned free_size,
		     struct mpeg_frame *frame) {
	for (; (offset = input_stream_find(stream, offset, end, "\xff", 1)) < end; offset++) {
		if (read_header(stream, offset, free_size, frame) &&
		    starts_run(stream, frame, offset ? RUN_AFTER_JUNK : RUN_AT_START)) {
			return true;
		}
	}
	return false;
}

// In the free format only the distance to the next header tells a frame's size. Quiet PCM is full
// of such headers of layer I, so this takes only the other layers, and only at the very start.
static bool find_free_format(struct input_stream *stream, struct mpeg_frame *frame) {
	for (unsigned size = 2 * MPEG_HEADER_SIZE; size < MPEG_FRAME_SIZE_MAX; size++) {
		if (!read_header(stream, 0, size, frame) || frame->layer == 1) {
			return false;
		}
		if (starts_run(stream, frame, RUN_AFTER_JUNK)) {
			return true;
		}
	}
	return false;
}

bool mpeg_find_first(struct input_stream *stream, struct mpeg_frame *frame) {
	return find_free_format(stream, frame) || find_run(stream, 0, JUNK_MAX, 0, frame);
}

bool mpeg_find_next(struct input_stream *stream, struct mpeg_frame *frame) {
	uint64_t offset = frame->offset + frame->size;
	struct mpeg_frame next;
	if ((read_header(stream, offset, frame->free_size, &next) &&
	     mpeg_same_format(frame, &next)) ||
	    find_run(stream, offset, stream->input.size, frame->free_size, &next)) {
		*frame = next;
		return true;
	}
	return false;
}

static void read_xing(struct reader *reader, struct mpeg_summary *summary) {
	enum {
		HAS_FRAMES = 1,
		HAS_BYTES = 2,
		HAS_TABLE = 4,
		HAS_QUALITY = 8,
		TABLE_SIZE = 100,
		GAPS_AT = 17 // after the start of the encoder's name
	};
	uint32_t flags = reader_be32(reader);
	summary->frames = flags & HAS_FRAMES ? reader_be32(reader) : 0;
	summary->bytes = flags & HAS_BYTES ? reader_be32(reader) : 0;
	reader_skip(reader, (flags & HAS_TABLE ? TABLE_SIZE : 0) + (flags & HAS_QUALITY ? 4 : 0));
	const uint8_t *encoder = reader_bytes(reader, 4);
	reader_skip(reader, GAPS_AT);
	uint64_t gaps = reader_be(reader, 3);
	// LAME, Lavf and Lavc write the same fields.
	if (reader_ok(reader) && encoder[0] == 'L') {
		summary->has_gaps = true;
		summary->delay = (unsigned)(gaps >> 12);
		summary->padding = gaps & 0xfff;
	}
}

bool mpeg_read_summary(struct input_stream *stream, const struct mpeg_frame *frame,
		       struct mpeg_summary *summary) {
	static const uint8_t side_info_sizes[2][2] = {{9, 17}, {17, 32}};
	*summary = (struct mpeg_summary){0};
	if (frame->layer != 3) {
		return false;
	}
	struct fault ignored;
	struct reader reader = input_stream_reader(stream, frame->offset, frame->size, &ignored);
	reader_seek(&reader,
		    MPEG_HEADER_SIZE + side_info_sizes[frame->is_version_1][frame->channels - 1]);
	if (reader_match(&reader, "Xing") || reader_match(&reader, "Info")) {
		read_xing(&reader, summary);
		return true;
	}
	if (!reader_seek(&reader, VBRI_AT) || !reader_match(&reader, "VBRI")) {
		return false;
	}
	reader_skip(&reader, 6); // version, delay, quality
	summary->bytes = reader_be32(&reader);
	summary->frames = reader_be32(&reader);
	return true;
}
