#include "compat/dsound/client.h"

#include <string.h>

#include "client-lib/windows/extras.h"
#include "common/launch.h"
#include "common/wine.h"
#include "compat/common/log.h"

#define SEND_DELAY_NS NS_PER_MS
#define CONNECT_TIMEOUT_MS 3000
// Another program of the same run may be connecting at this moment.
#define CONNECT_TRIES 10
#define CONNECT_PAUSE_MS 10

struct client client = {.speakers = DSSPEAKER_COMBINED(DSSPEAKER_STEREO, DSSPEAKER_GEOMETRY_WIDE)};

static const struct client_hooks *hooks;
static int64_t update_ns = INT64_MAX;
static LPTOP_LEVEL_EXCEPTION_FILTER game_filter;

struct variable {
	char text[MAX_PATH];
};

// In UTF-8; empty if it is not set.
static struct variable read_variable(const WCHAR *name) {
	WCHAR wide[MAX_PATH] = {0};
	struct variable variable = {0};
	GetEnvironmentVariableW(name, wide, COUNT_OF(wide));
	WideCharToMultiByte(CP_UTF8, 0, wide, -1, variable.text, sizeof(variable.text) - 1, NULL,
			    NULL);
	return variable;
}

static void note_layout(const char *layout) {
	static const struct {
		const char *layout;
		DWORD speakers;
	} configurations[] = {
		{"mono", DSSPEAKER_MONO},
		{"headphones", DSSPEAKER_HEADPHONE},
		{"quad", DSSPEAKER_QUAD},
		{"4.1", DSSPEAKER_QUAD},
		{"5.1", DSSPEAKER_5POINT1}, // the one number for it that older games know
		{"7.1", DSSPEAKER_7POINT1_SURROUND},
	};
	struct variable own = read_variable(L"" LAUNCH_LAYOUT_VARIABLE);
	client.speakers = DSSPEAKER_COMBINED(DSSPEAKER_STEREO, DSSPEAKER_GEOMETRY_WIDE);
	for (size_t i = 0; i < COUNT_OF(configurations); i++) {
		if (!strcmp(*own.text ? own.text : layout, configurations[i].layout)) {
			client.speakers = configurations[i].speakers;
		}
	}
}

static bool note_hello(void) {
	struct ffsnd_hello_result hello = {0};
	bool is_connected = ffsnd_hello(client.ffsnd, &hello) == FFSND_OK;
	if (is_connected) {
		note_layout(hello.layout);
	}
	return is_connected;
}

static void handle_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR) {
		log_once("%s", event->text);
	} else if (event->type == FFSND_EVENT_DISCONNECTED) {
		log_once("lost ffsndd; the sound will come back with it");
		hooks->on_disconnected();
	} else if (event->type == FFSND_EVENT_RECONNECTED) {
		note_hello();
		update_ns = 0;
	} else if (event->type == FFSND_EVENT_OUTPUT_CHANGED) {
		note_layout(event->text);
	}
}

static int64_t serve_once(void) {
	HOLD_LOCK;
	ffsnd_update(client.ffsnd);
	if (now_ns() >= update_ns) {
		update_ns = INT64_MAX;
		int64_t next_ns = hooks->update();
		update_ns = MIN(update_ns, next_ns);
		ffsnd_flush(client.ffsnd);
	}
	return update_ns;
}

static DWORD WINAPI serve(void *user) {
	(void)user;
	while (client.ffsnd) {
		windows_wait(serve_once());
	}
	return 0;
}

void client_wake(void) {
	int64_t time_ns = now_ns() + SEND_DELAY_NS;
	if (time_ns < update_ns) {
		update_ns = time_ns;
		windows_wake();
	}
}

static void pause_all(bool paused) {
	for (int i = 0; i < CONNECT_TRIES; i++, Sleep(1)) {
		if (TryEnterCriticalSection(&client.lock)) {
			ffsnd_bus_set(client.ffsnd, FFSND_BUS_SFX,
				      &(struct ffsnd_bus_options){.paused = ffsnd_bool(paused)});
			ffsnd_flush(client.ffsnd);
			LeaveCriticalSection(&client.lock);
			return;
		}
	}
}

// A game that crashes lives on for as long as a debugger or a dialog holds it.
static LONG WINAPI on_crash(EXCEPTION_POINTERS *exception) {
	pause_all(true);
	LONG verdict = game_filter ? game_filter(exception) : EXCEPTION_CONTINUE_SEARCH;
	if (verdict == EXCEPTION_CONTINUE_EXECUTION) {
		pause_all(false);
	}
	return verdict;
}

void client_init(void) {
	InitializeCriticalSection(&client.lock);
}

bool client_open(const struct client_hooks *given) {
	if (client.ffsnd) {
		return true;
	}
	hooks = given;
	struct variable relay = read_variable(L"" RELAY_VARIABLE);
	struct variable layout = read_variable(L"" LAUNCH_LAYOUT_VARIABLE);
	struct ffsnd_connect_options options = {
		.size = sizeof(options),
		.socket = relay.text,
		.timeout_ms = CONNECT_TIMEOUT_MS,
		.on_event = handle_event,
		.is_private = true,
		.voices = CLIENT_VOICES,
		.layout = *layout.text ? layout.text : NULL,
	};
	struct variable name = read_variable(L"" LAUNCH_NAME_VARIABLE);
	client.ffsnd = ffsnd_connect(name.text, &options);
	HANDLE thread = client.ffsnd ? CreateThread(NULL, 0, serve, NULL, 0, NULL) : NULL;
	if (!thread) {
		ffsnd_disconnect(client.ffsnd);
		client.ffsnd = NULL;
		return false;
	}
	CloseHandle(thread);
	for (int i = 0; i < CONNECT_TRIES && ffsnd_flush(client.ffsnd) < 0; i++) {
		Sleep(CONNECT_PAUSE_MS);
	}
	if (!note_hello()) {
		log_once("no sound yet: %s", ffsnd_error_message(client.ffsnd));
	}
	game_filter = SetUnhandledExceptionFilter(on_crash);
	return true;
}
