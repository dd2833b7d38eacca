#include "ffsndctl/scripts/replay.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/status.h"
#include "protocol/trace_format.h"

#define DOUBTS_MAX 16

void replay_doubt(struct replay *replay, const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	char *doubt = text_vformat(format, arguments);
	va_end(arguments);
	if (json_array_size(replay->doubts) < DOUBTS_MAX &&
	    !json_lists_text(replay->doubts, doubt)) {
		json_array_append_new(replay->doubts, json_mended_string(doubt, strlen(doubt)));
	}
	free(doubt);
}

static struct session *operator_of(struct replay *replay) {
	return &replay->clients[0].session;
}

static int64_t own_frame(const struct replay *replay, int64_t frame) {
	return frame - replay->trace->start + replay->lead;
}

static bool advance_to(struct replay *replay, int64_t frame, struct fault *fault) {
	double frames_per_ms = (double)replay->rate / 1000;
	while (replay->clock < frame) {
		int64_t step = MIN(frame - replay->clock, replay->rate);
		if (interrupted()) {
			return fault_set(fault, FAULT_IO, "interrupted; nothing was written");
		}
		if (!session_do(operator_of(replay), "clock.advance",
				json_pack("{sI}", "frames", (json_int_t)step), fault)) {
			return false;
		}
		// Nobody wants the events, but they have to be read.
		for (size_t i = 0; step == replay->rate && i < REPLAY_CLIENTS_MAX; i++) {
			if (replay->clients[i].id) {
				ffsnd_update(replay->clients[i].session.ffsnd);
			}
		}
		replay->clock += step;
		progress_show(&replay->progress, (double)replay->clock / frames_per_ms,
			      (double)own_frame(replay, replay->trace->end) / frames_per_ms);
	}
	return true;
}

static struct replay_client *find_client(struct replay *replay, json_int_t id) {
	for (size_t i = 0; i < REPLAY_CLIENTS_MAX; i++) {
		if (replay->clients[i].id == id) {
			return &replay->clients[i];
		}
	}
	return NULL;
}

static bool admit(struct replay *replay, json_int_t id, json_t *hello, struct fault *fault) {
	struct replay_client *client = find_client(replay, 0);
	if (!client) {
		return fault_set(fault, FAULT_LIMIT, "the trace has more than %d clients at once",
				 REPLAY_CLIENTS_MAX);
	}
	client->id = id;
	// Any other name is kept, since the operator's volumes may be for it.
	if (!*json_text_at(hello, "name") ||
	    text_is(json_text_at(hello, "name"), SESSION_OPERATOR)) {
		json_object_set_new(hello, "name", json_string("replay"));
	}
	json_object_del(hello, "join");
	// A hello for headphones waits for the HRTF. It has no time limit, as no later call has.
	struct ffsnd_connect_options options = {
		.socket = replay->socket, .timeout_ms = FFSND_FOREVER, .once = true};
	return session_greet(&client->session, hello, options, fault);
}

static void dismiss(struct replay_client *client) {
	session_close(&client->session);

	*client = (struct replay_client){0};
}

// The clock must not move until the daemon has seen the connection close.
static bool disconnect(struct replay *replay, struct replay_client *client, struct fault *fault) {
	json_int_t id = json_integer_at(client->session.hello, "client");
	dismiss(client);
	for (bool is_there = true; is_there;) {
		json_auto_t *status = session_call(operator_of(replay), "status", NULL, fault);
		if (!status) {
			return false;
		}
		is_there = status_client_name(status, id)[0] != '\0';
	}
	return true;
}

// For traces without `choices`. Only a start makes a channel the one that calls without `channel`
// mean.
static bool choose_channel(struct session *session, const json_t *channel, struct fault *fault) {
	static const char one_silent_frame[] =
		"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0"
		"\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x02\0\0\0\0";
	return session_do(
		session, "music.play",
		json_pack("{so sO sb}", "data",
			  json_stringn_nocheck(one_silent_frame, sizeof(one_silent_frame)),
			  "channel", channel, "loop", false),
		fault);
}

static bool greet(struct replay *replay, const struct trace_call *call, struct fault *fault) {
	json_auto_t *params = json_from_msgpack(call->params.bytes, call->params.size);
	json_t *channel = json_object_get(params, "channel");
	return (find_client(replay, call->client) || admit(replay, call->client, params, fault)) &&
	       (!channel ||
		choose_channel(&find_client(replay, call->client)->session, channel, fault));
}

static bool change_setting(struct replay *replay, const struct trace_call *call, const char *method,
			   struct fault *fault) {
	json_t *params = json_from_msgpack(call->params.bytes, call->params.size);
	if (json_has(params, "device_layout") &&
	    !text_is(json_text_at(params, "device_layout"), replay->device_layout)) {
		replay_doubt(replay, "the device changed from %s to %s, and the file stays %s",
			     replay->device_layout, json_text_at(params, "device_layout"),
			     replay->device_layout);
	}
	json_object_del(params, "device_layout");
	return session_do(operator_of(replay), method, params, fault);
}

// Copies a call's parameters, with `at` moved to the private daemon's clock.
static void pack_params(struct pack *pack, const struct replay *replay,
			const struct trace_call *call) {
	struct wire wire = wire_over(call->params);
	union wire_value map, name;
	pack_map(pack, NULL);
	for (uint32_t left = wire_read(&wire, &map) == WIRE_MAP ? map.count : 0; left > 0; left--) {
		struct wire key = wire_over(wire_skip(&wire));
		struct span value = wire_skip(&wire);
		if (wire_read(&key, &name) == WIRE_TEXT && !span_spells(name.span, "at", 2)) {
			pack_encoded(
				pack,
				label_format("%.*s", (int)name.span.size, name.span.bytes).text,
				value);
		}
	}
	if (trace_at(call) && !call->in_state) {
		pack_integer(pack, "at", MAX(own_frame(replay, trace_at(call)), 1));
	}
	pack_end(pack);
}

static void pack_numbers(struct pack *pack, const char *key, const json_t *numbers) {
	pack_list(pack, key);
	for (size_t i = 0; i < json_array_size(numbers); i++) {
		pack_number(pack, NULL, json_number_value(json_array_get(numbers, i)));
	}
	pack_end(pack);
}

static void doubt_failure(struct replay *replay, const struct trace_call *call,
			  const struct fault *fault) {
	static const char *const wrappers[] = {"replay.call: ", "replay.land: "};
	const char *message = fault->message;
	for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
		message += strncmp(message, wrappers[i], strlen(wrappers[i])) ? 0
									      : strlen(wrappers[i]);
	}
	if (call->outcome == TRACE_LANDED) {
		replay_doubt(replay, "a call failed that had succeeded: %s", message);
	}
}

static void send_call(struct replay *replay, struct replay_client *client,
		      const struct trace_call *call) {
	struct pack params = {0};
	pack_map(&params, NULL);
	pack_list(&params, "calls");
	pack_list(&params, NULL);
	pack_text(&params, NULL, call->method.text);
	pack_params(&params, replay, call);
	pack_end(&params);
	pack_end(&params);
	pack_numbers(&params, "voices", call->voices);
	pack_numbers(&params, "tracks", call->tracks);
	pack_numbers(&params, "values", call->values);
	pack_numbers(&params, "choices", call->choices);
	pack_numbers(&params, "offsets_ms", call->offsets_ms);
	if (call->waited && !call->in_state) {
		pack_integer(&params, "number", call - replay->trace->calls);
	}
	pack_end(&params);
	struct ffsnd_value answer = {0};
	int returned = params.failed ? FFSND_ERROR_NO_MEMORY
				     : ffsnd_call(client->session.ffsnd, "replay.call",
						  params.buffer.data, params.buffer.size, &answer);
	pack_release(&params);
	struct fault fault;
	if (!session_check(&client->session, returned, &fault)) {
		doubt_failure(replay, call, &fault);
	}
}

static void land_call(struct replay *replay, const struct trace_call *call) {
	struct fault fault;
	if (!session_do(operator_of(replay), "replay.land",
			json_pack("{sI sb}", "number", (json_int_t)(call - replay->trace->calls),
				  "failed", call->outcome == TRACE_FAILED),
			&fault)) {
		doubt_failure(replay, call, &fault);
	}
}

// The operator's settings are replayed from their effects, which are recorded as well. A trace is
// not trusted with calls that it never holds, such as those that write files.
static bool is_replayed(const char *name) {
	const struct method *method = method_find(name, strlen(name));
	return method && !(method->flags & (METHOD_OPERATOR | METHOD_PASSIVE));
}

static bool replay_call(struct replay *replay, const struct trace_call *call, struct fault *fault) {
	const char *method = call->method.text;
	if (call->client <= 0) {
		return true;
	}
	if (text_is(method, "hello")) {
		return greet(replay, call, fault);
	}
	if (text_is(method, TRACE_OUTPUT) || text_is(method, TRACE_VOLUME)) {
		return change_setting(replay, call,
				      text_is(method, TRACE_OUTPUT) ? "output.set" : "volume.set",
				      fault);
	}
	struct replay_client *client = find_client(replay, call->client);
	if (client && client != replay->clients && text_is(method, TRACE_DISCONNECT)) {
		return disconnect(replay, client, fault);
	}
	if (client && is_replayed(method)) {
		send_call(replay, client, call);
	}
	return true;
}

// A call, or the arrival of its data.
struct step {
	size_t offset; // in the file
	int64_t frame;
	const struct trace_call *call;
	bool is_landing;
};

static int by_offset(const void *left, const void *right) {
	const struct step *a = left, *b = right;
	return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
				      : a->is_landing - b->is_landing;
}

// The starting state comes first, on frame 0, so that it has settled by the trace's first frame.
static size_t list_steps(const struct replay *replay, struct step *steps) {
	const struct trace *trace = replay->trace;
	size_t count = 0;
	for (const struct trace_call *call = trace->calls; call < trace->calls + trace->count;
	     call++) {
		if (call->in_state && !call->under_way) {
			steps[count++] = (struct step){call->offset, 0, call};
		} else if (call->outcome != TRACE_VOID) {
			steps[count++] = (struct step){call->offset,
						       own_frame(replay, call->received), call};
		}
		if (call->waited && call->landed_offset && call->outcome != TRACE_VOID) {
			steps[count++] = (struct step){call->landed_offset,
						       own_frame(replay, call->landed), call, true};
		}
	}
	qsort(steps, count, sizeof(*steps), by_offset);
	return count;
}

bool replay_play(struct replay *replay, int64_t end, struct fault *fault) {
	const struct trace *trace = replay->trace;
	struct step *steps = must(calloc(2 * trace->count + 1, sizeof(*steps)));
	size_t count = list_steps(replay, steps);
	end = own_frame(replay, end);
	bool played = admit(replay, TRACE_OPERATOR, NULL, fault);
	json_auto_t *status =
		played ? session_call(operator_of(replay), "status", NULL, fault) : NULL;
	const char *isa = json_text_at(json_object_get(status, "output"), "isa");
	if (status && !text_is(isa, json_text_at(trace->header, "isa"))) {
		replay_doubt(replay, "it was mixed with %s, and this is mixed with %s",
			     json_text_at(trace->header, "isa"), isa);
	}
	for (const struct step *step = steps; played && step < steps + count && step->frame <= end;
	     step++) {
		played = advance_to(replay, step->frame, fault);
		if (played && step->is_landing) {
			land_call(replay, step->call);
		} else if (played) {
			played = replay_call(replay, step->call, fault);
		}
	}
	played = played && advance_to(replay, end, fault);
	free(steps);
	return played;
}

void replay_close(struct replay *replay) {
	for (size_t i = 0; i < REPLAY_CLIENTS_MAX; i++) {
		dismiss(&replay->clients[i]);
	}
}
