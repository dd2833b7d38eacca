// The WAV container: RIFF, RIFX and RF64.
#include <inttypes.h>
#include <sys/param.h>

#include "formats/chunk.h"
#include "formats/codec.h"
#include "formats/loop.h"

#define RIFF_HEADER_SIZE 12
#define CHUNKS_MAX 4096
// The file stays on disk; this much of each chunk holds all that is wanted of any.
#define WINDOW_SIZE (64 + 4 * WAVE_PAIRS_MAX)
// Some writers count their header into the size of the data.
#define OVERRUN_MAX 128

struct wav {
	struct wave_format format;
	bool has_format, has_data;
	uint64_t riff_end, rf64_data_size;
	uint64_t data_offset, data_size;
	uint32_t fact_frames;
	struct loop loop;
};

static void read_sampler(struct wav *wav, struct reader *body) {
	enum {
		LOOP_COUNT_AT = 28,
		LOOP_START_AT = 44,
		SIZE_WITH_LOOP = 52
	};
	if (reader_left(body) < SIZE_WITH_LOOP) {
		return;
	}
	reader_seek(body, LOOP_COUNT_AT);
	if (wave_number(body, &wav->format, 4) > 0) {
		reader_seek(body, LOOP_START_AT);
		wav->loop.start = wave_number(body, &wav->format, 4);
		wav->loop.end =
			(uint64_t)wave_number(body, &wav->format, 4) + 1; // stored inclusive
	}
}

// A program that writes to a pipe, or is killed, cannot go back to fill in the size.
static bool is_placeholder(const struct wav *wav, uint32_t size) {
	return size == UINT32_MAX || (size >= 0x7fff0000 && size <= 0x80000000) ||
	       (size == 0 && wav->riff_end <= wav->data_offset);
}

static void read_data(struct wav *wav, struct chunk *chunk, uint64_t file_size) {
	wav->has_data = true;
	wav->data_offset = chunk->body.origin;
	uint64_t left = file_size - wav->data_offset, claimed = chunk->size;
	if (wav->rf64_data_size) {
		claimed = wav->rf64_data_size;
	} else if (is_placeholder(wav, chunk->size)) {
		claimed = left;
	}
	if (claimed > left + OVERRUN_MAX) {
		reader_fail(&chunk->body,
			    "cut short: claims %" PRIu64 " bytes of samples, found %" PRIu64,
			    claimed, left);
	}
	wav->data_size = MIN(claimed, left);
}

// Gives the size of the chunk's body.
static uint64_t read_chunk(struct wav *wav, struct chunk *chunk, uint64_t file_size) {
	struct reader *body = &chunk->body;
	if (chunk_is(chunk, "data") && !wav->has_data) {
		read_data(wav, chunk, file_size);
		return wav->data_size;
	}
	if (chunk_is(chunk, "fmt ") && !wav->has_format) {
		wav->has_format = wave_format_read(body, &wav->format);
	} else if (chunk_is(chunk, "ds64")) {
		reader_skip(body, 8); // the size of the file
		wav->rf64_data_size = reader_le64(body);
	} else if (chunk_is(chunk, "fact") && reader_left(body) >= 4) {
		wav->fact_frames = wave_number(body, &wav->format, 4);
	} else if (chunk_is(chunk, "smpl")) {
		read_sampler(wav, body);
	}
	return chunk->size;
}

static struct reader window_at(struct cursor *cursor, uint64_t offset, uint8_t *window,
			       struct fault *fault) {
	cursor->position = offset;
	struct reader reader =
		reader_begin(window, cursor_read(cursor, window, WINDOW_SIZE), fault);
	reader.origin = offset;
	return reader;
}

static bool scan(struct wav *wav, struct cursor *cursor, struct fault *fault) {
	uint8_t window[WINDOW_SIZE];
	struct reader reader = window_at(cursor, 0, window, fault);
	wav->format.big_endian = reader_match(&reader, "RIFX");
	reader_seek(&reader, 4);
	wav->riff_end = (uint64_t)wave_number(&reader, &wav->format, 4) + CHUNK_HEADER_SIZE;

	unsigned style = CHUNK_CLAMPED | (wav->format.big_endian ? CHUNK_IFF : CHUNK_RIFF);
	uint64_t offset = RIFF_HEADER_SIZE;
	for (int i = 0; i < CHUNKS_MAX && reader_ok(&reader); i++) {
		reader = window_at(cursor, offset, window, fault);
		struct chunk chunk;
		if (!chunk_next(&reader, style, &chunk)) {
			break;
		}
		uint64_t size = read_chunk(wav, &chunk, cursor->input.size);
		offset += CHUNK_HEADER_SIZE + size + size % 2;
	}
	if (!wav->has_format || !wav->has_data) {
		reader_fail(&reader, "expected a '%s' chunk", wav->has_format ? "data" : "fmt ");
	}
	return reader_ok(&reader);
}

// libsndfile decodes IMA ADPCM and GSM only in their container, and fills up a short last block.
static bool open_whole(struct decoder *decoder, struct wav *wav, struct fault *fault) {
	struct wave_format *format = &wav->format;
	if (!sndfile_open(decoder, fault)) {
		return false;
	}
	// An IMA block has a header with one frame, then eight frames, each in 4 bytes a channel.
	unsigned group = 4 * format->channels;
	if (format->tag == WAVE_IMA_ADPCM && group && format->block_size >= group) {
		uint64_t last_groups = wav->data_size % format->block_size / group;
		format->block_frames = format->block_size / group * 8 - 7;
		uint64_t frames = wav->data_size / format->block_size * format->block_frames +
				  (last_groups ? last_groups * 8 - 7 : 0);
		decoder->shape.frames = MIN(decoder->shape.frames, frames);
	}
	return true;
}

bool wav_open(struct decoder *decoder, struct fault *fault) {
	struct wav wav = {0};
	struct cursor *cursor = &decoder->cursor;
	if (!scan(&wav, cursor, fault)) {
		return false;
	}
	if (wav.format.tag == WAVE_IMA_ADPCM || wav.format.tag == WAVE_GSM) {
		if (!open_whole(decoder, &wav, fault)) {
			return false;
		}
	} else {
		cursor_attach(cursor, input_slice(&cursor->input, wav.data_offset, wav.data_size));
		if (!wave_open(decoder, &wav.format, fault)) {
			return false;
		}
	}
	// `fact` says how much of the last block is padding. Any other claim is a writer's mistake.
	struct audio_shape *shape = &decoder->shape;
	if (wav.fact_frames && shape->frames - wav.fact_frames < wav.format.block_frames) {
		shape->frames = wav.fact_frames;
	}
	shape->loop = loop_fit(wav.loop.start, wav.loop.end, shape->frames);
	return true;
}
