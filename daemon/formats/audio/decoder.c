#include "formats/audio/decoder.h"

#include <string.h>

#include "formats/audio/chain.h"
#include "formats/audio/formats.h"
#include "formats/audio/samples.h"

#define ID3_HEADER_SIZE 10
#define ID3_HAS_FOOTER 0x10
#define ID3_PADDING_MAX (1 << 20)

#define FORMAT_OF_ROW(format, ...) &(format),
#define EXTENSIONS_OF_ROW(format, ...) __VA_ARGS__,
static const struct audio_format *const formats[] = {AUDIO_FORMATS(FORMAT_OF_ROW)};
const char *const decoder_extensions[] = {AUDIO_FORMATS(EXTENSIONS_OF_ROW) NULL};

static bool begins_with(struct input_stream *stream, const char *signature) {
	const uint8_t *head = input_stream_peek(stream, 0, strlen(signature));
	for (size_t i = 0; head && signature[i]; i++) {
		if (signature[i] != '?' && (uint8_t)signature[i] != head[i]) {
			return false;
		}
	}
	return head;
}

// Taggers put ID3v2 tags before any format. A tag's size has seven bits to a byte.
static void skip_id3(struct input_stream *stream) {
	uint64_t offset = 0;
	for (const uint8_t *tag; (tag = input_stream_peek(stream, offset, ID3_HEADER_SIZE)) &&
				 !memcmp(tag, "ID3", 3);) {
		uint64_t size = (uint64_t)tag[6] << 21 | tag[7] << 14 | tag[8] << 7 | tag[9];
		size += tag[5] & ID3_HAS_FOOTER ? 2 * ID3_HEADER_SIZE : ID3_HEADER_SIZE;
		if (offset + size > stream->input.size) {
			break; // a false size, so the audio has to be searched for
		}
		offset += size;
	}
	// Some leave their padding out of the size.
	uint64_t end = offset ? offset + ID3_PADDING_MAX : 0;
	for (const uint8_t *byte;
	     offset < end && (byte = input_stream_peek(stream, offset, 1)) && !*byte;) {
		offset++;
	}
	input_stream_narrow(stream, offset, UINT64_MAX);
}

static const struct audio_format *recognise(struct input_stream *stream) {
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		const char *const *signatures = formats[i]->signatures;
		for (size_t k = 0; k < COUNT_OF(formats[i]->signatures) && signatures[k]; k++) {
			if (begins_with(stream, signatures[k])) {
				return formats[i];
			}
		}
	}
	// Videos and banks of instruments have audio inside them, and are not recordings.
	for (size_t i = COUNT_OF(formats); i-- > 0 && !begins_with(stream, "RIFF");) {
		if (formats[i]->search && formats[i]->search(stream)) {
			return formats[i];
		}
	}
	return NULL;
}

static bool open_by_content(struct decoder *decoder, struct fault *fault) {
	bool has_id3 = begins_with(&decoder->stream, "ID3");
	skip_id3(&decoder->stream);
	const struct audio_format *format = recognise(&decoder->stream);
	if (!format && !has_id3) {
		return fault_set(
			fault, FAULT_UNSUPPORTED,
			"%s; expected WAV, FLAC, Ogg Vorbis, Opus, MP3, AIFF, AU, VOC, VAG or DMX, "
			"or as music a MIDI, XMI, MUS or SQ file, a segment, a tracker module or "
			"chip music",
			decoder->stream.input.size ? "not a known recording" : "empty");
	}
	format = format ? format : &mp3_format;
	if (has_id3 && format != &mp3_format) {
		warning_add(&decoder->warning, "an ID3 tag comes before its header");
	}
	decoder->format = format->name;
	return format->open(decoder, fault);
}

// A failed read looks like the end of the file to a parser, so the disk's own reason comes first.
static bool check_disk(const struct decoder *decoder, struct fault *fault) {
	if (decoder->stream.fault.code) {
		*fault = decoder->stream.fault;
		return false;
	}
	return true;
}

// Opens the first recording of the input: by its content, if `format` is NULL.
static struct decoder *open_part(const struct input *input, const struct wave_format *format,
				 struct fault *fault) {
	struct decoder *decoder = codec_create(input, fault);
	if (!decoder) {
		return NULL;
	}
	decoder->format = "raw";
	bool opened =
		format ? samples_open(decoder, format, fault) : open_by_content(decoder, fault);
	if (!check_disk(decoder, fault) || !opened) {
		codec_destroy(decoder);
		return NULL;
	}
	return decoder;
}

struct decoder *decoder_open_wave(const struct input *input, const struct wave_format *format,
				  struct fault *fault) {
	struct decoder *decoder = open_part(input, format, fault);
	if (decoder && decoder->rest.size) {
		decoder = chain_open(decoder, input, format, open_part, fault);
	}
	if (!decoder) {
		fault_prefix(fault, "%s", input->name);
		return NULL;
	}
	decoder->shape.loop = loop_from_tags(&decoder->loop, decoder->shape.frames);
	return decoder;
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
		.bits = sample_size * 8,
	};
	return decoder_open_wave(input, &format, fault);
}

void decoder_close(struct decoder *decoder) {
	codec_destroy(decoder);
}

const struct audio_shape *decoder_shape(const struct decoder *decoder) {
	return &decoder->shape;
}

const char *decoder_format(const struct decoder *decoder) {
	return decoder->format;
}

const struct tags *decoder_tags(const struct decoder *decoder) {
	return &decoder->tags;
}

const struct markers *decoder_markers(const struct decoder *decoder) {
	return decoder->markers;
}

const struct warning *decoder_warning(const struct decoder *decoder) {
	return &decoder->warning;
}

const char *decoder_name(const struct decoder *decoder) {
	return decoder->stream.input.name;
}

const uint8_t *decoder_plain_samples(const struct decoder *decoder, enum pcm_format *format) {
	return samples_in_memory(decoder, format);
}

static bool is_readable(const struct decoder *decoder, struct fault *fault) {
	return check_disk(decoder, fault) || fault_prefix(fault, "%s", decoder_name(decoder));
}

int64_t decoder_read(struct decoder *decoder, float *samples, size_t frames, struct fault *fault) {
	frames = codec_read(decoder, samples, frames);
	return is_readable(decoder, fault) ? (int64_t)frames : -1;
}

bool decoder_seek(struct decoder *decoder, uint64_t frame, struct fault *fault) {
	codec_seek(decoder, frame);
	return is_readable(decoder, fault);
}
