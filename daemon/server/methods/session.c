// The methods describe, sync, subscribe, reset and quit.
#include "protocol/describe.h"
#include "server/methods/handlers.h"
#include "server/rpc/event.h"
#include "server/state/stream.h"
#include "server/state/track.h"

static bool handle_describe(struct call *call) {
	struct pack *result = call_result(call);
	pack_map(result, "methods");
	for (size_t i = 0; method_at(i); i++) {
		describe_method(result, method_at(i));
	}
	pack_end(result);
	describe_events(result, "events", protocol_events);
	describe_events(result, "records", protocol_records);
	return true;
}

static void on_synced(struct command *command) {
	call_resume(command->subject, NULL);
}

static void free_timer(uv_handle_t *timer) {
	free(timer);
}

static void on_heard(uv_timer_t *timer) {
	call_resume(timer->data, NULL);
	uv_close((uv_handle_t *)timer, free_timer);
}

// The last frames have been mixed, and have yet to reach the speakers.
static void on_drained(struct command *command) {
	struct call *call = command->subject;
	struct engine *engine = call->engine;
	uint64_t unheard = engine->out.mixer ? engine_unheard_frames(engine) : 0;
	uv_timer_t *timer = unheard && request_of(call)->connection ? malloc(sizeof(*timer)) : NULL;
	if (!timer) {
		call_resume(call, NULL);
		return;
	}
	uv_timer_init(engine->loop, timer);
	timer->data = call;
	uv_update_time(engine->loop);
	uv_timer_start(timer, on_heard, unheard * 1000 / engine->rate + 1, 0);
}

static void ask_mixer(struct call *call, enum mix_op op, const struct command_hooks *hooks) {
	if (!request_of(call)->connection) {
		call_resume(call, NULL);
		return;
	}
	struct command *command = command_create_or_die(call->engine, call->client, op);
	command->hooks = hooks;
	command->subject = call;
	command->mix.urgent = true;
	// It has had its turn, and later calls need not wait for the mixer's reply as well.
	call_linger(call);
	command_send(command);
}

static void sync_now(struct call *call) {
	static const struct command_hooks hooks = {on_synced};
	ask_mixer(call, MIX_MARK, &hooks);
}

static void drain_now(struct call *call) {
	static const struct command_hooks hooks = {on_drained};
	ask_mixer(call, MIX_DRAIN, &hooks);
}

static bool handle_sync(struct call *call) {
	call_wait_for_turn(call, WAIT_FOR_RESULT,
			   args_boolean(call->args, KEY_drain) ? drain_now : sync_now);
	return true;
}

static bool handle_subscribe(struct call *call) {
	event_subscribe(request_of(call)->connection, call->args->values[KEY_topics].choices);
	return true;
}

static bool handle_reset(struct call *call) {
	struct client *client = call->client;
	if (!call_command(call, MIX_RESET)) {
		return false;
	}
	for (enum bus bus = 0; bus < client->bus_count; bus++) {
		client->state.buses[bus].paused = client->state.buses[bus].blocked = false;
	}
	stream_note_stop(client, 0);
	memset(client->state.music.tags, 0, sizeof(client->state.music.tags));
	tracks_forget_resume_points(client);
	return true;
}

static void quit_now(struct call *call) {
	call->engine->quitting = true;
	call_resume(call, NULL);
}

static bool handle_quit(struct call *call) {
	call_wait_for_turn(call, WAIT_BLOCKING, quit_now);
	return true;
}

const struct handler session_handlers[] = {
	{"describe", handle_describe}, {"sync", handle_sync}, {"subscribe", handle_subscribe},
	{"reset", handle_reset},       {"quit", handle_quit}, {0},
};
