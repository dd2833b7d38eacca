// The subcommands that make one call and print its result: call, hello, and each method's own.
#include "ffsndctl/commands/handlers.h"
#include "ffsndctl/support/result.h"
#include "ffsndctl/support/session.h"
#include "ffsndctl/support/value.h"

static bool call_and_print(const struct request *request, const char *method, json_t *params,
			   struct fault *fault) {
	struct session session;
	json_auto_t *result = NULL;
	if (session_open(&session, request, NULL, fault)) {
		result = session_call(&session, method, params, fault);
	}
	if (result) {
		result_print(request, method, result);
	}
	session_close(&session);
	return result;
}

// libffsnd sends hello when it connects, and a second one is refused, so this prints the first.
static bool greet(const struct request *request, const json_t *params, struct fault *fault) {
	struct session session;
	bool greeted = session_open_as(&session, request, params, fault);
	if (greeted) {
		result_print(request, "hello", session.hello);
	}
	session_close(&session);
	return greeted;
}

bool hello_command(const struct request *request, struct fault *fault) {
	return greet(request, request->params, fault);
}

bool method_command(const struct request *request, struct fault *fault) {
	return call_and_print(request, request->command->method->name, request->params, fault);
}

bool call_command(const struct request *request, struct fault *fault) {
	const char *method = json_text_at(request->params, "method");
	json_auto_t *params =
		value_read_params(method, json_text_at(request->params, "params"), NULL, fault);
	return params &&
	       (text_is(method, "hello") ? greet(request, params, fault)
					 : call_and_print(request, method, params, fault));
}
