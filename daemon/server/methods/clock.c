#include "server/methods/clock.h"

#include <sys/param.h>

#include "server/rpc/call.h"

#define SLICE_FRAMES 4096

static struct call *first_advance(const struct server *server) {
	return list_empty(&server->advances)
		       ? NULL
		       : CONTAINER_OF(server->advances.next, struct call, advance_link);
}

static void finish(struct call *call, const struct fault *fault) {
	list_remove(&call->advance_link);
	if (call->server->mixer) {
		pack_unsigned(call_result(call), "frame", mixer_frame(call->server->mixer));
	}
	call_resume(call, fault);
}

// Silence costs nothing, however long it is, once the first slice has set the file going.
static uint64_t slice_frames(const struct server *server) {
	if (mixer_frame(server->mixer) < MIX_BLOCK ||
	    mixer_quiet_since(server->mixer) == MIX_NEVER) {
		return SLICE_FRAMES;
	}
	uint64_t due = mixer_next_due(server->mixer), now = mixer_frame(server->mixer);
	return due > now + SLICE_FRAMES ? due - now : SLICE_FRAMES;
}

bool clock_continue(struct server *server) {
	struct call *call = first_advance(server);
	if (call && !call->connection) {
		finish(call, NULL);
		return true;
	}
	if (!call || !commands_are_lent(server)) {
		return false;
	}
	struct fault fault;
	uint64_t slice = slice_frames(server);
	int64_t moved = output_advance(server->output, MIN(call->frames_left, slice), &fault);
	bool has_news = commands_exchange(server);
	call->frames_left -= (uint64_t)MAX(moved, 0);
	if (moved < 0 || call->frames_left == 0) {
		finish(call, moved < 0 ? &fault : NULL);
		return true;
	}
	return moved > 0 || has_news;
}

void clock_abandon(struct server *server) {
	for (struct call *call = NULL; (call = first_advance(server));) {
		finish(call, NULL);
	}
}

static void advance_now(struct call *call) {
	list_append(&call->server->advances, &call->advance_link);
}

static bool handle_advance(struct call *call) {
	if (!call->server->manual_clock) {
		return fault_set(
			&call->fault, FAULT_UNSUPPORTED,
			"this daemon's clock runs by itself; start ffsndd with --manual-clock");
	}
	call->frames_left = (uint64_t)args_number(call->args, KEY_frames);
	call_wait_for_turn(call, WAIT_BLOCKING, advance_now);
	return true;
}

static bool handle_get(struct call *call) {
	struct output_clock clock = output_clock(call->server->output);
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
