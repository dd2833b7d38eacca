#include "ffsndctl/support/command.h"

#include <strings.h>

#include "protocol/table.h"

static const struct command *commands;

// clang-format off
const struct param common_options[] = {
	OPTION(socket, PATH, "the daemon's socket"),
	OPTION(as, NAME, "act as this game, by name or id, and not as the operator"),
	OPTION(json, BOOLEAN, "print results as JSON"),
	OPTION(help, BOOLEAN, "explain the command"),
	OPTION(version, BOOLEAN, "print the version"),
	{0},
};
// clang-format on

void command_set_list(const struct command *list) {
	commands = list;
}

const struct command *command_list(void) {
	return commands;
}

const char *command_verb(const struct command *command, const char *noun) {
	size_t length = strlen(noun);
	bool matches =
		strncasecmp(command->name, noun, length) == 0 && command->name[length] == ' ';
	return matches ? command->name + length + 1 : NULL;
}

const struct command *command_find(const char *noun, const char *verb) {
	// The protocol's own spelling serves too: ff8.sfx_play, or ff8 sfx_play.
	struct label typed = label_format("%s%s%s", noun, verb ? " " : "", verb ? verb : "");
	typed = label_of_name(typed.text);
	for (const struct command *command = command_list(); command->name; command++) {
		if (strcasecmp(command->name, typed.text) == 0) {
			return command;
		}
	}
	return NULL;
}

bool command_is_noun(const char *word) {
	for (const struct command *command = command_list(); command->name; command++) {
		if (command_verb(command, word)) {
			return true;
		}
	}
	return false;
}

static bool is_argument(const struct param *param, unsigned position) {
	if (position == 0) {
		return param->flags & PARAM_MAIN;
	}
	// As in: sound load laser laser.wav
	bool is_source =
		text_is(param->name, "path") && param->flags && !(param->flags & PARAM_MAIN);
	return position == 1 && (is_source || (param->flags & OPTION_SECOND));
}

const struct param *command_argument(const struct command *command, unsigned position) {
	for (const struct param *param = command->params; param->name; param++) {
		if (is_argument(param, position)) {
			return param;
		}
	}
	return NULL;
}
