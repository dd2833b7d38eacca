// libffsnd's reader and its record of state, on a run of [method, params, result] of any shape.
// An item that names no method takes the daemon away, or brings it back.
#include <stdlib.h>

#include "client-lib/restore/record.h"
#include "client-lib/src/value.h"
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
	struct record record;
	record_init(&record, &events);
	record.rate = 48000;
	for (size_t length; (length = value_measure(data, size)); data += length, size -= length) {
		struct ffsnd_value item = {data, length}, name = ffsnd_value_item(item, 0);
		int method = value_choice(name, method_names);
		struct call call = {method, .params = ffsnd_value_item(item, 1),
				    .result = ffsnd_value_item(item, 2)};
		if (method < 0 && record.offline) {
			record_restore(&record, &(struct outlet){check_call});
		} else if (method < 0) {
			record_go_offline(&record, false);
		} else if (value_is_params(call.params)) {
			record_note(&record, &call);
			events_add(&events, name, call.params);
		}
	}
	events_deliver(&events);
	record_finish(&record);
	events_finish(&events);
	return 0;
}
