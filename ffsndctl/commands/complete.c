#include "ffsndctl/commands/complete.h"

#include <stdlib.h>

#include "ffsndctl/support/session.h"
#include "ffsndctl/support/status.h"

#define DAEMON_WAIT_MS 500
// A game chooses its buses' names, and bash puts what it is offered on the line unquoted.
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"

// The first `kept` bytes of what was typed stay: an option and its "=", or a list's earlier items.
static void offer(const char *typed, size_t kept, const char *name, const char *help) {
	if (text_starts_with(name, typed + kept)) {
		printf("%.*s%s%s%s\n", (int)kept, typed, name, help ? "\t" : "", help ? help : "");
	}
}

// Those of the client that the command would act as. Without a daemon there are none.
static void offer_created_buses(const struct request *request, const char *typed, size_t kept) {
	const char *as = json_string_value(json_object_get(request->common, "as"));
	struct ffsnd_connect_options options = {
		.socket = json_string_value(json_object_get(request->common, "socket")),
		.join = as ? as : SESSION_OPERATOR,
		.timeout_ms = DAEMON_WAIT_MS,
	};
	struct session session;
	struct fault ignored;
	json_auto_t *status = session_connect(&session, NULL, options, &ignored)
				      ? session_call(&session, "status", NULL, &ignored)
				      : NULL;
	const json_t *client = status_client(status, json_integer_at(session.hello, "client"));
	size_t index = 0;
	const json_t *bus = NULL;
	json_array_foreach(json_object_get(client, "buses"), index, bus) {
		const char *name = json_text_at(bus, "bus");
		if (!name[strspn(name, PLAIN_CHARACTERS)] &&
		    choice_find(bus_choices, name, strlen(name)) < 0) {
			offer(typed, kept, name, NULL);
		}
	}
	session_close(&session);
}

static void offer_values(const struct request *request, const struct param *param,
			 const char *typed, size_t kept) {
	if (param->type == PARAM_PATH || param->type == PARAM_PATHS || param->type == PARAM_BYTES) {
		puts(":files");
		return;
	}
	const char *comma = param->type == PARAM_CHOICE ? NULL : strrchr(typed, ',');
	kept = comma ? (size_t)(comma + 1 - typed) : kept;
	for (const char *const *choice = param->choices; choice && *choice; choice++) {
		offer(typed, kept, *choice, NULL);
	}
	if (param->takes_created_bus) {
		offer_created_buses(request, typed, kept);
	}
	if (param->type == PARAM_BOOLEAN) {
		offer(typed, kept, "true", NULL);
		offer(typed, kept, "false", NULL);
	}
	const struct method *method = NULL;
	for (size_t i = 0; text_is(param->name, "method") && (method = method_at(i)); i++) {
		offer(typed, kept, method->name, method->help);
	}
}

static void offer_options(const struct request *request, const struct param *params,
			  const json_t *given, const char *typed) {
	for (const struct param *param = params; param->name; param++) {
		struct label name = label_of_name(param->name);
		struct label with_value = label_format("--%s=", name.text);
		if (text_starts_with(typed, with_value.text)) {
			offer_values(request, param, typed, strlen(with_value.text));
		} else if (!json_has(given, param->name) && !(param->flags & OPTION_REST)) {
			offer(typed, 0, label_format("--%s", name.text).text, param->help);
			if (param->type == PARAM_BOOLEAN && text_starts_with(typed, "--no")) {
				offer(typed, 0, label_format("--no-%s", name.text).text, NULL);
			}
		}
	}
}

static void offer_commands(const char *noun, const char *typed) {
	json_auto_t *offered = must(json_object());
	for (const struct command *command = command_list(); command->name; command++) {
		const char *rest = noun ? command_verb(command, noun) : command->name;
		if (!rest) {
			continue;
		}
		struct label word = label_format("%.*s", (int)strcspn(rest, " "), rest);
		if (!json_has(offered, word.text)) {
			json_object_set_new(offered, word.text, json_true());
			offer(typed, 0, word.text, strchr(rest, ' ') ? NULL : command->help);
		}
	}
}

static void offer_next(const struct request *request, const char *typed) {
	const struct command *command = request->command;
	const struct param *param = request->awaited;
	if (!param && command && (*typed != '-' || request->rest)) {
		param = command_argument(command, request->rest ? 0 : request->arguments);
	}
	if (param) {
		offer_values(request, param, typed, 0);
	} else if (command || *typed == '-') {
		if (command) {
			offer_options(request, command->params, request->params, typed);
		}
		offer_options(request, common_options, request->common, typed);
	} else {
		offer_commands(request->noun, typed);
	}
}

void complete_print(size_t count, char *const *words) {
	// An argument of "-" reads standard input, which must not block on the terminal.
	if (count == 0 || !freopen("/dev/null", "r", stdin)) {
		return;
	}
	struct request request;
	struct fault ignored;
	if (request_read(&request, count - 1, words, NULL, &ignored) || request.command) {
		offer_next(&request, words[count - 1]);
	}
	request_release(&request);
}
