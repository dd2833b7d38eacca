#include "server/trace/trace.h"

#include <unistd.h>

#include "dsp/isa.h"
#include "protocol/trace_format.h"
#include "server/methods/query.h"
#include "server/state/job.h"
#include "server/state/route_plan.h"
#include "server/trace/command_log.h"
#include "server/trace/trace_state.h"

struct creation {
	struct job job;
	struct call *call;
	char *path;
	int descriptor;
};

static void close_trace(struct engine *engine, struct call *call) {
	struct trace *trace = command_log_of(engine)->trace;
	command_log_of(engine)->trace = NULL;
	engine->recording_to = NULL;
	trace_file_close(trace->file, call);
	free(trace);
}

static void write_end(const struct engine *engine, uint64_t frame, uint64_t underruns) {
	const struct trace *trace = command_log_of(engine)->trace;
	struct pack *pack = trace_file_pack(trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "end", frame);
	pack_unsigned(pack, "underruns", underruns - trace->underruns);
	if (route_plan_was_used_since(engine, trace->serial)) {
		pack_boolean(pack, "routed", true);
	}
	pack_end(pack);
}

void trace_close(struct engine *engine, uint64_t frame) {
	struct trace *trace = command_log_of(engine)->trace;
	if (trace) {
		write_end(engine, frame, trace->underruns);
		close_trace(engine, NULL);
	}
}

static void write_header(struct engine *engine) {
	struct pack *pack = trace_file_pack(command_log_of(engine)->trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, TRACE_MAGIC, TRACE_FORMAT);
	pack_text(pack, "version", FFSND_VERSION);
	pack_text(pack, "isa", isa_name(isa_current));
	pack_unsigned(pack, "rate", engine->rate);
	pack_unsigned(pack, "slots", engine->shared.slots);
	pack_text(pack, "hrtf", settings_text(engine->settings, SETTING_HRTF));
	pack_text(pack, "instruments", settings_text(engine->settings, SETTING_INSTRUMENTS));
	pack_text(pack, "opl_bank", settings_text(engine->settings, SETTING_OPL_BANK));
	pack_unsigned(pack, "memory_mib", engine->budget.limit >> 20);
	pack_end(pack);
}

static void on_started(struct call *call, const struct mix_snapshot *snapshot,
		       unsigned pending_count) {
	struct trace *trace = command_log_of(call->engine)->trace;
	trace->underruns = snapshot->underruns;

	trace_state_write_sounds(trace->file, call->engine, snapshot);
	struct pack *pack = trace_file_pack(trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "start", snapshot->frame);
	pack_boolean(pack, "idle", snapshot->is_idle && pending_count == 0);
	pack_end(pack);
	trace_file_flush(trace->file);
}

static bool begin_trace(struct creation *creation, struct fault *fault) {
	struct call *call = creation->call;
	struct engine *engine = call->engine;
	if (engine->quitting) {
		return fault_set(fault, FAULT_BUSY, "the daemon is ending");
	}
	struct trace *trace = calloc(1, sizeof(*trace));
	if (!trace ||
	    !(trace->file = trace_file_open(engine, creation->descriptor, creation->path))) {
		free(trace);
		return fault_no_memory(fault);
	}
	creation->path = NULL;
	creation->descriptor = -1;
	trace->serial = engine_serial(engine);
	command_log_of(engine)->trace = trace;
	write_header(engine);
	engine->recording_to = trace_file_path(trace->file);
	trace_state_write_clients(trace->file, engine);
	list_for_each(link, &engine->clients) {
		CONTAINER_OF(link, struct client, link)->observer_note = trace->serial;
	}
	if (!query_send(call, QUERY_EVERY_VOICE, on_started, engine->pending_count)) {
		close_trace(engine, NULL);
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
	command_log_of(job->engine)->is_creating_trace = false;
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
	struct engine *engine = call->engine;
	struct command_log *log = command_log_of(engine);
	if (log->trace && !engine->recording_to && !log->trace->is_stopping) {
		close_trace(engine, NULL);
	}
	if (log->trace || log->is_creating_trace) {
		return fault_set(&call->fault, FAULT_BUSY,
				 "%s is being written; stop that trace first",
				 engine->recording_to ? engine->recording_to : "another");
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
	log->is_creating_trace = true;
	call_wait(call, WAIT_BLOCKING);
	job_start(&creation->job, engine, NULL, JOB_UPKEEP);
	return true;
}

static void on_stopped(struct call *call, const struct mix_snapshot *snapshot, unsigned unused) {
	(void)unused;
	struct trace *trace = command_log_of(call->engine)->trace;
	write_end(call->engine, snapshot->frame, snapshot->underruns);
	pack_text(call_result(call), "path", trace_file_path(trace->file));
	pack_unsigned(call_result(call), "commands", trace->calls);
	call_wait(call, WAIT_FOR_RESULT);
	close_trace(call->engine, call);
}

static bool handle_stop(struct call *call) {
	struct trace *trace = command_log_of(call->engine)->trace;
	if (!trace || trace->is_stopping) {
		return fault_set(&call->fault, FAULT_NOT_FOUND, "no trace is being written");
	}
	const char *path = trace_file_path(trace->file);
	struct span named = call->args->values[KEY_path].span;
	if (args_has(call->args, KEY_path) && !span_spells(named, path, strlen(path))) {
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
