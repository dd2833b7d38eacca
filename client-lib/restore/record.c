#include "client-lib/restore/record.h"

#include "client-lib/src/transport.h"
#include "client-lib/src/value.h"

// Frames come from the game and the daemon, so what is worked out from them is kept within a time
// that cannot overflow.
#define FAR_NS 0x1p61

void record_init(struct record *record, struct events *events) {
	*record = (struct record){.events = events, .offline = true};
	for (int i = 0; i < SHELF_COUNT; i++) {
		table_init(&record->shelves[i]);
	}
	table_init(&record->loops);
	table_init(&record->voices);
}

void record_finish(struct record *record) {
	for (int i = 0; i < SHELF_COUNT; i++) {
		table_clear(&record->shelves[i]);
	}
	table_clear(&record->loops);
	voices_clear(record);
	tracks_clear(record);
	buffer_free(&record->scratch);
}

static void note_one(void *record, const struct call *call) {
	setup_note(record, call);
	loops_note(record, call);
	voices_note(record, call);
	tracks_note(record, call);
}

void record_note(struct record *record, const struct call *call) {
	call_visit(call, note_one, record);
}

void record_go_offline(struct record *record, bool all) {
	record->offline = true;
	voices_go_offline(record, all);
	tracks_go_offline(record, all);
}

void record_restore(struct record *record, const struct outlet *outlet) {
	record->offline = false;
	setup_restore(record, outlet);
	tracks_restore(record, outlet);
	voices_restore(record, outlet);
	setup_restore_blocks(record, outlet);
	buffer_free(&record->scratch);
}

static int64_t frames_to_ns(const struct record *record, int64_t frames) {
	if (frames <= 0 || record->rate <= 0) {
		return 0;
	}
	double ns = (double)frames / (double)record->rate * NS_PER_SECOND;
	return (int64_t)(ns < FAR_NS ? ns : FAR_NS);
}

void record_see_frame(struct record *record, int64_t frame, int64_t earliest_ns,
		      int64_t latest_ns) {
	int64_t expected_ns = record_frame_time(record, frame);
	if (expected_ns < earliest_ns) {
		record->epoch_ns += earliest_ns - expected_ns;
	} else if (expected_ns > latest_ns) {
		record->epoch_ns -= expected_ns - latest_ns;
	}
}

int64_t record_frame_time(const struct record *record, int64_t frame) {
	return record->epoch_ns + frames_to_ns(record, frame);
}

int64_t record_due_time(const struct record *record, const struct call *call) {
	int64_t at = map_int(call->params, "at");
	int64_t at_ns = at ? record_frame_time(record, at) : 0;
	return at_ns > call->time_ns ? at_ns : call->time_ns;
}

struct container record_begin(struct record *record) {
	buffer_clear(&record->scratch);
	return map_begin(&record->scratch);
}

void record_put_time(const struct record *record, struct container *params, int64_t time_ns) {
	if (time_ns > now_ns()) {
		double seconds = (double)(time_ns - record->epoch_ns) / NS_PER_SECOND;
		pack_int(map_add(params, "at"), (int64_t)(seconds * (double)record->rate));
	}
}

void record_send(struct record *record, const struct outlet *outlet, struct call call) {
	call.params = buffer_value(&record->scratch);
	outlet->send(outlet->user, &call);
}
