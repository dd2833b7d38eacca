// Opus packets, through libopus. RFC 7845 describes the headers.
#include <opus_multistream.h>
#include <string.h>

#include "formats/audio/channels.h"
#include "formats/audio/comments.h"
#include "formats/audio/ogg_codec.h"

#define OPUS_RATE 48000
// Opus only converges on the straight decode; after this long it is there to within rounding.
#define PREROLL (OPUS_RATE / 2)
#define PACKET_FRAMES_MAX 5760
#define MAGIC_SIZE 8
#define FAMILY_STEREO 0
#define FAMILY_VORBIS 1
#define FAMILY_PROJECTION 3

struct opus {
	OpusMSDecoder *library;
	float samples[PACKET_FRAMES_MAX * CHANNELS_MAX];
};

static bool is_header(const ogg_packet *packet, const char *magic) {
	return packet->bytes >= MAGIC_SIZE && memcmp(packet->packet, magic, MAGIC_SIZE) == 0;
}

static bool read_identity(struct opus *opus, struct decoder *decoder, const ogg_packet *packet,
			  struct fault *fault) {
	struct reader reader = reader_begin(packet->packet, (size_t)packet->bytes, fault);
	reader_skip(&reader, MAGIC_SIZE + 1); // and the version
	int channels = reader_u8(&reader);
	decoder->delay = reader_le16(&reader);
	decoder->preroll = PREROLL;
	reader_skip(&reader, 4); // the rate before encoding
	int gain = (int16_t)reader_le16(&reader), family = reader_u8(&reader);
	int streams = 1, pairs = channels - 1;
	const uint8_t *mapping = (const uint8_t *)"\0\1";
	if (family != FAMILY_STEREO) {
		streams = reader_u8(&reader);
		pairs = reader_u8(&reader);
		mapping = reader_bytes(&reader, (size_t)channels);
	}
	if (!reader_ok(&reader) || !codec_set_shape(decoder, OPUS_RATE, channels, fault) ||
	    (family == FAMILY_STEREO && channels > 2)) {
		return false;
	}
	if (family == FAMILY_PROJECTION) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "Opus mapping family 3; expected 0, 1, 2 or 255");
	}
	if (family <= FAMILY_VORBIS) {
		decoder->shape.channels = channels_of_vorbis((unsigned)channels);
	}
	opus->library =
		opus_multistream_decoder_create(OPUS_RATE, channels, streams, pairs, mapping, NULL);
	return opus->library &&
	       opus_multistream_decoder_ctl(opus->library, OPUS_SET_GAIN(gain)) == OPUS_OK;
}

static enum ogg_header_result opus_read_header(void *state, struct decoder *decoder,
					       ogg_packet *packet, struct fault *fault) {
	if (!decoder->shape.rate) {
		return read_identity(state, decoder, packet, fault) ? OGG_HEADER_MORE
								    : OGG_HEADER_BAD;
	}
	if (is_header(packet, "OpusTags")) {
		comments_read(decoder, input_from_bytes(packet->packet + MAGIC_SIZE,
							(size_t)packet->bytes - MAGIC_SIZE));
	}
	return OGG_HEADER_LAST;
}

static int opus_count(void *state, ogg_packet *packet) {
	(void)state;
	if (is_header(packet, "OpusHead") || is_header(packet, "OpusTags")) {
		return -1;
	}
	int frames =
		opus_packet_get_nb_samples(packet->packet, (opus_int32)packet->bytes, OPUS_RATE);
	return frames > 0 ? frames : -1;
}

static void opus_decode_packet(void *state, ogg_packet *packet, struct audio_block *block) {
	struct opus *opus = state;
	int frames = opus_count(state, packet);
	if (frames > 0) {
		int got = opus_multistream_decode_float(opus->library, packet->packet,
							(opus_int32)packet->bytes, opus->samples,
							PACKET_FRAMES_MAX, 0);
		block->samples = got == frames ? opus->samples : NULL;
		block->frames = (size_t)frames;
	}
}

static void opus_restart(void *state) {
	opus_multistream_decoder_ctl(((struct opus *)state)->library, OPUS_RESET_STATE);
}

static void opus_close(void *state) {
	opus_multistream_decoder_destroy(((struct opus *)state)->library);
}

const struct ogg_codec ogg_opus_codec = {
	.format = "opus",
	.title = "Opus",
	.signature = "OpusHead",
	.state_size = sizeof(struct opus),
	.read_header = opus_read_header,
	.count = opus_count,
	.decode = opus_decode_packet,
	.restart = opus_restart,
	.close = opus_close,
};
