// What the game has set up in the daemon, kept so that a new daemon can be given it again.
#ifndef FFSND_RECORD_H
#define FFSND_RECORD_H

#include "client-lib/src/call.h"
#include "client-lib/src/events.h"
#include "client-lib/src/table.h"

#define MUSIC_CHANNELS 2
#define MUSIC_STEMS 8

// Each is a table of settings, restored in this order.
enum shelf {
	SHELF_TOPICS,
	SHELF_GROUPS,
	SHELF_LISTENER,
	SHELF_BUSES,
	SHELF_DUCKS,
	SHELF_REVERBS,
	SHELF_BANKS,
	SHELF_FF8,
	SHELF_FF8_MASTER,
	SHELF_SOUNDS,
	SHELF_COUNT,
};

struct track {
	enum method method; // what starts it again; METHOD_OTHER if nothing should
	struct fields start, changes;
	struct ffsnd_optional_float stem_gains[MUSIC_STEMS];
	struct ffsnd_optional_int ff8_volume; // the channel's, which outlasts its songs
	int64_t song;
	unsigned endings_due; // its own, and those of the tracks that it replaced
	unsigned crashes;
	bool cued;    // it waits for a point in other music, and has not yet been heard of
	bool crosses; // it was started by a crossfade
	bool behind;  // it was slow to open when it was restored

	// It is at `position_ms` at `time_ns`, and moves at `speed` from then on.
	double position_ms, speed;
	int64_t time_ns;
};

struct record {
	struct events *events;
	bool offline;
	int64_t epoch_ns; // when the daemon's clock was 0
	int64_t rate;

	struct table shelves[SHELF_COUNT];
	size_t shelved_bytes;
	struct table loops; // which sounds have a loop of their own
	bool loops_unasked;
	struct table voices;
	struct track tracks[MUSIC_CHANNELS];
	int last_channel;
	int64_t restored_ns; // the time that the restored tracks were positioned for

	struct buffer scratch;
};

void record_init(struct record *record, struct events *events);
void record_finish(struct record *record);

// Takes in a call that succeeded, or that there was no daemon to refuse.
void record_note(struct record *record, const struct call *call);
// Ends the voices that will not come back: those that do not loop, or with `all` every sound.
void record_go_offline(struct record *record, bool all);
// Empties the record into calls, which fill it again as they succeed.
void record_restore(struct record *record, const struct outlet *outlet);

// Learns from an event of that frame, sent between these two times, how the daemon's clock runs.
void record_see_frame(struct record *record, int64_t frame, int64_t earliest_ns, int64_t latest_ns);
int64_t record_frame_time(const struct record *record, int64_t frame);

// The rest is for the parts of the record: record_setup.c, record_loops.c, and so on.

// When the call takes effect, with its `at` counted.
int64_t record_due_time(const struct record *record, const struct call *call);
// Begins the parameters of a call of the library's own.
struct container record_begin(struct record *record);
// Adds an `at` if that time is yet to come.
void record_put_time(const struct record *record, struct container *params, int64_t time_ns);
void record_send(struct record *record, const struct outlet *outlet, struct call call);

void setup_note(struct record *record, const struct call *call);
// NULL if it was never set.
const struct fields *setup_find(const struct record *record, enum shelf shelf,
				struct ffsnd_value name);
void setup_restore(struct record *record, const struct outlet *outlet);
// Comes last, since a blocked bus would drop the sounds that are being restored.
void setup_restore_blocks(struct record *record, const struct outlet *outlet);

void loops_note(struct record *record, const struct call *call);
// Has loops_ask() find out about a sound, unless that is known.
void loops_want(struct record *record, struct ffsnd_value sound);
void loops_ask(struct record *record, const struct outlet *outlet);
bool loops_known(const struct record *record, struct ffsnd_value sound);

void voices_note(struct record *record, const struct call *call);
void voices_go_offline(struct record *record, bool all);
void voices_restore(struct record *record, const struct outlet *outlet);
void voices_clear(struct record *record);

void tracks_note(struct record *record, const struct call *call);
void tracks_go_offline(struct record *record, bool all);
void tracks_restore(struct record *record, const struct outlet *outlet);
bool tracks_behind(const struct record *record);
// Seeks the tracks that are behind to where they should be.
void tracks_catch_up(struct record *record, const struct outlet *outlet);
void tracks_clear(struct record *record);

#endif
