// Writes a call's parameters from the structs of ffsnd.h. Ranges are the daemon's to check; what
// cannot even be written is refused here, and the call then fails when it is sent.
#ifndef FFSND_PARAMS_H
#define FFSND_PARAMS_H

#include "client-lib/src/handle.h"

struct params {
	struct ffsnd *ffsnd; // if NULL, the call fails
	const char *name;
	int error; // why the call will fail
	struct container map;
	struct ffsnd_value result; // none unless it was asked for and succeeded
	struct buffer nowhere;     // stands in for the buffer of a NULL handle
};

// Whether options of the size that they claim can be read as a struct of `known` bytes: a game
// built against a later header may pass more, so long as it uses none of it.
bool options_readable(const void *options, size_t known);

void params_begin(struct params *params, struct ffsnd *ffsnd, const char *name);
PRINTF_LIKE(2) void params_refuse(struct params *params, const char *format, ...);
const void *params_options(struct params *params, const void *options, size_t size);
// The options to read from: the caller's, or all zeros for NULL.
#define OPTIONS(params, options) \
	((__typeof__(options))params_options(params, options, sizeof(*(options))))

// Each ends the call.
int params_send(struct params *params, enum method method);
int params_ask(struct params *params);
int params_ask_within(struct params *params, int timeout_ms);
// Gives a list of the result, and returns its length.
int params_ask_list(struct params *params, const char *key, struct ffsnd_value *list);

// A string of the result, which lasts until the next is asked for; else "".
const char *params_result_text(const struct params *params, const char *key);

// A put writes nothing for what is not given: NULL, an unset optional or, where it says so, zero.
void put_text(struct params *params, const char *key, const char *text);
// As put_text(), but NULL is refused.
void put_name(struct params *params, const char *key, const char *name);
void put_path(struct params *params, const char *key, const char *path);
void put_paths(struct params *params, const char *key, const char *const *paths, size_t count);
void put_bytes(struct params *params, const char *key, const void *data, size_t size);
// `choice` counts from 1 in `names`, which end with NULL.
void put_choice(struct params *params, const char *key, int choice, const char *const *names);
// A list of the names whose bits are set.
void put_flags(struct params *params, const char *key, uint64_t flags, const char *const *names);
// Gives the voice an id, if the game has not, and returns it.
int64_t put_new_voice(struct params *params, int64_t voice);
void put_stop_options(struct params *params, const struct ffsnd_stop_options *options);

static inline struct buffer *put(struct params *params, const char *key) {
	return map_add(&params->map, key);
}

static inline void put_int(struct params *params, const char *key,
			   struct ffsnd_optional_int number) {
	if (number.given) {
		pack_int(put(params, key), number.value);
	}
}

static inline void put_float(struct params *params, const char *key,
			     struct ffsnd_optional_float number) {
	if (number.given) {
		pack_float(put(params, key), number.value);
	}
}

static inline void put_bool(struct params *params, const char *key,
			    struct ffsnd_optional_bool flag) {
	if (flag.given) {
		pack_bool(put(params, key), flag.value);
	}
}

static inline void put_vector(struct params *params, const char *key,
			      struct ffsnd_optional_vector vector) {
	if (vector.given) {
		struct buffer *buffer = put(params, key);
		pack_array(buffer, 3);
		pack_float(buffer, vector.x);
		pack_float(buffer, vector.y);
		pack_float(buffer, vector.z);
	}
}

static inline void put_nonzero_int(struct params *params, const char *key, int64_t number) {
	put_int(params, key, (struct ffsnd_optional_int){number, number != 0});
}

static inline void put_nonzero_double(struct params *params, const char *key, double number) {
	if (number != 0) {
		pack_double(put(params, key), number);
	}
}

static inline void put_if_true(struct params *params, const char *key, bool flag) {
	put_bool(params, key, (struct ffsnd_optional_bool){true, flag});
}

#endif
