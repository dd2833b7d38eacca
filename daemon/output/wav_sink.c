#include "output/wav_sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is written as it is in memory");

#include "base/prefault.h"

#define BUFFER_FRAMES (64 * MIX_BLOCK)
#define WAVE_FORMAT_EXTENSIBLE 0xfffe
#define FLOAT_SUBFORMAT "\x03\x00\x00\x00\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71"

struct __attribute__((packed)) chunk_head {
	char name[4] NONSTRING;
	uint32_t size;
};

struct __attribute__((packed)) header {
	struct chunk_head riff;
	char wave[4] NONSTRING;
	// In a plain WAV this is a JUNK chunk, which keeps the place (EBU Tech 3306).
	struct chunk_head ds64;
	struct __attribute__((packed)) {
		uint64_t riff_size, data_size, frames;
		uint32_t table_length;
	} sizes;
	struct chunk_head fmt;
	struct __attribute__((packed)) {
		uint16_t tag, channels;
		uint32_t rate, bytes_per_second;
		uint16_t frame_bytes, bits, extension_size, valid_bits;
		uint32_t channel_mask;
		char subformat[16] NONSTRING;
	} format;
	struct chunk_head fact;
	uint32_t frames;
	struct chunk_head data;
};

#define EXTENSION_SIZE 22

struct wav_sink {
	int fd;
	atomic_int error;
	unsigned rate;
	speaker_set speakers;
	unsigned channel_count;
	_Atomic packed_wiring wiring;
	uint64_t skip_frames;
	uint64_t flushed_frame; // of the clock: where the buffer begins
	unsigned buffered_frames;
	bool buffer_sounds;
	float buffer[BUFFER_FRAMES * CHANNELS_MAX];
	char path[];
};

static unsigned frame_bytes(const struct wav_sink *sink) {
	return sink->channel_count * sizeof(float);
}

static off_t offset_of_frame(const struct wav_sink *sink, uint64_t frame) {
	return (off_t)(sizeof(struct header) + frame * frame_bytes(sink));
}

static struct header make_header(const struct wav_sink *sink, uint64_t frames) {
	uint64_t data_size = frames * frame_bytes(sink);
	uint64_t riff_size = sizeof(struct header) - sizeof(struct chunk_head) + data_size;
	struct header header = {
		.riff = {"RIFF", riff_size},
		.wave = "WAVE",
		.ds64 = {"JUNK", sizeof(header.sizes)},
		.fmt = {"fmt ", sizeof(header.format)},
		.format.tag = WAVE_FORMAT_EXTENSIBLE,
		.format.channels = sink->channel_count,
		.format.rate = sink->rate,
		.format.bytes_per_second = sink->rate * frame_bytes(sink),
		.format.frame_bytes = frame_bytes(sink),
		.format.bits = 32,
		.format.extension_size = EXTENSION_SIZE,
		.format.valid_bits = 32,
		.format.channel_mask = speakers_wave_mask(sink->speakers),
		.format.subformat = FLOAT_SUBFORMAT,
		.fact = {"fact", sizeof(header.frames)},
		.frames = frames,
		.data = {"data", data_size},
	};
	if (riff_size >= UINT32_MAX) {
		header.riff = (struct chunk_head){"RF64", UINT32_MAX};
		header.ds64 = (struct chunk_head){"ds64", sizeof(header.sizes)};
		header.sizes.riff_size = riff_size;
		header.sizes.data_size = data_size;
		header.sizes.frames = frames;
		header.frames = header.data.size = UINT32_MAX;
	}
	return header;
}

// Keeps the first error.
static bool succeeded(struct wav_sink *sink, ssize_t result) {
	if (result < 0 && !sink->error) {
		sink->error = errno;
	}
	return result >= 0;
}

static bool write_at(struct wav_sink *sink, const void *bytes, size_t size, off_t offset) {
	for (size_t done = 0; done < size;) {
		ssize_t count = pwrite(sink->fd, (const char *)bytes + done, size - done,
				       offset + (off_t)done);
		if (!succeeded(sink, count)) {
			return false;
		}
		done += count;
	}
	return true;
}

static bool write_header(struct wav_sink *sink, uint64_t frames) {
	struct header header = make_header(sink, frames);
	return write_at(sink, &header, sizeof(header), 0);
}

// How many frames the file has before this frame of the clock.
static uint64_t frames_before(const struct wav_sink *sink, uint64_t clock_frame) {
	return clock_frame > sink->skip_frames ? clock_frame - sink->skip_frames : 0;
}

static bool write_buffer(struct wav_sink *sink) {
	uint64_t first = frames_before(sink, sink->flushed_frame);
	uint64_t kept = frames_before(sink, sink->flushed_frame + sink->buffered_frames) - first;
	const float *samples = sink->buffer + (sink->buffered_frames - kept) * sink->channel_count;
	return write_at(sink, samples, kept * frame_bytes(sink), offset_of_frame(sink, first));
}

static void flush(struct wav_sink *sink) {
	if (!sink->error && (!sink->buffer_sounds || write_buffer(sink))) {
		sink->flushed_frame += sink->buffered_frames;
	}
	// So that the file of a daemon that is killed opens.
	if (!sink->error && sink->buffer_sounds) {
		write_header(sink, frames_before(sink, sink->flushed_frame));
	}
	if (sink->buffer_sounds) {
		memset(sink->buffer, 0, sink->buffered_frames * frame_bytes(sink));
	}
	sink->buffered_frames = 0;
	sink->buffer_sounds = false;
}

void wav_sink_write(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	static const uint32_t silence[MIX_BLOCK];
	struct wav_sink *sink = context;
	unsigned count = sink->channel_count;
	float *out = sink->buffer + sink->buffered_frames * count;
	packed_wiring wiring = sink->wiring;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		const float *plane = planes[speaker];
		unsigned channel = wiring_channel(wiring, speaker);
		if (channel >= count ||
		    memcmp(silence, (const void *)plane, sizeof(silence)) == 0) {
			continue;
		}
		for (unsigned frame = 0; frame < MIX_BLOCK; frame++) {
			out[frame * count + channel] = plane[frame];
		}
		sink->buffer_sounds = true;
	}
	sink->buffered_frames += MIX_BLOCK;
	if (sink->buffered_frames == BUFFER_FRAMES) {
		flush(sink);
	}
}

void wav_sink_wire(struct wav_sink *sink, packed_wiring wiring) {
	sink->wiring = wiring;
}

void wav_sink_pass(struct wav_sink *sink, uint64_t frames) {
	flush(sink);
	sink->flushed_frame += sink->error ? 0 : frames;
}

bool wav_sink_check(const struct wav_sink *sink, struct fault *fault) {
	return !sink->error || fault_from_errno(fault, sink->error, sink->path);
}

struct wav_sink *wav_sink_open(const struct output_config *config, struct fault *fault) {
	const char *path = config->path;
	size_t path_size = strlen(path) + 1;
	struct wav_sink *sink = prefault_calloc(1, sizeof(*sink) + path_size);
	if (!sink) {
		fault_no_memory(fault);
		return NULL;
	}
	memcpy(sink->path, path, path_size);
	sink->rate = config->rate;
	sink->speakers = config->speakers;
	sink->skip_frames = config->skip_frames;
	struct wiring wiring = wiring_of_speakers(config->speakers);
	sink->channel_count = wiring.count;
	sink->wiring = wiring_pack(&wiring);

	// Without O_NONBLOCK, a named pipe would hang here instead of failing.
	sink->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
	if (succeeded(sink, sink->fd) && !write_header(sink, 0)) {
		close(sink->fd);
	}
	if (!wav_sink_check(sink, fault)) {
		free(sink);
		return NULL;
	}
	return sink;
}

bool wav_sink_close(struct wav_sink *sink, uint64_t end_frame, struct fault *fault) {
	flush(sink);
	uint64_t frames = frames_before(
		sink, end_frame < sink->flushed_frame ? end_frame : sink->flushed_frame);
	succeeded(sink, ftruncate(sink->fd, offset_of_frame(sink, frames)));
	write_header(sink, frames);
	succeeded(sink, close(sink->fd));
	bool complete = wav_sink_check(sink, fault);
	free(sink);
	return complete;
}
