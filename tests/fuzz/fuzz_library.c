// libffsnd's reader, restore state and peeks, on a run of [method, params, result] of any shape.
// An item that names no method takes the daemon away, or brings one with that answer to hello.
#include <stdlib.h>

#include "client-lib/base/value.h"
#include "client-lib/peek/notes.h"
#include "client-lib/restore/replay.h"
#include "client-lib/restore/restore_state.h"
#include "fuzz.h"

// Whatever went in, what is restored must be a message that a daemon can read.
static void check_call(void *user, const struct call *call) {
	(void)user;
	if (value_measure(call->params.data, call->params.size) != call->params.size) {
		abort();
	}
}

static void check_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (!event->name || !event->text || !event->method) {
		abort();
	}
}

static struct plays plays;

static void on_ending(struct events *events, enum ffsnd_event_type type, int64_t subject,
		      int64_t track, enum ffsnd_reason reason) {
	(void)events;
	notes_take_ending(&plays, type, subject, track, reason);
}

static void peek_after(const struct call *call, struct ffsnd_value name) {
	struct note note = {&plays, .id = 1};
	notes_take_call(note, call);
	notes_take_answer(note, call, !call->result.size, false);
	notes_take_event(&plays, event_type(name), call->params);
	for (struct play *play = NULL; (play = id_table_next(&plays.voices, play));) {
		if (shared_whole_frame(plays_read(&plays, play->key, play).position) < 0) {
			abort();
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct events events = {.handler = check_event, .on_ending = on_ending};
	plays_init(&plays);
	struct restore_state state;
	restore_state_init(&state, &events);
	int64_t time_ns = now_ns();
	for (size_t length; (length = value_measure(data, size)); data += length, size -= length) {
		struct ffsnd_value item = {data, length}, name = ffsnd_value_item(item, 0);
		int method = value_choice(name, method_names);
		struct call call = {method, .params = ffsnd_value_item(item, 1),
				    .result = ffsnd_value_item(item, 2),
				    .time_ns = time_ns += 100 * NS_PER_MS};
		if (method < 0 && state.offline) {
			plays_connect(&plays, call.params, NULL, false);
			replay_audible(&state, call.params, &(struct call_sink){check_call});
			replay_loads(&state, &(struct call_sink){check_call});
		} else if (method < 0) {
			restore_state_go_offline(&state, false);
		} else if (value_is_params(call.params)) {
			peek_after(&call, name);
			restore_state_note(&state, &call);
			events_add(&events, name, call.params);
		}
	}
	events_deliver(&events);
	restore_state_finish(&state);
	events_finish(&events);
	plays_finish(&plays);
	return 0;
}
