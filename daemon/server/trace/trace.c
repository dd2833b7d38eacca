#include "server/trace/trace.h"

#include <unistd.h>

#include "dsp/isa.h"
#include "protocol/trace_format.h"
#include "server/methods/query.h"
#include "server/state/setting_changes.h"

struct creation {
	struct job job;
	struct call *call;
	char *path;
	int descriptor;
};

const char *trace_path(const struct server *server) {
	const struct trace *trace = server->trace;
	return trace && !trace_file_has_failed(trace->file) ? trace_file_path(trace->file) : NULL;
}

void trace_note_file(struct server *server, const char *path) {
	if (server->trace && path) {
		trace_file_note(server->trace->file, path);
	}
}

static void close_trace(struct server *server, struct call *call) {
	struct trace *trace = server->trace;
	server->trace = NULL;
	trace_file_close(trace->file, call);
	free(trace);
}

static void write_end(struct trace *trace, uint64_t frame, uint64_t underruns, uint64_t overtaken) {
	struct pack *pack = trace_file_pack(trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "end", frame);
	pack_unsigned(pack, "underruns", underruns - trace->underruns);
	pack_unsigned(pack, "overtaken", overtaken - trace->overtaken);
	pack_end(pack);
}

void trace_close(struct server *server, uint64_t frame) {
	if (server->trace) {
		write_end(server->trace, frame, server->trace->underruns, server->trace->overtaken);
		close_trace(server, NULL);
	}
}

static void write_header(struct server *server) {
	struct pack *pack = trace_file_pack(server->trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, TRACE_MAGIC, TRACE_FORMAT);
	pack_text(pack, "version", FFSND_VERSION);
	pack_text(pack, "isa", isa_name(isa_current));
	pack_unsigned(pack, "rate", server->rate);
	pack_unsigned(pack, "slots", server->slots);
	pack_text(pack, "hrtf", settings_text(server->settings, SETTING_HRTF));
	pack_text(pack, "instruments", setting_instruments(server));
	pack_unsigned(pack, "memory_mib", server->budget.limit >> 20);
	pack_end(pack);
}

static void on_started(struct call *call, const struct mix_snapshot *snapshot, unsigned unused) {
	(void)unused;
	struct trace *trace = call->server->trace;
	trace->underruns = snapshot->underruns;
	trace->overtaken = snapshot->overtaken;
	trace_state_write_sounds(call->server, snapshot);
	struct pack *pack = trace_file_pack(trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "start", snapshot->frame);
	pack_boolean(pack, "idle", snapshot->is_idle);
	pack_end(pack);
	trace_file_flush(trace->file);
}

static bool begin_trace(struct creation *creation, struct fault *fault) {
	struct call *call = creation->call;
	struct server *server = call->server;
	if (server->quitting) {
		return fault_set(fault, FAULT_BUSY, "the daemon is ending");
	}
	struct trace *trace = calloc(1, sizeof(*trace));
	if (!trace ||
	    !(trace->file = trace_file_open(server, creation->descriptor, creation->path))) {
		free(trace);
		return fault_no_memory(fault);
	}
	creation->path = NULL;
	creation->descriptor = -1;
	trace->serial = server_serial(server);
	server->trace = trace;
	write_header(server);
	trace_state_write_clients(server);
	if (!query_send(call, QUERY_EVERY_VOICE, on_started, 0)) {
		close_trace(server, NULL);
		return fault_no_memory(fault);
	}
	return true;
}

static bool create_work(struct job *job, struct fault *fault) {
	struct creation *creation = CONTAINER_OF(job, struct creation, job);
	creation->descriptor = trace_file_create(creation->path, fault);
	return creation->descriptor >= 0;
}

static void create_done(struct job *job, const struct fault *fault) {
	struct creation *creation = CONTAINER_OF(job, struct creation, job);
	struct fault refusal;
	job->server->is_creating_trace = false;
	if (!fault && !begin_trace(creation, &refusal)) {
		fault = &refusal;
	}
	call_resume(creation->call, fault);
	if (creation->descriptor >= 0) {
		close(creation->descriptor);
	}
	free(creation->path);
	free(creation);
}

static bool handle_start(struct call *call) {
	struct server *server = call->server;
	if (server->trace && !trace_path(server) && !server->trace->is_stopping) {
		close_trace(server, NULL);
	}
	if (server->trace || server->is_creating_trace) {
		return fault_set(&call->fault, FAULT_BUSY,
				 "%s is being written; stop that trace first",
				 trace_path(server) ? trace_path(server) : "another");
	}
	struct creation *creation = malloc(sizeof(*creation));
	if (!creation) {
		return fault_no_memory(&call->fault);
	}
	*creation = (struct creation){{create_work, create_done}, call, .descriptor = -1};
	if (!args_copy_path(call->args, KEY_path, &creation->path, &call->fault)) {
		free(creation);
		return false;
	}
	server->is_creating_trace = true;
	call_wait(call, WAIT_BLOCKING);
	job_start(&creation->job, server, NULL, JOB_UPKEEP);
	return true;
}

static void on_stopped(struct call *call, const struct mix_snapshot *snapshot, unsigned unused) {
	(void)unused;
	struct trace *trace = call->server->trace;
	write_end(trace, snapshot->frame, snapshot->underruns, snapshot->overtaken);
	pack_text(call_result(call), "path", trace_file_path(trace->file));
	pack_unsigned(call_result(call), "commands", trace->calls);
	call_wait(call, WAIT_FOR_RESULT);
	close_trace(call->server, call);
}

static bool handle_stop(struct call *call) {
	struct trace *trace = call->server->trace;
	if (!trace || trace->is_stopping) {
		return fault_set(&call->fault, FAULT_NOT_FOUND, "no trace is being written");
	}
	const char *path = trace_file_path(trace->file);
	struct span named = call->args->values[KEY_path].span;
	if (args_has(call->args, KEY_path) &&
	    (named.size != strlen(path) || memcmp(named.bytes, path, named.size) != 0)) {
		return fault_set(&call->fault, FAULT_NOT_FOUND,
				 "path: the trace being written is %s", path);
	}
	trace->is_stopping = query_send(call, QUERY_NO_VOICE, on_stopped, 0);
	return trace->is_stopping;
}

const struct handler trace_handlers[] = {
	{"trace.start", handle_start},
	{"trace.stop", handle_stop},
	{0},
};
