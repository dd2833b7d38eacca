// The protocol, as data. Checking, dispatch, `describe`, ffsndctl's subcommands, their help and
// completions, and ffsnd-protocol(7) all come from it.
#ifndef FFSND_SCHEMA_H
#define FFSND_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/choices.h"
#include "protocol/keys.h"

#define PROTOCOL_VERSION 1

enum param_type {
	PARAM_BOOLEAN,
	PARAM_INTEGER,
	PARAM_NUMBER,
	PARAM_NAME,        // text of 1 to NAME_BYTES_MAX bytes
	PARAM_CLIENT,      // a client's id, or its name
	PARAM_PATH,        // absolute
	PARAM_BYTES,       // binary
	PARAM_CHOICE,      // one of `choices`
	PARAM_VECTOR,      // three numbers
	PARAM_INTEGERS,    // a list
	PARAM_NUMBERS,     // a list
	PARAM_PATHS,       // a list of `min` to `max` paths
	PARAM_NAMES,       // a list of `min` to `max` names
	PARAM_CHOICES,     // a list
	PARAM_SPEAKER_MAP, // numbers, keyed by `choices`
	PARAM_MAP,         // of `members`
	PARAM_CALLS,       // a list of up to `max` [method, map] pairs
};

enum param_flag {
	PARAM_REQUIRED = 1 << 0,
	PARAM_MAIN = 1 << 1, // ffsndctl takes it without its option
	PARAM_HAS_DEFAULT = 1 << 2,
	PARAM_ONE_OF = 1 << 3,  // exactly one of the method's parameters with this flag is given
	PARAM_RIVAL = 1 << 4,   // at most one of the method's parameters with this flag is given
	PARAM_NONZERO = 1 << 5, // a vector that gives a direction
};

struct param {
	const char *name; // NULL ends a list
	uint8_t name_length;
	bool takes_created_bus; // a choice that also takes any name, for its handler to look up
	enum key key;
	enum param_type type;
	unsigned flags;
	const char *help;
	double min, max;            // of a number, or of each number inside
	double initial[3];          // the default: a number, a truth, a choice's index or a vector
	const char *const *choices; // NULL ends it
	const struct param *members;
};

// A field of a result or of an event.
struct field {
	const char *name; // NULL ends a list
	const char *type;
	const char *help;
};

enum method_flag {
	METHOD_OPERATOR = 1 << 0, // others are denied
	METHOD_BATCH = 1 << 1,    // may be a call in `batch`
	METHOD_PASSIVE = 1 << 2,  // changes nothing that is heard; left out of traces and `command`
};

struct method {
	const char *name; // NULL ends a list
	const char *help;
	const struct param *params;  // never NULL
	const struct field *results; // never NULL
	unsigned flags;
	const char *notes; // for the manual; may be NULL
};

struct event {
	const char *name; // NULL ends a list
	const char *help;
	const struct field *fields;
};

#define METHODS_MAX 128

// The methods in the order of the manual, then NULL.
const struct method *method_at(size_t index);
// NULL when there is no such method.
const struct method *method_find(const char *name, size_t length);
const struct param *param_find(const struct param *params, const char *name, size_t length);
// The index of a name or its alias among `choices`, or -1.
int choice_find(const char *const *choices, const char *name, size_t length);
const char *param_type_name(enum param_type type);
// What a value must be, in words: "a number from 0 to 16".
void param_explain(const struct param *param, char *text, size_t size);

extern const struct method session_methods[], sound_methods[], voice_methods[], music_methods[],
	mix_methods[], ff8_methods[];

extern const struct event protocol_events[];

// The parts of `status`, for the manual and for `describe`.
extern const struct event protocol_records[];

#endif
