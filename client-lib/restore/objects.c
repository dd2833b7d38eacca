#include "client-lib/restore/objects.h"

#include <stdio.h>
#include <stdlib.h>

#include "client-lib/base/value.h"
#include "protocol/params.h"

// As much as a daemon would take by default, so only a game that has none can reach these.
#define OBJECTS_MAX 65536
#define BYTES_MAX ((size_t)1 << 30)
#define PARAMS_MAX 128 // more than any method takes
// A shorter ramp is over by the time that a daemon is back, and games send those every frame.
#define RAMP_MIN_MS 250
// Times come from the game and the daemon, so they are kept to where sums cannot overflow.
#define FAR 0x1p60

// Each takes the place of the others.
#define PLACING_KEYS 3
static const char *const placing_keys[PLACING_KEYS] = {"position", "pan", "speakers"};

static int64_t bounded(double number) {
	return number > 0 ? (int64_t)(number < FAR ? number : FAR) : 0;
}

int64_t clock_time_of(struct daemon_clock clock, int64_t frame) {
	return clock.epoch_ns +
	       (clock.rate > 0 ? bounded((double)frame / (double)clock.rate * NS_PER_SECOND) : 0);
}

// Before any daemon has been seen, every frame is past.
int64_t clock_frame_at(struct daemon_clock clock, int64_t time_ns) {
	double seconds = (double)(time_ns - clock.epoch_ns) / NS_PER_SECOND;
	return clock.rate > 0 ? bounded(seconds * (double)clock.rate) : NEVER;
}

struct ffsnd_value name_of_call(struct restore_state *state, const struct call *call) {
	const struct rule *rule = &rules[call->method];
	buffer_clear(&state->name);
	for (int i = 0; i < NAME_KEYS_MAX && rule->name_keys[i]; i++) {
		struct ffsnd_value value = call_outcome(call, rule->name_keys[i]);
		if (value_string(value).size) {
			pack_string(&state->name, value_string(value));
		} else if (rule->default_name) {
			pack_text(&state->name, rule->default_name);
		} else {
			pack_int(&state->name, ffsnd_value_int(value));
		}
	}
	return buffer_value(&state->name);
}

struct ffsnd_value name_of_number(struct restore_state *state, int64_t number) {
	buffer_clear(&state->name);
	pack_int(&state->name, number);
	return buffer_value(&state->name);
}

struct ffsnd_value name_of_text(struct restore_state *state, struct ffsnd_value bytes) {
	buffer_clear(&state->name);
	pack_string(&state->name, bytes);
	return buffer_value(&state->name);
}

bool objects_have_room(const struct restore_state *state, size_t size) {
	return !state->offline || state->size + size <= BYTES_MAX;
}

void objects_report_no_room(struct restore_state *state, const struct call *call) {
	char message[128];
	snprintf(message, sizeof(message), "%s: the library has no room to remember it",
		 method_names[call->method]);
	events_add_error(state->events, method_names[call->method], FFSND_ERROR_LIMIT, message);
}

struct object *object_add(struct restore_state *state, enum kind kind, struct ffsnd_value name,
			  const struct call *call) {
	struct table *table = &state->objects[kind];
	bool has_room = (!state->offline || table->count < OBJECTS_MAX) &&
			objects_have_room(state, call->params.size);
	struct object *object = has_room ? table_add(table, name, sizeof(*object)) : NULL;
	if (!object) {
		objects_report_no_room(state, call);
		return NULL;
	}
	object->kind = kind;
	object->call = (struct kept_call){.method = call->method, .stem = NO_STEM};
	object->size = call->params.size;
	object->suspicion = call->suspicion;
	object->serial = ++state->serial;
	object->slot = NO_SLOT;
	list_init(&object->waiting);
	list_init(&object->queue);
	state->size += object->size;
	return object;
}

void object_detach(struct restore_state *state, struct table *table, struct object *object) {
	table_remove(table, &object->item);
	object_wait(state, object, 0);
	state->size -= object->size;
	object->size = 0;
	for (struct kept_call *kept = &object->call, *next; kept; kept = next) {
		next = kept->next;
		fields_clear(&kept->params);
		ramps_clear(&kept->ramps);
		if (kept != &object->call) {
			free(kept);
		}
	}
	object->call.next = NULL;
	if (object->contents) {
		buffer_free(&object->contents->samples);
		buffer_free(&object->contents->lengths);
		free(object->contents);
		object->contents = NULL;
	}
}

void object_delete(struct restore_state *state, struct object *object) {
	if (object) {
		object_detach(state, &state->objects[object->kind], object);
		free(object);
	}
}

void objects_clear(struct restore_state *state, struct table *table) {
	list_for_each(link, &table->items) {
		object_detach(state, table, (struct object *)link);
		free(link);
	}
}

void object_wait(struct restore_state *state, struct object *object, int64_t at) {
	object->at = at;
	list_remove(&object->waiting);
	list_remove(&object->queue);
	if (!at) {
		return;
	}
	struct list *after = &state->queue;
	while (after->previous != &state->queue &&
	       CONTAINER_OF(after->previous, struct object, queue)->at > at) {
		after = after->previous;
	}
	list_append(after, &object->queue);
	list_append(&state->waiting, &object->waiting);
}

// Where a setter's parameters are kept. NULL for want of memory.
static struct kept_call *kept_call_for(struct object *object, enum method setter, int64_t stem) {
	struct kept_call *kept = &object->call;
	while (kept && (rule_setter(kept->method) != setter || kept->stem != stem)) {
		if (!kept->next && (kept->next = malloc(sizeof(*kept)))) {
			*kept->next = (struct kept_call){.method = setter, .stem = stem};
		}
		kept = kept->next;
	}
	return kept;
}

// When a ramp of that length ends, or `start_ns` if it is not worth keeping.
static int64_t ramp_end(const struct rule *rule, struct ffsnd_value length, int64_t start_ns) {
	double length_ms = ffsnd_value_float(length) * (rule->step_ms ? rule->step_ms : 1);
	return start_ns + (length_ms >= RAMP_MIN_MS ? bounded(length_ms * NS_PER_MS) : 0);
}

static void kept_call_set(struct kept_call *kept, struct ffsnd_value name, struct ffsnd_value value,
			  const struct call *call, int64_t end_ns) {
	const struct ramp_param *params = rules[call->method].ramp_params;
	if (kept->ramps || end_ns > call->time_ns) {
		const struct ramp_param *param = ramp_param_find(params, name);
		struct ramp *ramp = param ? ramps_start(&kept->ramps, &kept->params, param,
							call->time_ns, end_ns)
					  : NULL;
		if (ramp && map_has(call->params, "from")) {
			ramp->from[0] = map_float(call->params, "from");
		}
	}
	size_t size = kept->params.bytes.size;
	fields_set(&kept->params, name, value);
	for (int i = 0; kept->params.bytes.size > size && i < PLACING_KEYS; i++) {
		if (value_equal(name, text_bytes(placing_keys[i]))) {
			fields_remove(&kept->params, placing_keys[(i + 1) % PLACING_KEYS]);
			fields_remove(&kept->params, placing_keys[(i + 2) % PLACING_KEYS]);
		}
	}
}

void object_set(struct object *object, const struct call *call) {
	enum method setter = rule_setter(call->method);
	struct kept_call *kept = kept_call_for(object, setter, NO_STEM), *stem = kept;
	if (setter == METHOD_MUSIC_SET && map_has(call->params, "stem")) {
		stem = kept_call_for(object, setter, map_int(call->params, "stem"));
	}
	if (!kept || !stem) {
		return;
	}
	if (setter == METHOD_REVERB_SET && map_has(call->params, "preset")) {
		// A preset brings back its own figures.
#define FORGET(name, ...) fields_remove(&kept->params, #name);
		ENVIRONMENT_PARAMS(FORGET)
	}
	// This runs for every set of every frame, so the map is read only once.
	const struct rule *rule = &rules[call->method];
	struct ffsnd_value ramp_key = rule->step_ms ? text_bytes("steps") : text_bytes("ramp_ms");
	struct ffsnd_value names[PARAMS_MAX], values[PARAMS_MAX];
	int64_t end_ns = call->time_ns;
	size_t count = 0;
	for (struct cursor cursor = cursor_open(call->params); cursor.left && count < PARAMS_MAX;) {
		struct ffsnd_value name = value_string(cursor_next(&cursor)),
				   value = cursor_next(&cursor);
		// A set's `group`, `bus` or `track` is its target, and `on` its time. They must not
		// replace those of the play.
		bool is_target =
			rule->action == ACTION_CHANGE && (value_equal(name, text_bytes("group")) ||
							  value_equal(name, text_bytes("bus")) ||
							  value_equal(name, text_bytes("track")) ||
							  value_equal(name, text_bytes("on")));
		if (rule->ramp_params && value_equal(name, ramp_key)) {
			end_ns = object->at ? end_ns : ramp_end(rule, value, call->time_ns);
		} else if (!is_target && !value_is_nil(value)) {
			names[count] = name;
			values[count++] = value;
		}
	}
	for (size_t i = 0; i < count; i++) {
		bool is_stems = stem != kept && (value_equal(names[i], text_bytes("gain")) ||
						 value_equal(names[i], text_bytes("stem")));
		kept_call_set(is_stems ? stem : kept, names[i], values[i], call, end_ns);
	}
}

void object_fade_in(struct object *object, int64_t time_ns) {
	const struct rule *rule = &rules[object->call.method];
	int64_t end_ns =
		ramp_end(rule, object_get(object, rule->step_ms ? "steps" : "fade_ms"), time_ns);
	if (end_ns == time_ns) {
		return;
	}
	enum method setter = object->kind == KIND_TRACK ? METHOD_MUSIC_SET : METHOD_VOICE_SET;
	const struct ramp_param *gain = ramp_param_find(voice_ramp_params, text_bytes("gain"));
	struct kept_call *kept = kept_call_for(object, setter, NO_STEM);
	struct ramp *ramp =
		kept ? ramps_start(&kept->ramps, &kept->params, gain, time_ns, end_ns) : NULL;
	if (ramp) {
		fields_set_numbers(&kept->params, "gain", ramp->from, 1);
		ramp->from[0] = 0;
	}
}

struct ffsnd_value object_get(const struct object *object, const char *key) {
	struct ffsnd_value last = NO_VALUE;
	for (const struct kept_call *kept = object ? &object->call : NULL; kept;
	     kept = kept->next) {
		struct ffsnd_value value = fields_get(&kept->params, key);
		last = value.size ? value : last;
	}
	return last;
}
