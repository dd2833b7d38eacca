// The hello method, which founds a client or joins one.
#include "server/methods/handlers.h"
#include "server/rpc/sharing.h"
#include "server/state/route_plan.h"
#include "server/state/setting_changes.h"

struct founding {
	struct call *call;
	struct name name;
	struct private_options options;
	bool shares;
};

static bool answer(struct call *call, bool shares) {
	struct engine *engine = call->engine;
	const struct client *client = call->client;
	const struct speaker_setup *setup = route_plan_setup(client);
	bool has_headphones = client->has_headphones && !speaker_setup_is_mono(setup);
	struct pack *result = call_result(call);
	pack_unsigned(result, "protocol", PROTOCOL_VERSION);
	pack_text(result, "version", FFSND_VERSION);
	pack_text(result, "instance", engine->instance);
	pack_unsigned(result, "client", client->id);
	pack_unsigned(result, "rate", engine->rate);
	pack_text(result, "layout",
		  layout_name(has_headphones ? LAYOUT_HEADPHONES : setup->layout));
	pack_unsigned(result, "frame", output_clock(engine->out.output).frame);
	pack_unsigned(result, "slots", client->partition->slots);
	pack_boolean(result, "private", client_is_private(client));
	if (shares) {
		sharing_begin(call);
	}
	return true;
}

static bool join(struct call *call, bool shares) {
	struct span named = call->args->values[KEY_join].span;
	struct name name = {{0}};
	if (named.bytes) {
		name = args_name(call->args, KEY_join);
		call->client = client_find_name(call->engine, name.text);
	} else {
		snprintf(name.text, sizeof(name.text), "%zu", named.size);
		call->client = client_find_id(call->engine, named.size);
	}
	request_of(call)->connection->client = call->client;
	return call->client ? answer(call, shares)
			    : fault_set(&call->fault, FAULT_NOT_FOUND,
					"join: there is no client %s", name.text);
}

static bool found_private(const struct founding *founding) {
	struct call *call = founding->call;
	const char *name = founding->name.text;
	if (!clients_check_slots(call->engine, founding->options.slots, &call->fault) ||
	    !call_found_client(call, *name ? name : NULL, &founding->options)) {
		return false;
	}
	command_send(command_create_or_die(call->engine, call->client, MIX_JOIN));
	return answer(call, founding->shares);
}

static void on_hrtf(void *context, const struct hrtf *hrtf, const struct fault *fault) {
	struct founding *founding = context;
	struct call *call = founding->call;
	bool is_founded = false;
	founding->options.hrtf = hrtf;
	if (!hrtf) {
		call->fault = *fault;
		fault_prefix(&call->fault, "layout: headphones need the HRTF");
	} else if (!request_of(call)->connection || !call->engine->out.output) {
		fault_set(&call->fault, FAULT_BUSY, "the daemon is ending");
	} else {
		is_founded = found_private(founding);
	}
	free(founding);
	call_resume(call, is_founded ? NULL : &call->fault);
}

// The client exists only once the HRTF does, so that its first sound is like the rest.
static bool found_with_headphones(struct founding *founding) {
	struct call *call = founding->call;
	founding->options.hrtf = hrtf_store_find(&call->engine->hrtfs, call->engine->settings);
	if (founding->options.hrtf) {
		return found_private(founding);
	}
	struct founding *kept = malloc(sizeof(*kept));
	if (!kept || !setting_load_hrtf(call->engine, on_hrtf, kept)) {
		free(kept);
		return fault_no_memory(&call->fault);
	}
	*kept = *founding;
	call_wait(call, WAIT_BLOCKING);
	return true;
}

static bool handle_hello(struct call *call) {
	const struct args *args = call->args;
	bool is_private = args_boolean(args, KEY_private);
	struct founding founding = {call,
				    args_name(args, KEY_name),
				    {args_unsigned(args, KEY_voices)},
				    request_of(call)->wants_answer &&
					    args_unsigned(args, KEY_share) == SHARED_VERSION};
	if (call->client) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "expected it as the connection's first message");
	}
	if (!is_private && (args_has(args, KEY_voices) || args_has(args, KEY_layout))) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "%s: only a private client has its own; add private",
				 args_has(args, KEY_voices) ? "voices" : "layout");
	}
	if (args_has(args, KEY_join)) {
		return is_private ? fault_set(&call->fault, FAULT_BAD_ARGUMENT,
					      "private: expected it or join, not both")
				  : join(call, founding.shares);
	}
	if (strcmp(founding.name.text, OPERATOR_NAME) == 0) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "name: the operator always exists; reach it with join");
	}
	if (!is_private) {
		const char *name = founding.name.text;
		return call_found_client(call, *name ? name : NULL, NULL) &&
		       answer(call, founding.shares);
	}
	return args_has(args, KEY_layout) ? found_with_headphones(&founding)
					  : found_private(&founding);
}

const struct handler hello_handlers[] = {
	{"hello", handle_hello, .chooses_client = true},
	{0},
};
