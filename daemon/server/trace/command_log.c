#include "server/trace/command_log.h"

#include <sys/param.h>

#include "protocol/trace_format.h"
#include "server/trace/trace.h"

struct witness {
	struct server *server;
	unsigned holds;
	uint32_t client;
	struct name client_name;
	bool is_new_client, is_gated;
	bool is_shown;          // as a `command` event
	uint64_t trace, number; // the serial of the trace that holds it, or 0; and its place there
	struct origin call;
	uint64_t at;
	struct pack voices, offsets; // lists, left open
};

static void release(struct witness *witness) {
	if (--witness->holds == 0) {
		origin_release(&witness->call);
		pack_release(&witness->voices);
		pack_release(&witness->offsets);
		free(witness);
	}
}

static void show(const struct witness *witness, uint64_t frame) {
	if (!witness->is_shown || !(witness->server->topics & TOPIC_COMMANDS)) {
		return;
	}
	struct pack *event = event_begin(witness->server, "command");
	struct wire params = wire_over(witness->call.params.span);
	pack_unsigned(event, "frame", MAX(frame, witness->at));
	pack_unsigned(event, "client", witness->client);
	pack_text(event, "client_name", witness->client_name.text);
	pack_text(event, "method", witness->call.method);
	pack_abridged(event, "params", &params);
	event_send(witness->server, NULL, TOPIC_COMMANDS);
}

static struct trace_file *file_of(const struct witness *witness) {
	const struct trace *trace = witness->server->trace;
	return trace && trace->serial == witness->trace ? trace->file : NULL;
}

static void write_list(struct pack *pack, const char *key, struct pack *list) {
	if (list->depth > 0) {
		pack_end(list);
		pack_encoded(pack, key, pack_span(list));
	}
}

static void begin_record(struct pack *pack, const struct witness *witness, uint64_t frame,
			 const char *method) {
	pack_map(pack, NULL);
	pack_unsigned(pack, "frame", frame);
	pack_unsigned(pack, "client", witness->client);
	pack_text(pack, "method", method);
}

static void record(struct witness *witness, struct trace_file *file, uint64_t frame) {
	struct pack *pack = trace_file_pack(file);
	if (witness->is_new_client) {
		begin_record(pack, witness, frame, "hello");
		pack_end(pack);
		pack_map(pack, NULL);
		pack_text(pack, "name", witness->client_name.text);
		pack_end(pack);
	}
	begin_record(pack, witness, frame, witness->call.method);
	pack_unsigned(pack, "number", witness->number);
	if (witness->is_gated) {
		pack_boolean(pack, "pending", true);
	}
	write_list(pack, "voices", &witness->voices);
	pack_end(pack);
	trace_file_append(file, &witness->call.params);
	trace_file_flush(file);
}

static void record_outcome(struct witness *witness, uint64_t frame, bool failed) {
	struct trace_file *file = file_of(witness);
	if (file) {
		struct pack *pack = trace_file_pack(file);
		pack_map(pack, NULL);
		pack_unsigned(pack, failed ? "failed" : "landed", witness->number);
		if (!failed) {
			pack_unsigned(pack, "frame", frame);
			write_list(pack, "offsets_ms", &witness->offsets);
		}
		pack_end(pack);
		trace_file_flush(file);
	}
}

static void on_received(struct order *mark) {
	struct witness *witness = mark->subject;
	bool reached_mixer = mark->command.ending == MIX_FINISHED;
	if (reached_mixer && file_of(witness)) {
		record(witness, file_of(witness), mark->command.frame);
	}
	if (reached_mixer && !witness->is_gated) {
		show(witness, mark->command.frame);
	}
	release(witness);
}

static void on_released(struct order *mark) {
	struct witness *witness = mark->subject;
	bool landed = mark->command.ending == MIX_FINISHED;
	record_outcome(witness, mark->command.frame, !landed);
	if (landed) {
		show(witness, mark->command.frame);
	}
	release(witness);
}

static struct order *make_mark(struct witness *witness, struct client *client,
			       const struct order_hooks *hooks) {
	struct order *mark = order_create_or_die(witness->server, client, MIX_MARK);
	mark->hooks = hooks;
	mark->subject = witness;
	mark->command.urgent = true;
	witness->holds++;
	return mark;
}

// Takes `call` over, and sends the first mark.
static struct witness *begin(struct client *client, struct origin call) {
	static const struct order_hooks hooks = {on_received};
	struct witness *witness = call.params.blob ? malloc(sizeof(*witness)) : NULL;
	struct trace *trace = client->server->trace;
	if (!witness) {
		origin_release(&call);
		event_count_lost(client->server, 1);
		if (trace) {
			trace_file_pack(trace->file)->failed = true;
		}
		return NULL;
	}
	*witness = (struct witness){client->server, .client = client->id,
				    .client_name = client->name, .is_shown = true, .call = call};
	if (trace && !trace->is_stopping) {
		witness->trace = trace->serial;
		witness->number = trace->calls++;
		witness->is_new_client = client->traced_in != trace->serial;
		client->traced_in = trace->serial;
	}
	order_send(make_mark(witness, NULL, &hooks));
	return witness;
}

static struct pack *list_of(struct pack *list) {
	if (list->depth == 0) {
		pack_list(list, NULL);
	}
	return list;
}

void witness_accept(struct call *call, bool waits) {
	static const struct order_hooks hooks = {on_released};
	if (call->method->flags & METHOD_PASSIVE) {
		return;
	}
	struct origin origin = {0};
	call_keep(call, &origin);
	origin.method = call->method->name;
	struct witness *witness = begin(call->client, origin);
	if (!witness) {
		return;
	}
	witness->at = call->at;
	for (struct mix_command *command = call->orders.first; command; command = command->next) {
		if (command->op == MIX_VOICE_PLAY) {
			pack_unsigned(list_of(&witness->voices), NULL, command->voice_play.voice);
		}
	}
	if (call->gate) {
		witness->is_gated = true;
		order_chain_append(&call->orders,
				   &make_mark(witness, call->client, &hooks)->command);
	}
	if (waits) {
		witness->holds++;
		call->witness = witness;
	}
}

void witness_resume(struct call *call, double offset_ms) {
	if (call->witness) {
		pack_number(list_of(&call->witness->offsets), NULL, offset_ms);
	}
}

void witness_complete(struct call *call) {
	if (call->witness) {
		if (call->has_failed && !call->witness->is_gated) {
			record_outcome(call->witness, 0, true);
		}
		release(call->witness);
	}
}

// Ends and releases `params`.
static struct origin origin_of(const char *method, struct pack *params) {
	pack_end(params);
	struct span span = pack_span(params);
	struct blob *blob = params->failed ? NULL : blob_create(span.size);
	if (blob) {
		span.bytes = memcpy(blob->bytes, span.bytes, span.size);
	}
	pack_release(params);
	return (struct origin){method, {blob, span}};
}

void witness_leave(struct client *client) {
	if (witness_is_wanted(client->server) && client->server->mixer) {
		struct pack params = {0};
		pack_map(&params, NULL);
		begin(client, origin_of(TRACE_DISCONNECT, &params));
	}
}

void witness_setting(struct server *server, const struct mix_command *command) {
	bool is_volume = command->op == MIX_VOLUME;
	if (is_volume) {
		server->volumes[command->volume.bus] = command->volume.gain;
	}
	if (!server->trace) {
		return;
	}
	struct pack params = {0};
	pack_map(&params, NULL);
	if (is_volume) {
		pack_text(&params, "bus", bus_choices[command->volume.bus]);
		pack_float(&params, "gain", command->volume.gain);
	} else {
		trace_state_pack_output(&params, &command->setup);
	}
	struct witness *witness =
		begin(server->operator_client,
		      origin_of(is_volume ? TRACE_VOLUME : TRACE_OUTPUT, &params));
	if (witness) {
		witness->is_shown = false;
	}
}
