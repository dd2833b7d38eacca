// Reads the top-level chunks of a WAV or AIFF file one at a time, leaving the file on disk.
#ifndef FFSND_CHUNK_FILE_H
#define FFSND_CHUNK_FILE_H

#include "formats/audio/codec.h"
#include "formats/chunk.h"

struct chunk_file {
	struct decoder *decoder;
	struct fault *fault;
	bool big_endian;
	char type[5];                   // such as "WAVE" or "AIFC"
	uint64_t claimed_end;           // of the file, by its header
	uint64_t body_start, chunk_end; // of the last chunk, without its pad byte
	unsigned count;
};

// `fault` is that of every chunk's body.
struct chunk_file chunk_file_begin(struct decoder *decoder, struct fault *fault);
// The body has only the first few KiB, and lasts until the stream's next use. False at the end of
// the file, and after a body has failed.
bool chunk_file_next(struct chunk_file *file, struct chunk *chunk);
// For the chunk just read, whose header claims `claimed` bytes of samples at `offset`: gives how
// many there are, and warns if that differs.
uint64_t chunk_file_samples(struct chunk_file *file, uint64_t offset, uint64_t claimed);

#endif
