#include "server/rpc/call.h"

#include <sys/param.h>

#include "server/rpc/connection.h"
#include "server/rpc/event.h"
#include "server/trace/command_log.h"

// Less than this is copied out of the input, so that it does not pin the whole buffer.
#define SHARED_BYTES_MIN (1 << 20)

struct call *call_begin(struct connection *connection, bool is_request, uint32_t id) {
	struct server *server = connection->server;
	struct call *call = server->spare_call ? server->spare_call : calloc(1, sizeof(*call));
	if (!call) {
		return NULL;
	}
	server->spare_call = NULL;
	call->server = server;
	call->client = connection->client;
	call->connection = connection;
	call->method = NULL;
	call->is_request = is_request;
	call->id = id;
	call->args = NULL;
	call->at = call->gate = 0;
	call->commands.first = NULL;
	call->command_count = 0;
	call->waits = 1; // the handler's own
	call->needs_result = call->is_answered = call->has_failed = false;
	call->on_turn = NULL;
	call->command_log = NULL;
	list_init(&call->precedence_link);
	list_append(&connection->calls, &call->link);
	return call;
}

static void destroy(struct call *call) {
	pack_release(&call->result);
	free(call);
}

static void recycle(struct call *call) {
	if (call->server->spare_call) {
		destroy(call);
		return;
	}
	if (call->result.buffer.size > 0 || call->result.failed) {
		pack_clear(&call->result);
	}
	call->server->spare_call = call;
}

void call_release_spare(struct server *server) {
	if (server->spare_call) {
		destroy(server->spare_call);
	}
}

bool call_found_client(struct call *call, const char *name) {
	call->client = client_create(call->server, name, call->connection->pid);
	call->connection->client = call->client;
	call->connection->is_founder = call->client;
	return call->client || fault_no_memory(&call->fault);
}

bool call_take_at(struct call *call, bool in_batch) {
	if (!args_has(call->args, KEY_at)) {
		return true;
	}
	call->at = (uint64_t)(int64_t)args_number(call->args, KEY_at);
	return !in_batch || fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				      "at: belongs on the batch, not on its calls");
}

struct pack *call_result(struct call *call) {
	if (call->result.depth == 0) {
		pack_map(&call->result, NULL);
	}
	return &call->result;
}

struct command *call_command(struct call *call, enum mix_op op) {
	struct command *command = command_create(call->server, call->client, op);
	if (!command) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	command->mix.at = call->at;
	command_chain_append(&call->commands, &command->mix);
	call->command_count++;
	return command;
}

bool call_keep(struct call *call, struct creating_call *creating_call) {
	struct span span = call->params;
	struct kept_bytes *kept = &creating_call->params;
	creating_call->method = call->route->method->name;
	if (span.size >= SHARED_BYTES_MIN) {
		*kept = (struct kept_bytes){blob_hold(call->connection->input), span};
		return true;
	}
	struct blob *blob = blob_create(span.size);
	if (!blob) {
		return fault_no_memory(&call->fault);
	}
	memcpy(blob->bytes, span.bytes, span.size);
	*kept = (struct kept_bytes){blob, {blob->bytes, span.size}};
	return true;
}

const uint8_t *call_kept(const struct call *call, const struct creating_call *creating_call,
			 struct span part) {
	return creating_call->params.span.bytes + (part.bytes - call->params.bytes);
}

uint64_t call_frames(const struct call *call, enum key key) {
	return args_has(call->args, key) ? server_frames(call->server, args_number(call->args, key))
					 : 0;
}

static int64_t loop_point(const struct args *args, enum key key) {
	return args_has(args, key) ? (int64_t)args_number(args, key) : LOOP_UNSET;
}

struct loop_request call_loop_points(const struct call *call) {
	return (struct loop_request){loop_point(call->args, KEY_loop_start),
				     loop_point(call->args, KEY_loop_end)};
}

static void respond(struct call *call) {
	struct pack *output = &call->connection->output;
	pack_list(output, NULL);
	pack_unsigned(output, NULL, MESSAGE_RESPONSE);
	pack_unsigned(output, NULL, call->id);
	if (call->has_failed) {
		pack_list(output, NULL);
		pack_text(output, NULL, fault_code_name(call->fault.code));
		pack_text(output, NULL, call->fault.message);
		pack_end(output);
		pack_nil(output, NULL);
	} else {
		pack_end(call_result(call));
		pack_nil(output, NULL);
		pack_encoded(output, NULL, pack_span(&call->result));
		output->failed |= call->result.failed;
	}
	pack_end(output);
}

static void report_failure(struct call *call) {
	struct name unknown = {{0}};
	if (!call->method) {
		memcpy(unknown.text, call->method_name.bytes,
		       MIN(call->method_name.size, NAME_BYTES_MAX));
	}
	event_send_error(call->connection, call->method ? call->method->name : unknown.text,
			 &call->fault);
}

static void answer(struct call *call) {
	if (call->connection && call->is_request && !call->is_answered) {
		respond(call);
	} else if (call->connection && call->has_failed) {
		report_failure(call);
	}
	call->is_answered = true;
}

bool call_is_first(const struct call *call) {
	return !call->connection || call->connection->calls.next == &call->link;
}

static bool give_turn(struct call *call) {
	void (*on_turn)(struct call *) = call->on_turn;
	if (on_turn) {
		call->on_turn = NULL;
		on_turn(call);
	}
	return on_turn;
}

void call_linger(struct call *call) {
	if (call->connection) {
		list_remove(&call->link);
		list_append(&call->connection->lingering, &call->link);
	}
}

static void leave_connection(struct call *call) {
	list_remove(&call->link);
	if (call->connection && call->connection->blocker == call) {
		call->connection->blocker = NULL;
	}
}

bool call_has_room(struct call *call) {
	if (call->command_count == 0) {
		return true;
	}
	bool scheduled =
		call->waits > 1 || (call->at && call->at > mixer_frame(call->server->mixer));
	return commands_check_room(call->client, call->command_count, scheduled, &call->fault);
}

static void settle_commands(struct call *call) {
	for (struct mix_command *mix = call->commands.first, *next = NULL; mix; mix = next) {
		next = mix->next;
		mix->gate = call->gate;
		(call->has_failed ? command_discard : command_send)(command_of(mix));
	}
}

void call_end_handler(struct call *call, bool succeeded) {
	if (succeeded && call->command_count > 0 &&
	    !(call_has_room(call) && precedence_enter(call))) {
		succeeded = fault_prefix(&call->fault, "%s", call->method->name);
	}
	call->has_failed = call->has_failed || !succeeded;
	bool waits = call->waits > 1;
	if (!call->has_failed) {
		call->gate = waits && call->command_count > 0 ? server_serial(call->server) : 0;
		if (command_log_is_wanted(call->server)) {
			command_log_accept(call, waits);
		}
	}
	settle_commands(call);
	if (!waits || call->has_failed || !call->needs_result) {
		answer(call);
	}
	if (!waits || call->has_failed) {
		leave_connection(call);
		call->connection = NULL;
	}
	if (!waits) {
		recycle(call);
		return;
	}
	client_hold(call->client);
	call->client->call_count++;
	call->waits--;
}

void call_wait(struct call *call, enum wait wait) {
	call->waits++;
	call->needs_result |= wait != WAIT_FOR_DATA;
	if (wait == WAIT_BLOCKING && call->connection) {
		call->connection->blocker = call;
	}
}

void call_wait_for_turn(struct call *call, enum wait wait, void (*on_turn)(struct call *call)) {
	call_wait(call, wait);
	call->on_turn = on_turn;
}

static void end_wait(struct call *call, const struct fault *fault) {
	if (fault && !call->has_failed) {
		call->has_failed = true;
		call->fault = *fault;
		fault_prefix(&call->fault, "%s", call->method->name);
	}
	if (--call->waits > 0) {
		return;
	}
	struct client *client = call->client;
	precedence_leave(call);
	command_log_complete(call);
	if (call->gate && call->has_failed && call->is_request && !call->is_answered) {
		commands_refuse_gate(client, call->gate);
	}
	if (call->gate) {
		commands_open_gate(client, call->gate, call->has_failed);
	}
	answer(call);
	leave_connection(call);
	recycle(call);
	client->call_count--;
	client_release(client);
}

void call_resume(struct call *call, const struct fault *fault) {
	struct client *client = client_hold(call->client);
	end_wait(call, fault);
	while ((call = precedence_next(&client->precedence))) {
		end_wait(call, NULL);
	}
	client_release(client);
}

bool call_give_turn(struct connection *connection) {
	return !list_empty(&connection->calls) &&
	       give_turn(CONTAINER_OF(connection->calls.next, struct call, link));
}

void call_orphan_all(struct connection *connection) {
	connection->blocker = NULL;
	struct list *lists[] = {&connection->calls, &connection->lingering};
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		while (!list_empty(lists[i])) {
			struct call *call = CONTAINER_OF(lists[i]->next, struct call, link);
			list_remove(&call->link);
			call->connection = NULL;
			give_turn(call);
		}
	}
}
