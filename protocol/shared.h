// The memory that the daemon shares with a local libffsnd, laid out alike for 32- and 64-bit
// programs. It is private to the two: `share` in hello names the version that the library knows,
// and a daemon that lacks that version shares nothing.
//
// The status table is sealed, so that only the daemon can write it. The control thread adds an
// entry for each start and removes it after the ending; between the two the mixer writes it.
#ifndef FFSND_SHARED_H
#define FFSND_SHARED_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SHARED_VERSION 1
#define SHARED_BUCKETS 4096
#define SHARED_ENTRIES 32768
#define SHARED_RECEIPTS 128
#define SHARED_ENDLESS UINT32_MAX
// A voice's key is its id.
#define SHARED_MUSIC_KEY(channel) ((UINT64_C(1) << 32) + (channel))

enum shared_state {
	SHARED_ENDED,
	SHARED_WAITING,
	SHARED_PLAYING,
	SHARED_PAUSED,
	SHARED_VIRTUAL,
	SHARED_DONE, // music that has reached its end
};

// A voice or a track, with its position as a function of the clock. So a sound that plays on
// steadily need not be written again. Positions are frames of a voice, or milliseconds of music.
struct shared_status {
	alignas(8) int64_t frame; // of the clock
	double position;          // on that frame
	double step;              // for each frame of the clock
	int64_t since;            // the frame of its last start, seek or resume
	double origin;            // the position then
	double loop_start, loop_end, end;
	uint32_t loops, origin_loops, loops_left;
	uint32_t rate; // positions in a second
	uint32_t state;
	int32_t slot;
	float gain;     // of music
	uint32_t track; // likewise
};

#define SHARED_STATUS_WORDS (sizeof(struct shared_status) / sizeof(uint64_t))

struct shared_entry {
	_Atomic uint32_t next;    // in its bucket, newest first; 0 ends the chain
	_Atomic uint32_t version; // odd while `status` is being written
	alignas(8) _Atomic uint64_t key;
	_Atomic uint64_t message;  // the number of the one that started it, on its connection
	_Atomic uint64_t is_timed; // it waits for a frame or a cue, so what it replaces plays on
	_Atomic uint64_t status[SHARED_STATUS_WORDS];
};

// How many of a connection's messages the table reflects.
struct shared_receipt {
	alignas(8) _Atomic uint64_t voices;
	_Atomic uint64_t music; // stops short of a start or a seek that is still opening its file
	_Atomic uint64_t moves; // only while nothing of them still waits; see protocol/moves.h
};

struct shared_table {
	alignas(64) _Atomic int64_t clock;
	_Atomic int64_t origin_ns;    // when frame 0 would have been heard, on CLOCK_MONOTONIC
	_Atomic int64_t published_ns; // for a reader that has another clock
	alignas(64) _Atomic uint32_t reuses; // of entries; a walk that saw it change is void
	_Atomic uint32_t unlisted;           // starts for which there was no entry
	alignas(64) struct shared_receipt receipts[SHARED_RECEIPTS];
	_Atomic uint32_t buckets[SHARED_BUCKETS];
	struct shared_entry entries[SHARED_ENTRIES]; // from 1
};

_Static_assert(sizeof(struct shared_entry) == 128 && sizeof(struct shared_status) == 96 &&
		       sizeof(struct shared_table) == 4213888,
	       "a change of layout needs a new SHARED_VERSION");

// With this `origin_ns`, all that has been mixed has been heard.
#define SHARED_LONG_AGO (INT64_MIN / 2)

static inline uint32_t shared_bucket(uint64_t key) {
	return (uint32_t)(key + (key >> 32) * (SHARED_BUCKETS / 2)) % SHARED_BUCKETS;
}

static inline void shared_write(struct shared_entry *entry, const struct shared_status *status) {
	uint64_t words[SHARED_STATUS_WORDS];
	memcpy(words, status, sizeof(words));
	uint32_t version = atomic_load_explicit(&entry->version, memory_order_relaxed) | 1;
	atomic_store_explicit(&entry->version, version, memory_order_relaxed);
	for (size_t i = 0; i < SHARED_STATUS_WORDS; i++) {
		atomic_store_explicit(&entry->status[i], words[i], memory_order_release);
	}
	atomic_store_explicit(&entry->version, version + 1, memory_order_release);
}

// False if it was being written.
static inline bool shared_read(const struct shared_entry *entry, struct shared_status *status) {
	uint32_t version = entry->version;
	for (size_t i = 0; i < SHARED_STATUS_WORDS; i++) {
		uint64_t word = entry->status[i];
		memcpy((char *)status + i * sizeof(word), &word, sizeof(word));
	}
	return version % 2 == 0 && version == entry->version;
}

static inline int64_t shared_heard_frame(int64_t clock, int64_t origin_ns, int64_t time_ns,
					 double frames_per_ns) {
	double frame = ((double)time_ns - (double)origin_ns) * frames_per_ns;
	return frame >= (double)clock ? clock : frame > 0 ? (int64_t)frame : 0;
}

// A position that a sum has left a hair short of a whole frame is on that frame.
static inline int64_t shared_whole_frame(double position) {
	return (int64_t)(position + 0x1p-20);
}

struct shared_position {
	double position;
	uint32_t loops;
};

// Whole passes through a loop that `distance` reaches into, up to `limit`.
static inline int64_t shared_passes(double distance, double length, uint32_t limit) {
	double most = limit == SHARED_ENDLESS ? 0x1p52 : limit, passes = distance / length + 1;
	return (int64_t)(passes < most ? passes : most);
}

static inline struct shared_position shared_position_at(const struct shared_status *status,
							int64_t frame) {
	if (frame < status->since) {
		return (struct shared_position){status->origin, status->origin_loops};
	}
	double position = status->position + (double)(frame - status->frame) * status->step;
	double length = status->loop_end - status->loop_start;
	int64_t passes = 0;
	if (length > 0 && position >= status->loop_end) {
		passes = shared_passes(position - status->loop_end, length, status->loops_left);
	} else if (length > 0 && position < status->loop_start) {
		uint32_t done = status->loops - status->origin_loops;
		passes = -shared_passes(status->loop_start - position - 0x1p-20, length, done);
	}
	position -= (double)passes * length;
	uint32_t loops = status->loops + (uint32_t)passes;
	if (loops == status->origin_loops && position < status->origin) {
		position = status->origin;
	}
	return (struct shared_position){position < status->end ? position : status->end, loops};
}

#endif
