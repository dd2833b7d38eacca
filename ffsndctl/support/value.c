#include "ffsndctl/support/value.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "common/nearest.h"
#include "protocol/args.h"

#define EXPLANATION_MAX 768

int value_boolean(const char *word) {
	static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strcasecmp(word, words[i]) == 0) {
			return (int)(i % 2);
		}
	}
	return -1;
}

// Decimal or 0x hexadecimal. A leading 0 does not make it octal.
static json_t *read_number(const char *word) {
	char *end = NULL;
	double number = strtod(word, &end);
	if (end == word || end[strspn(end, " ")]) {
		return NULL;
	}
	bool is_whole = number >= -0x1p53 && number <= 0x1p53 && number == (double)(int64_t)number;
	return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

static const char *find_choice(const char *const *choices, const char *word) {
	int alias = choice_find_alias(choices, word, strlen(word));
	if (alias >= 0) {
		return choices[alias];
	}
	for (; *choices && strcasecmp(*choices, word) != 0; choices++) {
	}
	return *choices;
}

static json_t *read_path(const char *word, const char *folder) {
	char *path = text_absolute_path(word, folder);
	json_t *value = *word ? json_string_nocheck(path) : NULL;
	free(path);
	return value;
}

static json_t *read_scalar(const struct param *param, const char *word, const char *folder) {
	json_t *id = NULL;
	const char *choice = NULL;
	switch (param->type) {
	case PARAM_BOOLEAN:
		return value_boolean(word) < 0 ? NULL : json_boolean(value_boolean(word));
	case PARAM_NAME:
	case PARAM_NAMES:
		return json_string(word);
	case PARAM_CLIENT:
		id = word[strspn(word, "0123456789")] ? NULL : read_number(word);
		return id ? id : json_string(word);
	case PARAM_PATH:
	case PARAM_PATHS:
		return read_path(word, folder);
	case PARAM_CHOICE:
	case PARAM_CHOICES:
		choice = find_choice(param->choices, word);
		return json_string(!choice && param->takes_created_bus ? word : choice);
	default:
		return read_number(word);
	}
}

// NAME=VALUE. The members of a map may also come in their order, without names.
static bool add_entry(json_t *map, const struct param *param, char *entry) {
	char *value = entry, *name = strpbrk(entry, "=:") ? strsep(&value, "=:") : NULL;
	if (param->type == PARAM_SPEAKER_MAP) {
		const char *speaker = name ? find_choice(param->choices, name) : NULL;
		return json_object_set_new(map, speaker, read_number(value)) == 0;
	}
	const struct param *member = param->members;
	while (member->name &&
	       (name ? !text_is(member->name, name) : json_has(map, member->name))) {
		member++;
	}
	return member->name &&
	       json_object_set_new(map, member->name, read_scalar(member, value, NULL)) == 0;
}

static json_t *read_items(const struct param *param, const char *word, const char *folder) {
	bool is_map = param->type == PARAM_MAP || param->type == PARAM_SPEAKER_MAP;
	json_t *items = must(is_map ? json_object() : json_array());
	char *copy = must(strdup(word)), *rest = *word ? copy : NULL;
	bool whole = true;
	for (char *item = NULL; whole && (item = strsep(&rest, ","));) {
		item += param->type == PARAM_PATHS ? 0 : strspn(item, " ");
		whole = is_map ? add_entry(items, param, item)
			       : json_array_append_new(items, read_scalar(param, item, folder)) ==
					 0;
	}
	free(copy);
	if (!whole) {
		json_decref(items);
		return NULL;
	}
	return items;
}

// A comma is part of the name if there is such a file.
static json_t *read_paths(const struct param *param, const char *word, const char *folder) {
	json_t *path = read_path(word, folder);
	if (path && access(json_string_value(path), F_OK) == 0) {
		return json_pack("[o]", path);
	}
	json_decref(path);
	return read_items(param, word, folder);
}

static json_t *read_bytes(const char *word, const char *folder, struct fault *fault) {
	char *path = text_absolute_path(word, folder);
	size_t size = 0;
	char *bytes =
		text_read_file(text_is(word, "-") ? word : path, MESSAGE_BYTES_MAX, &size, fault);
	json_t *value = bytes ? must(json_stringn_nocheck(bytes, size)) : NULL;
	free(bytes);
	free(path);
	return value;
}

static json_t *join_bytes(const json_t *list) {
	size_t size = json_array_size(list), count = 0;
	char *bytes = must(malloc(size + 1));
	for (; count < size; count++) {
		const json_t *item = json_array_get(list, count);
		json_int_t byte = json_is_integer(item) ? json_integer_value(item) : -1;
		if (byte < 0 || byte > UINT8_MAX) {
			break;
		}
		bytes[count] = (char)byte;
	}
	json_t *joined = count == size ? json_stringn_nocheck(bytes, size) : NULL;
	free(bytes);
	return joined;
}

static void resolve_path(json_t *path, const char *folder) {
	json_t *absolute = json_is_string(path) ? read_path(json_string_value(path), folder) : NULL;
	if (absolute && strlen(json_string_value(path)) == json_string_length(path)) {
		json_string_set_nocheck(path, json_string_value(absolute));
	}
	json_decref(absolute);
}

static void resolve_params(const char *name, json_t *params, const char *folder);

// A malformed value is passed on unchanged, so that the daemon reports it.
static void resolve_value(const struct param *param, json_t *value, const char *folder) {
	if (param->type == PARAM_PATH) {
		resolve_path(value, folder);
	}
	size_t index = 0;
	json_t *item = NULL;
	json_array_foreach(value, index, item) {
		if (param->type == PARAM_PATHS) {
			resolve_path(item, folder);
		} else if (param->type == PARAM_CALLS) {
			resolve_params(json_string_value(json_array_get(item, 0)),
				       json_array_get(item, 1), folder);
		}
	}
}

static void resolve_params(const char *name, json_t *params, const char *folder) {
	const struct method *method = name ? method_find(name, strlen(name)) : NULL;
	for (const struct param *param = method ? method->params : NULL; param && param->name;
	     param++) {
		json_t *value = json_object_get(params, param->name);
		if (param->type == PARAM_BYTES && json_is_array(value)) {
			json_object_set_new(params, param->name, join_bytes(value));
		} else {
			resolve_value(param, value, folder);
		}
	}
}

static json_t *read_json(const char *text, struct fault *fault) {
	json_error_t error;
	json_t *value = text_is(text, "-") ? json_loadf(stdin, JSON_REJECT_DUPLICATES, &error)
					   : json_loads(text, JSON_REJECT_DUPLICATES, &error);
	if (!value) {
		fault_set(fault, FAULT_BAD_ARGUMENT, "bad JSON at line %d, column %d: %s",
			  error.line, error.column, error.text);
	}
	return value;
}

json_t *value_read_params(const char *method, const char *text, const char *folder,
			  struct fault *fault) {
	json_t *params = *text ? read_json(text, fault) : must(json_object());
	if (params && !json_is_object(params)) {
		json_decref(params);
		fault_set(fault, FAULT_BAD_ARGUMENT, "expected the parameters as a JSON object");
		return NULL;
	}
	resolve_params(method, params, folder);
	return params;
}

// Checks a value with the validator that the daemon uses.
static bool is_valid(const struct param *param, json_t *value) {
	struct param alone[2] = {*param};
	alone[0].flags &= PARAM_NONZERO;
	struct args_rules rules = args_rules_of(alone);
	json_auto_t *map = json_pack("{sO}", param->name, value);
	struct pack pack = {0};
	struct fault ignored;
	bool valid = map && json_to_msgpack(&pack, map, &ignored);
	if (valid) {
		struct args args;
		struct wire wire = wire_over(pack_span(&pack));
		valid = args_read(&args, &rules, &wire, &ignored);
	}
	pack_release(&pack);
	return valid;
}

char *value_explain(const struct param *param) {
	char general[EXPLANATION_MAX];
	param_explain(param, general, sizeof(general));
	switch (param->type) {
	case PARAM_PATH:
		return text_format("a path");
	case PARAM_PATHS:
		return text_format("up to %g paths, with commas between", param->max);
	case PARAM_BYTES:
		return text_format("a file to read, or - for standard input");
	case PARAM_VECTOR:
		return text_format("three numbers, as in 1,0,2%s",
				   param->flags & PARAM_NONZERO ? ", not all 0" : "");
	case PARAM_SPEAKER_MAP:
		return text_format("speakers and numbers from %g to %g, as in FL=1,RR=0.5",
				   param->min, param->max);
	case PARAM_MAP:
		return text_format("%s, as in format=u8,rate=11025", general);
	case PARAM_CALLS:
		return text_format("%s, as JSON", general);
	default:
		return text_format("%s", general);
	}
}

static void refuse(const struct param *param, const char *word, struct fault *fault) {
	if (param->type == PARAM_CHOICE) {
		struct nearest nearest = nearest_begin(word, strlen(word));
		for (const char *const *choice = param->choices; *choice; choice++) {
			nearest_offer(&nearest, *choice);
		}
		if (nearest.distance <= strlen(word) / 3) {
			fault_set(fault, FAULT_BAD_ARGUMENT, "no '%.64s'; did you mean '%s'?", word,
				  nearest.best);
			return;
		}
	}
	char *expected = value_explain(param);
	fault_set(fault, FAULT_BAD_ARGUMENT, "expected %s; got '%.64s'", expected, word);
	free(expected);
}

json_t *value_read(const struct param *param, const char *word, const char *folder,
		   struct fault *fault) {
	if (param->flags & OPTION_TEXT) {
		return must(json_string_nocheck(word));
	}
	if (param->type == PARAM_BYTES) {
		return read_bytes(word, folder, fault);
	}
	json_t *value = NULL;
	if (param->type == PARAM_PATHS) {
		value = read_paths(param, word, folder);
	} else if (param->type < PARAM_VECTOR) {
		value = read_scalar(param, word, folder);
	} else if (param->type == PARAM_CALLS || *word == '[' || *word == '{') {
		value = read_json(word, fault);
		if (!value) {
			return NULL;
		}
		resolve_value(param, value, folder);
	} else {
		bool is_none = param->type == PARAM_CHOICES && strcasecmp(word, "none") == 0;
		value = read_items(param, is_none ? "" : word, folder);
	}
	if (!is_valid(param, value)) {
		json_decref(value);
		refuse(param, word, fault);
		return NULL;
	}
	return value;
}
