#include "ffsndctl/commands/help.h"

#include <ctype.h>
#include <stdlib.h>

#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/value.h"

#define HELP_COLUMN 28

static void print_heading(FILE *out, const char *heading) {
	fputc('\n', out);
	terminal_write(out, STYLE_BOLD, "%s:", heading);
	fputc('\n', out);
}

static void print_entry(FILE *out, const char *name, const char *help) {
	int width = fprintf(out, "  %s", name);
	if (width > HELP_COLUMN - 2) {
		fputc('\n', out);
		width = 0;
	}
	fprintf(out, "%*s", HELP_COLUMN - width, "");
	terminal_wrap(out, HELP_COLUMN, help);
}

static const char *placeholder_of(const struct param *param) {
	static const char *const placeholders[] = {
		[PARAM_BOOLEAN] = "",           [PARAM_INTEGER] = " N",
		[PARAM_NUMBER] = " N",          [PARAM_NAME] = " NAME",
		[PARAM_CLIENT] = " NAME",       [PARAM_PATH] = " PATH",
		[PARAM_BYTES] = " FILE",        [PARAM_CHOICE] = " NAME",
		[PARAM_VECTOR] = " X,Y,Z",      [PARAM_INTEGERS] = " N,...",
		[PARAM_NUMBERS] = " N,...",     [PARAM_PATHS] = " PATH,...",
		[PARAM_CHOICES] = " NAME,...",  [PARAM_SPEAKER_MAP] = " FL=N,...",
		[PARAM_MAP] = " KEY=VALUE,...", [PARAM_CALLS] = " JSON",
		[PARAM_NAMES] = " NAME,...",
	};
	return placeholders[param->type];
}

static struct label default_of(const struct param *param) {
	const double *initial = param->initial;
	if (!(param->flags & PARAM_HAS_DEFAULT) || (param->type == PARAM_BOOLEAN && !initial[0])) {
		return label_format("%s", param->flags & PARAM_REQUIRED ? " (required)" : "");
	}
	switch (param->type) {
	case PARAM_BOOLEAN:
		return label_format(" (default; undo with --no-%s)",
				    label_of_name(param->name).text);
	case PARAM_CHOICE:
		return label_format(" (default %s)", param->choices[(int)initial[0]]);
	case PARAM_VECTOR:
		return label_format(" (default %g,%g,%g)", initial[0], initial[1], initial[2]);
	default:
		return label_format(" (default %g)", initial[0]);
	}
}

static struct label argument_name(const struct param *param) {
	struct label name = label_of_name(param->name);
	for (char *letter = name.text; *letter; letter++) {
		*letter = (char)toupper((unsigned char)*letter);
	}
	return name;
}

static void print_option(FILE *out, const struct param *param) {
	bool is_plain = param->type == PARAM_BOOLEAN || param->type == PARAM_NAME ||
			param->type == PARAM_CLIENT || param->type == PARAM_PATH ||
			param->type == PARAM_VECTOR;
	char *values = value_explain(param);
	char *help = text_format("%s%s%s%s", param->help, is_plain ? "" : "; ",
				 is_plain ? "" : values, default_of(param).text);
	print_entry(
		out,
		label_format("--%s%s", label_of_name(param->name).text, placeholder_of(param)).text,
		help);
	free(help);
	free(values);
}

static void print_options(FILE *out, const char *heading, const struct param *params) {
	if (params->name) {
		print_heading(out, heading);
	}
	for (; params->name; params++) {
		if (!(params->flags & OPTION_REST)) {
			print_option(out, params);
		}
	}
}

static void print_command(FILE *out, const struct command *command) {
	fprintf(out, "Usage: ffsndctl %s", command->name);
	const struct param *argument = command_argument(command, 0);
	bool takes_rest = argument && (argument->flags & OPTION_REST);
	for (unsigned i = 0; !takes_rest && (argument = command_argument(command, i)); i++) {
		fprintf(out, argument->flags & PARAM_REQUIRED ? " %s" : " [%s]",
			argument_name(argument).text);
	}
	fprintf(out, " [OPTION...]%s\n\n%s.\n", takes_rest ? " -- PROGRAM [ARGUMENT...]" : "",
		command->help);
	if (command->notes) {
		terminal_wrap(out, 0, command->notes);
	}
	print_options(out, "Options", command->params);
	const struct field *field = command->method ? command->method->results : NULL;
	if (field && field->name) {
		print_heading(out, "Result");
	}
	for (; field && field->name; field++) {
		print_entry(out, field->name, field->help);
	}
}

static void print_commands(FILE *out, const char *noun) {
	fprintf(out, "Usage: ffsndctl %s%s [ARGUMENT] [OPTION...]\n", noun ? noun : "COMMAND",
		noun ? " VERB" : "");
	print_heading(out, noun ? "Commands" : "Tools");
	bool in_methods = false;
	for (const struct command *command = command_list(); command->name; command++) {
		if (!noun && command->method && !in_methods) {
			print_heading(out, "The daemon's methods");
			in_methods = true;
		}
		if (!noun || command_verb(command, noun)) {
			print_entry(out, command->name, command->help);
		}
	}
}

void help_print(FILE *out, const struct request *request) {
	if (request->command) {
		print_command(out, request->command);
	} else {
		print_commands(out, request->noun);
	}
	print_options(out, "Options of every command", common_options);
	if (!request->command) {
		fputs("\n'ffsndctl COMMAND --help' explains a command, and 'man ffsndctl' the "
		      "rest.\n",
		      out);
	}
}
