// The run command: a script, played live.
#include "handlers.h"
#include "interrupt.h"
#include "performance.h"

static bool perform(struct session *session, const struct request *request,
		    const struct script *script, struct fault *fault) {
	interrupt_catch();
	struct performance performance;
	bool played = performance_open(&performance, session, request, fault) &&
		      performance_play(&performance, script, fault) &&
		      (performance.has_quit || performance_ring_out(&performance, fault));
	// The operator outlives this connection, and so would the sounds.
	if (!played || interrupted()) {
		performance_stop(&performance);
	}
	performance_close(&performance);
	return played;
}

bool run_command(const struct request *request, struct fault *fault) {
	struct script script;
	struct session session = {0};
	bool played = script_load(&script, json_text_at(request->params, "script"), fault) &&
		      session_open(&session, request, NULL, fault) &&
		      perform(&session, request, &script, fault);
	session_close(&session);
	script_release(&script);
	return played;
}
