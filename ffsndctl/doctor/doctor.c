#include "ffsndctl/doctor/doctor.h"

#include <stdlib.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/session.h"
#include "ffsndctl/support/terminal.h"

#define ANSWER_MS 3000
#define VERDICT_WIDTH 8
#define CHECK_WIDTH 10

static bool may_be_starting(const json_t *output) {
	return text_is(json_text_at(output, "state"), "waiting") ||
	       (text_is(json_text_at(output, "layout"), "headphones") &&
		!text_is(json_text_at(output, "path"), "hrtf"));
}

static void read_status(struct doctor *doctor, struct session *session, struct fault *fault) {
	double deadline_ms = monotonic_ms() + SETTLE_MS;
	do {
		json_decref(doctor->status);
		doctor->status = session_call(session, "status", NULL, fault);
		doctor->output = json_object_get(doctor->status, "output");
	} while (may_be_starting(doctor->output) && monotonic_ms() < deadline_ms &&
		 session_wait(session, SETTLE_STEP_MS, fault));
}

static void check_daemon(struct doctor *doctor, const char *path) {
	struct ffsnd_connect_options options = {
		.socket = path, .join = SESSION_OPERATOR, .timeout_ms = ANSWER_MS};
	struct session session;
	struct fault fault = {0};
	if (session_connect(&session, NULL, options, &fault)) {
		read_status(doctor, &session, &fault);
	}
	session_close(&session);

	const char *version = json_text_at(doctor->status, "version");
	if (!doctor->status) {
		doctor_find(doctor, "daemon", VERDICT_FAULT, "ffsndd does not answer: %s",
			    fault.message);
		doctor_advise(doctor, "Read its log with 'journalctl --user -u ffsnd', then run "
				      "'systemctl --user restart ffsnd', or start ffsndd by hand.");
	} else if (!text_is(version, FFSND_VERSION)) {
		doctor_find(doctor, "daemon", VERDICT_WARNING,
			    "ffsndd is version %s, but ffsndctl is " FFSND_VERSION, version);
		doctor_advise(doctor, "After an upgrade, run 'systemctl --user restart ffsnd'.");
	} else {
		doctor_find(doctor, "daemon", VERDICT_OK, "ffsndd %s answers, as process %lld",
			    version, json_integer_at(doctor->status, "pid"));
	}
}

static enum verdict verdict_of(const json_t *finding) {
	const char *name = json_text_at(finding, "verdict");
	return (enum verdict)choice_find(verdict_names, name, strlen(name));
}

// Lines are not wrapped, so that a command in the advice can be copied whole.
static void print_finding(const json_t *finding) {
	static const enum style styles[] = {STYLE_GREEN, STYLE_PLAIN, STYLE_YELLOW, STYLE_RED};
	enum verdict verdict = verdict_of(finding);
	terminal_write(stdout, styles[verdict], "%-*s", VERDICT_WIDTH, verdict_names[verdict]);
	terminal_line(stdout, "%-*s%s", CHECK_WIDTH, json_text_at(finding, "check"),
		      json_text_at(finding, "message"));
	if (json_has(finding, "advice")) {
		terminal_line(stdout, "%*s%s", VERDICT_WIDTH + CHECK_WIDTH, "-> ",
			      json_text_at(finding, "advice"));
	}
}

static bool report(const struct request *request, json_t *findings) {
	int counts[VERDICT_FAULT + 1] = {0};
	size_t index = 0;
	const json_t *finding = NULL;
	json_array_foreach(findings, index, finding) {
		counts[verdict_of(finding)]++;
		if (!request_wants_json(request)) {
			print_finding(finding);
		}
	}
	int faults = counts[VERDICT_FAULT], warnings = counts[VERDICT_WARNING];
	if (request_wants_json(request)) {
		json_auto_t *result = json_pack("{si si sO}", "faults", faults, "warnings",
						warnings, "findings", findings);
		json_print_line(result);
	} else {
		printf("\n%d fault%s, %d warning%s\n", faults, faults == 1 ? "" : "s", warnings,
		       warnings == 1 ? "" : "s");
	}
	return faults == 0;
}

static void examine(struct doctor *doctor, const char *path) {
	if (doctor_check_socket(doctor, path)) {
		check_daemon(doctor, path);
	}
	doctor_check_units(doctor);
	doctor_check_pipewire(doctor);
	doctor_check_lingering(doctor);
	if (doctor->status) {
		doctor_check_output(doctor);
		doctor_check_volumes(doctor);
		doctor_check_status(doctor);
	}
	doctor_check_settings(doctor);
}

bool doctor_command(const struct request *request, struct fault *fault) {
	struct doctor doctor = {
		.findings = must(json_array()),
		.expected_layout = json_text_at(request->params, "expect_layout"),
	};
	char *path = request_socket_path(request);
	bool is_named = json_has(request->common, "socket") || getenv("FFSND_SOCKET");
	if (doctor_check_user(&doctor, path, is_named)) {
		examine(&doctor, path);
	}
	free(path);
	bool healthy = report(request, doctor.findings);
	json_decref(doctor.findings);
	json_decref(doctor.status);
	json_decref(doctor.graph);
	fault->code = FAULT_NONE;
	return healthy;
}
