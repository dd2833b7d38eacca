#include "server/methods/clock.h"

#include <stdlib.h>
#include <sys/param.h>

#include "server/methods/handlers.h"
#include "server/rpc/event.h"

#define SLICE_FRAMES 4096

struct advance {
	struct list link;
	struct call *call;
	uint64_t frames_left;
};

// The oldest whose connection's earlier calls are complete.
static struct advance *next_advance(const struct engine *engine) {
	list_for_each(link, &engine->advances) {
		struct advance *advance = CONTAINER_OF(link, struct advance, link);
		if (call_is_first(advance->call)) {
			return advance;
		}
	}
	return NULL;
}

static void finish(struct advance *advance, const struct fault *fault) {
	struct call *call = advance->call;
	list_remove(&advance->link);
	free(advance);
	if (call->engine->out.mixer) {
		pack_unsigned(call_result(call), "frame", mixer_frame(call->engine->out.mixer));
	}
	call_resume(call, fault);
}

// Silence costs nothing, however long it is, once the first slice has set the file going.
static uint64_t slice_frames(const struct engine *engine) {
	if (mixer_frame(engine->out.mixer) < MIX_BLOCK ||
	    mixer_quiet_since(engine->out.mixer) == MIX_NEVER) {
		return SLICE_FRAMES;
	}
	uint64_t due = mixer_next_due(engine->out.mixer), now = mixer_frame(engine->out.mixer);
	return due > now + SLICE_FRAMES ? due - now : SLICE_FRAMES;
}

bool clock_continue(struct engine *engine) {
	struct advance *advance = next_advance(engine);
	if (advance && !request_of(advance->call)->connection) {
		finish(advance, NULL);
		return true;
	}
	if (!advance || engine->out.unsent || engine->awaited_count) {
		return false;
	}
	struct fault fault;
	uint64_t slice = slice_frames(engine);
	int64_t moved =
		output_advance(engine->out.output, MIN(advance->frames_left, slice), &fault);
	bool has_news = event_exchange(engine);
	advance->frames_left -= (uint64_t)MAX(moved, 0);
	if (moved < 0 || advance->frames_left == 0) {
		finish(advance, moved < 0 ? &fault : NULL);
		return true;
	}
	return moved > 0 || has_news;
}

void clock_abandon(struct engine *engine) {
	list_for_each(link, &engine->advances) {
		finish(CONTAINER_OF(link, struct advance, link), NULL);
	}
}

static bool handle_advance(struct call *call) {
	if (!call->engine->manual_clock) {
		return fault_set(
			&call->fault, FAULT_UNSUPPORTED,
			"this daemon's clock runs by itself; start ffsndd with --manual-clock");
	}
	struct advance *advance = malloc(sizeof(*advance));
	if (!advance) {
		return fault_no_memory(&call->fault);
	}
	*advance = (struct advance){.call = call, (uint64_t)args_number(call->args, KEY_frames)};
	list_append(&call->engine->advances, &advance->link);
	call_wait(call, WAIT_BLOCKING);
	return true;
}

static bool handle_get(struct call *call) {
	struct output_clock clock = output_clock(call->engine->out.output);
	struct pack *result = call_result(call);
	pack_unsigned(result, "frame", clock.frame);
	pack_unsigned(result, "monotonic_ns", clock.monotonic_ns);
	pack_unsigned(result, "latency_frames", clock.latency_frames);
	return true;
}

const struct handler clock_handlers[] = {
	{"clock.get", handle_get},
	{"clock.advance", handle_advance},
	{0},
};
