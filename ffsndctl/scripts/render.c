// The render command: a script or a file, played into a WAV file by a private daemon.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "ffsndctl/scripts/handlers.h"
#include "ffsndctl/scripts/offline_daemon.h"
#include "ffsndctl/scripts/script_runner.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/terminal.h"

#define SNIFFED_BYTES 512

// The options that go to ffsndd, under the same names.
static const char *const daemon_options[] = {"layout", "rate", "voices", "config"};

// Every sound format has control characters in its header, and text has none. UTF-16 does, but it
// goes to the script reader, which explains.
static bool is_script(const char *path) {
	struct stat status;
	if (text_is(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
		return true;
	}
	FILE *file = fopen(path, "re");
	if (!file) {
		return false; // the daemon may find it in another letter case, or says why not
	}
	char head[SNIFFED_BYTES + 1] = "";
	size_t size = fread(head, 1, SNIFFED_BYTES, file), plain = 0;
	fclose(file);
	while (plain < size &&
	       (!iscntrl((unsigned char)head[plain]) || isspace((unsigned char)head[plain]))) {
		plain++;
	}
	return plain == size || text_starts_with(head, "\xff\xfe") ||
	       text_starts_with(head, "\xfe\xff");
}

static bool refuse_play_options(const struct request *request, struct fault *fault) {
	// The command's own options come first, and those that it borrows start with --loop.
	const struct param *param = param_find(request->command->params, "loop", strlen("loop"));
	for (; param->name; param++) {
		if (json_has(request->params, param->name)) {
			return fault_set(
				fault, FAULT_BAD_ARGUMENT,
				"render: --%s is for a sound or music file, not for a script",
				label_of_name(param->name).text);
		}
	}
	return true;
}

static bool read_input(const struct request *request, struct script *script, struct fault *fault) {
	const char *path = json_text_at(request->params, "file");
	if (text_is_same_file(path, json_text_at(request->params, "output"))) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "render: --output would overwrite %s",
				 path);
	}
	if (!json_has(request->params, "raw") && is_script(path)) {
		return refuse_play_options(request, fault) && script_load(script, path, fault);
	}
	if (json_true_at(request->params, "loop") && !json_has(request->params, "loop_count") &&
	    !json_has(request->params, "duration_ms")) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "render: --loop needs --duration-ms");
	}
	struct step *play = script_add_step(script, 0);
	play->kind = STEP_PLAY;
	play->params = must(json_copy(request->params));
	char *absolute = text_absolute_path(path, NULL);
	json_object_set_new(play->params, "file", json_string_nocheck(absolute));
	free(absolute);
	return true;
}

static bool open_daemon(struct offline_daemon *daemon, const struct request *request,
			struct fault *fault) {
	char *flags[2 * COUNT_OF(daemon_options) + 1] = {0};
	size_t count = 0;
	for (size_t i = 0; i < COUNT_OF(daemon_options); i++) {
		json_t *value = json_object_get(request->params, daemon_options[i]);
		if (value) {
			flags[count++] = text_format("--%s", daemon_options[i]);
			flags[count++] = table_format_value(value);
		}
	}
	bool opened = offline_daemon_open(daemon, json_text_at(request->params, "output"),
					  (const char *const *)flags, fault);
	while (count > 0) {
		free(flags[--count]);
	}
	return opened;
}

static bool run_script(struct script_runner *runner, const struct script *script,
		       struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	const json_t *duration = json_object_get(runner->request->params, "duration_ms");
	for (size_t i = 0; i < script->count; i++) {
		timeline->expected_ms += script->steps[i].wait_ms;
	}
	if (duration) {
		timeline->limit = llround(json_number_value(duration) * timeline->frames_per_ms);
	}
	if (!script_runner_run(runner, script, fault)) {
		return false;
	}
	if (runner->has_quit) {
		return true;
	}
	return duration ? timeline_pass(timeline, (double)timeline->limit - timeline->position,
					fault)
			: script_runner_wait_for_tails(runner, fault);
}

// Gives a summary of the render, or NULL on failure.
static json_t *render_to_file(const struct offline_daemon *daemon, const struct request *request,
			      const struct script *script, struct fault *fault) {
	struct ffsnd_connect_options options = {
		.socket = daemon->socket, .timeout_ms = FFSND_FOREVER, .once = true};
	struct session session;
	json_t *summary = NULL;
	if (session_greet(&session, script->hello, options, fault)) {
		struct script_runner runner;
		struct progress progress = {0};
		bool opened = script_runner_open(&runner, &session, request, fault);
		runner.timeline.progress = &progress;
		if (opened && run_script(&runner, script, fault)) {
			const char *output = json_text_at(request->params, "output");
			summary = json_pack("{so sI sI ss}", "output",
					    json_mended_string(output, strlen(output)), "frames",
					    (json_int_t)runner.timeline.clock, "rate",
					    json_integer_at(session.hello, "rate"), "layout",
					    json_text_at(session.hello, "layout"));
		}
		progress_hide(&progress);
		script_runner_close(&runner);
	}
	session_close(&session);
	return summary;
}

static bool render(const struct request *request, const struct script *script,
		   struct fault *fault) {
	interrupt_catch();
	struct offline_daemon daemon;
	json_auto_t *summary = open_daemon(&daemon, request, fault)
				       ? render_to_file(&daemon, request, script, fault)
				       : NULL;
	if (interrupted()) {
		fault_set(fault, FAULT_IO, "interrupted; nothing was written");
	}
	if (!offline_daemon_close(&daemon, summary && !interrupted(), fault)) {
		return false;
	}
	if (request_wants_json(request)) {
		json_print_line(summary);
	} else {
		terminal_line(stdout, "%s: %.3f s, %s, %lld Hz", json_text_at(summary, "output"),
			      json_number_at(summary, "frames") / json_number_at(summary, "rate"),
			      json_text_at(summary, "layout"), json_integer_at(summary, "rate"));
	}
	return true;
}

bool render_command(const struct request *request, struct fault *fault) {
	struct script script = {0};
	bool rendered = read_input(request, &script, fault) && render(request, &script, fault);
	script_release(&script);
	return rendered;
}
