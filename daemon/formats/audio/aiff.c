// AIFF and AIFF-C files.
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/chunk_file.h"
#include "formats/audio/formats.h"
#include "formats/audio/samples.h"

#define MARKERS_MAX 100
#define EXPONENT_BIAS (16383 + 63) // of an 80-bit float whose fraction is read as an integer
#define DATA_FIELDS_SIZE 8
#define SUSTAIN_LOOP_AT 8

struct aiff {
	struct chunk_file file;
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

static void read_encoding(struct aiff *aiff, struct reader *body) {
	static const struct {
		const char *name;
		unsigned tag, bits; // 0 bits: as the header says
		bool big_endian;
	} encodings[] = {
		{"NONE", WAVE_PCM, 0, true},       {"twos", WAVE_PCM, 0, true},
		{"sowt", WAVE_PCM, 0, false},      {"in24", WAVE_PCM, 24, true},
		{"in32", WAVE_PCM, 32, true},      {"fl32", WAVE_FLOAT, 32, true},
		{"fl64", WAVE_FLOAT, 64, true},    {"alaw", WAVE_A_LAW, 8, true},
		{"ulaw", WAVE_MU_LAW, 8, true},    {"raw ", WAVE_PCM, 8, true},
		{"42ni", WAVE_PCM, 24, false},     {"23ni", WAVE_PCM, 32, false},
		{"ima4", WAVE_APPLE_IMA, 4, true}, {"GSM ", WAVE_PLAIN_GSM, 0, true},
		{"G722", WAVE_G722, 4, true},
	};
	struct wave_format *format = &aiff->format;
	bool is_named = strcmp(aiff->file.type, "AIFC") == 0 && reader_left(body) >= 4;
	const char *name = is_named ? (const char *)reader_bytes(body, 4) : "NONE";
	format->signed_bytes = strncasecmp(name, "raw ", 4) != 0;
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
	int exponent = reader_be16(body) - EXPONENT_BIAS;
	format->rate =
		(unsigned)fmin(round(ldexp((double)reader_be(body, 8), exponent)), UINT32_MAX);
	read_encoding(aiff, body);
}

static void read_data(struct aiff *aiff, const struct chunk *chunk) {
	// Read apart from the body, which is empty if the chunk's size was never filled in.
	struct reader fields = input_stream_reader(&aiff->file.decoder->stream, chunk->body.origin,
						   DATA_FIELDS_SIZE, aiff->file.fault);
	uint32_t padding = reader_be32(&fields);
	reader_skip(&fields, 4); // the size of the blocks that the padding aligns to
	uint64_t offset = fields.origin + DATA_FIELDS_SIZE;
	uint64_t size = chunk_file_samples(&aiff->file, offset,
					   chunk->size - MIN(chunk->size, DATA_FIELDS_SIZE));
	aiff->has_data = true;
	aiff->data_offset = offset + padding;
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

static void read_chunk(struct aiff *aiff, struct chunk *chunk) {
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

static bool aiff_open(struct decoder *decoder, struct fault *fault) {
	struct aiff aiff = {.file = chunk_file_begin(decoder, fault)};
	for (struct chunk chunk; chunk_file_next(&aiff.file, &chunk);) {
		read_chunk(&aiff, &chunk);
	}
	if (fault->code) {
		return false;
	}
	if (!aiff.has_format || (!aiff.has_data && aiff.frames > 0)) {
		return fault_set(fault, FAULT_CORRUPT, "expected a '%s' chunk",
				 aiff.has_format ? "SSND" : "COMM");
	}
	if (!aiff.format.tag) {
		return fault_set(
			fault, FAULT_UNSUPPORTED,
			"this AIFF-C is compressed in an unknown way; expected PCM, float, "
			"A-law, mu-law, IMA ADPCM, G.722 or GSM");
	}
	input_stream_narrow(&decoder->stream, aiff.data_offset, aiff.data_size);
	if (!samples_open(decoder, &aiff.format, fault)) {
		return false;
	}
	// Of compressed samples, some writers count the frames and others the blocks.
	if (aiff.format.tag <= WAVE_MU_LAW) {
		samples_trim(decoder, &aiff.format, aiff.frames);
	}
	uint64_t loop_end = marker_frame(&aiff, aiff.loop_end_id);
	decoder->loop = (struct loop_tags){aiff.loops && loop_end > 0,
					   marker_frame(&aiff, aiff.loop_start_id), loop_end};
	return true;
}

const struct audio_format aiff_format = {"aiff", {"FORM????AIF"}, aiff_open};
