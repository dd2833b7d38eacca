#include "protocol/args.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/nearest.h"

#define QUOTED_MAX 64
#define LIST_ITEMS_MAX 1024

static int quoted_size(struct span text) {
	return (int)MIN(text.size, QUOTED_MAX);
}

static void show_value(char *text, size_t size, struct wire at) {
	static const char *const kinds[] = {
		[WIRE_SHORT] = "nothing", [WIRE_INVALID] = "nothing",
		[WIRE_NIL] = "nil",       [WIRE_BYTES] = "binary data",
		[WIRE_MAP] = "a map",     [WIRE_EXTENSION] = "an extension type",
	};
	union wire_value value;
	enum wire_type type = wire_read(&at, &value);
	if (type == WIRE_INTEGER) {
		snprintf(text, size, "%lld", (long long)value.integer);
	} else if (type == WIRE_FLOAT) {
		snprintf(text, size, "%.8g", value.number);
	} else if (type == WIRE_BOOLEAN) {
		snprintf(text, size, "%s", value.boolean ? "true" : "false");
	} else if (type == WIRE_TEXT) {
		snprintf(text, size, "\"%.*s\"", quoted_size(value.span), value.span.bytes);
	} else if (type == WIRE_LIST) {
		snprintf(text, size, "a list of %u", (unsigned)value.count);
	} else {
		snprintf(text, size, "%s", kinds[type]);
	}
}

__attribute__((cold)) static bool refuse_unknown(const struct param *params, struct span name,
						 struct fault *fault) {
	struct nearest nearest = nearest_begin((const char *)name.bytes, name.size);
	for (const struct param *param = params; param->name; param++) {
		nearest_offer(&nearest, param->name);
	}
	return fault_set(fault, FAULT_BAD_ARGUMENT, "%.*s: no such parameter; %s%s",
			 quoted_size(name), name.bytes,
			 nearest.best ? "the nearest is " : "there are none",
			 nearest.best ? nearest.best : "");
}

static ALWAYS_INLINE bool read_number(const struct param *param, struct wire *wire,
				      double *number) {
	union wire_value value;
	enum wire_type type = wire_read(wire, &value);
	if (type != WIRE_INTEGER && type != WIRE_FLOAT) {
		return false;
	}
	*number = type == WIRE_INTEGER ? (double)value.integer : value.number;
	// NaN fails this too.
	return *number >= param->min && *number <= param->max;
}

// Lua and JavaScript have only floats, so a whole float serves as an integer.
static ALWAYS_INLINE bool read_integer(const struct param *param, struct wire *wire,
				       double *number) {
	return read_number(param, wire, number) && *number == (double)(int64_t)*number;
}

static bool read_name(struct wire *wire, struct span *name) {
	union wire_value value;
	if (wire_read(wire, &value) != WIRE_TEXT) {
		return false;
	}
	*name = value.span;
	return name->size > 0 && name->size <= NAME_BYTES_MAX &&
	       !memchr(name->bytes, 0, name->size);
}

// Old encoders have one type for text and bytes, and a path need not be UTF-8.
static bool read_bytes(struct wire *wire, struct span *bytes) {
	union wire_value value;
	enum wire_type type = wire_read(wire, &value);
	if (type != WIRE_BYTES && type != WIRE_TEXT) {
		return false;
	}
	*bytes = value.span;
	return true;
}

static bool read_path(struct wire *wire, struct span *path) {
	return read_bytes(wire, path) && path->size > 0 && path->size < PATH_MAX &&
	       path->bytes[0] == '/' && !memchr(path->bytes, 0, path->size);
}

static int read_choice(const struct param *param, struct wire *wire) {
	struct span name;
	return read_name(wire, &name)
		       ? choice_find(param->choices, (const char *)name.bytes, name.size)
		       : -1;
}

// An id is kept as the size of a span with no bytes.
static bool read_client(struct wire *wire, struct span *client) {
	struct wire ahead = *wire;
	union wire_value value;
	if (wire_read(&ahead, &value) != WIRE_INTEGER) {
		return read_name(wire, client);
	}
	*wire = ahead;
	*client = (struct span){NULL, (size_t)value.integer};
	return value.integer >= 0;
}

static ALWAYS_INLINE bool read_vector(const struct param *param, struct wire *wire,
				      float vector[3]) {
	union wire_value value;
	if (wire_read(wire, &value) != WIRE_LIST || value.count != 3) {
		return false;
	}
	for (unsigned axis = 0; axis < 3; axis++) {
		double number = 0;
		if (!read_number(param, wire, &number)) {
			return false;
		}
		vector[axis] = (float)number;
	}
	return !(param->flags & PARAM_NONZERO) || vector[0] != 0 || vector[1] != 0 ||
	       vector[2] != 0;
}

static bool read_item(const struct param *param, struct wire *wire, unsigned *choices) {
	double number = 0;
	struct span path;
	if (param->type == PARAM_INTEGERS) {
		return read_integer(param, wire, &number);
	}
	if (param->type == PARAM_NUMBERS) {
		return read_number(param, wire, &number);
	}
	if (param->type == PARAM_PATHS) {
		return read_path(wire, &path);
	}
	if (param->type == PARAM_NAMES) {
		return read_name(wire, &path);
	}
	if (param->type == PARAM_CALLS) {
		return wire_skip(wire).size > 0; // each is checked when the batch is run
	}
	int choice = read_choice(param, wire);
	*choices |= choice < 0 ? 0 : 1U << choice;
	return choice >= 0;
}

static bool read_list(const struct param *param, struct wire *wire, union arg *arg) {
	bool counted = param->type == PARAM_PATHS || param->type == PARAM_NAMES ||
		       param->type == PARAM_CALLS;
	union wire_value list;
	if (wire_read(wire, &list) != WIRE_LIST ||
	    list.count > (counted ? param->max : LIST_ITEMS_MAX) ||
	    (counted && list.count < param->min)) {
		return false;
	}
	arg->list = (struct arg_list){*wire, list.count};
	unsigned choices = 0;
	for (uint32_t i = 0; i < list.count; i++) {
		if (!read_item(param, wire, &choices)) {
			return false;
		}
	}
	if (param->type == PARAM_CHOICES) {
		arg->choices = choices;
	}
	return true;
}

static bool take_nil(struct wire *wire) {
	bool is_nil = wire->next < wire->end && *wire->next == WIRE_NIL_TAG;
	wire->next += is_nil;
	return is_nil;
}

static bool read_speaker_map(const struct param *param, struct wire *wire,
			     struct speaker_values *speakers) {
	union wire_value map;
	if (wire_read(wire, &map) != WIRE_MAP) {
		return false;
	}
	*speakers = (struct speaker_values){0};
	for (uint32_t i = 0; i < map.count; i++) {
		int speaker = read_choice(param, wire);
		double number = 0;
		if (speaker >= 0 && take_nil(wire)) {
			continue;
		}
		if (speaker < 0 || !read_number(param, wire, &number)) {
			return false;
		}
		speakers->named |= 1U << speaker;
		speakers->values[speaker] = (float)number;
	}
	return true;
}

static ALWAYS_INLINE bool read_value(const struct param *param, struct wire *wire, union arg *arg) {
	union wire_value value;
	switch (param->type) {
	case PARAM_BOOLEAN:
		if (wire_read(wire, &value) != WIRE_BOOLEAN) {
			return false;
		}
		arg->number = value.boolean;
		return true;
	case PARAM_INTEGER:
		return read_integer(param, wire, &arg->number);
	case PARAM_NUMBER:
		return read_number(param, wire, &arg->number);
	case PARAM_NAME:
		return read_name(wire, &arg->span);
	case PARAM_CLIENT:
		return read_client(wire, &arg->span);
	case PARAM_PATH:
		return read_path(wire, &arg->span);
	case PARAM_BYTES:
		return read_bytes(wire, &arg->span);
	case PARAM_CHOICE:
		if (param->takes_created_bus) {
			return read_name(wire, &arg->span);
		}
		arg->number = read_choice(param, wire);
		return arg->number >= 0;
	case PARAM_VECTOR:
		return read_vector(param, wire, arg->vector);
	case PARAM_SPEAKER_MAP:
		return read_speaker_map(param, wire, &arg->speakers);
	default:
		return read_list(param, wire, arg);
	}
}

static bool read_member(const struct param *param, struct wire *wire, uint32_t index) {
	unsigned choices = 0;
	double number = 0;
	switch (param->type) {
	case PARAM_SPEAKER_MAP:
		return index % 2 == 0 ? read_choice(param, wire) >= 0
				      : take_nil(wire) || read_number(param, wire, &number);
	case PARAM_VECTOR:
		return read_number(param, wire, &number);
	default:
		return read_item(param, wire, &choices);
	}
}

// Moves `at` to the first wrong member of a list or map, if that is where the mistake is.
static bool find_wrong_member(const struct param *param, struct wire *at) {
	bool is_map = param->type == PARAM_SPEAKER_MAP;
	bool is_list = param->type == PARAM_VECTOR || param->type == PARAM_INTEGERS ||
		       param->type == PARAM_NUMBERS || param->type == PARAM_PATHS ||
		       param->type == PARAM_NAMES || param->type == PARAM_CHOICES;
	struct wire wire = *at;
	union wire_value whole;
	if (!(is_map || is_list) || wire_read(&wire, &whole) != (is_map ? WIRE_MAP : WIRE_LIST)) {
		return false;
	}
	for (uint32_t i = 0; i < whole.count * (is_map ? 2 : 1); i++) {
		struct wire member = wire;
		if (!read_member(param, &wire, i)) {
			*at = member;
			return true;
		}
	}
	return false;
}

__attribute__((cold)) static bool refuse(const struct param *param, struct wire at,
					 struct fault *fault) {
	char expected[768], got[QUOTED_MAX + 8];
	param_explain(param, expected, sizeof(expected));
	bool is_member = find_wrong_member(param, &at);
	show_value(got, sizeof(got), at);
	return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: expected %s; got %s%s", param->name,
			 expected, is_member ? "one with " : "", got);
}

static void list_flagged(char *text, size_t size, const struct param *params, unsigned flag) {
	size_t used = 0;
	for (const struct param *param = params; param->name && used < size; param++) {
		if (param->flags & flag) {
			used += (size_t)snprintf(text + used, size - used, "%s%s", used ? ", " : "",
						 param->name);
		}
	}
}

static bool check_whole(const struct args *args, const struct param *params, struct fault *fault) {
	unsigned one_of = 0, rivals = 0;
	bool needs_one = false;
	for (const struct param *param = params; param->name; param++) {
		bool given = args_has(args, param->key);
		if (!given && (param->flags & PARAM_REQUIRED)) {
			char expected[768];
			param_explain(param, expected, sizeof(expected));
			return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: missing; expected %s",
					 param->name, expected);
		}
		// `all: false` and `resume: false` choose nothing.
		given = given && (param->type != PARAM_BOOLEAN || args_boolean(args, param->key));
		needs_one |= param->flags & PARAM_ONE_OF;
		one_of += given && (param->flags & PARAM_ONE_OF);
		rivals += given && (param->flags & PARAM_RIVAL);
	}
	if (one_of == needs_one && rivals <= 1) {
		return true;
	}
	char names[128] = "";
	list_flagged(names, sizeof(names), params, rivals > 1 ? PARAM_RIVAL : PARAM_ONE_OF);
	return fault_set(fault, FAULT_BAD_ARGUMENT, "expected %s one of %s",
			 rivals > 1 ? "at most" : "exactly", names);
}

// NOLINTNEXTLINE(misc-no-recursion): only as deep as the table's maps, which is one level
static bool read_map(struct args *args, const struct param *params, struct wire *wire,
		     struct fault *fault) {
	union wire_value map, name;
	if (wire_read(wire, &map) != WIRE_MAP) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "expected a map of parameters");
	}
	for (uint32_t i = 0; i < map.count; i++) {
		if (wire_read(wire, &name) != WIRE_TEXT) {
			return fault_set(fault, FAULT_BAD_ARGUMENT,
					 "expected each parameter's name to be a string");
		}
		const struct param *param = params;
		while (param->name && !span_spells(name.span, param->name, param->name_length)) {
			param++;
		}
		if (!param->name) {
			return refuse_unknown(params, name.span, fault);
		}
		if (take_nil(wire)) {
			continue;
		}
		if (args_has(args, param->key)) {
			return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: given twice", param->name);
		}
		struct wire at = *wire;
		if (param->type == PARAM_MAP) {
			if (!read_map(args, param->members, wire, fault) ||
			    !check_whole(args, param->members, fault)) {
				return fault_prefix(fault, "%s", param->name);
			}
		} else if (!read_value(param, wire, &args->values[param->key])) {
			return refuse(param, at, fault);
		}
		args->given[param->key / 64] |= UINT64_C(1) << (param->key % 64);
		args->keys[args->count++] = (uint8_t)param->key;
	}
	return true;
}

struct args_rules args_rules_of(const struct param *params) {
	struct args_rules rules = {.params = params};
	for (const struct param *param = params; param->name; param++) {
		uint64_t bit = UINT64_C(1) << (param->key % 64);
		rules.required[param->key / 64] |= param->flags & PARAM_REQUIRED ? bit : 0;
		rules.one_of[param->key / 64] |= param->flags & PARAM_ONE_OF ? bit : 0;
		rules.rivals[param->key / 64] |= param->flags & PARAM_RIVAL ? bit : 0;
	}
	return rules;
}

// Settles the usual case without a pass over the whole table.
static bool is_plainly_whole(const struct args *args, const struct args_rules *rules) {
	uint64_t missing = 0, needs_one = 0;
	unsigned one_of = 0, rivals = 0;
	for (unsigned word = 0; word < KEY_WORDS; word++) {
		uint64_t chosen = args->given[word] & rules->one_of[word];
		uint64_t rival = args->given[word] & rules->rivals[word];
		missing |= rules->required[word] & ~args->given[word];
		needs_one |= rules->one_of[word];
		one_of += (chosen != 0) + ((chosen & (chosen - 1)) != 0);
		rivals += (rival != 0) + ((rival & (rival - 1)) != 0);
	}
	return !missing && one_of == (needs_one != 0) && rivals <= 1 && !args_has(args, KEY_all);
}

bool args_read(struct args *args, const struct args_rules *rules, struct wire *wire,
	       struct fault *fault) {
	args->params = rules->params;
	args->count = 0;
	memset(args->given, 0, sizeof(args->given));
	return read_map(args, rules->params, wire, fault) &&
	       (is_plainly_whole(args, rules) || check_whole(args, rules->params, fault));
}

// NOLINTNEXTLINE(misc-no-recursion): as read_map()
static const struct param *param_with_key(const struct param *params, enum key key) {
	for (const struct param *param = params; param->name; param++) {
		const struct param *found =
			param->members ? param_with_key(param->members, key) : NULL;
		if (found || param->key == key) {
			return found ? found : param;
		}
	}
	return NULL;
}

double args_default(const struct args *args, enum key key) {
	const struct param *param = param_with_key(args->params, key);
	return param ? param->initial[0] : 0;
}

struct name args_name(const struct args *args, enum key key) {
	struct name name = {{0}};
	if (args_has(args, key)) {
		memcpy(name.text, args->values[key].span.bytes, args->values[key].span.size);
	}
	return name;
}

bool args_copy_path(const struct args *args, enum key key, char **path, struct fault *fault) {
	*path = NULL;
	if (!args_has(args, key)) {
		return true;
	}
	*path = strndup((const char *)args->values[key].span.bytes, args->values[key].span.size);
	return *path || fault_no_memory(fault);
}

char *arg_list_copy_path(struct arg_list *list) {
	struct span path;
	return read_path(&list->items, &path) ? strndup((const char *)path.bytes, path.size) : NULL;
}

struct name arg_list_name(struct arg_list *list) {
	struct name name = {{0}};
	struct span text;
	if (read_name(&list->items, &text)) {
		memcpy(name.text, text.bytes, text.size);
	}
	return name;
}

double arg_list_number(struct arg_list *list) {
	union wire_value value;
	return wire_read(&list->items, &value) == WIRE_FLOAT ? value.number : (double)value.integer;
}
