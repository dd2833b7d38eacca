// WAV files: RIFF, big-endian RIFX, and RF64 and BW64 with 64-bit sizes.
#include <stdlib.h>

#include "formats/audio/chunk_file.h"
#include "formats/audio/formats.h"
#include "formats/audio/samples.h"
#include "formats/audio/wav_cues.h"

struct wav {
	struct chunk_file file;
	struct wave_format format;
	bool has_format, has_data, has_long_sizes;
	uint64_t long_data_size;
	uint64_t data_offset, data_size;
	uint32_t fact_frames;
	struct loop_tags loop;
	struct wav_cues cues;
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
		wav->loop.found = true;
		wav->loop.start = wave_number(body, &wav->format, 4);
		wav->loop.end =
			(uint64_t)wave_number(body, &wav->format, 4) + 1; // stored inclusive
	}
}

static void read_data(struct wav *wav, const struct chunk *chunk) {
	if (wav->data_size) {
		warning_add(&wav->file.decoder->warning, "only the first of its data chunks plays");
		return;
	}
	bool is_long = wav->has_long_sizes && (wav->long_data_size || chunk->size == UINT32_MAX);
	wav->has_data = true;
	wav->data_offset = chunk->body.origin;
	wav->data_size = chunk_file_samples(&wav->file, wav->data_offset,
					    is_long ? wav->long_data_size : chunk->size);
}

static void read_chunk(struct wav *wav, struct chunk *chunk) {
	struct reader *body = &chunk->body;
	if (chunk_is(chunk, "data")) {
		read_data(wav, chunk);
	} else if (chunk_is(chunk, "fmt ") && !wav->has_format) {
		wav->has_format = wave_format_read(body, &wav->format);
		if (wav->has_data) {
			warning_add(&wav->file.decoder->warning, "its format comes after its data");
		}
	} else if (chunk_is(chunk, "ds64") && !wav->has_data) {
		wav->has_long_sizes = true;
		wav->file.claimed_end = reader_le64(body) + CHUNK_HEADER_SIZE;
		wav->long_data_size = reader_le64(body);
	} else if (chunk_is(chunk, "fact") && reader_left(body) >= 4) {
		wav->fact_frames = wave_number(body, &wav->format, 4);
	} else if (chunk_is(chunk, "INFO")) {
		tags_read_info(&wav->file.decoder->tags, *body);
	} else if (chunk_is(chunk, "smpl")) {
		read_sampler(wav, body);
	} else if (chunk_is(chunk, "cue ")) {
		wav->cues.points_offset = body->origin;
		wav->cues.points_size = chunk->size;
	} else if (chunk_is(chunk, "adtl") && chunk->type[0]) {
		wav->cues.labels_offset = body->origin + body->position;
		wav->cues.labels_size = chunk->size - body->position;
	}
}

// The decoder's own stream has been narrowed to the samples by the time their count is known.
static bool read_cues(struct wav *wav, struct input whole, struct fault *fault) {
	struct input_stream *stream = malloc(sizeof(*stream));
	if (stream) {
		input_stream_attach(stream, whole);
	}
	wav->cues.big_endian = wav->file.big_endian;
	bool is_read = stream && wav_cues_read(&wav->cues, wav->file.decoder, stream);
	free(stream);
	return is_read || fault_no_memory(fault);
}

static bool wav_open(struct decoder *decoder, struct fault *fault) {
	struct wav wav = {.file = chunk_file_begin(decoder, fault)};
	wav.format.big_endian = wav.file.big_endian;
	for (struct chunk chunk; chunk_file_next(&wav.file, &chunk);) {
		read_chunk(&wav, &chunk);
	}
	if (fault->code) {
		return false;
	}
	if (!wav.has_format || !wav.has_data) {
		return fault_set(fault, FAULT_CORRUPT, "expected a '%s' chunk",
				 wav.has_format ? "data" : "fmt ");
	}
	struct input whole = decoder->stream.input;
	input_stream_narrow(&decoder->stream, wav.data_offset, wav.data_size);
	if (!samples_open(decoder, &wav.format, fault)) {
		return false;
	}
	// The count means something only for compressed samples, and RF64 keeps it elsewhere.
	bool is_compressed = wav.format.tag != WAVE_PCM && wav.format.tag != WAVE_FLOAT;
	if (is_compressed && wav.fact_frames && !wav.has_long_sizes) {
		samples_trim(decoder, &wav.format, wav.fact_frames);
	}
	decoder->loop = wav.loop;
	return !wav.cues.points_size || read_cues(&wav, whole, fault);
}

const struct audio_format wav_format = {
	"wav", {"RIFF????WAVE", "RIFX????WAVE", "RF64????WAVE", "BW64????WAVE"}, wav_open};
