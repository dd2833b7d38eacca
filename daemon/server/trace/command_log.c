#include "server/trace/command_log.h"

#include <sys/param.h>

#include "protocol/trace_format.h"
#include "server/trace/trace.h"

struct command_log {
	struct server *server;
	unsigned holds;
	uint32_t client;
	struct name client_name;
	bool is_new_client, is_gated;
	bool is_shown;          // as a `command` event
	uint64_t trace, number; // the serial of the trace that holds it, or 0; and its place there
	struct creating_call call;
	uint64_t at;
	struct pack voices, offsets; // lists, left open
};

static void release(struct command_log *command_log) {
	if (--command_log->holds == 0) {
		creating_call_release(&command_log->call);
		pack_release(&command_log->voices);
		pack_release(&command_log->offsets);
		free(command_log);
	}
}

static void show(const struct command_log *command_log, uint64_t frame) {
	if (!command_log->is_shown || !(command_log->server->topics & TOPIC_COMMANDS)) {
		return;
	}
	struct pack *event = event_begin(command_log->server, "command");
	struct wire params = wire_over(command_log->call.params.span);
	pack_unsigned(event, "frame", MAX(frame, command_log->at));
	pack_unsigned(event, "client", command_log->client);
	pack_text(event, "client_name", command_log->client_name.text);
	pack_text(event, "method", command_log->call.method);
	pack_abridged(event, "params", &params);
	event_send(command_log->server, NULL, TOPIC_COMMANDS);
}

static struct trace_file *file_of(const struct command_log *command_log) {
	const struct trace *trace = command_log->server->trace;
	return trace && trace->serial == command_log->trace ? trace->file : NULL;
}

static void write_list(struct pack *pack, const char *key, struct pack *list) {
	if (list->depth > 0) {
		pack_end(list);
		pack_encoded(pack, key, pack_span(list));
	}
}

static void begin_record(struct pack *pack, const struct command_log *command_log, uint64_t frame,
			 const char *method) {
	pack_map(pack, NULL);
	pack_unsigned(pack, "frame", frame);
	pack_unsigned(pack, "client", command_log->client);
	pack_text(pack, "method", method);
}

static void record(struct command_log *command_log, struct trace_file *file, uint64_t frame) {
	struct pack *pack = trace_file_pack(file);
	if (command_log->is_new_client) {
		begin_record(pack, command_log, frame, "hello");
		pack_end(pack);
		pack_map(pack, NULL);
		pack_text(pack, "name", command_log->client_name.text);
		pack_end(pack);
	}
	begin_record(pack, command_log, frame, command_log->call.method);
	pack_unsigned(pack, "number", command_log->number);
	if (command_log->is_gated) {
		pack_boolean(pack, "pending", true);
	}
	write_list(pack, "voices", &command_log->voices);
	pack_end(pack);
	trace_file_append(file, &command_log->call.params);
	trace_file_flush(file);
}

static void record_outcome(struct command_log *command_log, uint64_t frame, bool failed) {
	struct trace_file *file = file_of(command_log);
	if (file) {
		struct pack *pack = trace_file_pack(file);
		pack_map(pack, NULL);
		pack_unsigned(pack, failed ? "failed" : "landed", command_log->number);
		if (!failed) {
			pack_unsigned(pack, "frame", frame);
			write_list(pack, "offsets_ms", &command_log->offsets);
		}
		pack_end(pack);
		trace_file_flush(file);
	}
}

static void on_received(struct command *mark) {
	struct command_log *command_log = mark->subject;
	bool reached_mixer = mark->mix.ending == MIX_FINISHED;
	if (reached_mixer && file_of(command_log)) {
		record(command_log, file_of(command_log), mark->mix.frame);
	}
	if (reached_mixer && !command_log->is_gated) {
		show(command_log, mark->mix.frame);
	}
	release(command_log);
}

static void on_released(struct command *mark) {
	struct command_log *command_log = mark->subject;
	bool landed = mark->mix.ending == MIX_FINISHED;
	record_outcome(command_log, mark->mix.frame, !landed);
	if (landed) {
		show(command_log, mark->mix.frame);
	}
	release(command_log);
}

static struct command *make_mark(struct command_log *command_log, struct client *client,
				 const struct command_hooks *hooks) {
	struct command *mark = command_create_or_die(command_log->server, client, MIX_MARK);
	mark->hooks = hooks;
	mark->subject = command_log;
	mark->mix.urgent = true;
	command_log->holds++;
	return mark;
}

// Takes `call` over, and sends the first mark.
static struct command_log *begin(struct client *client, struct creating_call call) {
	static const struct command_hooks hooks = {on_received};
	struct command_log *command_log = call.params.blob ? malloc(sizeof(*command_log)) : NULL;
	struct trace *trace = client->server->trace;
	if (!command_log) {
		creating_call_release(&call);
		event_count_lost(client->server, 1);
		if (trace) {
			trace_file_pack(trace->file)->failed = true;
		}
		return NULL;
	}
	*command_log =
		(struct command_log){client->server, .client = client->id,
				     .client_name = client->name, .is_shown = true, .call = call};
	if (trace && !trace->is_stopping) {
		command_log->trace = trace->serial;
		command_log->number = trace->calls++;
		command_log->is_new_client = client->traced_in != trace->serial;
		client->traced_in = trace->serial;
	}
	command_send(make_mark(command_log, NULL, &hooks));
	return command_log;
}

static struct pack *list_of(struct pack *list) {
	if (list->depth == 0) {
		pack_list(list, NULL);
	}
	return list;
}

void command_log_accept(struct call *call, bool waits) {
	static const struct command_hooks hooks = {on_released};
	if (call->method->flags & METHOD_PASSIVE) {
		return;
	}
	struct creating_call creating_call = {0};
	call_keep(call, &creating_call);
	creating_call.method = call->method->name;
	struct command_log *command_log = begin(call->client, creating_call);
	if (!command_log) {
		return;
	}
	command_log->at = call->at;
	for (struct mix_command *mix = call->commands.first; mix; mix = mix->next) {
		if (mix->op == MIX_VOICE_PLAY) {
			pack_unsigned(list_of(&command_log->voices), NULL, mix->voice_play.voice);
		}
	}
	if (call->gate) {
		command_log->is_gated = true;
		command_chain_append(&call->commands,
				     &make_mark(command_log, call->client, &hooks)->mix);
	}
	if (waits) {
		command_log->holds++;
		call->command_log = command_log;
	}
}

void command_log_resume(struct call *call, double offset_ms) {
	if (call->command_log) {
		pack_number(list_of(&call->command_log->offsets), NULL, offset_ms);
	}
}

void command_log_complete(struct call *call) {
	if (call->command_log) {
		if (call->has_failed && !call->command_log->is_gated) {
			record_outcome(call->command_log, 0, true);
		}
		release(call->command_log);
	}
}

// Ends and releases `params`.
static struct creating_call creating_call_of(const char *method, struct pack *params) {
	pack_end(params);
	struct span span = pack_span(params);
	struct blob *blob = params->failed ? NULL : blob_create(span.size);
	if (blob) {
		span.bytes = memcpy(blob->bytes, span.bytes, span.size);
	}
	pack_release(params);
	return (struct creating_call){method, {blob, span}};
}

void command_log_leave(struct client *client) {
	if (command_log_is_wanted(client->server) && client->server->mixer) {
		struct pack params = {0};
		pack_map(&params, NULL);
		begin(client, creating_call_of(TRACE_DISCONNECT, &params));
	}
}

void command_log_setting(struct server *server, const struct mix_command *mix) {
	bool is_volume = mix->op == MIX_VOLUME;
	if (is_volume) {
		server->volumes[mix->volume.bus] = mix->volume.gain;
	}
	if (!server->trace) {
		return;
	}
	struct pack params = {0};
	pack_map(&params, NULL);
	if (is_volume) {
		pack_text(&params, "bus", bus_choices[mix->volume.bus]);
		pack_float(&params, "gain", mix->volume.gain);
	} else {
		trace_state_pack_output(&params, &mix->setup);
	}
	struct command_log *command_log =
		begin(server->operator_client,
		      creating_call_of(is_volume ? TRACE_VOLUME : TRACE_OUTPUT, &params));
	if (command_log) {
		command_log->is_shown = false;
	}
}
