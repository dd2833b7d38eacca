// What each method does to the restore state. A new parameter needs nothing here, and a new method
// whose effect outlives its call needs one row of rules.c.
#ifndef FFSND_RULES_H
#define FFSND_RULES_H

#include "client-lib/base/call.h"
#include "client-lib/restore/ramps.h"

// The kinds of object, in the order of a restore: settings, what is audible, what is scheduled,
// and last the loads that none of those needed.
enum kind {
	KIND_TOPICS,
	KIND_GROUP,
	KIND_LISTENER,
	KIND_CREATED_BUS, // from the oldest, so parents come first
	KIND_BUS,
	KIND_DUCK,
	KIND_REVERB,
	KIND_FF8_GAME,
	KIND_FF8_MASTER,
	KIND_FF8_VOLUME,
	KIND_RESUME_POINT,
	KIND_TRACK,
	KIND_VOICE,
	KIND_SCHEDULED, // a call, other than a start, whose `at` is yet to come
	KIND_BANK,
	KIND_INSTRUMENTS,
	KIND_SOUND,
	KIND_SOUND_SETTINGS, // after the sounds that they name
	KIND_COUNT,
};

enum action {
	ACTION_NONE,
	ACTION_CREATE,      // replaces the object of that name
	ACTION_CREATE_ONCE, // does nothing if there is one
	ACTION_SET,         // merges into the object of that name, and creates it if need be
	ACTION_DELETE,
	ACTION_EDIT, // changes the samples of the sound of that name
	// Voices and tracks have a lifetime, and each gets exactly one ending.
	ACTION_START,
	ACTION_CHANGE, // merges into those that it targets
	ACTION_STOP,
	ACTION_ENDED,
	ACTION_REPORT, // of a track's position
	ACTION_RESET,
};

#define NAME_KEYS_MAX 2

struct rule {
	enum action action;
	enum kind kind;
	const char *name_keys[NAME_KEYS_MAX]; // the parameters that name the object
	const char *default_name;             // where that is not 0
	enum method setter;                   // changes this method's own parameters, if not itself
	enum method restored_as;              // once it has begun, if not as itself
	const struct ramp_param *ramp_params;
	int step_ms;        // its ramp or fade is counted in `steps` of this length
	bool both_channels; // it reaches both unless it names one
};

extern const struct rule rules[METHOD_COUNT];

static inline enum method rule_setter(enum method method) {
	return rules[method].setter ? rules[method].setter : method;
}

#endif
