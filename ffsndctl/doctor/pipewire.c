// The doctor's checks of the PipeWire server and its session manager.
#include <stdlib.h>
#include <unistd.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/doctor/graph.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/subprocess.h"

// A default sink proves that a session manager runs, but a machine may have no sink at all.
static bool has_session_manager(const json_t *graph) {
	return *graph_default(graph, "default.audio.sink") ||
	       graph_find(graph, "application.process.binary", "wireplumber") ||
	       graph_find(graph, "application.process.binary", "pipewire-media-session");
}

static void read_graph(struct doctor *doctor, struct fault *fault) {
	double deadline_ms = monotonic_ms() + SETTLE_MS;
	for (;;) {
		doctor->graph = graph_read(fault);
		if (!has_session_manager(doctor->graph) || !json_has(doctor->output, "device") ||
		    doctor_streams_are_linked(doctor) || monotonic_ms() >= deadline_ms) {
			return;
		}
		json_decref(doctor->graph);
		poll(NULL, 0, SETTLE_STEP_MS);
	}
}

// PipeWire's units have ConditionUser=!root.
static void advise_start(struct doctor *doctor, const char *command) {
	if (geteuid() == 0) {
		doctor_advise(doctor, "systemd does not start PipeWire for root. " RUN_AS_GAMES_USER
				      " If that is root, start pipewire and wireplumber by hand.");
	} else {
		doctor_advise(doctor, "Run '%s'.", command);
	}
}

static void report_unread(struct doctor *doctor, const struct fault *fault) {
	if (fault->code == FAULT_NOT_FOUND) {
		doctor_find(doctor, "pipewire", VERDICT_WARNING,
			    "pw-dump is missing, so links and volumes were not checked");
		doctor_advise(doctor, "Install PipeWire and its tools (pipewire-bin on Debian).");
	} else if (fault->code == FAULT_CORRUPT) {
		doctor_find(doctor, "pipewire", VERDICT_WARNING, "%s", fault->message);
		doctor_advise(doctor, "Check the links and volumes with 'wpctl status'.");
	} else if (fault->code == FAULT_BUSY) {
		// The server has answered, so what hangs is the metadata, which the manager serves.
		doctor_find(doctor, "pipewire", VERDICT_FAULT, "the session manager is frozen: %s",
			    fault->message);
		doctor_advise_restart(doctor, "wireplumber");
	} else if (json_has(doctor->output, "device")) {
		doctor_find(doctor, "pipewire", VERDICT_WARNING,
			    "the daemon reaches PipeWire, but from here %s", fault->message);
		doctor_advise(doctor, "To check links and volumes, set XDG_RUNTIME_DIR as the "
				      "daemon has it.");
	} else {
		doctor_find(doctor, "pipewire", VERDICT_FAULT, "PipeWire is not running: %s",
			    fault->message);
		advise_start(doctor, RESTART_PIPEWIRE);
	}
}

void doctor_check_pipewire(struct doctor *doctor) {
	if (doctor->status && !text_is(json_text_at(doctor->output, "kind"), "pipewire")) {
		return;
	}
	struct fault fault = {0};
	free(subprocess_read((const char *[]){"pw-link", "--input", NULL}, &fault));
	if (fault.code == FAULT_BUSY) {
		doctor_find(doctor, "pipewire", VERDICT_FAULT, "PipeWire is frozen: %s",
			    fault.message);
		doctor_advise_restart(doctor, "pipewire");
		return;
	}
	read_graph(doctor, &fault);
	if (!doctor->graph) {
		report_unread(doctor, &fault);
	} else if (!has_session_manager(doctor->graph)) {
		doctor_find(doctor, "pipewire", VERDICT_FAULT,
			    "PipeWire has no session manager to link streams to sinks");
		advise_start(doctor, "systemctl --user enable wireplumber && " RESTART_PIPEWIRE);
	} else {
		const json_t *core = json_object_get(graph_object(doctor->graph, 0), "info");
		doctor_find(doctor, "pipewire", VERDICT_OK, "version %s is running",
			    json_text_at(core, "version"));
		doctor_check_streams(doctor);
	}
}
