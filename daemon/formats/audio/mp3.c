// MPEG audio files. This file finds and counts the frames, and libmpg123 decodes them one by one,
// so that no header's claim and no junk can mislead it.
#include <inttypes.h>
#include <mpg123.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/audio/formats.h"
#include "formats/audio/mpeg_frames.h"

// A frame borrows bits from those before it, from many of them at the lowest bit rates.
#define PREROLL (32 * 1152)
#define DECODER_DELAY 529 // samples, of layer III's filters
#define INDEX_SPACING 32  // frames
// Counting frames is much quicker than other formats' checks, and a false count is common.
#define COUNTED_SIZE_MAX (UINT64_C(8) * WHOLE_SCAN_MAX)
#define TAGS_SIZE_MAX 4096 // after the frames, in a file whose header is believed

struct mp3 {
	mpg123_handle *library;
	struct mpeg_frame next; // to be decoded
	bool has_next;

	// The frames counted so far: how many, the last, and every INDEX_SPACING-th.
	uint64_t count;
	struct mpeg_frame last;
	struct mpeg_frame *index;
};

static bool add_to_index(struct mp3 *mp3, const struct mpeg_frame *frame) {
	enum {
		GROWTH = 256
	};
	size_t slot = mp3->count / INDEX_SPACING;
	if (mp3->count % INDEX_SPACING == 0) {
		struct mpeg_frame *index =
			slot % GROWTH ? mp3->index
				      : reallocarray(mp3->index, slot + GROWTH, sizeof(*frame));
		if (!index) {
			return false;
		}
		mp3->index = index;
		index[slot] = *frame;
	}
	mp3->last = *frame;
	mp3->count++;
	return true;
}

// Counts on until it has `wanted` frames, or the audio ends or changes its format.
static void count_frames(struct decoder *decoder, uint64_t wanted) {
	struct mp3 *mp3 = decoder->state;
	struct input_stream *stream = &decoder->stream;
	for (struct mpeg_frame frame = mp3->last;
	     mp3->count < wanted && mpeg_find_next(stream, &frame);) {
		if (frame.offset != mp3->last.offset + mp3->last.size) {
			warning_add(&decoder->warning, "has junk or tags between its frames");
		}
		if (!mpeg_same_format(&frame, &mp3->last)) {
			decoder->rest = input_slice(&stream->input, frame.offset, UINT64_MAX);
			input_stream_narrow(stream, 0, frame.offset);
			return;
		}
		if (!add_to_index(mp3, &frame)) {
			fault_no_memory(&stream->fault);
			return;
		}
	}
}

// A last frame that is cut short is filled up with zeros.
static bool feed_frame(struct decoder *decoder) {
	struct mp3 *mp3 = decoder->state;
	if (!mp3->has_next) {
		return false;
	}
	uint8_t bytes[MPEG_FRAME_SIZE_MAX] = {0};
	struct mpeg_frame frame = mp3->next;
	decoder->stream.position = frame.offset;
	input_stream_read(&decoder->stream, bytes, frame.size);
	mp3->has_next = mpeg_find_next(&decoder->stream, &mp3->next) &&
			mpeg_same_format(&frame, &mp3->next);
	return mpg123_feed(mp3->library, bytes, frame.size) == MPG123_OK;
}

static bool mp3_decode(struct decoder *decoder, struct audio_block *block) {
	struct mp3 *mp3 = decoder->state;
	unsigned char *samples = NULL;
	size_t size = 0;
	int result = mpg123_decode_frame(mp3->library, NULL, &samples, &size);
	if (result == MPG123_OK) {
		block->frames = mp3->last.samples;
		bool is_whole = size == block->frames * mp3->last.channels * sizeof(float);
		block->samples = is_whole ? (const float *)(void *)samples : NULL;
		return true;
	}
	if (result != MPG123_NEED_MORE && result != MPG123_NEW_FORMAT) {
		warning_add(&decoder->warning, "damaged audio plays as silence");
		block->frames = mp3->last.samples;
		mpg123_open_feed(mp3->library);
	}
	return result == MPG123_NEW_FORMAT || feed_frame(decoder);
}

static uint64_t mp3_seek(struct decoder *decoder, uint64_t frame) {
	struct mp3 *mp3 = decoder->state;
	uint64_t number = frame / mp3->last.samples;
	count_frames(decoder, number + 1);
	size_t slot = MIN(number, mp3->count - 1) / INDEX_SPACING;
	mp3->next = mp3->index[slot];
	mp3->has_next = mpg123_open_feed(mp3->library) == MPG123_OK;
	return (uint64_t)slot * INDEX_SPACING * mp3->last.samples;
}

static void mp3_close(struct decoder *decoder) {
	struct mp3 *mp3 = decoder->state;
	mpg123_delete(mp3->library);
	free(mp3->index);
}

static void measure(struct decoder *decoder, const struct mpeg_summary *summary) {
	struct mp3 *mp3 = decoder->state;
	uint64_t size = decoder->stream.input.size, count = summary->frames;
	if (size <= COUNTED_SIZE_MAX || !count || size - summary->bytes > TAGS_SIZE_MAX) {
		count_frames(decoder, UINT64_MAX);
		count = mp3->count;
	}
	// Some encoders count the frame of the header too, so one too many is no proof of a cut.
	if (summary->frames && summary->frames != count) {
		warning_add(&decoder->warning,
			    "its header claims %u MPEG frames, and it has %" PRIu64,
			    summary->frames, count);
	} else if (mp3->last.offset + mp3->last.size > size) {
		warning_add(&decoder->warning, "cut short inside its last frame");
	}
	uint64_t end = count * mp3->last.samples;
	if (summary->has_gaps) {
		decoder->delay = summary->delay + DECODER_DELAY;
		// Under a false count, the end of the file may not be the encoder's.
		bool is_padded = summary->frames == count && summary->padding > DECODER_DELAY;
		end -= is_padded ? MIN(end, summary->padding - DECODER_DELAY) : 0;
	}
	decoder->shape.frames = end - MIN(end, decoder->delay);
}

static bool mp3_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {mp3_decode, mp3_seek, mp3_close};
	struct input_stream *stream = &decoder->stream;
	struct mpeg_frame frame;
	struct mpeg_summary summary;
	bool found = mpeg_find_first(stream, &frame);
	if (found && frame.offset > 0) {
		warning_add(&decoder->warning,
			    "%" PRIu64 " bytes of junk come before its first frame", frame.offset);
	}
	if (!found ||
	    (mpeg_read_summary(stream, &frame, &summary) && !mpeg_find_next(stream, &frame))) {
		return fault_set(fault, FAULT_CORRUPT,
				 "begins as an MP3 does, but has no MP3 frames");
	}
	struct mp3 *mp3 = codec_attach(decoder, &codec, sizeof(*mp3), fault);
	if (!mp3 || !codec_set_shape(decoder, frame.rate, frame.channels, fault)) {
		return false;
	}
	mp3->library = mpg123_new(NULL, NULL);
	if (!mp3->library || !add_to_index(mp3, &frame)) {
		return fault_no_memory(fault);
	}
	mpg123_param(mp3->library, MPG123_FLAGS,
		     MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_IGNORE_INFOFRAME |
			     MPG123_NO_READAHEAD,
		     0);
	if (frame.free_size) {
		mpg123_param(mp3->library, MPG123_FREEFORMAT_SIZE,
			     frame.free_size - MPEG_HEADER_SIZE, 0);
	}
	decoder->preroll = PREROLL;
	measure(decoder, &summary);
	mp3_seek(decoder, 0);
	return true;
}

static bool mp3_search(struct input_stream *stream) {
	struct mpeg_frame frame;
	return mpeg_find_first(stream, &frame);
}

// Any bytes may come before the first frame. These are the commonest starts of a frame of layer
// III.
const struct audio_format mp3_format = {
	"mp3", {"\xff\xfb", "\xff\xf3", "\xff\xe3", "RIFF????RMP3"}, mp3_open, mp3_search};
