// Ogg Vorbis and Opus, through libvorbisfile and opusfile.
#define OV_EXCLUDE_STATIC_CALLBACKS
#include <errno.h>
#include <opusfile.h>
#include <sys/param.h>
#include <vorbis/vorbisfile.h>

#include "formats/audio/channels.h"
#include "formats/audio/codec.h"
#include "formats/audio/loop.h"

#define READ_FRAMES_MAX 8192
#define OPUS_RATE 48000
// Opus only converges on the straight decode; after this long it is there to within rounding.
#define OPUS_PREROLL (OPUS_RATE / 2)

static int on_seek(void *cursor, ogg_int64_t offset, int whence) {
	return cursor_seek(cursor, offset, whence) < 0 ? -1 : 0;
}

static void finish_shape(struct audio_shape *shape, int64_t frames, char **comments, int count) {
	struct loop_tags tags = {0};
	for (int i = 0; i < count; i++) {
		loop_tags_add(&tags, comments[i], shape->rate);
	}
	shape->channels = channels_of_vorbis(shape->channels.count);
	shape->frames = (uint64_t)MAX(frames, 0);
	shape->loop = loop_from_tags(&tags, shape->frames);
}

static bool refuse_chain(struct fault *fault) {
	return fault_set(
		fault, FAULT_UNSUPPORTED,
		"its chained streams differ; expected one rate and one number of channels");
}

static size_t on_vorbis_read(void *bytes, size_t size, size_t count, void *cursor) {
	errno = 0; // how libvorbisfile tells the end from a fault
	return cursor_read(cursor, bytes, size * count) / size;
}

static long on_vorbis_tell(void *cursor) {
	return (long)cursor_seek(cursor, 0, SEEK_CUR);
}

static size_t vorbis_read(struct decoder *decoder, float *samples, size_t frames,
			  struct fault *fault) {
	(void)fault;
	float **planes = NULL;
	long got = ov_read_float(decoder->state, &planes, (int)MIN(frames, READ_FRAMES_MAX), NULL);
	size_t channels = decoder->shape.channels.count;
	for (size_t channel = 0; channel < channels; channel++) {
		for (long i = 0; i < got; i++) {
			samples[(size_t)i * channels + channel] = planes[channel][i];
		}
	}
	return (size_t)MAX(got, 0);
}

static bool vorbis_seek(struct decoder *decoder, uint64_t frame) {
	return ov_pcm_seek(decoder->state, (ogg_int64_t)frame) == 0;
}

static void vorbis_close(struct decoder *decoder) {
	OggVorbis_File *file = decoder->state;
	if (file->datasource) { // a failed open has cleared it already
		ov_clear(file);
	}
}

bool vorbis_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {vorbis_read, vorbis_seek, vorbis_close};
	if (!decoder_set_codec(decoder, &codec, sizeof(OggVorbis_File), fault)) {
		return false;
	}
	OggVorbis_File *file = decoder->state;
	ov_callbacks callbacks = {on_vorbis_read, on_seek, NULL, on_vorbis_tell};
	if (ov_open_callbacks(&decoder->cursor, file, NULL, 0, callbacks) != 0) {
		return fault_set(fault, FAULT_CORRUPT, "the Vorbis header is damaged or cut short");
	}
	const vorbis_info *info = ov_info(file, 0);
	for (int link = 1; link < ov_streams(file); link++) {
		const vorbis_info *next = ov_info(file, link);
		if (next->rate != info->rate || next->channels != info->channels) {
			return refuse_chain(fault);
		}
	}
	if (!decoder_set_shape(decoder, info->rate, info->channels, fault)) {
		return false;
	}
	const vorbis_comment *tags = ov_comment(file, 0);
	finish_shape(&decoder->shape, ov_pcm_total(file, -1), tags->user_comments, tags->comments);
	return true;
}

struct opus {
	OggOpusFile *file;
};

static OggOpusFile *opus_file(const struct decoder *decoder) {
	return ((struct opus *)decoder->state)->file;
}

static int on_opus_read(void *cursor, unsigned char *bytes, int size) {
	return (int)cursor_read(cursor, bytes, (size_t)size);
}

static int on_opus_seek(void *cursor, opus_int64 offset, int whence) {
	return on_seek(cursor, offset, whence);
}

static opus_int64 on_opus_tell(void *cursor) {
	return cursor_seek(cursor, 0, SEEK_CUR);
}

static size_t opus_read(struct decoder *decoder, float *samples, size_t frames,
			struct fault *fault) {
	(void)fault;
	size_t count = MIN(frames, READ_FRAMES_MAX) * decoder->shape.channels.count;
	int got = op_read_float(opus_file(decoder), samples, (int)count, NULL);
	return (size_t)MAX(got, 0);
}

static bool opus_seek(struct decoder *decoder, uint64_t frame) {
	return op_pcm_seek(opus_file(decoder), (ogg_int64_t)frame) == 0;
}

static void opus_close(struct decoder *decoder) {
	op_free(opus_file(decoder));
}

bool opus_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {opus_read, opus_seek, opus_close, OPUS_PREROLL};
	static const OpusFileCallbacks callbacks = {on_opus_read, on_opus_seek, on_opus_tell};
	if (!decoder_set_codec(decoder, &codec, sizeof(struct opus), fault)) {
		return false;
	}
	int error = 0;
	OggOpusFile *file = op_open_callbacks(&decoder->cursor, &callbacks, NULL, 0, &error);
	((struct opus *)decoder->state)->file = file;
	if (error == OP_EIMPL) {
		return fault_set(
			fault, FAULT_UNSUPPORTED,
			"its Opus channels name no speakers; expected mapping family 0 or 1");
	}
	if (!file) {
		return fault_set(fault, FAULT_CORRUPT, "the Opus header is damaged or cut short");
	}
	for (int link = 1; link < op_link_count(file); link++) {
		if (op_channel_count(file, link) != op_channel_count(file, 0)) {
			return refuse_chain(fault);
		}
	}
	if (!decoder_set_shape(decoder, OPUS_RATE, op_channel_count(file, 0), fault)) {
		return false;
	}
	const OpusTags *tags = op_tags(file, 0);
	finish_shape(&decoder->shape, op_pcm_total(file, -1), tags->user_comments, tags->comments);
	return true;
}
