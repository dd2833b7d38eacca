// The calls about the connection and the daemon, and those that take any method.
#include "client-lib/src/params.h"
#include "client-lib/src/value.h"

#define NAME_LENGTH_MAX 255

static const char *const topic_names[] = {"voices", "beats", "meters", "commands", "log", NULL};

int ffsnd_hello(struct ffsnd *ffsnd, struct ffsnd_hello_result *hello) {
	if (hello) {
		*hello = (struct ffsnd_hello_result){hello->size, .version = "", .layout = ""};
	}
	if (!ffsnd) {
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	if (ffsnd->link != LINK_OPEN) {
		ffsnd->failure = ffsnd->absence;
		return ffsnd->failure.error;
	}
	if (hello) {
		// A copy, since the connection's own changes when ffsnd_update() reconnects.
		buffer_clear(&ffsnd->result);
		pack_value(&ffsnd->result, buffer_value(&ffsnd->hello));
		struct ffsnd_value fields = hello->fields = buffer_value(&ffsnd->result);
		hello->protocol = (int)map_int(fields, "protocol");
		hello->version =
			value_terminated(ffsnd_value_get(fields, "version"), &ffsnd->result_text);
		hello->client = map_int(fields, "client");
		hello->rate = (int)map_int(fields, "rate");
		hello->slots = (int)map_int(fields, "slots");
		hello->layout = value_terminated(ffsnd_value_get(fields, "layout"), &ffsnd->layout);
		hello->frame = map_int(fields, "frame");
	}
	return FFSND_OK;
}

// A message that the daemon cannot read would cost the game its connection.
static int check_message(struct ffsnd *ffsnd, const char *method, struct ffsnd_value params) {
	if (!ffsnd) {
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	if (!method || strlen(method) > NAME_LENGTH_MAX) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "expected the name of a method");
	}
	if (params.size > PARAMS_BYTES_MAX) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_LIMIT,
				   "%s: a message holds at most 64 MiB", method);
	}
	if (params.size && (!params.data || !value_is_params(params))) {
		return failure_set(
			&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
			"%s: expected one MessagePack map, of at most %d values and %d levels",
			method, MESSAGE_VALUES_MAX - 8, MESSAGE_DEPTH_MAX - 2);
	}
	return FFSND_OK;
}

int ffsnd_call(struct ffsnd *ffsnd, const char *method, const void *params, size_t size,
	       struct ffsnd_value *result) {
	struct ffsnd_value map = {params, size};
	int status = check_message(ffsnd, method, map);
	if (status == FFSND_OK) {
		status = submit_request(ffsnd, method, map, ffsnd->timeout_ms);
	}
	if (result) {
		*result = status < 0 ? NO_VALUE : buffer_value(&ffsnd->result);
	}
	return status;
}

int ffsnd_send(struct ffsnd *ffsnd, const char *method, const void *params, size_t size) {
	struct ffsnd_value map = {params, size};
	int status = check_message(ffsnd, method, map);
	if (status == FFSND_OK) {
		return submit_command(ffsnd, method_find(text_bytes(method)), method, map);
	}
	if (ffsnd) {
		ffsnd->batch.spoiled = true;
	}
	return status;
}

int ffsnd_sync(struct ffsnd *ffsnd) {
	return ffsnd_call(ffsnd, "sync", NULL, 0, NULL);
}

int ffsnd_drain(struct ffsnd *ffsnd, int timeout_ms) {
	struct params params;
	params_begin(&params, ffsnd, "sync");
	put_if_true(&params, "drain", true);
	return params_ask_within(&params, timeout_ms);
}

int ffsnd_reset(struct ffsnd *ffsnd) {
	return ffsnd_send(ffsnd, "reset", NULL, 0);
}

int ffsnd_subscribe(struct ffsnd *ffsnd, unsigned topics) {
	struct params params;
	params_begin(&params, ffsnd, "subscribe");
	put_flags(&params, "topics", topics, topic_names);
	return params_send(&params, METHOD_SUBSCRIBE);
}

int ffsnd_status(struct ffsnd *ffsnd, struct ffsnd_value *status) {
	return ffsnd_call(ffsnd, "status", NULL, 0, status);
}

int ffsnd_describe(struct ffsnd *ffsnd, struct ffsnd_value *description) {
	return ffsnd_call(ffsnd, "describe", NULL, 0, description);
}

int ffsnd_clock_get(struct ffsnd *ffsnd, struct ffsnd_clock_result *clock) {
	struct ffsnd_value result;
	int status = ffsnd_call(ffsnd, "clock.get", NULL, 0, &result);
	if (clock) {
		*clock = (struct ffsnd_clock_result){
			.size = clock->size,
			.frame = map_int(result, "frame"),
			.monotonic_ns = map_int(result, "monotonic_ns"),
			.latency_frames = map_int(result, "latency_frames"),
		};
	}
	return status;
}

int64_t ffsnd_clock_advance(struct ffsnd *ffsnd, int64_t frames) {
	struct params params;
	params_begin(&params, ffsnd, "clock.advance");
	pack_int(put(&params, "frames"), frames);
	int status = params_ask(&params);
	return status < 0 ? status : map_int(params.result, "frame");
}

int ffsnd_trace_start(struct ffsnd *ffsnd, const char *path) {
	struct params params;
	params_begin(&params, ffsnd, "trace.start");
	put_path(&params, "path", path);
	return params_ask(&params);
}

int ffsnd_trace_stop(struct ffsnd *ffsnd) {
	return ffsnd_call(ffsnd, "trace.stop", NULL, 0, NULL);
}

int ffsnd_quit(struct ffsnd *ffsnd) {
	return ffsnd_call(ffsnd, "quit", NULL, 0, NULL);
}
