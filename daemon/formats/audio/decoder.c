#include "formats/audio/codec.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define HEAD_SIZE 64
#define SIGNATURE(offset, text) \
	{ offset, sizeof(text) - 1, text }
#define OGG_FIRST_PACKET 28 // a page header, and one lacing value
#define ID3_HEADER_SIZE 10

struct signature {
	size_t offset, size;
	const char *bytes;
};

static const struct container {
	const char *name;
	bool (*open)(struct decoder *decoder, struct fault *fault);
	struct signature signatures[2];
} containers[] = {
	{"wav", wav_open, {SIGNATURE(0, "RIFF"), SIGNATURE(8, "WAVE")}},
	{"wav", wav_open, {SIGNATURE(0, "RIFX"), SIGNATURE(8, "WAVE")}},
	{"wav", wav_open, {SIGNATURE(0, "RF64"), SIGNATURE(8, "WAVE")}},
	{"flac", flac_open, {SIGNATURE(0, "fLaC")}},
	{"vorbis", vorbis_open, {SIGNATURE(0, "OggS"), SIGNATURE(OGG_FIRST_PACKET, "\1vorbis")}},
	{"opus", opus_open, {SIGNATURE(0, "OggS"), SIGNATURE(OGG_FIRST_PACKET, "OpusHead")}},
	{"aiff", aiff_open, {SIGNATURE(0, "FORM"), SIGNATURE(8, "AIF")}},
	{"voc", voc_open, {SIGNATURE(0, "Creative Voice File\x1a")}},
};
static const struct container mp3 = {"mp3", mp3_open};

static bool matches(const uint8_t head[HEAD_SIZE], const struct signature *signature) {
	return !signature->size ||
	       memcmp(head + signature->offset, signature->bytes, signature->size) == 0;
}

// Eleven set bits, then a layer and a bit rate that are not reserved.
static bool is_mpeg_frame(const uint8_t head[HEAD_SIZE]) {
	return head[0] == 0xff && head[1] >= 0xe0 && (head[1] & 0x06) && head[2] < 0xf0;
}

// Taggers put ID3 before any format. Its size has seven bits to a byte.
static uint64_t id3_size(const uint8_t head[HEAD_SIZE]) {
	if (memcmp(head, "ID3", 3) != 0) {
		return 0;
	}
	return ID3_HEADER_SIZE + ((uint64_t)head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9]);
}

static void read_head(struct cursor *cursor, uint8_t head[HEAD_SIZE]) {
	memset(head, 0, HEAD_SIZE);
	cursor_read(cursor, head, HEAD_SIZE);
	cursor->position = 0;
}

static const struct container *recognise(struct cursor *cursor) {
	uint8_t head[HEAD_SIZE];
	read_head(cursor, head);
	uint64_t tag_size = id3_size(head);
	if (tag_size) {
		cursor_attach(cursor, input_slice(&cursor->input, tag_size, UINT64_MAX));
		read_head(cursor, head);
	}
	for (size_t i = 0; i < COUNT_OF(containers); i++) {
		const struct signature *signatures = containers[i].signatures;
		if (matches(head, &signatures[0]) && matches(head, &signatures[1])) {
			return &containers[i];
		}
	}
	return tag_size || is_mpeg_frame(head) ? &mp3 : NULL;
}

static bool open_by_content(struct decoder *decoder, struct fault *fault) {
	const struct container *container = recognise(&decoder->cursor);
	if (!container) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "%s; expected WAV, FLAC, Ogg Vorbis, Opus, MP3, AIFF or VOC, or "
				 "as music a MIDI file, an XMI file or a segment",
				 decoder->cursor.input.size ? "not a known recording" : "empty");
	}
	decoder->format = container->name;
	return container->open(decoder, fault);
}

// A failed read looks like damage to a codec; the disk's own reason is the better one.
static bool blame(struct decoder *decoder, struct fault *fault) {
	if (decoder->cursor.fault.code) {
		*fault = decoder->cursor.fault;
	}
	return fault_prefix(fault, "%s", decoder->cursor.input.name);
}

// By content when `format` is NULL.
struct decoder *decoder_open_wave(const struct input *input, const struct wave_format *format,
				  struct fault *fault) {
	struct decoder *decoder = calloc(1, sizeof(*decoder));
	if (!decoder) {
		fault_no_memory(fault);
		return NULL;
	}
	decoder->format = "raw";
	cursor_attach(&decoder->cursor, *input);
	if (format ? wave_open(decoder, format, fault) : open_by_content(decoder, fault)) {
		return decoder;
	}
	blame(decoder, fault);
	decoder_close(decoder);
	return NULL;
}

struct decoder *decoder_open(const struct input *input, const struct pcm_layout *raw,
			     struct fault *fault) {
	if (!raw) {
		return decoder_open_wave(input, NULL, fault);
	}
	unsigned sample_size = (unsigned)pcm_sample_size(raw->format);
	struct wave_format format = {
		.tag = raw->format == PCM_F32 ? WAVE_FLOAT : WAVE_PCM,
		.channels = raw->channels,
		.rate = raw->rate,
		.block_size = sample_size * raw->channels,
		.bits = sample_size * 8,
	};
	return decoder_open_wave(input, &format, fault);
}

void decoder_close(struct decoder *decoder) {
	if (!decoder) {
		return;
	}
	if (decoder->state && decoder->codec->close) {
		decoder->codec->close(decoder);
	}
	free(decoder->state);
	free(decoder);
}

bool decoder_set_codec(struct decoder *decoder, const struct codec *codec, size_t state_size,
		       struct fault *fault) {
	decoder->codec = codec;
	decoder->state = calloc(1, state_size);
	return decoder->state || fault_no_memory(fault);
}

bool decoder_set_shape(struct decoder *decoder, int64_t rate, int64_t channels,
		       struct fault *fault) {
	if (rate <= 0 || channels <= 0) {
		return fault_set(fault, FAULT_CORRUPT, "the header gives no %s",
				 rate <= 0 ? "sample rate" : "channels");
	}
	if (channels > CHANNELS_MAX || rate < RATE_MIN || rate > RATE_MAX) {
		return fault_set(fault, FAULT_LIMIT,
				 "has %" PRId64 " channels at %" PRId64
				 " Hz; sounds and music.play "
				 "take up to %d channels at %d to %d Hz",
				 channels, rate, CHANNELS_MAX, RATE_MIN, RATE_MAX);
	}
	decoder->shape.rate = (unsigned)rate;
	decoder->shape.channels = channel_map_default((unsigned)channels);
	return true;
}

const struct audio_shape *decoder_shape(const struct decoder *decoder) {
	return &decoder->shape;
}

const char *decoder_format(const struct decoder *decoder) {
	return decoder->format;
}

const struct warning *decoder_warning(const struct decoder *decoder) {
	return &decoder->warning;
}

const char *decoder_name(const struct decoder *decoder) {
	return decoder->cursor.input.name;
}

static bool damaged(struct decoder *decoder, uint64_t frame, struct fault *fault) {
	if (!fault->code) {
		fault_set(fault, FAULT_CORRUPT,
			  "damaged or cut short at frame %" PRIu64 " of %" PRIu64, frame,
			  decoder->shape.frames);
	}
	return blame(decoder, fault);
}

int64_t decoder_read(struct decoder *decoder, float *samples, size_t frames, struct fault *fault) {
	size_t channels = decoder->shape.channels.count;
	frames = MIN(frames, decoder->shape.frames - decoder->position);
	fault->code = FAULT_NONE;
	for (size_t done = 0; done < frames;) {
		size_t got = decoder->codec->read(decoder, samples + done * channels, frames - done,
						  fault);
		if (!got) {
			damaged(decoder, decoder->position, fault);
			return -1;
		}
		done += got;
		decoder->position += got;
	}
	for (size_t i = 0; i < frames * channels; i++) {
		samples[i] = isfinite(samples[i]) ? samples[i] : 0;
	}
	return (int64_t)frames;
}

bool decoder_seek(struct decoder *decoder, uint64_t frame, struct fault *fault) {
	if (frame == decoder->position || frame >= decoder->shape.frames) {
		decoder->position = MIN(frame, decoder->shape.frames);
		return true;
	}
	fault->code = FAULT_NONE;
	uint64_t start = frame - MIN(frame, decoder->codec->preroll);
	if (decoder->codec->seek && !decoder->codec->seek(decoder, start)) {
		return damaged(decoder, frame, fault);
	}
	decoder->position = start;

	enum {
		DROP_FRAMES = 512
	};
	float dropped[DROP_FRAMES * CHANNELS_MAX];
	while (decoder->position < frame) {
		if (decoder_read(decoder, dropped, MIN(DROP_FRAMES, frame - decoder->position),
				 fault) < 0) {
			return false;
		}
	}
	return true;
}
