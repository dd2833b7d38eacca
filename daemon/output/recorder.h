// Records the main output to a WAV or FLAC file. The audio thread only queues blocks, and a thread
// of the recorder's own writes them.
#ifndef FFSND_RECORDER_H
#define FFSND_RECORDER_H

#include "common/fault.h"
#include "mixer/values/params.h"

struct recorder_config {
	const char *path; // its ending decides the format
	unsigned rate;
	speaker_set speakers; // those of a later device are folded onto these
	bool manual_clock;    // there is no audio thread, so blocks are written as they come
};

struct recorder;

// These two block on the disk. After a failure, what came before it is still a valid file.
struct recorder *recorder_open(const struct recorder_config *config, struct fault *fault);
bool recorder_close(struct recorder *recorder, struct fault *fault);

// The frames of the clock that the file starts and ends on. No block may be put before the first
// call or after the second.
void recorder_begin(struct recorder *recorder, uint64_t frame);
void recorder_end(struct recorder *recorder, uint64_t frame);
// Safe on the audio thread. Blocks that are left out are silent.
void recorder_put(struct recorder *recorder, uint64_t frame,
		  const float planes[SPEAKER_COUNT][MIX_BLOCK]);

const char *recorder_path(const struct recorder *recorder);
// From its beginning to its end, or to the last block put.
uint64_t recorder_frames(const struct recorder *recorder);
// Frames that are silent in the file because the disk was too slow.
uint64_t recorder_lost_frames(const struct recorder *recorder);
// False once a write has failed.
bool recorder_check(const struct recorder *recorder, struct fault *fault);

#endif
