#include "ffsndctl/commands/complete.h"

#include <stdlib.h>

#include "ffsndctl/support/request.h"

// The first `kept` bytes of what was typed stay: an option and its "=", or a list's earlier items.
static void offer(const char *typed, size_t kept, const char *name, const char *help) {
	if (text_starts_with(name, typed + kept)) {
		printf("%.*s%s%s%s\n", (int)kept, typed, name, help ? "\t" : "", help ? help : "");
	}
}

static void offer_values(const struct param *param, const char *typed, size_t kept) {
	if (param->type == PARAM_PATH || param->type == PARAM_PATHS || param->type == PARAM_BYTES) {
		puts(":files");
		return;
	}
	const char *comma = param->type == PARAM_CHOICE ? NULL : strrchr(typed, ',');
	kept = comma ? (size_t)(comma + 1 - typed) : kept;
	for (const char *const *choice = param->choices; choice && *choice; choice++) {
		offer(typed, kept, *choice, NULL);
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

static void offer_options(const struct param *params, const json_t *given, const char *typed) {
	for (const struct param *param = params; param->name; param++) {
		struct label name = label_of_name(param->name);
		struct label with_value = label_format("--%s=", name.text);
		if (text_starts_with(typed, with_value.text)) {
			offer_values(param, typed, strlen(with_value.text));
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
		offer_values(param, typed, 0);
	} else if (command || *typed == '-') {
		if (command) {
			offer_options(command->params, request->params, typed);
		}
		offer_options(common_options, request->common, typed);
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
