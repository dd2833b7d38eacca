// What the library knows of the game's voices and music without asking.
//
// The daemon's status table has the truth, once its receipt covers the last call that changed a
// play. Until then, and where there is no table, the answer is an estimate from that call.
// Without a table, the daemon is asked now and then about the voices that the game peeks at.
#ifndef FFSND_PLAYS_H
#define FFSND_PLAYS_H

#include "client-lib/peek/sounds.h"
#include "protocol/shared.h"

#define PLAY_CHANNELS 2
#define PLAY_PATHS 4
#define MS_PER_SECOND 1000
#define QUESTION_INTERVAL_NS (50 * NS_PER_MS)

struct play {
	uint64_t key;     // as in the status table
	uint64_t message; // the last that changed its state or its position
	uint32_t count;   // of plays under this id whose ending is yet to come
	uint32_t batch;   // the one that it was started in

	bool is_over, is_done; // the second for music that has reached its end
	bool is_paused, bus_is_paused, is_virtual;
	bool is_watched; // peeked since the daemon was last asked about it
	bool in_ms;      // `position` is, for want of the sound's rate
	struct ffsnd_optional_bool loop;
	uint32_t passes; // 0 is endless
	float pitch;
	int32_t slot;
	uint64_t sound, group, bus;

	// Where it was at `time_ns`, which is in the future for a start that is scheduled.
	double position;
	int64_t time_ns;
	int64_t still_until_ns; // the estimate was ahead, and lets the sound catch up
	uint32_t rate;          // 0 until the daemon has told
	uint32_t loops;
	int64_t since; // of the status that `position` came from; -1 if from a call
};

struct channel {
	struct play play;
	float gain;
	uint64_t gain_message;
	int64_t track;
	int64_t next_track; // that waits to replace it, until that ends; or 0
	uint64_t start_message;
	uint32_t awaited; // the id of its last start or seek, until that is answered
	bool is_stopped;  // by the game, since its last start
};

struct bus_state {
	uint64_t name, parent;
	bool is_paused;
};

struct plays {
	struct id_table voices, sounds, buses;
	struct channel channels[PLAY_CHANNELS];
	int last_channel;
	struct {
		uint64_t message;
		struct buffer text;
	} paths[PLAY_PATHS]; // of the latest starts of music
	unsigned path_count;
	uint32_t batch_count, open_batch;

	// The clock that estimates run on. A manual one moves only when the daemon says so.
	bool is_manual;
	int64_t manual_ns;
	double frames_per_ns;

	const struct shared_table *table; // NULL if there is none
	const struct shared_receipt *receipt;
	int64_t heard;          // the frame last given, since it must not go back
	bool has_foreign_clock; // now_ns() is not the daemon's CLOCK_MONOTONIC
	int64_t offset_ns, offset_taken_ns;
};

struct reading {
	enum shared_state state;
	double position;
	uint32_t rate; // 0 if it is unknown
	bool in_ms;
	uint32_t loops;
	uint64_t message; // that started it, if the table tells; then also:
	float gain;
	uint32_t track;
};

// False for want of memory.
bool plays_init(struct plays *plays);
void plays_finish(struct plays *plays);

// `table` may be NULL. Nothing of the last daemon's counts any longer.
void plays_connect(struct plays *plays, struct ffsnd_value hello, const struct shared_table *table,
		   bool has_foreign_clock);
// The table is still mapped, and is not used again.
void plays_disconnect(struct plays *plays);
int64_t plays_time_ns(const struct plays *plays);
// How much has been mixed and not yet heard; 0 without a table.
int64_t plays_mixed_ahead_ns(struct plays *plays);
// Of the daemon's clock. It needs the table.
int64_t plays_heard_frame(struct plays *plays);

// `play` is NULL for a voice that this handle knows nothing of.
struct reading plays_read(struct plays *plays, uint64_t key, struct play *play);
// Brings its position up to the present, before a change.
void play_catch_up(struct plays *plays, struct play *play);
// Takes an answer to voice.status that is newer than the last call about it.
void play_correct(struct plays *plays, struct play *play, struct ffsnd_value status);

#endif
