// Reading a trace, and what dump then does with its calls.
#include <locale.h>

#include "ffsndctl/scripts/trace.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct trace trace;
	struct fault fault;
	setlocale(LC_CTYPE, "C.UTF-8");
	bool parsed = trace_parse(&trace, (struct span){data, size}, &fault);
	for (size_t i = 0; parsed && i < trace.count; i++) {
		const struct trace_call *call = &trace.calls[i];
		struct pack pack = {0};
		struct wire params = wire_over(call->params);
		trace_effect_frame(call);
		pack_abridged(&pack, NULL, &params);
		json_decref(json_from_msgpack(pack.buffer.data, pack.buffer.size));
		pack_release(&pack);
	}
	trace_release(&trace);
	return 0;
}
