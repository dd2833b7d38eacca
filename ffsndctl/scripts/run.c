// The run command: a script, played live.
#include "ffsndctl/scripts/handlers.h"
#include "ffsndctl/scripts/script_runner.h"
#include "ffsndctl/support/interrupt.h"

static bool run_script(struct session *session, const struct request *request,
		       const struct script *script, struct fault *fault) {
	interrupt_catch();
	struct script_runner runner;
	bool played = script_runner_open(&runner, session, request, fault) &&
		      script_runner_run(&runner, script, fault) &&
		      (runner.has_quit || script_runner_wait_for_tails(&runner, fault));
	// The operator client outlives this connection, so its sounds must be stopped here.
	if (!played || interrupted()) {
		script_runner_stop(&runner);
	}
	script_runner_close(&runner);
	return played;
}

bool run_command(const struct request *request, struct fault *fault) {
	struct script script;
	struct session session = {0};
	bool played = script_load(&script, json_text_at(request->params, "script"), fault) &&
		      session_open_as(&session, request, script.hello, fault) &&
		      run_script(&session, request, &script, fault);
	session_close(&session);
	script_release(&script);
	return played;
}
