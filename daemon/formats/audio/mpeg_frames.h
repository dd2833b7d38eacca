// Finds the frames of MPEG audio, layers I to III, among tags and junk.
#ifndef FFSND_MPEG_FRAMES_H
#define FFSND_MPEG_FRAMES_H

#include "formats/input_stream.h"

#define MPEG_HEADER_SIZE 4
#define MPEG_FRAME_SIZE_MAX 4096

struct mpeg_frame {
	uint64_t offset;
	unsigned size; // as its header says; the file may end sooner
	unsigned layer, rate, channels, samples;
	bool is_version_1;
	unsigned free_size; // without padding, if the header gives no bit rate; else 0
};

// The first frame, in the first MiB.
bool mpeg_find_first(struct input_stream *stream, struct mpeg_frame *frame);
// Moves `frame` on to the next, which may lie after junk and have another format.
bool mpeg_find_next(struct input_stream *stream, struct mpeg_frame *frame);
bool mpeg_same_format(const struct mpeg_frame *a, const struct mpeg_frame *b);

// What an encoder says in a first frame that holds no audio: Xing's, LAME's or Fraunhofer's header.
struct mpeg_summary {
	uint32_t frames, bytes; // 0 if not given; the count leaves this frame out
	bool has_gaps;
	unsigned delay, padding; // samples that the encoder added at each end
};

// False if the frame is audio.
bool mpeg_read_summary(struct input_stream *stream, const struct mpeg_frame *frame,
		       struct mpeg_summary *summary);

#endif
