// The render command: a script or a file, played into a WAV file by a private daemon.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "handlers.h"
#include "interrupt.h"
#include "performance.h"
#include "result.h"
#include "studio.h"
#include "terminal.h"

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

static bool open_studio(struct studio *studio, const struct request *request, struct fault *fault) {
	char *flags[2 * COUNT_OF(daemon_options) + 1] = {0};
	size_t count = 0;
	for (size_t i = 0; i < COUNT_OF(daemon_options); i++) {
		json_t *value = json_object_get(request->params, daemon_options[i]);
		if (value) {
			flags[count++] = text_format("--%s", daemon_options[i]);
			flags[count++] = result_spell(value);
		}
	}
	bool opened = studio_open(studio, json_text_at(request->params, "output"),
				  (const char *const *)flags, fault);
	while (count > 0) {
		free(flags[--count]);
	}
	return opened;
}

static bool perform(struct performance *performance, const struct script *script,
		    struct fault *fault) {
	struct timeline *timeline = &performance->timeline;
	const json_t *duration = json_object_get(performance->request->params, "duration_ms");
	for (size_t i = 0; i < script->count; i++) {
		timeline->expected_ms += script->steps[i].wait_ms;
	}
	if (duration) {
		timeline->limit = llround(json_number_value(duration) * timeline->frames_per_ms);
	}
	if (!performance_play(performance, script, fault)) {
		return false;
	}
	if (performance->has_quit) {
		return true;
	}
	return duration ? timeline_pass(timeline, (double)timeline->limit - timeline->cursor, fault)
			: performance_ring_out(performance, fault);
}

// Gives what to tell the user, or NULL on failure.
static json_t *record(const struct studio *studio, const struct request *request,
		      const struct script *script, struct fault *fault) {
	struct ffsnd_connect_options options = {.socket = studio->socket, .join = SESSION_OPERATOR};
	struct session session;
	json_t *summary = NULL;
	if (session_connect(&session, NULL, options, fault)) {
		struct performance performance;
		struct progress progress = {0};
		bool opened = performance_open(&performance, &session, request, fault);
		performance.timeline.progress = &progress;
		if (opened && perform(&performance, script, fault)) {
			const char *output = json_text_at(request->params, "output");
			summary = json_pack("{so sI sI ss}", "output",
					    json_mended_string(output, strlen(output)), "frames",
					    (json_int_t)performance.timeline.clock, "rate",
					    json_integer_at(session.hello, "rate"), "layout",
					    json_text_at(session.hello, "layout"));
		}
		progress_hide(&progress);
		performance_close(&performance);
	}
	session_close(&session);
	return summary;
}

static bool render(const struct request *request, const struct script *script,
		   struct fault *fault) {
	interrupt_catch();
	struct studio studio;
	json_auto_t *summary = open_studio(&studio, request, fault)
				       ? record(&studio, request, script, fault)
				       : NULL;
	if (interrupted()) {
		fault_set(fault, FAULT_IO, "interrupted; nothing was written");
	}
	if (!studio_close(&studio, summary && !interrupted(), fault)) {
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
