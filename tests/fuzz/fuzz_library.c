// libffsnd's reader and its restore state, on a run of [method, params, result] of any shape.
// An item that names no method takes the daemon away, or brings one with that answer to hello.
#include <stdlib.h>

#include "client-lib/base/value.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct events events = {.handler = check_event};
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
			replay_audible(&state, call.params, &(struct call_sink){check_call});
			replay_loads(&state, &(struct call_sink){check_call});
		} else if (method < 0) {
			restore_state_go_offline(&state, false);
		} else if (value_is_params(call.params)) {
			restore_state_note(&state, &call);
			events_add(&events, name, call.params);
		}
	}
	events_deliver(&events);
	restore_state_finish(&state);
	events_finish(&events);
	return 0;
}
