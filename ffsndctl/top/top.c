#include "ffsndctl/top/top.h"

#include <curses.h>
#include <locale.h>
#include <unistd.h>

#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/session.h"
#include "ffsndctl/top/screen.h"

#define FRAME_MS 100
#define RECONNECT_MS 500
#define ANSWER_MS 1000
// An idle daemon sends no meters, so old ones mean silence.
#define METERS_LIFE_MS 300

struct top {
	struct session session;
	struct top_view view;
	struct fault trouble;
	double tried_ms, meters_ms; // when it last connected, and last got meters
};

static void handle_event(void *user, const struct ffsnd_event *event) {
	struct top *top = user;
	if (event->type == FFSND_EVENT_METERS) {
		json_decref(top->view.meters);
		top->view.meters = json_from_msgpack(event->fields.data, event->fields.size);
		top->meters_ms = monotonic_ms();
	}
}

static bool stay_connected(struct top *top, const struct request *request) {
	if (top->session.ffsnd) {
		return true;
	}
	if (monotonic_ms() - top->tried_ms < RECONNECT_MS) {
		return false;
	}
	top->tried_ms = monotonic_ms();
	struct ffsnd_connect_options options = {
		.socket = json_string_value(json_object_get(request->common, "socket")),
		.join = SESSION_OPERATOR,
		.timeout_ms = ANSWER_MS,
		.on_event = handle_event,
		.user = top,
	};
	return session_connect(&top->session, NULL, options, &top->trouble) &&
	       session_check(&top->session, ffsnd_subscribe(top->session.ffsnd, FFSND_TOPIC_METERS),
			     &top->trouble);
}

static void refresh_view(struct top *top, const struct request *request) {
	json_decrefp(&top->view.status);
	if (stay_connected(top, request) && session_wait(&top->session, 0, &top->trouble)) {
		top->view.status = session_call(&top->session, "status", NULL, &top->trouble);
	}
	if (!top->view.status) {
		session_close(&top->session);
	}
	if (monotonic_ms() - top->meters_ms > METERS_LIFE_MS) {
		json_decrefp(&top->view.meters);
	}
}

// Waits for up to a frame. False when it is time to quit.
static bool read_keys(struct top_view *view) {
	struct pollfd keyboard = {STDIN_FILENO, POLLIN};
	interrupt_poll(&keyboard, 1, FRAME_MS);
	for (int key = 0; (key = getch()) != ERR;) {
		if (key == 'q' || key == 'Q') {
			return false;
		}
		view->first_slot += (key == KEY_DOWN) - (key == KEY_UP) +
				    view->page * ((key == KEY_NPAGE) - (key == KEY_PPAGE));
	}
	return !interrupted() && !(keyboard.revents & (POLLHUP | POLLERR));
}

bool top_command(const struct request *request, struct fault *fault) {
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || request_wants_json(request)) {
		return fault_set(
			fault, FAULT_IO,
			"top needs a terminal; use 'ssh -t', or 'ffsndctl status' instead");
	}
	setlocale(LC_CTYPE, "");
	interrupt_catch();
	SCREEN *screen = newterm(NULL, stdout, stdin);
	if (!screen) {
		return fault_set(fault, FAULT_IO, "this terminal is unknown here; try TERM=xterm");
	}
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	top_screen_init();

	struct top top = {.view.trouble = top.trouble.message};
	do {
		refresh_view(&top, request);
		top_screen_draw(&top.view);
	} while (read_keys(&top.view));

	endwin();
	delscreen(screen);
	session_close(&top.session);
	json_decref(top.view.status);
	json_decref(top.view.meters);
	return true;
}
