// The library's calls about the connection and the daemon, and those that take any method.
#include "client-lib/src/request.h"

#define NAME_LENGTH_MAX 255

int ffsnd_hello(struct ffsnd *ffsnd, struct ffsnd_hello_result *hello) {
	RESULT(hello, .version = "", .layout = "");
	if (!request_begin(ffsnd, "hello")) {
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
		ffsnd->request.is_answered = true;
		RESULT(hello, GET_INT(protocol), GET_INT(client), GET_INT(rate), GET_INT(slots),
		       GET_INT(frame), .version = answer_text(ffsnd, "version"),
		       .layout = value_terminated(answer_get(ffsnd, "layout"), &ffsnd->layout),
		       .fields = buffer_value(&ffsnd->result));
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
	put_if_true(request_begin(ffsnd, "sync"), "drain", true);
	return request_ask_within(ffsnd, timeout_ms);
}

int ffsnd_reset(struct ffsnd *ffsnd) {
	return ffsnd_send(ffsnd, "reset", NULL, 0);
}

int ffsnd_subscribe(struct ffsnd *ffsnd, unsigned topics) {
	put_flags(request_begin(ffsnd, "subscribe"), "topics", topics, topic_choices);
	return request_send(ffsnd, METHOD_SUBSCRIBE);
}

int ffsnd_status(struct ffsnd *ffsnd, struct ffsnd_value *status) {
	return ffsnd_call(ffsnd, "status", NULL, 0, status);
}

int ffsnd_describe(struct ffsnd *ffsnd, struct ffsnd_value *description) {
	return ffsnd_call(ffsnd, "describe", NULL, 0, description);
}

int ffsnd_clock_get(struct ffsnd *ffsnd, struct ffsnd_clock_result *clock) {
	int status = request_ask(request_begin(ffsnd, "clock.get"));
	RESULT(clock, GET_INT(frame), GET_INT(monotonic_ns), GET_INT(latency_frames));
	return status;
}

int64_t ffsnd_clock_advance(struct ffsnd *ffsnd, int64_t frames) {
	put_int(request_begin(ffsnd, "clock.advance"), "frames", ffsnd_int(frames));
	int status = request_ask(ffsnd);
	return status < 0 ? status : answer_int(ffsnd, "frame");
}

int ffsnd_trace_start(struct ffsnd *ffsnd, const char *path) {
	put_path(request_begin(ffsnd, "trace.start"), "path", path);
	return request_ask(ffsnd);
}

int ffsnd_trace_stop(struct ffsnd *ffsnd) {
	return ffsnd_call(ffsnd, "trace.stop", NULL, 0, NULL);
}

int ffsnd_quit(struct ffsnd *ffsnd) {
	return ffsnd_call(ffsnd, "quit", NULL, 0, NULL);
}
