// A call's parameters, checked against the method table. They point into the message.
#ifndef FFSND_ARGS_H
#define FFSND_ARGS_H

#include "protocol/schema.h"
#include "protocol/wire.h"

#define KEY_WORDS ((KEY_COUNT + 63) / 64)
_Static_assert(KEY_COUNT <= UINT8_MAX, "a key is stored in a byte");

struct speaker_values {
	unsigned named;                // a bit for each speaker
	float values[SPEAKER_CHOICES]; // 0 where not named
};

struct arg_list {
	struct wire items; // already checked
	uint32_t count;
};

union arg {
	double number; // also a truth, an integer or a choice's index: no integer is above 2^53
	float vector[3];
	struct span span; // a name, a bus, a path or bytes; a client's id is a size with no bytes
	unsigned choices; // a bit for each
	struct arg_list list; // of integers, paths or calls
	struct speaker_values speakers;
};

// The members of a map parameter are stored beside the method's own.
struct args {
	const struct param *params;
	unsigned count;
	uint8_t keys[KEY_COUNT]; // enum key: what was given, in the order it came
	uint64_t given[KEY_WORDS];
	union arg values[KEY_COUNT];
};

// A method's parameters, and which of them must or must not go together.
struct args_rules {
	const struct param *params;
	uint64_t required[KEY_WORDS], one_of[KEY_WORDS], rivals[KEY_WORDS];
};
struct args_rules args_rules_of(const struct param *params);

// Reads one map. Nil counts as absent.
bool args_read(struct args *args, const struct args_rules *rules, struct wire *wire,
	       struct fault *fault);

static inline bool args_has(const struct args *args, enum key key) {
	return args->given[key / 64] >> (key % 64) & 1;
}

double args_default(const struct args *args, enum key key);

// These give the table's default for what is absent, or 0 when it has none.
static inline double args_number(const struct args *args, enum key key) {
	return args_has(args, key) ? args->values[key].number : args_default(args, key);
}

static inline unsigned args_unsigned(const struct args *args, enum key key) {
	return (unsigned)args_number(args, key);
}

static inline bool args_boolean(const struct args *args, enum key key) {
	return args_number(args, key) != 0;
}

// For setters: these change the value only if it is given, and say whether it was.
static inline bool args_take_float(const struct args *args, enum key key, float *value) {
	*value = args_has(args, key) ? (float)args->values[key].number : *value;
	return args_has(args, key);
}

static inline bool args_take_boolean(const struct args *args, enum key key, bool *value) {
	*value = args_has(args, key) ? args->values[key].number != 0 : *value;
	return args_has(args, key);
}

// A name as a C string, empty when it is absent.
struct name {
	char text[NAME_BYTES_MAX + 1];
};
struct name args_name(const struct args *args, enum key key);

// A path that the caller frees. True, with `*path` NULL, when it is absent.
bool args_copy_path(const struct args *args, enum key key, char **path, struct fault *fault);
// The next of a list's paths, which the caller frees; NULL when memory runs out.
char *arg_list_copy_path(struct arg_list *list);
struct name arg_list_name(struct arg_list *list);
double arg_list_number(struct arg_list *list);

#endif
