// The AIFF container, and AIFF-C with samples that are not compressed.
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/codec.h"
#include "formats/audio/loop.h"
#include "formats/audio/walk.h"

#define MARKERS_MAX 100
#define EXPONENT_BIAS (16383 + 63) // of an 80-bit float whose fraction is read as an integer
#define SUSTAIN_LOOP_AT 8

struct aiff {
	struct walk walk;
	struct wave_format format;
	bool has_format, has_data;
	uint64_t frames, data_offset, data_size;
	struct {
		unsigned id;
		uint32_t frame;
	} markers[MARKERS_MAX];
	unsigned marker_count;
	bool loops;
	unsigned loop_start_id, loop_end_id;
};

static void read_encoding(struct wave_format *format, struct reader *body) {
	static const struct {
		const char *name;
		unsigned tag, bits; // 0 bits: as the header says
		bool big_endian;
	} encodings[] = {
		{"NONE", WAVE_PCM, 0, true},    {"twos", WAVE_PCM, 0, true},
		{"sowt", WAVE_PCM, 0, false},   {"in24", WAVE_PCM, 24, true},
		{"in32", WAVE_PCM, 32, true},   {"fl32", WAVE_FLOAT, 32, true},
		{"fl64", WAVE_FLOAT, 64, true}, {"alaw", WAVE_A_LAW, 8, true},
		{"ulaw", WAVE_MU_LAW, 8, true},
	};
	// Plain AIFF names none.
	const char *name = reader_left(body) >= 4 ? (const char *)reader_bytes(body, 4) : "NONE";
	for (size_t i = 0; i < COUNT_OF(encodings); i++) {
		if (strncasecmp(name, encodings[i].name, 4) == 0) {
			format->tag = encodings[i].tag;
			format->bits = encodings[i].bits ? encodings[i].bits : format->bits;
			format->big_endian = encodings[i].big_endian;
		}
	}
}

static void read_common(struct aiff *aiff, struct reader *body) {
	struct wave_format *format = &aiff->format;
	aiff->has_format = true;
	format->channels = reader_be16(body);
	aiff->frames = reader_be32(body);
	format->bits = reader_be16(body);
	format->signed_bytes = true;
	int exponent = reader_be16(body) - EXPONENT_BIAS;
	format->rate =
		(unsigned)fmin(round(ldexp((double)reader_be(body, 8), exponent)), UINT32_MAX);
	read_encoding(format, body);
}

static void read_data(struct aiff *aiff, struct chunk *chunk) {
	struct reader *body = &chunk->body;
	uint32_t padding = reader_be32(body);
	reader_skip(body, 4); // the size of the blocks that the padding aligns to
	aiff->has_data = true;
	aiff->data_offset = body->origin + body->position + padding;
	uint64_t size = walk_samples(&aiff->walk, body, chunk->size - body->position);
	aiff->data_size = size - MIN(size, padding);
}

// Takes a copy with a fault of its own, because bad markers spoil only the loop.
static void read_markers(struct aiff *aiff, struct reader body) {
	body.fault = &(struct fault){0};
	unsigned count = reader_be16(&body);
	for (aiff->marker_count = 0; aiff->marker_count < MIN(count, MARKERS_MAX);
	     aiff->marker_count++) {
		aiff->markers[aiff->marker_count].id = reader_be16(&body);
		aiff->markers[aiff->marker_count].frame = reader_be32(&body);
		reader_skip(&body, reader_u8(&body) | 1U); // its name, padded to an even size
	}
}

static uint64_t read_chunk(struct walk *walk, struct chunk *chunk) {
	struct aiff *aiff = CONTAINER_OF(walk, struct aiff, walk);
	struct reader *body = &chunk->body;
	if (chunk_is(chunk, "COMM") && !aiff->has_format) {
		read_common(aiff, body);
	} else if (chunk_is(chunk, "SSND") && !aiff->has_data) {
		read_data(aiff, chunk);
	} else if (chunk_is(chunk, "MARK")) {
		read_markers(aiff, *body);
	} else if (chunk_is(chunk, "INST") && reader_left(body) >= SUSTAIN_LOOP_AT + 6) {
		reader_seek(body, SUSTAIN_LOOP_AT);
		aiff->loops = reader_be16(body) != 0;
		aiff->loop_start_id = reader_be16(body);
		aiff->loop_end_id = reader_be16(body);
	}
	return chunk->size;
}

// A marker lies between two frames, so one at the end of a loop is exclusive.
static uint64_t marker_frame(const struct aiff *aiff, unsigned id) {
	for (unsigned i = 0; i < aiff->marker_count; i++) {
		if (aiff->markers[i].id == id) {
			return aiff->markers[i].frame;
		}
	}
	return 0;
}

bool aiff_open(struct decoder *decoder, struct fault *fault) {
	struct cursor *cursor = &decoder->cursor;
	struct aiff aiff = {.walk = {.cursor = cursor, .visit = read_chunk}};
	if (!walk_chunks(&aiff.walk, fault)) {
		return false;
	}
	if (!aiff.has_format || (!aiff.has_data && aiff.frames > 0)) {
		return fault_set(fault, FAULT_CORRUPT, "expected a '%s' chunk",
				 aiff.has_format ? "SSND" : "COMM");
	}
	if (!aiff.format.tag) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "this AIFF-C is compressed; expected PCM, float, A-law or mu-law");
	}
	cursor_attach(cursor, input_slice(&cursor->input, aiff.data_offset, aiff.data_size));
	if (!wave_open(decoder, &aiff.format, fault)) {
		return false;
	}
	struct audio_shape *shape = &decoder->shape;
	shape->frames = MIN(shape->frames, aiff.frames);
	if (aiff.loops) {
		shape->loop = loop_fit(marker_frame(&aiff, aiff.loop_start_id),
				       marker_frame(&aiff, aiff.loop_end_id), shape->frames);
	}
	return true;
}
