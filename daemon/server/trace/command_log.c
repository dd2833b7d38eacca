#include "server/trace/command_log.h"

#include <stdlib.h>
#include <sys/param.h>

#include "protocol/trace_format.h"
#include "server/rpc/event.h"
#include "server/rpc/request.h"
#include "server/trace/trace_state.h"

// A watched command costs the control thread this many more, and a period's worth come back at
// once. A set for every slot still fits in one period.
#define EXTRA_WEIGHT 7

static bool is_watching(const struct engine *engine) {
	return command_log_of(engine)->trace || (engine->rpc->topics & TOPIC_COMMANDS);
}

static bool is_watched(const struct call *call) {
	return is_watching(call->engine) && !(call->method->flags & METHOD_PASSIVE);
}

// A trace with a call missing would replay wrongly, so it ends instead.
static struct log_entry *lose_entry(struct engine *engine) {
	struct trace *trace = command_log_of(engine)->trace;
	event_count_lost(engine, 1);
	if (trace) {
		trace_file_pack(trace->file)->failed = true;
	}
	return NULL;
}

static struct log_entry *create(struct engine *engine) {
	struct log_entry *entry = malloc(sizeof(*entry));
	if (!entry) {
		return lose_entry(engine);
	}
	*entry = (struct log_entry){engine, .holds = 1};
	return entry;
}

struct log_entry *command_log_entry(struct call *call) {
	return call->note ? call->note : (call->note = create(call->engine));
}

static void release(struct log_entry *entry) {
	if (--entry->holds == 0) {
		creating_call_release(&entry->call);
		for (enum choice kind = 0; kind < CHOICE_KINDS; kind++) {
			free(entry->choices[kind].values);
		}
		free(entry);
	}
}

static double choose(struct call *call, enum choice kind, double own) {
	struct log_entry *entry = call->note || is_watched(call) ? command_log_entry(call) : NULL;
	struct choices *choices = entry ? &entry->choices[kind] : NULL;
	if (!choices || choices->used < choices->count) {
		return choices ? choices->values[choices->used++] : own;
	}
	double *values = reallocarray(choices->values, choices->count + 1, sizeof(*values));
	if (!values) {
		lose_entry(call->engine);
		return own;
	}
	choices->values = values;
	choices->count++;
	return values[choices->used++] = own;
}

static void show(const struct log_entry *entry, uint64_t frame) {
	if (!entry->is_shown || !(entry->engine->rpc->topics & TOPIC_COMMANDS)) {
		return;
	}
	struct pack *event = event_begin(entry->engine, "command");
	struct wire params = wire_over(entry->call.params.span);
	pack_unsigned(event, "frame", MAX(frame, entry->at));
	pack_unsigned(event, "client", entry->client);
	pack_text(event, "client_name", entry->client_name.text);
	pack_text(event, "method", entry->call.method);
	pack_abridged(event, "params", &params);
	event_send(entry->engine, NULL, TOPIC_COMMANDS);
}

// NULL unless the trace that holds the entry is still being written.
static struct trace_file *file_of(const struct log_entry *entry) {
	const struct trace *trace = command_log_of(entry->engine)->trace;
	return trace && trace->serial == entry->trace ? trace->file : NULL;
}

static void write_choices(struct pack *pack, const char *key, const struct log_entry *entry,
			  enum choice kind) {
	const struct choices *choices = &entry->choices[kind];
	if (choices->count == 0) {
		return;
	}
	pack_list(pack, key);
	for (unsigned i = 0; i < choices->count; i++) {
		if (kind == CHOICE_OFFSET_MS) {
			pack_number(pack, NULL, choices->values[i]);
		} else {
			pack_unsigned(pack, NULL, (uint64_t)choices->values[i]);
		}
	}
	pack_end(pack);
}

static struct pack *begin_call(struct trace_file *file, const struct log_entry *entry,
			       uint64_t frame, const char *method) {
	struct pack *pack = trace_file_pack(file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "frame", frame);
	pack_unsigned(pack, "client", entry->client);
	pack_text(pack, "method", method);
	return pack;
}

static void write_call(struct trace_file *file, const struct log_entry *entry, uint64_t frame) {
	struct pack *pack = trace_file_pack(file);
	if (entry->is_new_client) {
		pack_end(begin_call(file, entry, frame, "hello"));
		pack_map(pack, NULL);
		pack_text(pack, "name", entry->client_name.text);
		pack_end(pack);
	}
	pack_unsigned(begin_call(file, entry, frame, entry->call.method), "number", entry->number);
	if (entry->is_loading) {
		pack_boolean(pack, "pending", true);
	}
	write_choices(pack, "voices", entry, CHOICE_VOICE);
	write_choices(pack, "tracks", entry, CHOICE_TRACK);
	write_choices(pack, "values", entry, CHOICE_VALUE);
	write_choices(pack, "choices", entry, CHOICE_OTHER);
	pack_end(pack);
	trace_file_append(file, &entry->call.params);
	trace_file_flush(file);
}

static void write_progress(const struct command *mark, const char *what, bool with_offsets) {
	const struct log_entry *entry = mark->subject;
	struct trace_file *file = mark->mix.ending == MIX_FINISHED ? file_of(entry) : NULL;
	if (file) {
		struct pack *pack = trace_file_pack(file);
		pack_map(pack, NULL);
		pack_unsigned(pack, what, entry->number);
		pack_unsigned(pack, "frame", mark->mix.frame);
		if (with_offsets) {
			write_choices(pack, "offsets_ms", entry, CHOICE_OFFSET_MS);
		}
		pack_end(pack);
		trace_file_flush(file);
	}
}

static void on_accepted(struct command *mark) {
	struct log_entry *entry = mark->subject;
	bool reached_mixer = mark->mix.ending == MIX_FINISHED;
	if (reached_mixer && file_of(entry)) {
		write_call(file_of(entry), entry, mark->mix.frame);
	}
	if (reached_mixer && !entry->is_pending) {
		show(entry, mark->mix.frame);
	}
	release(entry);
}

static void on_loaded(struct command *mark) {
	struct log_entry *entry = mark->subject;
	write_progress(mark, entry->has_failed ? "failed" : "landed", true);
	release(entry);
}

static void on_sent(struct command *mark) {
	write_progress(mark, "sent", false);
	if (mark->mix.ending == MIX_FINISHED) {
		show(mark->subject, mark->mix.frame);
	}
	release(mark->subject);
}

static void send_mark(struct log_entry *entry, const struct command_hooks *hooks) {
	entry->holds++;
	command_send_mark(entry->engine, hooks, entry);
}

// `entry->call` is filled in.
static void log_call(struct log_entry *entry, struct client *client) {
	static const struct command_hooks hooks = {on_accepted};
	struct trace *trace = command_log_of(entry->engine)->trace;
	if (!entry->call.params.blob) {
		lose_entry(entry->engine);
		return;
	}
	entry->is_logged = true;
	entry->client = client->id;
	entry->client_name = client->name;
	if (trace && !trace->is_stopping) {
		entry->trace = trace->serial;
		entry->number = trace->calls++;
		entry->is_new_client = client->observer_note != trace->serial;
		client->observer_note = trace->serial;
	}
	send_mark(entry, &hooks);
}

static void note_files(const struct call *call, enum mix_op op) {
	struct trace_file *file = file_of(call->note);
	for (const struct command *command = call->commands; file && command;
	     command = command->next) {
		if (command->mix.op == op && !command->has_returned) {
			trace_state_note_files(file, &command->mix);
		}
	}
}

static void accepted(struct call *call) {
	struct log_entry *entry = is_watched(call) ? command_log_entry(call) : NULL;
	if (!entry) {
		return;
	}
	call_keep(call, &entry->call);
	entry->at = call->at;
	entry->is_shown = true;
	entry->is_loading = call->waits > 1;
	entry->is_pending = call->is_pending;
	log_call(entry, call->client);
	note_files(call, MIX_VOICE_PLAY);
	for (struct command *command = call->commands; command; command = command->next) {
		command->weight += EXTRA_WEIGHT;
	}
}

static void loaded(struct call *call) {
	static const struct command_hooks hooks = {on_loaded};
	struct log_entry *entry = call->note;
	if (entry->is_logged && entry->is_loading) {
		entry->has_failed = call->has_failed;
		note_files(call, MIX_MUSIC_PLAY);
		send_mark(entry, &hooks);
	}
	if (entry->landing) {
		call_resume(entry->landing, call->has_failed ? &call->fault : NULL);
	}
}

static void sent(struct call *call) {
	static const struct command_hooks hooks = {on_sent};
	struct log_entry *entry = call->note;
	if (entry->is_logged && entry->is_pending) {
		send_mark(entry, &hooks);
	}
}

static void finished(struct call *call) {
	release(call->note);
}

void command_log_release(struct log_entry *entry, bool fails) {
	struct fault fault;
	fault_set(&fault, FAULT_IO, "it failed when it was recorded");
	list_remove(&entry->held_link);
	call_release(entry->held, fails ? &fault : NULL);
}

static void release_held(const struct client *client) {
	list_for_each(link, &command_log_of(client->engine)->held) {
		struct log_entry *entry = CONTAINER_OF(link, struct log_entry, held_link);
		if (entry->held->client == client) {
			command_log_release(entry, true);
		}
	}
}

// These are recorded as calls, though no client can make them. Takes the open map `params`.
static void log_own(struct client *client, const char *method, struct pack *params) {
	struct log_entry *entry = create(client->engine);
	pack_end(params);
	if (entry) {
		entry->call.method = method;
		entry->call.params = params->failed ? (struct kept_bytes){0}
						    : kept_bytes_copy(pack_span(params));
		entry->is_shown = strcmp(method, TRACE_DISCONNECT) == 0;
		log_call(entry, client);
		release(entry);
	}
	pack_release(params);
}

static void own_command(struct command *command) {
	struct engine *engine = command->engine;
	const struct mix_command *mix = &command->mix;
	bool is_leave = mix->op == MIX_LEAVE;
	bool is_wanted = engine->out.mixer &&
			 (is_leave ? is_watching(engine) : command_log_of(engine)->trace != NULL);
	if (is_leave) {
		release_held(command->client);
	}
	if (!is_wanted) {
		return;
	}
	struct pack params = {0};
	pack_map(&params, NULL);
	if (mix->op == MIX_VOLUME) {
		trace_state_pack_volume(&params, engine, NULL, mix->volume.bus);
	} else if (mix->op == MIX_SETUP) {
		trace_state_pack_output(&params, &mix->setup);
	} else if (mix->op == MIX_JOIN) {
		// Recorded now, since the order of the partitions is the order of their sums.
		trace_state_pack_hello(&params, command->client);
		command->client->observer_note = command_log_of(engine)->trace->serial;
	}
	const char *method = is_leave                ? TRACE_DISCONNECT
			     : mix->op == MIX_JOIN   ? "hello"
			     : mix->op == MIX_VOLUME ? TRACE_VOLUME
						     : TRACE_OUTPUT;
	log_own(command->client ? command->client : engine->operator_client, method, &params);
}

static void client_volume(struct engine *engine, const char *name, enum bus bus) {
	if (command_log_of(engine)->trace) {
		struct pack params = {0};
		pack_map(&params, NULL);
		trace_state_pack_volume(&params, engine, name, bus);
		log_own(engine->operator_client, TRACE_VOLUME, &params);
	}
}

static bool is_or_will_be_watching(const struct engine *engine) {
	return is_watching(engine) || command_log_of(engine)->is_creating_trace;
}

void command_log_init(struct command_log *log, struct engine *engine) {
	*log = (struct command_log){{choose, accepted, loaded, sent, finished, own_command,
				     client_volume, is_or_will_be_watching}};
	list_init(&log->held);
	engine->observer = &log->observer;
}
