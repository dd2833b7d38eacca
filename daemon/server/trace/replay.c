// replay.call and replay.land, by which a trace's calls meet the timing and the decisions that were
// recorded.
#include <stdlib.h>

#include "server/trace/command_log.h"
#include "server/trace/trace.h"

static bool take_choices(struct call *call, enum key key, struct choices *choices) {
	struct arg_list list =
		args_has(call->args, key) ? call->args->values[key].list : (struct arg_list){0};
	choices->values = list.count ? calloc(list.count, sizeof(*choices->values)) : NULL;
	for (; choices->values && choices->count < list.count; choices->count++) {
		choices->values[choices->count] = arg_list_number(&list);
	}
	return choices->count == list.count || fault_no_memory(&call->fault);
}

static bool handle_call(struct call *call) {
	const struct args *args = call->args;
	if (!call->engine->manual_clock) {
		return fault_set(
			&call->fault, FAULT_UNSUPPORTED,
			"this daemon's clock runs by itself; start ffsndd with --manual-clock");
	}
	struct arg_list calls = args->values[KEY_calls].list;
	struct span params;
	const struct route *route = dispatch_read_pair(call, wire_skip(&calls.items), &params);
	if (!route) {
		return false;
	}
	if (route->method->flags & (METHOD_PASSIVE | METHOD_OPERATOR)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT, "calls: %s is never replayed",
				 route->method->name);
	}
	struct log_entry *entry = command_log_entry(call);
	if (!entry) {
		return fault_no_memory(&call->fault);
	}
	if (!take_choices(call, KEY_voices, &entry->choices[CHOICE_VOICE]) ||
	    !take_choices(call, KEY_tracks, &entry->choices[CHOICE_TRACK]) ||
	    !take_choices(call, KEY_values, &entry->choices[CHOICE_VALUE]) ||
	    !take_choices(call, KEY_offsets_ms, &entry->choices[CHOICE_OFFSET_MS]) ||
	    !take_choices(call, KEY_choices, &entry->choices[CHOICE_OTHER])) {
		return false;
	}
	if (args_has(args, KEY_number)) {
		entry->held = call;
		entry->held_number = (uint64_t)args_number(args, KEY_number);
		list_append(&command_log_of(call->engine)->held, &entry->held_link);
		call_hold(call);
	}
	// From here on it is that call, and one that the connection's clock.advance need not wait
	// for.
	call_linger(call);
	call->method = route->method;
	call->args = NULL;
	bool accepted = dispatch_run(call, route, params) && call_has_room(call);
	if (!accepted && entry->held) {
		command_log_release(entry, false);
	}
	// The call before it may be held until a replay.land that is sent only after this answer.
	if (accepted && call_follows(call)) {
		call->strongest_wait = WAIT_FOR_DATA;
	}
	return accepted;
}

static bool handle_land(struct call *call) {
	uint64_t number = (uint64_t)args_number(call->args, KEY_number);
	list_for_each(link, &command_log_of(call->engine)->held) {
		struct log_entry *entry = CONTAINER_OF(link, struct log_entry, held_link);
		if (entry->held_number == number) {
			entry->landing = call;
			call_wait(call, WAIT_BLOCKING);
			command_log_release(entry, args_boolean(call->args, KEY_failed));
			return true;
		}
	}
	return true;
}

const struct handler replay_handlers[] = {
	{"replay.call", handle_call},
	{"replay.land", handle_land},
	{0},
};
