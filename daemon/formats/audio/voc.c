// Creative Voice files. libsndfile takes only those of one block, and games' files have many.
#include <string.h>
#include <sys/param.h>

#include "formats/audio/codec.h"
#include "formats/audio/loop.h"

#define FIRST_BLOCK_AT 20 // where the header keeps that offset
#define BLOCK_HEADER_SIZE 4
#define BLOCK_FIELDS_MAX 12
#define BLOCKS_MAX (1 << 20)
#define CODEC_U8 0
#define CODEC_S16 4
#define REPEAT_ENDLESS 0xffff

enum block_type {
	BLOCK_END = 0,
	BLOCK_SOUND = 1,
	BLOCK_MORE_SOUND = 2,
	BLOCK_SILENCE = 3,
	BLOCK_REPEAT = 6,
	BLOCK_REPEAT_END = 7,
	BLOCK_EXTENDED = 8, // overrides the format of the sound block after it
	BLOCK_NEW_SOUND = 9,
};

struct voc_format {
	unsigned rate, channels, codec;
};

// A walk over the blocks.
struct voc {
	struct voc_format format;
	bool extended;
	uint64_t next_block;
	// The present block: frames `first` to `end` of the file.
	enum block_type type;
	uint64_t first, end, samples_at;
	bool endless; // of the last repeat
};

static size_t frame_size(const struct voc_format *format) {
	return (size_t)format->channels * (format->codec == CODEC_S16 ? 2 : 1);
}

// Leaves `fields` at the samples.
static void read_fields(struct voc *voc, struct reader *fields) {
	struct voc_format *format = &voc->format;
	if (voc->type == BLOCK_SOUND) {
		unsigned time_constant = reader_u8(fields), codec = reader_u8(fields);
		if (!voc->extended) {
			*format = (struct voc_format){1000000 / (256 - time_constant), 1, codec};
		}
		voc->extended = false;
	} else if (voc->type == BLOCK_EXTENDED) {
		unsigned time_constant = reader_le16(fields);
		format->codec = reader_u8(fields);
		format->channels = reader_u8(fields) + 1U;
		format->rate = 256000000 / (65536 - time_constant) / format->channels;
		voc->extended = true;
	} else if (voc->type == BLOCK_NEW_SOUND) {
		format->rate = reader_le32(fields);
		reader_skip(fields, 1); // bits, which the codec implies
		format->channels = reader_u8(fields);
		format->codec = reader_le16(fields);
		reader_skip(fields, 4);
	} else if (voc->type == BLOCK_SILENCE) {
		voc->end += reader_le16(fields) + 1U;
	} else if (voc->type == BLOCK_REPEAT) {
		voc->endless = reader_le16(fields) == REPEAT_ENDLESS;
	}
}

static bool has_samples(const struct voc *voc) {
	return voc->type == BLOCK_SOUND || voc->type == BLOCK_MORE_SOUND ||
	       voc->type == BLOCK_NEW_SOUND;
}

// False at the end, and on a fault.
static bool next_block(struct voc *voc, struct cursor *cursor, struct fault *fault) {
	uint8_t bytes[BLOCK_HEADER_SIZE + BLOCK_FIELDS_MAX];
	cursor->position = voc->next_block;
	struct reader header =
		reader_begin(bytes, cursor_read(cursor, bytes, sizeof(bytes)), fault);
	header.origin = voc->next_block;
	if (reader_left(&header) < BLOCK_HEADER_SIZE || bytes[0] == BLOCK_END) {
		return false;
	}
	voc->type = reader_u8(&header);
	size_t size = reader_le(&header, 3);
	voc->next_block += BLOCK_HEADER_SIZE + size;
	if (voc->next_block > cursor->input.size) {
		return reader_fail(&header, "cut short: a block claims %zu bytes", size);
	}
	voc->first = voc->end;
	struct reader fields = reader_slice(&header, MIN(size, BLOCK_FIELDS_MAX));
	read_fields(voc, &fields);
	if (has_samples(voc)) {
		if (!voc->format.channels) {
			return reader_fail(&fields, "samples without a format");
		}
		voc->samples_at = fields.origin + fields.position;
		voc->end += (size - fields.position) / frame_size(&voc->format);
	}
	return reader_ok(&fields);
}

static void start_walk(struct voc *voc, struct cursor *cursor) {
	uint8_t offset[2] = {0};
	cursor->position = FIRST_BLOCK_AT;
	cursor_read(cursor, offset, sizeof(offset));
	*voc = (struct voc){.next_block = offset[0] | offset[1] << 8};
}

static size_t voc_read(struct decoder *decoder, float *samples, size_t frames,
		       struct fault *fault) {
	struct voc *voc = decoder->state;
	struct cursor *cursor = &decoder->cursor;
	if (decoder->position < voc->first) {
		start_walk(voc, cursor);
	}
	while (decoder->position >= voc->end) {
		if (!next_block(voc, cursor, fault)) {
			return 0;
		}
	}
	size_t channels = decoder->shape.channels.count;
	frames = MIN(frames, voc->end - decoder->position);
	if (voc->type == BLOCK_SILENCE) {
		memset(samples, 0, frames * channels * sizeof(float));
		return frames;
	}
	enum pcm_format format = voc->format.codec == CODEC_S16 ? PCM_S16 : PCM_U8;
	size_t size = channels * pcm_sample_size(format);
	uint8_t bytes[4096];
	cursor->position = voc->samples_at + (decoder->position - voc->first) * size;
	frames = cursor_read(cursor, bytes, MIN(frames * size, sizeof(bytes))) / size;
	pcm_to_float(format, bytes, frames * channels, samples);
	return frames;
}

static bool check_format(struct decoder *decoder, const struct voc_format *format,
			 struct fault *fault) {
	const struct audio_shape *shape = &decoder->shape;
	if (format->codec != CODEC_U8 && format->codec != CODEC_S16) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "VOC codec %u is compressed; expected 8-bit or 16-bit PCM",
				 format->codec);
	}
	if (shape->rate &&
	    (shape->rate != format->rate || shape->channels.count != format->channels)) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "its blocks differ; expected one rate and one number of channels");
	}
	return decoder_set_shape(decoder, format->rate, format->channels, fault);
}

bool voc_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {.read = voc_read};
	if (!decoder_set_codec(decoder, &codec, sizeof(struct voc), fault)) {
		return false;
	}
	struct voc *voc = decoder->state;
	struct loop loop = {0};
	start_walk(voc, &decoder->cursor);
	for (int count = 0; next_block(voc, &decoder->cursor, fault); count++) {
		if (count == BLOCKS_MAX) {
			return fault_set(fault, FAULT_LIMIT, "has over %d blocks", BLOCKS_MAX);
		}
		if (has_samples(voc) && !check_format(decoder, &voc->format, fault)) {
			return false;
		}
		if (voc->endless && !loop.end && voc->type == BLOCK_REPEAT) {
			loop.start = voc->end;
		} else if (voc->endless && !loop.end && voc->type == BLOCK_REPEAT_END) {
			loop.end = voc->end;
		}
	}
	if (fault->code) {
		return false;
	}
	decoder->shape.frames = voc->end;
	decoder->shape.loop = loop_fit(loop.start, loop.end, voc->end);
	start_walk(voc, &decoder->cursor);
	return decoder->shape.rate || fault_set(fault, FAULT_CORRUPT, "has no block of sound");
}
