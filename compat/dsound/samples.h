// A buffer's memory, which its duplicates share, and the daemon's copy of it. A game may write at
// any time, so what has to be sent is found by comparing checksums. The caller holds the lock.
#ifndef FFSND_DSOUND_SAMPLES_H
#define FFSND_DSOUND_SAMPLES_H

#include "common/list.h"
#include "compat/dsound/wave_format.h"

struct samples {
	struct wave_format format;
	uint8_t *bytes;
	DWORD size, frames;
	char name[24];   // of the daemon's sound
	bool is_created; // the daemon has been told of it

	unsigned users;
	uint32_t *checksums; // of each block, as last sent
	struct list backlog; // linked while there is something that the library had no room for
	DWORD next_block;    // of the backlog
};

// Silent, and `size` is rounded up to whole frames. NULL for want of memory.
struct samples *samples_create(const struct wave_format *format, DWORD size);
struct samples *samples_share(struct samples *samples);
void samples_release(struct samples *samples);

// Sends what has changed among these frames, which may wrap. False if some of it has to wait.
bool samples_send(struct samples *samples, DWORD first, DWORD count);
// Goes on with what had to wait. False if some still does.
bool samples_send_backlog(void);

#endif
