// Sun and NeXT AU files.
#include <sys/param.h>

#include "formats/audio/formats.h"
#include "formats/audio/samples.h"

#define HEADER_SIZE 24
#define UNKNOWN_SIZE UINT32_MAX

static bool set_encoding(struct wave_format *format, uint32_t number) {
	static const struct {
		uint32_t number;
		unsigned tag, bits;
	} encodings[] = {
		{1, WAVE_MU_LAW, 8},
		{2, WAVE_PCM, 8},
		{3, WAVE_PCM, 16},
		{4, WAVE_PCM, 24},
		{5, WAVE_PCM, 32},
		{6, WAVE_FLOAT, 32},
		{7, WAVE_FLOAT, 64},
		{23, WAVE_G726_LOW_FIRST, 4},
		{24, WAVE_G722, 4},
		{25, WAVE_G726_LOW_FIRST, 3},
		{26, WAVE_G726_LOW_FIRST, 5},
		{27, WAVE_A_LAW, 8},
		{0x37323632, WAVE_G726_LOW_FIRST, 2}, // "7262"
	};
	for (size_t i = 0; i < COUNT_OF(encodings); i++) {
		if (encodings[i].number == number) {
			format->tag = encodings[i].tag;
			format->bits = encodings[i].bits;
			return true;
		}
	}
	return false;
}

static bool au_open(struct decoder *decoder, struct fault *fault) {
	struct input_stream *stream = &decoder->stream;
	struct reader header = input_stream_reader(stream, 0, HEADER_SIZE, fault);
	struct wave_format format = {.big_endian = reader_match(&header, ".snd"),
				     .signed_bytes = true};
	reader_seek(&header, 4);
	uint32_t offset = wave_number(&header, &format, 4);
	uint32_t claimed = wave_number(&header, &format, 4);
	uint32_t encoding = wave_number(&header, &format, 4);
	format.rate = wave_number(&header, &format, 4);
	format.channels = wave_number(&header, &format, 4);
	if (!reader_ok(&header) || offset > stream->input.size) {
		return reader_fail(&header, "cut short: the header claims %u bytes", offset);
	}
	if (!set_encoding(&format, encoding)) {
		return fault_set(
			fault, FAULT_UNSUPPORTED,
			"AU encoding %u; expected PCM, float, A-law, mu-law, G.722 or G.726",
			encoding);
	}
	// Nothing may follow the samples, so the file's size is the better guide.
	input_stream_narrow(stream, MAX(offset, HEADER_SIZE), UINT64_MAX);
	if (claimed != UNKNOWN_SIZE) {
		codec_check_count(decoder, "bytes of samples", claimed, stream->input.size);
	}
	return samples_open(decoder, &format, fault);
}

const struct audio_format au_format = {"au", {".snd", "dns."}, au_open};
