// The model: everything that the game has in the daemon is an object, made of the call that
// created it with the last value of each parameter merged in.
#ifndef FFSND_OBJECTS_H
#define FFSND_OBJECTS_H

#include "client-lib/base/events.h"
#include "client-lib/base/transport.h"
#include "client-lib/restore/rules.h"
#include "client-lib/restore/table.h"

#define MUSIC_CHANNELS 2
#define NO_STEM (-1)
#define NO_SLOT (-1)

// The daemon's clock, as an estimate from the monotonic one.
struct daemon_clock {
	int64_t epoch_ns; // when it was 0
	int64_t rate;
};

struct kept_call {
	struct kept_call *next;
	enum method method;
	int64_t stem;
	struct fields params;
	struct ramp *ramps;
};

// A track or a voice is at `position_ms` at `time_ns`, and moves at `speed` from then on.
struct playhead {
	double position_ms, speed;
	int64_t time_ns;
	double lag_ms;       // how far behind that the daemon plays it, since a restore
	unsigned lag_checks; // reports that are yet to measure the lag
	bool is_behind;      // it was slow to open, and is to be sought
	bool is_catching_up; // that seek has been sent
	bool is_unknown;     // it was resumed, and has not been reported
};

// See contents.h.
struct contents {
	bool is_queue;
	uint8_t silence;
	int64_t rate;
	size_t frame_size;
	int64_t first, end;    // frames
	struct buffer samples; // from `first` on
	struct buffer lengths; // of a queue's buffers in frames, each a uint32_t
};

struct object {
	struct item item; // its key is the values of its rule's `name_keys`, packed
	enum kind kind;
	// The creating call. A setter whose parameters it does not take is chained after it.
	struct kept_call call;
	size_t size; // of the creating call as it was made
	enum suspicion suspicion;
	struct contents *contents; // of a rewritable sound or a queue

	uint64_t serial;            // counts up in the order of creation
	int64_t at;                 // the frame that it waits for, NEVER for a cue, else 0
	struct list waiting, queue; // while it waits

	enum ffsnd_reason reason; // why a voice or a track is ending
	int64_t slot;             // of a voice, if the library knows
	int64_t track;            // a track's id, if the library knows
	bool was_reset;           // so its ending leaves no resume point
	bool has_place; // a voice that is restored where its playhead is, and not from the top
	struct playhead playhead;
	struct ffsnd_optional_int song, resume_key;
};

struct restore_state {
	struct events *events;
	bool offline;
	struct daemon_clock clock;
	int64_t restored_ns; // the time that the last restore was worked out for

	struct table objects[KIND_COUNT];
	struct table ending[KIND_COUNT]; // stopped or replaced, with the daemon's event yet to come
	struct list waiting;             // the objects that have an `at`, from the oldest
	struct list queue;               // the same, from the first to fall due
	uint64_t serial;
	size_t size;
	int64_t last_channel;

	struct table loops;    // see loops.h
	struct buffer unasked; // the parameters of each sound.info that is yet to be sent
	struct buffer name, scratch;
};

// Where the library's own calls go.
struct call_sink {
	void (*send)(void *user, const struct call *call);
	void *user;
};

int64_t clock_time_of(struct daemon_clock clock, int64_t frame);
int64_t clock_frame_at(struct daemon_clock clock, int64_t time_ns);

// Each of these names lasts until the next is made.
struct ffsnd_value name_of_call(struct restore_state *state, const struct call *call);
struct ffsnd_value name_of_number(struct restore_state *state, int64_t number);
struct ffsnd_value name_of_text(struct restore_state *state, struct ffsnd_value bytes);

// Whether that many more bytes may be kept.
bool objects_have_room(const struct restore_state *state, size_t size);
void objects_report_no_room(struct restore_state *state, const struct call *call);
// Its parameters are empty. If there is no room, it reports an error and gives NULL.
struct object *object_add(struct restore_state *state, enum kind kind, struct ffsnd_value name,
			  const struct call *call);
// Takes it out of `table`, and leaves it empty for the caller to free or to keep elsewhere.
void object_detach(struct restore_state *state, struct table *table, struct object *object);
// `object` may be NULL.
void object_delete(struct restore_state *state, struct object *object);
void objects_clear(struct restore_state *state, struct table *table);

// Makes it wait for a frame, or with 0 wait no longer.
void object_wait(struct restore_state *state, struct object *object, int64_t at);
// Merges a setter's parameters in, and follows their ramps.
void object_set(struct object *object, const struct call *call);
// Treats a fade-in as a ramp of the gain from 0.
void object_fade_in(struct object *object, int64_t time_ns);
// A parameter's last value, or none. `object` may be NULL.
struct ffsnd_value object_get(const struct object *object, const char *key);

static inline struct object *object_find(struct restore_state *state, enum kind kind,
					 struct ffsnd_value name) {
	return table_find(&state->objects[kind], name);
}

// A voice's id, or a track's channel.
static inline int64_t object_number(const struct object *object) {
	return ffsnd_value_int(object->item.key);
}

#endif
