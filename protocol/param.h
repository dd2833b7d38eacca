// One parameter of a method: its type, range and default.
#ifndef FFSND_PROTOCOL_PARAM_H
#define FFSND_PROTOCOL_PARAM_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/choices.h"
#include "protocol/keys.h"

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

#endif
