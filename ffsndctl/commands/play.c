// The play command: plays one file and waits for its end.
#include "ffsndctl/support/play.h"

#include "ffsndctl/commands/handlers.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/terminal.h"

// Bounds the wait for the last frames to leave the speakers.
#define DRAIN_MS 2000

static bool play_to_end(struct session *session, const struct request *request,
			struct fault *fault) {
	struct play play;
	// Both come first: the sound can be heard, and even end, before play_start() returns.
	interrupt_catch();
	ffsnd_set_event_handler(session->ffsnd, play_handle_event, &play);
	if (!play_start(&play, session, request->params, 0, fault)) {
		ffsnd_set_event_handler(session->ffsnd, NULL, NULL);
		return false;
	}
	if (*play.warning) {
		terminal_line(stderr, "ffsndctl: warning: %s", play.warning);
	}
	bool connected = true;
	while (connected && !*play.reason && !interrupted()) {
		connected = session_wait(session, FFSND_FOREVER, fault);
	}
	ffsnd_set_event_handler(session->ffsnd, NULL, NULL);
	if (!*play.reason) {
		play_stop(&play, session);
	} else if (!json_has(request->common, "as")) {
		ffsnd_drain(session->ffsnd, DRAIN_MS);
	}
	if (request_wants_json(request)) {
		json_auto_t *result =
			json_pack("{ss}", "reason", *play.reason ? play.reason : "stopped");
		if (*play.warning) {
			json_object_set_new(result, "warning", json_string(play.warning));
		}
		json_print_line(result);
	}
	return play_check_end(&play, fault) && (connected || *play.reason);
}

bool play_command(const struct request *request, struct fault *fault) {
	struct session session;
	bool loops =
		json_true_at(request->params, "loop") && !json_has(request->params, "loop_count");
	bool played = (loops ? session_open_reconnecting : session_open)(&session, request,
									 "ffsndctl", fault) &&
		      play_to_end(&session, request, fault);
	session_close(&session);
	return played;
}
