#include "protocol/schema.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "common/util.h"

const struct method *method_at(size_t index) {
	static const struct method *const tables[] = {session_methods, sound_methods, voice_methods,
						      music_methods,   mix_methods,   ff8_methods};
	assert(index < METHODS_MAX); // callers keep an entry for each
	for (size_t table = 0; table < COUNT_OF(tables); table++) {
		for (const struct method *method = tables[table]; method->name; method++) {
			if (index-- == 0) {
				return method;
			}
		}
	}
	return NULL;
}

static bool is_named(const char *known, const char *name, size_t length) {
	return strlen(known) == length && memcmp(known, name, length) == 0;
}

const struct method *method_find(const char *name, size_t length) {
	const struct method *method = NULL;
	for (size_t i = 0; (method = method_at(i)) && !is_named(method->name, name, length); i++) {
	}
	return method;
}

const struct param *param_find(const struct param *params, const char *name, size_t length) {
	for (const struct param *param = params; param->name; param++) {
		if (param->name_length == length && memcmp(param->name, name, length) == 0) {
			return param;
		}
	}
	return NULL;
}

int choice_find(const char *const *choices, const char *name, size_t length) {
	for (int i = 0; choices[i]; i++) {
		if (is_named(choices[i], name, length)) {
			return i;
		}
	}
	return choice_find_alias(choices, name, length);
}

const char *param_type_name(enum param_type type) {
	static const char *const names[] = {
		[PARAM_BOOLEAN] = "boolean", [PARAM_INTEGER] = "integer",
		[PARAM_NUMBER] = "number",   [PARAM_NAME] = "string",
		[PARAM_CLIENT] = "client",   [PARAM_PATH] = "path",
		[PARAM_BYTES] = "bytes",     [PARAM_CHOICE] = "choice",
		[PARAM_VECTOR] = "vector",   [PARAM_INTEGERS] = "integers",
		[PARAM_NUMBERS] = "numbers", [PARAM_PATHS] = "paths",
		[PARAM_CHOICES] = "choices", [PARAM_SPEAKER_MAP] = "speaker_map",
		[PARAM_MAP] = "map",         [PARAM_CALLS] = "calls",
		[PARAM_NAMES] = "strings",
	};
	return names[type];
}

static void write_choices(FILE *out, const char *const *choices) {
	for (size_t i = 0; choices[i]; i++) {
		fprintf(out, "%s%s", i ? ", " : "", choices[i]);
	}
}

static void write_range(FILE *out, const char *what, const struct param *param) {
	int digits = param->type == PARAM_INTEGER ? 16 : 8;
	fprintf(out, "%s from %.*g to %.*g", what, digits, param->min, digits, param->max);
}

static void write_explanation(FILE *out, const struct param *param) {
	switch (param->type) {
	case PARAM_BOOLEAN:
		fputs("true or false", out);
		break;
	case PARAM_INTEGER:
		write_range(out, "an integer", param);
		break;
	case PARAM_NUMBER:
		write_range(out, "a number", param);
		break;
	case PARAM_NAME:
		fprintf(out, "a name of 1 to %d bytes", NAME_BYTES_MAX);
		break;
	case PARAM_CLIENT:
		fputs("a client's id or name", out);
		break;
	case PARAM_PATH:
		fputs("an absolute path", out);
		break;
	case PARAM_BYTES:
		fputs("binary data", out);
		break;
	case PARAM_CHOICE:
	case PARAM_CHOICES:
		fputs(param->type == PARAM_CHOICE ? "one of " : "a list of any of ", out);
		write_choices(out, param->choices);
		fputs(param->takes_created_bus ? ", or a created bus" : "", out);
		break;
	case PARAM_VECTOR:
		write_range(out, "[x, y, z], each", param);
		fputs(param->flags & PARAM_NONZERO ? " and not all 0" : "", out);
		break;
	case PARAM_INTEGERS:
	case PARAM_NUMBERS:
		write_range(out,
			    param->type == PARAM_NUMBERS ? "a list of numbers"
							 : "a list of integers",
			    param);
		break;
	case PARAM_PATHS:
		fprintf(out, "a list of %g to %g absolute paths", param->min, param->max);
		break;
	case PARAM_NAMES:
		fprintf(out, "a list of up to %g names", param->max);
		break;
	case PARAM_SPEAKER_MAP:
		write_range(out, "a map of numbers", param);
		fputs(", keyed by ", out);
		write_choices(out, param->choices);
		break;
	case PARAM_MAP:
		fputs("a map of ", out);
		for (const struct param *member = param->members; member->name; member++) {
			fprintf(out, "%s%s", member == param->members ? "" : ", ", member->name);
		}
		break;
	case PARAM_CALLS:
		fprintf(out, "a list of up to %g [method, map] pairs", param->max);
		break;
	}
}

void param_explain(const struct param *param, char *text, size_t size) {
	text[0] = '\0';
	FILE *out = fmemopen(text, size, "w");
	if (out) {
		write_explanation(out, param);
		fclose(out);
	}
}
