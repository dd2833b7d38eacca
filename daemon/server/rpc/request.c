#include "server/rpc/request.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "server/rpc/event.h"
#include "server/state/route_plan.h"
#include "server/state/status_table.h"

// Less than this is copied out of the input, so that it does not pin the whole buffer.
#define SHARED_BYTES_MIN (1 << 20)

bool call_found_client(struct call *call, const char *name, const struct private_options *own) {
	struct connection *connection = request_of(call)->connection;
	call->client = connection->client = client_create(call->engine, name, connection->pid, own);
	connection->is_founder = call->client;
	if (!call->client) {
		return fault_no_memory(&call->fault);
	}
	route_plan_place(call->client);
	return true;
}

struct pack *call_result(struct call *call) {
	struct pack *result = &request_of(call)->result;
	if (result->depth == 0) {
		pack_map(result, NULL);
	}
	return result;
}

bool call_keep(struct call *call, struct creating_call *kept) {
	const struct rpc_request *request = request_of(call);
	struct span span = request->params;
	kept->method = request->running->name;
	struct blob *assembled = request->connection->assembled;
	if (assembled || span.size >= SHARED_BYTES_MIN) {
		struct blob *message = assembled ? assembled : request->connection->input;
		kept->params = (struct kept_bytes){blob_hold(message), span};
		return true;
	}
	kept->params = kept_bytes_copy(span);
	return kept->params.blob || fault_no_memory(&call->fault);
}

const uint8_t *call_kept(const struct call *call, const struct creating_call *kept,
			 struct span part) {
	return kept->params.span.bytes + (part.bytes - request_of(call)->params.bytes);
}

uint64_t call_frames(const struct call *call, enum key key) {
	return args_has(call->args, key) ? engine_frames(call->engine, args_number(call->args, key))
					 : 0;
}

static int64_t loop_point(const struct args *args, enum key key) {
	return args_has(args, key) ? (int64_t)args_number(args, key) : LOOP_UNSET;
}

enum mix_cue call_cue(const struct call *call) {
	return args_has(call->args, KEY_on) ? ON_BEAT + args_unsigned(call->args, KEY_on) : ON_NOW;
}

struct loop_request call_loop_points(const struct call *call) {
	return (struct loop_request){loop_point(call->args, KEY_loop_start),
				     loop_point(call->args, KEY_loop_end)};
}

static void respond(struct rpc_request *request) {
	struct call *call = &request->call;
	struct pack *output = &request->connection->output;
	pack_list(output, NULL);
	pack_unsigned(output, NULL, MESSAGE_RESPONSE);
	pack_unsigned(output, NULL, request->id);
	if (call->has_failed) {
		pack_list(output, NULL);
		pack_text(output, NULL, fault_code_name(call->fault.code));
		pack_text(output, NULL, call->fault.message);
		pack_end(output);
		pack_nil(output, NULL);
	} else {
		pack_end(call_result(call));
		pack_nil(output, NULL);
		pack_encoded(output, NULL, pack_span(&request->result));
		output->failed |= request->result.failed;
	}
	pack_end(output);
}

static void report_failure(const struct rpc_request *request) {
	const struct call *call = &request->call;
	struct name unknown = {{0}};
	if (!call->method) {
		memcpy(unknown.text, request->method_name.bytes,
		       MIN(request->method_name.size, NAME_BYTES_MAX));
	}
	event_send_error(request->connection, call->method ? call->method->name : unknown.text,
			 &call->fault);
}

static void answer(struct rpc_request *request) {
	if (request->connection && request->wants_answer) {
		respond(request);
	} else if (request->connection && request->call.has_failed) {
		report_failure(request);
	}
	request->wants_answer = false;
}

static void detach(struct rpc_request *request) {
	list_remove(&request->link);
	if (request->connection && request->connection->blocker == request) {
		request->connection->blocker = NULL;
	}
	request->connection = NULL;
}

static void destroy(struct rpc_request *request) {
	pack_release(&request->result);
	free(request);
}

static void on_complete(struct call *call) {
	struct rpc_request *request = request_of(call);
	struct rpc *rpc = call->engine->rpc;
	answer(request);
	detach(request);
	if (request->holds_client) {
		call->client->call_count--;
		client_release(call->client);
	}
	if (rpc->spare_request) {
		destroy(request);
		return;
	}
	if (request->result.buffer.size > 0 || request->result.failed) {
		pack_clear(&request->result);
	}
	rpc->spare_request = request;
}

void request_free_spare(struct rpc *rpc) {
	if (rpc->spare_request) {
		destroy(rpc->spare_request);
	}
}

struct rpc_request *request_begin(struct connection *connection, bool wants_answer, uint32_t id) {
	struct rpc *rpc = connection->rpc;
	struct rpc_request *request =
		rpc->spare_request ? rpc->spare_request : calloc(1, sizeof(*request));
	if (!request) {
		return NULL;
	}
	rpc->spare_request = NULL;
	request->connection = connection;
	request->wants_answer = wants_answer;
	request->holds_client = false;
	request->id = id;
	request->number = ++connection->messages;
	if (connection->client && connection->client->status_table) {
		connection->client->status_table->message = request->number;
	}
	request->on_turn = NULL;
	list_append(&connection->requests, &request->link);
	call_init(&request->call, rpc->engine, connection->client, on_complete);
	return request;
}

void request_end_handler(struct rpc_request *request, bool succeeded) {
	struct call *call = &request->call;
	succeeded = call_accept(call, succeeded);
	if (call->waits > 1 || call->is_pending) {
		request->holds_client = call->client; // a hello may have none yet
		if (call->client) {
			client_hold(call->client)->call_count++;
		}
		enum wait wait = succeeded && !call->is_held ? call->strongest_wait : WAIT_FOR_DATA;
		if (wait == WAIT_FOR_DATA) {
			answer(request);
		} else if (wait == WAIT_BLOCKING) {
			request->connection->blocker = request;
		}
		call->answers_late = request->wants_answer;
		if (!succeeded) {
			detach(request);
		}
	}
	call_resume(call, NULL);
}

bool call_is_first(const struct call *call) {
	const struct rpc_request *request = request_of(call);
	return !request->connection || request->connection->requests.next == &request->link;
}

void call_linger(struct call *call) {
	struct rpc_request *request = request_of(call);
	if (request->connection) {
		list_remove(&request->link);
		list_append(&request->connection->lingering, &request->link);
	}
}

void call_wait_for_turn(struct call *call, enum wait wait, void (*on_turn)(struct call *call)) {
	call_wait(call, wait);
	request_of(call)->on_turn = on_turn;
}

static bool give_turn(struct rpc_request *request) {
	void (*on_turn)(struct call *) = request->on_turn;
	if (on_turn) {
		request->on_turn = NULL;
		on_turn(&request->call);
	}
	return on_turn;
}

bool request_give_turn(struct connection *connection) {
	return !list_empty(&connection->requests) &&
	       give_turn(CONTAINER_OF(connection->requests.next, struct rpc_request, link));
}

void request_orphan_all(struct connection *connection) {
	struct list *lists[] = {&connection->requests, &connection->lingering};
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		while (!list_empty(lists[i])) {
			struct rpc_request *request =
				CONTAINER_OF(lists[i]->next, struct rpc_request, link);
			detach(request);
			give_turn(request);
		}
	}
}
