#include "output/flac_sink.h"

#include <FLAC/metadata.h>
#include <FLAC/stream_encoder.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "mixer/values/channel_gains.h"

#define BITS 24
#define FULL_SCALE (1 << (BITS - 1))

struct flac_sink {
	FLAC__StreamEncoder *encoder;
	FLAC__StreamMetadata *tags;
	int fd;
	atomic_int error;
	speaker_set speakers;
	char path[];
};

// Keeps the first error.
static bool fail(struct flac_sink *sink, int error) {
	if (!sink->error) {
		sink->error = error;
	}
	return false;
}

static FLAC__StreamEncoderWriteStatus on_write(const FLAC__StreamEncoder *encoder,
					       const FLAC__byte *bytes, size_t size,
					       uint32_t frames, uint32_t number, void *context) {
	(void)encoder, (void)frames, (void)number;
	struct flac_sink *sink = context;
	for (size_t done = 0; done < size;) {
		ssize_t count = write(sink->fd, bytes + done, size - done);
		if (count < 0) {
			fail(sink, errno);
			return FLAC__STREAM_ENCODER_WRITE_STATUS_FATAL_ERROR;
		}
		done += count;
	}
	return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

static FLAC__StreamEncoderSeekStatus on_seek(const FLAC__StreamEncoder *encoder,
					     FLAC__uint64 offset, void *context) {
	(void)encoder;
	const struct flac_sink *sink = context;
	return lseek(sink->fd, (off_t)offset, SEEK_SET) < 0
		       ? FLAC__STREAM_ENCODER_SEEK_STATUS_UNSUPPORTED
		       : FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
}

static FLAC__StreamEncoderTellStatus on_tell(const FLAC__StreamEncoder *encoder,
					     FLAC__uint64 *offset, void *context) {
	(void)encoder;
	const struct flac_sink *sink = context;
	off_t place = lseek(sink->fd, 0, SEEK_CUR);
	*offset = place;
	return place < 0 ? FLAC__STREAM_ENCODER_TELL_STATUS_UNSUPPORTED
			 : FLAC__STREAM_ENCODER_TELL_STATUS_OK;
}

// FLAC has one order for each count of channels. This tag names any other.
static bool make_tags(struct flac_sink *sink) {
	char text[64];
	int length = snprintf(text, sizeof(text), "WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x%X",
			      speakers_wave_mask(sink->speakers));
	FLAC__StreamMetadata_VorbisComment_Entry entry = {length, (FLAC__byte *)text};
	sink->tags = FLAC__metadata_object_new(FLAC__METADATA_TYPE_VORBIS_COMMENT);
	return sink->tags &&
	       FLAC__metadata_object_vorbiscomment_append_comment(sink->tags, entry, true);
}

static bool start_encoder(struct flac_sink *sink, unsigned rate) {
	FLAC__StreamEncoder *encoder = sink->encoder = FLAC__stream_encoder_new();
	if (!encoder || !make_tags(sink) ||
	    !FLAC__stream_encoder_set_metadata(encoder, &sink->tags, 1)) {
		return fail(sink, ENOMEM);
	}
	FLAC__stream_encoder_set_channels(encoder, __builtin_popcount(sink->speakers));
	FLAC__stream_encoder_set_bits_per_sample(encoder, BITS);
	FLAC__stream_encoder_set_sample_rate(encoder, rate);
	FLAC__stream_encoder_set_streamable_subset(encoder, false); // which refuses odd rates
	return FLAC__stream_encoder_init_stream(encoder, on_write, on_seek, on_tell, NULL, sink) ==
		       FLAC__STREAM_ENCODER_INIT_STATUS_OK ||
	       fail(sink, ENOMEM);
}

struct flac_sink *flac_sink_open(const struct output_config *config, struct fault *fault) {
	size_t path_size = strlen(config->path) + 1;
	struct flac_sink *sink = calloc(1, sizeof(*sink) + path_size);
	if (!sink) {
		fault_no_memory(fault);
		return NULL;
	}
	memcpy(sink->path, config->path, path_size);
	sink->speakers = config->speakers;
	// Without O_NONBLOCK, a named pipe would hang here instead of failing.
	sink->fd = open(sink->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
	if (sink->fd < 0 ? fail(sink, errno) : start_encoder(sink, config->rate)) {
		return sink;
	}
	flac_sink_close(sink, fault);
	return NULL;
}

bool flac_sink_close(struct flac_sink *sink, struct fault *fault) {
	if (sink->encoder) {
		if (!FLAC__stream_encoder_finish(sink->encoder)) {
			fail(sink, EIO);
		}
		FLAC__stream_encoder_delete(sink->encoder);
	}
	if (sink->tags) {
		FLAC__metadata_object_delete(sink->tags);
	}
	if (sink->fd >= 0 && close(sink->fd) != 0) {
		fail(sink, errno);
	}
	bool complete = flac_sink_check(sink, fault);
	free(sink);
	return complete;
}

static void encode(struct flac_sink *sink, const FLAC__int32 *samples, unsigned frames) {
	if (!sink->error &&
	    !FLAC__stream_encoder_process_interleaved(sink->encoder, samples, frames)) {
		fail(sink, EIO);
	}
}

void flac_sink_write(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	struct flac_sink *sink = context;
	FLAC__int32 samples[MIX_BLOCK * SPEAKER_COUNT], *next = samples;
	for (unsigned frame = 0; frame < MIX_BLOCK; frame++) {
		for_each_bit(speaker, sink->speakers) {
			long sample = lrintf(planes[speaker][frame] * FULL_SCALE);
			*next++ = (FLAC__int32)MAX(MIN(sample, FULL_SCALE - 1), -FULL_SCALE);
		}
	}
	encode(sink, samples, MIX_BLOCK);
}

void flac_sink_pass(struct flac_sink *sink, uint64_t frames) {
	static const FLAC__int32 silence[MIX_BLOCK * SPEAKER_COUNT];
	for (; frames > 0 && !sink->error; frames -= MIN(frames, MIX_BLOCK)) {
		encode(sink, silence, MIN(frames, MIX_BLOCK));
	}
}

bool flac_sink_check(const struct flac_sink *sink, struct fault *fault) {
	return !sink->error || fault_from_errno(fault, sink->error, sink->path);
}
