// Creative Voice files: a list of blocks, which hold samples, silences and repeat marks.
#include <string.h>
#include <sys/param.h>

#include "formats/audio/encoding.h"
#include "formats/audio/formats.h"

#define FIRST_BLOCK_AT 20 // where the header keeps that offset
#define HEADER_SIZE 26
#define BLOCK_HEADER_SIZE 4
#define BLOCK_FIELDS_MAX 12
#define BLOCKS_MAX (1 << 20)
#define REPEAT_ENDLESS 0xffff
#define DECODED_FRAMES_MAX 1024 // more than a block of any encoding that VOC has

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

// A place in the list of blocks.
struct voc_place {
	uint64_t next_block;
	unsigned rate, channels, codec;
	bool is_extended;
	bool is_endless; // the last repeat
	// The present block, and what is left of it.
	enum block_type type;
	uint64_t offset, size, silent_frames;
	bool has_first_frame; // ADPCM begins with a frame of plain bytes
};

struct voc {
	struct voc_place place;
	struct encoding encoding;
	float decoded[DECODED_FRAMES_MAX * CHANNELS_MAX];
};

// Leaves `fields` at the samples.
static void read_fields(struct voc_place *place, struct reader *fields) {
	if (place->type == BLOCK_SOUND) {
		unsigned time_constant = reader_u8(fields), codec = reader_u8(fields);
		if (!place->is_extended) {
			place->rate = 1000000 / (256 - time_constant);
			place->channels = 1;
		}
		place->codec = place->is_extended && place->codec ? place->codec : codec;
		place->is_extended = false;
	} else if (place->type == BLOCK_EXTENDED) {
		unsigned time_constant = reader_le16(fields);
		place->codec = reader_u8(fields);
		place->channels = reader_u8(fields) + 1U;
		place->rate = 256000000 / (65536 - time_constant) / place->channels;
		place->is_extended = true;
	} else if (place->type == BLOCK_NEW_SOUND) {
		place->rate = reader_le32(fields);
		reader_skip(fields, 1); // bits, which the codec implies
		place->channels = reader_u8(fields);
		place->codec = reader_le16(fields);
		reader_skip(fields, 4);
	} else if (place->type == BLOCK_SILENCE) {
		place->silent_frames = reader_le16(fields) + 1U;
	} else if (place->type == BLOCK_REPEAT) {
		place->is_endless = reader_le16(fields) == REPEAT_ENDLESS;
	}
}

// The first block of sound sets the rate and the channels for all.
static bool start_sound(struct decoder *decoder, struct fault *fault) {
	static const struct {
		unsigned codec, tag, bits;
	} codecs[] = {
		{0, WAVE_PCM, 8},
		{1, WAVE_SOUND_BLASTER_ADPCM, 4},
		{2, WAVE_SOUND_BLASTER_ADPCM, 3},
		{3, WAVE_SOUND_BLASTER_ADPCM, 2},
		{4, WAVE_PCM, 16},
		{6, WAVE_A_LAW, 8},
		{7, WAVE_MU_LAW, 8},
		{0x200, WAVE_CREATIVE_ADPCM, 4},
	};
	struct voc *voc = decoder->state;
	struct voc_place *place = &voc->place;
	const struct audio_shape *shape = &decoder->shape;
	if (!shape->rate && !codec_set_shape(decoder, place->rate, place->channels, fault)) {
		return false;
	}
	if (place->rate != shape->rate || place->channels != shape->channels.count) {
		warning_add(&decoder->warning,
			    "its blocks differ in rate or channels, and play as the first");
	}
	for (size_t i = 0; i < COUNT_OF(codecs); i++) {
		if (codecs[i].codec == place->codec) {
			struct wave_format format = {.tag = codecs[i].tag,
						     .channels = shape->channels.count,
						     .bits = codecs[i].bits};
			place->has_first_frame = format.tag == WAVE_SOUND_BLASTER_ADPCM &&
						 place->size >= format.channels;
			return encoding_init(&voc->encoding, &format, NULL, fault);
		}
	}
	return fault_set(fault, FAULT_UNSUPPORTED,
			 "VOC codec %u; expected PCM, A-law, mu-law or Creative's ADPCM",
			 place->codec);
}

// False at the end, and on a fault.
static bool next_block(struct decoder *decoder, struct fault *fault) {
	struct voc *voc = decoder->state;
	struct voc_place *place = &voc->place;
	struct reader header = input_stream_reader(&decoder->stream, place->next_block,
						   BLOCK_HEADER_SIZE + BLOCK_FIELDS_MAX, fault);
	if (reader_left(&header) < BLOCK_HEADER_SIZE || header.bytes[0] == BLOCK_END) {
		return false;
	}
	place->type = reader_u8(&header);
	bool starts = place->type == BLOCK_SOUND || place->type == BLOCK_NEW_SOUND;
	uint64_t size = reader_le(&header, 3), body = place->next_block + BLOCK_HEADER_SIZE;
	uint64_t left = decoder->stream.input.size - body;
	if (size > left || (size == 0 && starts)) {
		codec_check_count(decoder, "bytes in a block", size, left);
		size = left;
	}
	place->next_block = body + size;
	place->size = place->silent_frames = 0;
	place->has_first_frame = false;
	struct reader fields = reader_slice(&header, MIN(size, reader_left(&header)));
	read_fields(place, &fields);
	if (!reader_ok(&fields) || !(starts || place->type == BLOCK_MORE_SOUND)) {
		return reader_ok(&fields);
	}
	place->offset = body + fields.position;
	place->size = size - fields.position;
	bool is_ready =
		starts ? start_sound(decoder, fault)
		       : voc->encoding.class || reader_fail(&fields, "samples without a format");
	place->size = is_ready ? place->size : 0;
	return is_ready;
}

static void rewind_blocks(struct decoder *decoder) {
	struct voc *voc = decoder->state;
	struct fault ignored;
	struct reader field = input_stream_reader(&decoder->stream, FIRST_BLOCK_AT, 2, &ignored);
	unsigned offset = reader_le16(&field);
	voc->place = (struct voc_place){.next_block = offset ? offset : HEADER_SIZE};
}

static uint64_t frames_left(const struct voc *voc) {
	const struct voc_place *place = &voc->place;
	if (place->size == 0) {
		return place->silent_frames;
	}
	size_t plain_size = place->has_first_frame ? voc->encoding.format.channels : 0;
	return place->has_first_frame + encoding_frames(&voc->encoding, place->size - plain_size);
}

static bool voc_decode(struct decoder *decoder, struct audio_block *block) {
	struct voc *voc = decoder->state;
	struct voc_place *place = &voc->place;
	struct encoding *encoding = &voc->encoding;
	if (place->size == 0) {
		block->frames = place->silent_frames;
		place->silent_frames = 0;
		struct fault ignored;
		return block->frames > 0 || next_block(decoder, &ignored);
	}
	size_t size = place->has_first_frame ? encoding->format.channels
					     : MIN(place->size, encoding->block_size);
	const uint8_t *bytes = input_stream_peek(&decoder->stream, place->offset, size);
	if (!bytes) {
		return false;
	}
	if (place->has_first_frame) {
		for (size_t i = 0; i < size; i++) {
			encoding->state.adpcm[i].sample = bytes[i] - 128;
			voc->decoded[i] = (float)(bytes[i] - 128) / 256;
		}
		block->frames = 1;
	} else {
		block->frames = encoding_frames(encoding, size);
		encoding_decode(encoding, bytes, block->frames, voc->decoded);
	}
	block->samples = voc->decoded;
	place->has_first_frame = false;
	place->offset += size;
	place->size -= size;
	return true;
}

// Passes over what has no state, and leaves ADPCM to be decoded up to the frame.
static uint64_t voc_seek(struct decoder *decoder, uint64_t frame) {
	struct voc *voc = decoder->state;
	const struct encoding *encoding = &voc->encoding;
	struct fault ignored;
	uint64_t first = 0;
	rewind_blocks(decoder);
	while (next_block(decoder, &ignored) && (voc->place.size == 0 || encoding->is_stateless)) {
		if (first + frames_left(voc) > frame) {
			uint64_t blocks =
				voc->place.size ? (frame - first) / encoding->block_frames : 0;
			voc->place.offset += blocks * encoding->block_size;
			voc->place.size -= blocks * encoding->block_size;
			return first + blocks * encoding->block_frames;
		}
		first += frames_left(voc);
	}
	return first;
}

static bool voc_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {voc_decode, voc_seek};
	struct voc *voc = codec_attach(decoder, &codec, sizeof(*voc), fault);
	if (!voc) {
		return false;
	}
	const struct voc_place *place = &voc->place;
	struct loop_tags *loop = &decoder->loop;
	uint64_t frames = 0;
	rewind_blocks(decoder);
	for (int count = 0; next_block(decoder, fault); count++) {
		if (count == BLOCKS_MAX) {
			return fault_set(fault, FAULT_LIMIT, "has over %d blocks", BLOCKS_MAX);
		}
		frames += frames_left(voc);
		if (place->is_endless && !loop->found && place->type == BLOCK_REPEAT) {
			loop->start = frames;
		} else if (place->is_endless && !loop->found && place->type == BLOCK_REPEAT_END) {
			loop->end = frames;
			loop->found = frames > 0;
		}
	}
	if (!voc->encoding.class) {
		return fault->code ? false
				   : fault_set(fault, FAULT_CORRUPT, "has no block of sound");
	}
	if (fault->code) {
		warning_add(&decoder->warning, "ends at a bad block: %s", fault->message);
	}
	decoder->shape.frames = frames;
	rewind_blocks(decoder);
	return true;
}

const struct audio_format voc_format = {"voc", {"Creative Voice File\x1a"}, voc_open};
