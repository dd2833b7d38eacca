// The WAV container: RIFF, RIFX and RF64.
#include "formats/audio/codec.h"
#include "formats/audio/loop.h"
#include "formats/audio/walk.h"

struct wav {
	struct walk walk;
	struct wave_format format;
	bool has_format, has_data, is_unfinished;
	uint64_t rf64_data_size;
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
	       (size == 0 && wav->walk.claimed_end <= wav->data_offset);
}

static void read_data(struct wav *wav, struct chunk *chunk) {
	wav->has_data = true;
	wav->data_offset = chunk->body.origin;
	uint64_t claimed = chunk->size;
	if (wav->rf64_data_size) {
		claimed = wav->rf64_data_size;
	} else if (is_placeholder(wav, chunk->size)) {
		wav->is_unfinished = true;
		claimed = wav->walk.cursor->input.size - wav->data_offset;
	}
	wav->data_size = walk_samples(&wav->walk, &chunk->body, claimed);
}

static uint64_t read_chunk(struct walk *walk, struct chunk *chunk) {
	struct wav *wav = CONTAINER_OF(walk, struct wav, walk);
	struct reader *body = &chunk->body;
	wav->format.big_endian = walk->big_endian;
	if (chunk_is(chunk, "data") && !wav->has_data) {
		read_data(wav, chunk);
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

bool wav_open(struct decoder *decoder, struct fault *fault) {
	struct cursor *cursor = &decoder->cursor;
	struct wav wav = {.walk = {.cursor = cursor, .visit = read_chunk}};
	if (!walk_chunks(&wav.walk, fault)) {
		return false;
	}
	if (!wav.has_format || !wav.has_data) {
		return fault_set(fault, FAULT_CORRUPT, "expected a '%s' chunk",
				 wav.has_format ? "data" : "fmt ");
	}
	cursor_attach(cursor, input_slice(&cursor->input, wav.data_offset, wav.data_size));
	if (!wave_open(decoder, &wav.format, fault)) {
		return false;
	}
	if (wav.is_unfinished) {
		warning_add(&decoder->warning, "its sizes were never filled in");
	}
	// `fact` says how much of the last block is padding. Any other claim is a writer's mistake.
	struct audio_shape *shape = &decoder->shape;
	if (wav.fact_frames && shape->frames - wav.fact_frames < wav.format.block_frames) {
		shape->frames = wav.fact_frames;
	}
	shape->loop = loop_fit(wav.loop.start, wav.loop.end, shape->frames);
	return true;
}
