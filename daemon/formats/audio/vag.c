// The PlayStation's .vag files.
#include "formats/audio/formats.h"
#include "formats/audio/samples.h"
#include "formats/audio/spu_adpcm.h"

#define HEADER_SIZE 48
#define CHANNELS_OFFSET 30

static bool vag_open(struct decoder *decoder, struct fault *fault) {
	struct input_stream *stream = &decoder->stream;
	struct reader header = input_stream_reader(stream, 0, HEADER_SIZE, fault);
	bool is_plain = reader_match(&header, "VAGp");
	reader_seek(&header, 4);
	uint32_t version = reader_be32(&header);
	reader_skip(&header, 4);
	uint32_t claimed = reader_be32(&header);
	struct wave_format format = {
		.tag = WAVE_SPU_ADPCM, .channels = 1, .rate = reader_be32(&header)};
	if (!reader_seek(&header, HEADER_SIZE)) {
		return false;
	}
	bool counts_channels = version == 0x20001 || version == 0x30000;
	if (!is_plain || (counts_channels && header.bytes[CHANNELS_OFFSET] > 1)) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "a game's own kind of VAG; expected VAGp, with one channel");
	}
	// The flags are the better guide: some writers count the header in the size, and some
	// count nothing.
	input_stream_narrow(stream, HEADER_SIZE, UINT64_MAX);
	struct spu_extent extent = spu_adpcm_measure(stream);
	if (!extent.has_end && claimed > extent.size + HEADER_SIZE) {
		codec_check_count(decoder, "bytes of samples", claimed, extent.size);
	}
	return samples_open(decoder, &format, fault);
}

const struct audio_format vag_format = {"vag", {"VAGp", "VAGi", "VAG1", "VAG2", "pGAV"}, vag_open};
