// The protocol, as data. Checking, dispatch, `describe`, ffsndctl's subcommands, their help and
// completions, and ffsnd-protocol(7) all come from it.
#ifndef FFSND_SCHEMA_H
#define FFSND_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/param.h"

#define PROTOCOL_VERSION 1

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
