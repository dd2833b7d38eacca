#include "ffsndctl/support/session.h"

#include <errno.h>

#include "ffsndctl/support/interrupt.h"

bool session_check(struct session *session, int64_t returned, struct fault *fault) {
	session->error = returned < 0 ? (enum ffsnd_error)returned : FFSND_OK;
	return returned >= 0 ||
	       fault_set(fault, FAULT_IO, "%s (%s)", ffsnd_error_message(session->ffsnd),
			 ffsnd_error_name(session->error));
}

static bool connect_with(struct session *session, const char *name,
			 struct ffsnd_connect_options options, struct fault *fault) {
	*session = (struct session){ffsnd_connect(name, &options), .reconnects = !options.once};
	if (!session->ffsnd) {
		return fault_from_errno(fault, errno, "connecting");
	}
	struct ffsnd_hello_result hello = {0};
	if (!session_check(session, ffsnd_hello(session->ffsnd, &hello), fault)) {
		return false;
	}
	session->hello = json_from_msgpack(hello.fields.data, hello.fields.size);
	ffsnd_set_timeout(session->ffsnd, options.timeout_ms ? options.timeout_ms : FFSND_FOREVER);
	return true;
}

bool session_connect(struct session *session, const char *name,
		     struct ffsnd_connect_options options, struct fault *fault) {
	options.once = true;
	return connect_with(session, name, options, fault);
}

bool session_greet(struct session *session, const json_t *hello,
		   struct ffsnd_connect_options options, struct fault *fault) {
	const char *name = json_string_value(json_object_get(hello, "name"));
	const json_t *join = json_object_get(hello, "join");
	struct label id = label_format("%lld", json_integer_value(join));
	options.size = sizeof(options);
	options.is_private = json_true_at(hello, "private");
	options.voices = (int)json_integer_at(hello, "voices");
	options.layout = json_text_at(hello, "layout");
	if (join) {
		options.join = json_is_integer(join) ? id.text : json_string_value(join);
	} else if (!options.join && !name && !options.is_private) {
		options.join = SESSION_OPERATOR;
	}
	return connect_with(session, name, options, fault);
}

static bool open_with(struct session *session, const struct request *request, const json_t *hello,
		      bool once, struct fault *fault) {
	const char *as = json_string_value(json_object_get(request->common, "as"));
	struct ffsnd_connect_options options = {
		.socket = json_string_value(json_object_get(request->common, "socket")),
		.join = as,
		.once = once || as,
	};
	if (session_greet(session, hello, options, fault)) {
		return true;
	}
	if (session->error == FFSND_ERROR_OFFLINE) {
		struct fault cause = *fault;
		fault_set(fault, cause.code, "%s; 'ffsndctl doctor' says why", cause.message);
	}
	return false;
}

bool session_open_as(struct session *session, const struct request *request, const json_t *hello,
		     struct fault *fault) {
	return open_with(session, request, hello, true, fault);
}

bool session_open(struct session *session, const struct request *request, const char *name,
		  struct fault *fault) {
	json_auto_t *hello = json_pack("{ss*}", "name", name);
	return open_with(session, request, hello, true, fault);
}

bool session_open_reconnecting(struct session *session, const struct request *request,
			       const char *name, struct fault *fault) {
	json_auto_t *hello = json_pack("{ss*}", "name", name);
	return open_with(session, request, hello, false, fault);
}

void session_close(struct session *session) {
	ffsnd_disconnect(session->ffsnd);
	json_decref(session->hello);
	*session = (struct session){0};
}

json_t *session_call(struct session *session, const char *method, json_t *params,
		     struct fault *fault) {
	struct pack pack = {0};
	struct ffsnd_value result = {0};
	bool answered = (!params || json_to_msgpack(&pack, params, fault)) &&
			session_check(session,
				      ffsnd_call(session->ffsnd, method, pack.buffer.data,
						 pack.buffer.size, &result),
				      fault);
	pack_release(&pack);
	return answered ? json_from_msgpack(result.data, result.size) : NULL;
}

bool session_do(struct session *session, const char *method, json_t *params, struct fault *fault) {
	json_auto_t *result = session_call(session, method, params, fault);
	json_decref(params);
	return result;
}

bool session_wait(struct session *session, int timeout_ms, struct fault *fault) {
	ffsnd_flush(session->ffsnd);
	if (timeout_ms != 0) {
		interrupt_poll(&(struct pollfd){ffsnd_fd(session->ffsnd), POLLIN}, 1, timeout_ms);
	}
	int status = ffsnd_update(session->ffsnd);
	return (status == FFSND_ERROR_OFFLINE && session->reconnects) ||
	       session_check(session, status, fault);
}
