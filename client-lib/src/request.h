// Writes a call's parameters from the arguments and structs of ffsnd.h, and sends it. Ranges are
// the daemon's to check; what cannot even be written is refused here, and the call then fails when
// it is sent. Every function takes a NULL handle, so that the library's calls need not look.
#ifndef FFSND_REQUEST_H
#define FFSND_REQUEST_H

#include "client-lib/base/value.h"
#include "client-lib/src/handle.h"
#include "protocol/params.h"

// Returns the handle.
struct ffsnd *request_begin(struct ffsnd *ffsnd, const char *method);
PRINTF_LIKE(2) void request_refuse(struct ffsnd *ffsnd, const char *format, ...);

// Each ends the request. `method` is METHOD_OTHER for a command that a restore does not follow.
int request_send(struct ffsnd *ffsnd, enum method method);
int request_ask(struct ffsnd *ffsnd);
int request_ask_within(struct ffsnd *ffsnd, int timeout_ms);
// Gives a list of the answer, and returns its length.
int request_ask_list(struct ffsnd *ffsnd, const char *key, struct ffsnd_value *list);

// A field of the request's answer; none, 0 or "" if it failed.
struct ffsnd_value answer_get(const struct ffsnd *ffsnd, const char *key);
int64_t answer_int(const struct ffsnd *ffsnd, const char *key);
// It lasts until the next string is asked for.
const char *answer_text(struct ffsnd *ffsnd, const char *key);
// Has storage of its own, so that a result can hold it beside another text.
const char *answer_warning(struct ffsnd *ffsnd);
// For RESULT(): a member from the answer's field of the same name.
#define GET_INT(member) .member = answer_int(ffsnd, #member)
#define GET_FLOAT(member) .member = ffsnd_value_float(answer_get(ffsnd, #member))

const void *request_copy_options(struct ffsnd *ffsnd, const void *options, size_t size,
				 size_t first_size);

static inline const void *request_options(struct ffsnd *ffsnd, const void *options, size_t size,
					  size_t first_size) {
	bool matches = options && options_match(options, size, first_size);
	return matches ? options : request_copy_options(ffsnd, options, size, first_size);
}

// The options to read from, in which every member exists: the caller's own, or a copy that lasts
// until the next use of this macro.
#define OPTIONS(ffsnd, options) \
	request_options(ffsnd, options, sizeof(*(options)), FIRST_SIZE(options))

static inline const void *request_options_if_valid(struct ffsnd *ffsnd, const void *options,
						   size_t size, size_t first_size) {
	if (!ffsnd || !options) {
		return NULL;
	}
	return options_match(options, size, first_size)                  ? options
	       : options_copy(ffsnd->options, options, size, first_size) ? ffsnd->options
									 : NULL;
}

// The same outside a request. NULL for a NULL handle, NULL options, or ones that it would refuse.
#define OPTIONS_IF_VALID(ffsnd, options) \
	request_options_if_valid(ffsnd, options, sizeof(*(options)), FIRST_SIZE(options))

// Whether PUT() would write a member that has a row in protocol/params.h.
// clang-format off
#define IS_GIVEN(member) _Generic(options->member, \
	struct ffsnd_optional_bool: has_bool, struct ffsnd_optional_int: has_int, \
	struct ffsnd_optional_float: has_float, struct ffsnd_optional_vector: has_vector, \
	default: has_other)(options->member)
#define DEFINE_HAS(type) \
	static inline bool has_##type(struct ffsnd_optional_##type value) { return value.given; }
DEFINE_HAS(bool) DEFINE_HAS(int) DEFINE_HAS(float) DEFINE_HAS(vector)
static inline bool has_other(bool is_nonzero) { return is_nonzero; }
// clang-format on

// Writes a member of `options` under its own name, if it is given, in the way that its type
// implies.
// clang-format off
#define PUT(member) _Generic(options->member, \
	struct ffsnd_optional_bool: put_bool, struct ffsnd_optional_int: put_int, \
	struct ffsnd_optional_float: put_float, struct ffsnd_optional_vector: put_vector, \
	bool: put_if_true, int: put_nonzero_int, int64_t: put_nonzero_int, \
	float: put_nonzero_double, double: put_nonzero_double, \
	const char *: put_text, const float *: put_speaker_gains, \
	enum ffsnd_distance_model: put_distance_model, enum ffsnd_cue: put_cue, \
	enum ffsnd_bus: put_bus, enum ffsnd_pan_law: put_pan_law)(ffsnd, #member, options->member)
// clang-format on
// The same for a row of protocol/params.h. If the member is missing, run ./dev generate.
#define PUT_ROW(member, ...) PUT(member);

// A put writes nothing for what is not given: NULL, an unset optional or, where it says so, zero.
void put_text(struct ffsnd *ffsnd, const char *key, const char *text);
// As put_text(), but NULL is refused. Returns the handle.
struct ffsnd *put_name(struct ffsnd *ffsnd, const char *key, const char *name);
// NULL is left out.
void put_names(struct ffsnd *ffsnd, const char *key, const char *const *names, size_t count);
void put_path(struct ffsnd *ffsnd, const char *key, const char *path);
void put_paths(struct ffsnd *ffsnd, const char *key, const char *const *paths, size_t count);
void put_bytes(struct ffsnd *ffsnd, const char *key, const void *data, size_t size);
// `choice` counts from 1 in `names`, which end with NULL.
void put_choice(struct ffsnd *ffsnd, const char *key, int choice, const char *const *names);
// A list of the names whose bits are set.
void put_flags(struct ffsnd *ffsnd, const char *key, uint64_t flags, const char *const *names);
// Gives the voice an id, if the game has not, and returns it.
int64_t put_new_voice(struct ffsnd *ffsnd, int64_t voice);
void put_stop_options(struct ffsnd *ffsnd, const struct ffsnd_stop_options *options);

static ALWAYS_INLINE bool has_play_options(const struct ffsnd_voice_options *options) {
	return options->voice || options->slot.given || options->group || options->priority.given ||
	       options->bus || options->offset_ms != 0 || options->fade_ms != 0 || options->on ||
	       options->loop_count || options->offset_frames || options->is_virtual;
}

// Writes a key, and returns the buffer to write its value in. The handle is not NULL.
static ALWAYS_INLINE struct buffer *put_key(struct ffsnd *ffsnd, const char *key) {
	return map_add(&ffsnd->request.map, key);
}

static inline void put_int(struct ffsnd *ffsnd, const char *key, struct ffsnd_optional_int number) {
	if (number.given && ffsnd) {
		pack_int(put_key(ffsnd, key), number.value);
	}
}

static inline void put_float(struct ffsnd *ffsnd, const char *key,
			     struct ffsnd_optional_float number) {
	if (number.given && ffsnd) {
		pack_float(put_key(ffsnd, key), number.value);
	}
}

static inline void put_bool(struct ffsnd *ffsnd, const char *key, struct ffsnd_optional_bool flag) {
	if (flag.given && ffsnd) {
		pack_bool(put_key(ffsnd, key), flag.value);
	}
}

static ALWAYS_INLINE void put_vector(struct ffsnd *ffsnd, const char *key,
				     struct ffsnd_optional_vector vector) {
	if (vector.given && ffsnd) {
		pack_vector(put_key(ffsnd, key), (float[]){vector.x, vector.y, vector.z});
	}
}

static inline void put_nonzero_int(struct ffsnd *ffsnd, const char *key, int64_t number) {
	put_int(ffsnd, key, (struct ffsnd_optional_int){number, number != 0});
}

static inline void put_nonzero_double(struct ffsnd *ffsnd, const char *key, double number) {
	if (number != 0 && ffsnd) {
		pack_double(put_key(ffsnd, key), number);
	}
}

static inline void put_if_true(struct ffsnd *ffsnd, const char *key, bool flag) {
	put_bool(ffsnd, key, (struct ffsnd_optional_bool){true, flag});
}

static inline void put_bus(struct ffsnd *ffsnd, const char *key, enum ffsnd_bus bus) {
	unsigned created = (unsigned)bus - FFSND_BUS_FIRST_CREATED;
	if (ffsnd && created < ffsnd->bus_count) {
		put_text(ffsnd, key, ffsnd->buses[created].name);
	} else {
		put_choice(ffsnd, key, bus, bus_choices);
	}
}

static inline void put_pan_law(struct ffsnd *ffsnd, const char *key, enum ffsnd_pan_law law) {
	if (law) {
		put_choice(ffsnd, key, law, pan_law_choices);
	}
}

static inline void put_distance_model(struct ffsnd *ffsnd, const char *key,
				      enum ffsnd_distance_model model) {
	if (model) {
		put_choice(ffsnd, key, model, distance_model_choices);
	}
}

static inline void put_cue(struct ffsnd *ffsnd, const char *key, enum ffsnd_cue cue) {
	if (cue) {
		put_choice(ffsnd, key, cue, cue_choices);
	}
}

static inline void put_speaker_gains(struct ffsnd *ffsnd, const char *key, const float *gains) {
	if (gains && ffsnd) {
		struct container map = map_begin(put_key(ffsnd, key));
		for (int i = 0; i < FFSND_SPEAKERS; i++) {
			pack_float(map_add(&map, speaker_choices[i]), gains[i]);
		}
	}
}

#endif
