// MP3, through libmpg123. libsndfile wraps the same library, but guesses at a missing length and
// lets it print.
#include <mpg123.h>
#include <stdio.h>

#include "formats/audio/codec.h"

// A frame borrows bits from those before it, from many of them at the lowest bit rates.
#define PREROLL (32 * 1152)

struct mp3 {
	mpg123_handle *handle;
};

static mpg123_handle *handle_of(const struct decoder *decoder) {
	return ((struct mp3 *)decoder->state)->handle;
}

static ssize_t on_read(void *cursor, void *bytes, size_t size) {
	return (ssize_t)cursor_read(cursor, bytes, size);
}

static off_t on_seek(void *cursor, off_t offset, int whence) {
	return cursor_seek(cursor, offset, whence);
}

static size_t mp3_read(struct decoder *decoder, float *samples, size_t frames,
		       struct fault *fault) {
	(void)fault;
	size_t frame_size = decoder->shape.channels.count * sizeof(float), size = 0;
	mpg123_read(handle_of(decoder), samples, frames * frame_size, &size);
	return size / frame_size;
}

static bool mp3_seek(struct decoder *decoder, uint64_t frame) {
	return mpg123_seek(handle_of(decoder), (off_t)frame, SEEK_SET) == (off_t)frame;
}

static void mp3_close(struct decoder *decoder) {
	mpg123_delete(handle_of(decoder));
}

// From the encoder's header; without one, by walking the frames. The library would make a guess
// from the size of the file, if it knew that.
static off_t measure(mpg123_handle *handle, uint64_t file_size) {
	mpg123_set_filesize(handle, -1);
	off_t frames = mpg123_length(handle);
	mpg123_set_filesize(handle, (off_t)file_size);
	return frames <= 0 && mpg123_scan(handle) == MPG123_OK ? mpg123_length(handle) : frames;
}

bool mp3_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {mp3_read, mp3_seek, mp3_close, PREROLL};
	if (!decoder_set_codec(decoder, &codec, sizeof(struct mp3), fault)) {
		return false;
	}
	mpg123_handle *handle = mpg123_new(NULL, NULL);
	((struct mp3 *)decoder->state)->handle = handle;
	if (!handle) {
		return fault_no_memory(fault);
	}
	// A change of format ends the file, so the first one holds throughout.
	mpg123_param(handle, MPG123_ADD_FLAGS,
		     MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_GAPLESS | MPG123_SKIP_ID3V2 |
			     MPG123_NO_FRANKENSTEIN,
		     0);
	long rate = 0;
	int channels = 0, encoding = 0;
	off_t frames = 0;
	if (mpg123_replace_reader_handle(handle, on_read, on_seek, NULL) == MPG123_OK &&
	    mpg123_open_handle(handle, &decoder->cursor) == MPG123_OK &&
	    mpg123_getformat(handle, &rate, &channels, &encoding) == MPG123_OK &&
	    encoding == MPG123_ENC_FLOAT_32) {
		frames = measure(handle, decoder->cursor.input.size);
	}
	if (frames <= 0) {
		return fault_set(fault, FAULT_CORRUPT,
				 "begins as an MP3 does, but has no MP3 frames");
	}
	decoder->shape.frames = (uint64_t)frames;
	return decoder_set_shape(decoder, rate, channels, fault);
}
