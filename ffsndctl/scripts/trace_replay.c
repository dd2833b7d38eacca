// The command trace replay: a private daemon like the one that was traced, and how far to trust it.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hash.h"
#include "ffsndctl/scripts/handlers.h"
#include "ffsndctl/scripts/offline_daemon.h"
#include "ffsndctl/scripts/replay.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/terminal.h"
#include "protocol/trace_format.h"

#define GRID_FRAMES 64
#define LEAD_FRAMES (INT64_C(512) * GRID_FRAMES) // longer than any smoothing or glide

// "" unless it is a regular file that can be read.
static struct label hash_file(const char *path) {
	struct stat status;
	FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	if (!file) {
		return label_format("%s", "");
	}
	uint64_t hash = HASH_START;
	uint8_t bytes[1 << 16];
	while (!feof(file) && !ferror(file)) {
		hash = hash_bytes(hash, bytes, fread(bytes, 1, sizeof(bytes), file));
	}
	fclose(file);
	return label_format("%016" PRIx64, hash);
}

static void check_file(struct replay *replay, const json_t *record) {
	const json_t *bytes = json_object_get(record, "file");
	char *path = must(calloc(json_array_size(bytes) + 1, 1));
	for (size_t i = 0; i < json_array_size(bytes); i++) {
		path[i] = (char)json_integer_value(json_array_get(bytes, i));
	}
	struct label hash = hash_file(path);
	if (!text_is(hash.text, json_text_at(record, "fnv1a"))) {
		replay_doubt(replay, "%s %s", path,
			     hash.text[0] ? "has changed" : "cannot be read");
	}
	free(path);
}

static void check_trace(struct replay *replay) {
	const struct trace *trace = replay->trace;
	const char *version = json_text_at(trace->header, "version");
	if (!text_is(version, FFSND_VERSION)) {
		replay_doubt(replay, "it was recorded by ffsnd %s, and this is " FFSND_VERSION,
			     version);
	}
	if (!trace->was_idle) {
		replay_doubt(replay, "the daemon was not idle when the trace started");
	}
	if (!trace->is_whole) {
		replay_doubt(replay,
			     "the trace was cut short; the file ends 1 s after its last command");
	}
	if (trace->underruns) {
		replay_doubt(replay, "music fell behind %lld times, which a replay never does",
			     trace->underruns);
	}
	if (trace->was_routed) {
		replay_doubt(replay,
			     "a route to another device was in use, and a replay has only one");
	}
	if (trace->overtaken) {
		replay_doubt(replay,
			     "a call was overtaken by a later one while it waited for data");
	}
	for (size_t i = 0; i < json_array_size(trace->files); i++) {
		check_file(replay, json_array_get(trace->files, i));
	}
}

static struct label first_device_layout(const struct trace *trace) {
	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_call *call = &trace->calls[i];
		if (text_is(call->method.text, TRACE_OUTPUT)) {
			json_auto_t *params =
				json_from_msgpack(call->params.bytes, call->params.size);
			return label_format("%s", json_text_at(params, "device_layout"));
		}
	}
	return label_format("stereo");
}

// The traced daemon's other settings, as a file in memory.
static int write_settings(const json_t *header, struct fault *fault) {
	static const char *const paths[] = {"instruments", "opl_bank", "hrtf"};
	int file = memfd_create("ffsnd.conf", MFD_CLOEXEC);
	if (file < 0) {
		fault_from_errno(fault, errno, "the settings for the replay");
		return -1;
	}
	dprintf(file, "memory_mib = %lld\n", json_integer_at(header, "memory_mib"));
	dprintf(file,
		"midi_port = replay\n"); // music for the operator's port keeps its time, unheard
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		const char *path = json_text_at(header, paths[i]);
		if (path[0] && !strpbrk(path, "\r\n") && access(path, R_OK) == 0) {
			dprintf(file, "%s = %s\n", paths[i], path);
		}
	}
	return file;
}

static bool open_daemon(struct offline_daemon *daemon, const struct replay *replay,
			const char *output, int settings, struct fault *fault) {
	const json_t *header = replay->trace->header;
	struct label rate = label_format("%" PRId64, replay->rate);
	struct label voices = label_format("%lld", json_integer_at(header, "slots"));
	struct label lead = label_format("%" PRId64, replay->lead);
	struct label config = label_format("/proc/%d/fd/%d", getpid(), settings);
	const char *const flags[] = {
		"--rate",    rate.text,   "--voices",
		voices.text, "--layout",  replay->device_layout,
		"--config",  config.text, "--skip-frames",
		lead.text,   NULL,
	};
	// Every processor can run plain C, though it would not choose it.
	if (text_is(json_text_at(header, "isa"), "scalar")) {
		setenv("FFSND_ISA", "scalar", true);
	}
	return offline_daemon_open(daemon, output, flags, fault);
}

static void report(const struct request *request, const struct replay *replay, int64_t frames) {
	const char *output = json_text_at(request->params, "output");
	bool is_exact = json_array_size(replay->doubts) == 0;
	if (request_wants_json(request)) {
		json_auto_t *summary = json_pack(
			"{so sI sI ss sb sO}", "output", json_mended_string(output, strlen(output)),
			"frames", (json_int_t)frames, "rate", (json_int_t)replay->rate, "layout",
			replay->device_layout, "exact", is_exact, "reasons", replay->doubts);
		json_print_line(summary);
		return;
	}
	terminal_line(stdout, "%s: %.3f s, %s, %" PRId64 " Hz, %s", output,
		      (double)frames / (double)replay->rate, replay->device_layout, replay->rate,
		      is_exact ? "exactly as it was mixed" : "not exactly as it was mixed");
	fflush(stdout);
	for (size_t i = 0; i < json_array_size(replay->doubts); i++) {
		terminal_line(stderr, "ffsndctl: not exact: %s",
			      json_string_value(json_array_get(replay->doubts, i)));
	}
}

static bool render(const struct request *request, const struct trace *trace, int settings,
		   struct fault *fault) {
	struct label layout = first_device_layout(trace);
	json_auto_t *doubts = must(json_array());
	struct replay replay = {
		.trace = trace,
		.rate = json_integer_at(trace->header, "rate"),
		.lead = LEAD_FRAMES + trace->start % GRID_FRAMES,
		.device_layout = layout.text,
		.doubts = doubts,
	};
	int64_t end = trace->end + (trace->is_whole ? 0 : MIN(replay.rate, INT32_MAX));
	struct offline_daemon daemon;
	interrupt_catch();
	check_trace(&replay);
	bool played = open_daemon(&daemon, &replay, json_text_at(request->params, "output"),
				  settings, fault);
	replay.socket = daemon.socket;
	played = played && replay_play(&replay, end, fault);
	progress_hide(&replay.progress);
	// The clients stay until the file is whole, or it would end in their fades.
	played = offline_daemon_close(&daemon, played, fault);
	replay_close(&replay);
	if (played) {
		report(request, &replay, end - trace->start);
	}
	return played;
}

bool trace_replay_command(const struct request *request, struct fault *fault) {
	const char *path = json_text_at(request->params, "path");
	if (text_is_same_file(path, json_text_at(request->params, "output"))) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "trace replay: --output would overwrite %s", path);
	}
	struct trace trace;
	int settings = trace_load(&trace, path, fault) ? write_settings(trace.header, fault) : -1;
	bool replayed = settings >= 0 && render(request, &trace, settings, fault);
	if (settings >= 0) {
		close(settings);
	}
	trace_release(&trace);
	return replayed;
}
