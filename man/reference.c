// Copies a man page's source, and writes the table of methods and events where it says @REFERENCE@.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/schema.h"

// scdoc takes these for emphasis, or for the start of a table.
static void write_text(const char *text) {
	for (; *text; text++) {
		printf(strchr("*_[", *text) ? "\\%c" : "%c", *text);
	}
}

static void write_default(const struct param *param) {
	const double *initial = param->initial;
	fputs(" Default: ", stdout);
	if (param->type == PARAM_BOOLEAN) {
		fputs(initial[0] != 0 ? "true" : "false", stdout);
	} else if (param->type == PARAM_CHOICE) {
		write_text(param->choices[(size_t)initial[0]]);
	} else if (param->type == PARAM_VECTOR) {
		printf("[%g, %g, %g]", initial[0], initial[1], initial[2]);
	} else {
		printf("%g", initial[0]);
	}
	putchar('.');
}

static void write_param(const struct param *param, const char *owner) {
	char explanation[1024];
	param_explain(param, explanation, sizeof(explanation));
	printf("\t*%s%s", owner ? owner : "", owner ? "." : "");
	write_text(param->name);
	printf("*%s\n\t\t", param->flags & PARAM_REQUIRED ? " (required)" : "");
	write_text(param->help);
	fputs(". Takes ", stdout);
	write_text(explanation);
	putchar('.');
	if (param->flags & PARAM_HAS_DEFAULT) {
		write_default(param);
	}
	fputs("\n\n", stdout);
}

static void write_rule(const struct param *params, enum param_flag flag, const char *rule) {
	unsigned count = 0;
	for (const struct param *param = params; param->name; param++) {
		if (param->flags & flag) {
			fputs(count++ ? ", " : rule, stdout);
			write_text(param->name);
		}
	}
	fputs(count ? "." : "", stdout);
}

static void write_fields(const struct field *fields) {
	for (const struct field *field = fields; field->name; field++) {
		fputs("\t- _", stdout);
		write_text(field->name);
		printf("_ (%s): ", field->type);
		write_text(field->help);
		fputs(field[1].name ? "\n" : "\n\n", stdout);
	}
}

static void write_heading(const char *name, const char *help) {
	putchar('*');
	write_text(name);
	fputs("*\n\t", stdout);
	write_text(help);
	putchar('.');
}

static void write_method(const struct method *method) {
	write_heading(method->name, method->help);
	fputs(method->flags & METHOD_OPERATOR ? " For the operator only." : "", stdout);
	fputs(method->flags & METHOD_BATCH ? " May be in a batch." : "", stdout);
	write_rule(method->params, PARAM_ONE_OF, " Give exactly one of ");
	write_rule(method->params, PARAM_RIVAL, " Give at most one of ");
	if (method->notes) {
		putchar(' ');
		write_text(method->notes);
	}
	fputs("\n\n", stdout);
	for (const struct param *param = method->params; param->name; param++) {
		write_param(param, NULL);
		for (const struct param *member = param->members; member && member->name;
		     member++) {
			write_param(member, param->name);
		}
	}
	fputs(method->results->name ? "\tResult:\n" : "", stdout);
	write_fields(method->results);
}

static void write_events(const char *title, const struct event *events) {
	printf("# %s\n\n", title);
	for (const struct event *event = events; event->name; event++) {
		write_heading(event->name, event->help);
		fputs("\n\n", stdout);
		write_fields(event->fields);
	}
}

int main(void) {
	char line[1024];
	while (fgets(line, sizeof(line), stdin)) {
		if (strcmp(line, "@REFERENCE@\n") != 0) {
			fputs(line, stdout);
			continue;
		}
		fputs("# METHODS\n\n", stdout);
		for (size_t i = 0; method_at(i); i++) {
			write_method(method_at(i));
		}
		write_events("EVENTS", protocol_events);
		write_events("RECORDS", protocol_records);
	}
	return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
