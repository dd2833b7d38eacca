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

static bool admit(struct replay *replay, json_int_t id, struct fault *fault) {
	struct replay_client *client = find_client(replay, 0);
	if (!client) {
		return fault_set(fault, FAULT_LIMIT, "the trace has more than %d clients at once",
				 REPLAY_CLIENTS_MAX);
	}
	bool is_operator = id == TRACE_OPERATOR;
	struct ffsnd_connect_options options = {.socket = replay->socket,
						.join = is_operator ? SESSION_OPERATOR : NULL};
	client->id = id;
	client->voices = must(json_object());
	return session_connect(&client->session, is_operator ? NULL : "replay", options, fault);
}

static void dismiss(struct replay_client *client) {
	session_close(&client->session);
	json_decref(client->voices);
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

// Only a start makes a channel the one that calls without `channel` mean.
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
	return (find_client(replay, call->client) || admit(replay, call->client, fault)) &&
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

static void learn_voices(struct replay_client *client, const struct trace_call *call,
			 json_t *result) {
	json_auto_t *alone = json_pack("[O]", result);
	json_t *results = json_has(result, "results") ? json_object_get(result, "results") : alone;
	size_t index = 0, known = 0;
	json_t *one = NULL;
	json_array_foreach(results, index, one) {
		json_t *voice = json_object_get(one, "voice");
		json_t *recorded = voice ? json_array_get(call->voices, known++) : NULL;
		if (recorded && !json_equal(voice, recorded)) {
			json_object_set(client->voices,
					label_format("%lld", json_integer_value(recorded)).text,
					voice);
		}
	}
}

static bool send_call(struct replay *replay, struct replay_client *client,
		      const struct trace_call *call, struct fault *fault) {
	int64_t at = own_frame(replay, trace_effect_frame(call));
	struct pack params = {0};
	struct ffsnd_value answer = {0};
	replay_rewrite(&params, call, client->voices,
		       !call->in_state && at > replay->clock ? at : 0);
	int returned = params.failed ? FFSND_ERROR_NO_MEMORY
				     : ffsnd_call(client->session.ffsnd, call->method.text,
						  params.buffer.data, params.buffer.size, &answer);
	pack_release(&params);
	if (session_check(&client->session, returned, fault)) {
		json_auto_t *result = json_from_msgpack(answer.data, answer.size);
		learn_voices(client, call, result);
	} else {
		replay_doubt(replay, "a call failed that had succeeded: %s", fault->message);
	}
	return true;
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
	return !client || !is_replayed(method) || send_call(replay, client, call, fault);
}

// A start on a beat cannot be given a frame, so it is sent when its data had become ready.
static int64_t sending_frame(const struct replay *replay, const struct trace_call *call) {
	if (call->in_state && !call->under_way) {
		return 0;
	}
	return own_frame(replay,
			 trace_param(call->params, "on").size ? call->landed : call->received);
}

struct turn {
	int64_t frame;
	const struct trace_call *call;
};

static int by_frame(const void *left, const void *right) {
	const struct turn *a = left, *b = right;
	return a->frame != b->frame ? (a->frame > b->frame) - (a->frame < b->frame)
				    : (a->call > b->call) - (a->call < b->call);
}

bool replay_play(struct replay *replay, int64_t end, struct fault *fault) {
	const struct trace *trace = replay->trace;
	struct turn *turns = must(calloc(trace->count + 1, sizeof(*turns)));
	size_t count = 0;
	for (const struct trace_call *call = trace->calls; call < trace->calls + trace->count;
	     call++) {
		if (call->outcome == TRACE_LANDED) {
			turns[count++] = (struct turn){sending_frame(replay, call), call};
		}
	}
	qsort(turns, count, sizeof(*turns), by_frame);
	end = own_frame(replay, end);
	bool played = admit(replay, TRACE_OPERATOR, fault);
	json_auto_t *status =
		played ? session_call(operator_of(replay), "status", NULL, fault) : NULL;
	const char *isa = json_text_at(json_object_get(status, "output"), "isa");
	if (status && !text_is(isa, json_text_at(trace->header, "isa"))) {
		replay_doubt(replay, "it was mixed with %s, and this is mixed with %s",
			     json_text_at(trace->header, "isa"), isa);
	}
	for (size_t i = 0; played && i < count && turns[i].frame <= end; i++) {
		played = advance_to(replay, turns[i].frame, fault) &&
			 replay_call(replay, turns[i].call, fault);
	}
	played = played && advance_to(replay, end, fault);
	free(turns);
	return played;
}

void replay_close(struct replay *replay) {
	for (size_t i = 0; i < REPLAY_CLIENTS_MAX; i++) {
		dismiss(&replay->clients[i]);
	}
}
