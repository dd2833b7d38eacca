// The command trace dump.
#include "ffsndctl/scripts/handlers.h"
#include "ffsndctl/scripts/trace.h"
#include "ffsndctl/support/terminal.h"

static void print_call(const struct trace_call *call, int64_t origin) {
	struct pack abridged = {0};
	struct wire wire = wire_over(call->params);
	pack_abridged(&abridged, NULL, &wire);
	json_t *params =
		json_from_msgpack(abridged.buffer.data, abridged.failed ? 0 : abridged.buffer.size);
	pack_release(&abridged);
	if (origin && json_has(params, "at")) {
		json_object_set_new(params, "at", json_integer(trace_effect_frame(call) - origin));
	}
	json_auto_t *line = json_pack(
		"{sI sI so so}", "frame", (json_int_t)(trace_effect_frame(call) - origin), "client",
		call->client, "method",
		json_mended_string(call->method.text, strlen(call->method.text)), "params", params);
	json_print_line(line);
}

bool trace_dump_command(const struct request *request, struct fault *fault) {
	struct trace trace;
	bool loaded = trace_load(&trace, json_text_at(request->params, "path"), fault);
	int64_t origin = json_true_at(request->params, "relative") ? trace.start : 0;
	for (size_t i = 0; loaded && i < trace.count; i++) {
		const struct trace_call *call = &trace.calls[i];
		bool is_wanted = !call->in_state || json_true_at(request->params, "state");
		if (is_wanted && call->outcome == TRACE_LANDED) {
			print_call(call, origin);
		}
	}
	if (loaded && !trace.is_whole) {
		fflush(stdout);
		terminal_line(stderr,
			      "ffsndctl: the trace was cut short, or is still being written");
	}
	trace_release(&trace);
	return loaded;
}
