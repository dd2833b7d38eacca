// The sound lumps of Doom and the other games on the DMX sound library.
#include "formats/audio/formats.h"
#include "formats/audio/samples.h"

#define HEADER_SIZE 8
#define FORMAT_PCM 3
#define PADDING 16 // samples at each end, which are never played
#define COUNT_MIN 49
#define COUNT_MAX (1 << 24)
#define RATE_MIN 1000

struct header {
	unsigned format, rate;
	uint32_t count;
};

static struct header read_header(struct reader *reader) {
	struct header header = {.format = reader_le16(reader)};
	header.rate = reader_le16(reader);
	header.count = reader_le32(reader);
	return header;
}

// The signature has two bytes, so the rest of the header must make sense too.
static bool dmx_search(struct input_stream *stream) {
	struct fault ignored;
	struct reader reader = input_stream_reader(stream, 0, HEADER_SIZE, &ignored);
	struct header header = read_header(&reader);
	return reader_ok(&reader) && header.format == FORMAT_PCM && header.rate >= RATE_MIN &&
	       header.count <= COUNT_MAX;
}

static bool dmx_open(struct decoder *decoder, struct fault *fault) {
	struct input_stream *stream = &decoder->stream;
	struct reader reader = input_stream_reader(stream, 0, HEADER_SIZE, fault);
	struct header header = read_header(&reader);
	if (header.count < COUNT_MIN) {
		return reader_fail(&reader, "a DMX lump of %u samples, expected at least %d",
				   header.count, COUNT_MIN);
	}
	if (header.count > stream->input.size - HEADER_SIZE) {
		return reader_fail(&reader, "cut short: a DMX lump claims %u samples, has %u",
				   header.count, (unsigned)stream->input.size - HEADER_SIZE);
	}
	input_stream_narrow(stream, HEADER_SIZE + PADDING, header.count - 2 * PADDING);
	struct wave_format format = {
		.tag = WAVE_PCM, .channels = 1, .rate = header.rate, .bits = 8};
	return samples_open(decoder, &format, fault);
}

const struct audio_format dmx_format = {"dmx", .open = dmx_open, .search = dmx_search};
