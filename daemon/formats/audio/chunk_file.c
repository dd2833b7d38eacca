#include "formats/audio/chunk_file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define FILE_HEADER_SIZE 12
#define CHUNKS_MAX 4096
// Holds all that is wanted of any chunk: 256 pairs of ADPCM coefficients, or a hundred markers.
#define BODY_SIZE_MAX 4096

struct chunk_file chunk_file_begin(struct decoder *decoder, struct fault *fault) {
	struct chunk_file file = {
		.decoder = decoder, .fault = fault, .chunk_end = FILE_HEADER_SIZE};
	struct reader header = input_stream_reader(&decoder->stream, 0, FILE_HEADER_SIZE, fault);
	file.big_endian = reader_match(&header, "RIFX") || reader_match(&header, "FORM");
	reader_seek(&header, 4);
	file.claimed_end =
		(file.big_endian ? reader_be : reader_le)(&header, 4) + CHUNK_HEADER_SIZE;
	const uint8_t *type = reader_bytes(&header, 4);
	if (type) {
		memcpy(file.type, type, 4);
	}
	return file;
}

static bool read_chunk(struct chunk_file *file, uint64_t offset, struct chunk *chunk,
		       struct fault *fault) {
	struct reader reader =
		input_stream_reader(&file->decoder->stream, offset, BODY_SIZE_MAX, fault);
	return chunk_next(&reader, CHUNK_CLAMPED | (file->big_endian ? CHUNK_IFF : CHUNK_RIFF),
			  chunk);
}

// How sure it is that a chunk begins at `offset`: 2 for one of the usual names, 1 for any printable
// name with a size that fits, else 0.
static int likelihood(struct chunk_file *file, uint64_t offset) {
	static const char *const usual[] = {"fmt ", "data", "fact", "smpl", "LIST",
					    "cue ", "COMM", "SSND", "MARK", "INST"};
	struct chunk chunk;
	struct fault ignored;
	if (!read_chunk(file, offset, &chunk, &ignored)) {
		return 0;
	}
	for (size_t i = 0; i < COUNT_OF(usual); i++) {
		if (strcmp(chunk.id, usual[i]) == 0) {
			return 2;
		}
	}
	return !strchr(chunk.id, '?') &&
	       offset + CHUNK_HEADER_SIZE + chunk.size <= file->decoder->stream.input.size;
}

bool chunk_file_next(struct chunk_file *file, struct chunk *chunk) {
	if (file->fault->code || file->count++ == CHUNKS_MAX) {
		return false;
	}
	uint64_t offset = file->chunk_end;
	bool is_odd = (file->chunk_end - file->body_start) % 2;
	if (is_odd && likelihood(file, offset) > likelihood(file, offset + 1)) {
		warning_add(&file->decoder->warning, "a chunk of odd size lacks its pad byte");
	} else {
		offset += is_odd;
	}
	if (!read_chunk(file, offset, chunk, file->fault)) {
		return false;
	}
	file->body_start = offset + CHUNK_HEADER_SIZE;
	file->chunk_end = file->body_start + chunk->size;
	return true;
}

// A program that writes to a pipe, or is killed, cannot go back to fill in the size.
static bool is_placeholder(struct chunk_file *file, uint64_t offset, uint64_t claimed) {
	uint64_t left = file->decoder->stream.input.size - offset;
	if (claimed == 0) {
		return left > 0 && !likelihood(file, offset);
	}
	return claimed > left &&
	       (claimed >= UINT32_MAX - 64 || (claimed >= 0x7f000000 && claimed <= 0x80000000));
}

// Whether the file's own size takes in more than the samples, and that is no chunk.
static bool has_stray_bytes(struct chunk_file *file, uint64_t end) {
	return end + CHUNK_HEADER_SIZE < MIN(file->claimed_end, file->decoder->stream.input.size) &&
	       !likelihood(file, end) && !likelihood(file, end + 1);
}

uint64_t chunk_file_samples(struct chunk_file *file, uint64_t offset, uint64_t claimed) {
	struct decoder *decoder = file->decoder;
	uint64_t file_size = decoder->stream.input.size;
	offset = MIN(offset, file_size);
	uint64_t size = MIN(claimed, file_size - offset);
	if (is_placeholder(file, offset, claimed)) {
		warning_add(&decoder->warning, "its sizes were never filled in");
		size = file_size - offset;
	} else if (size < claimed) {
		codec_check_count(decoder, "bytes of samples", claimed, size);
	} else if (has_stray_bytes(file, offset + size)) {
		warning_add(&decoder->warning,
			    "claims %" PRIu64
			    " bytes of samples, and what follows them is no chunk",
			    size);
	} else if (file->claimed_end > file_size + 1 || (size > 0 && file->claimed_end <= offset)) {
		codec_check_count(decoder, "bytes", file->claimed_end, file_size);
	}
	file->chunk_end = offset + size;
	return size;
}
