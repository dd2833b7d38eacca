// The monitor and subscribe commands: print commands and events as the daemon reports them.
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "ffsndctl/commands/handlers.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/session.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/terminal.h"

struct monitor {
	const struct request *request;
	struct session session;
	json_t *names; // of clients, by id
};

static void learn_name(struct monitor *monitor, const json_t *record, const char *id_key,
		       const char *name_key) {
	json_object_set(monitor->names, label_format("%lld", json_integer_at(record, id_key)).text,
			json_object_get(record, name_key));
}

// A pattern such as voice also stands for voice.*.
static bool matches_method(const char *patterns, const char *name) {
	char *copy = must(strdup(patterns)), *rest = copy;
	struct label noun = label_format("%.*s", (int)strcspn(name, "."), name);
	bool matches = false;
	for (const char *pattern = NULL; !matches && (pattern = strsep(&rest, ","));) {
		matches = fnmatch(pattern, name, 0) == 0 || text_is(pattern, noun.text);
	}
	free(copy);
	return matches;
}

static void print_members(json_t *members) {
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach(members, key, value) {
		if (json_is_real(value) && text_is(key, "position_ms")) {
			json_real_set(value, round(json_real_value(value) * 1000) / 1000);
		}
		char *text = table_format_value(value);
		terminal_write(stdout, STYLE_PLAIN, strchr(text, ' ') ? " %s=\"%s\"" : " %s=%s",
			       key, text);
		free(text);
	}
}

// Marks a command with ">", and an event with "<".
static void print_text(const struct monitor *monitor, const char *name, const char *client,
		       bool is_command, json_t *fields) {
	double seconds =
		json_number_at(fields, "frame") / json_number_at(monitor->session.hello, "rate");
	printf("%10s ", json_has(fields, "frame") ? label_format("%.3f", seconds).text : "");
	terminal_write(stdout, STYLE_PLAIN, "%-12s %c ", client, is_command ? '>' : '<');
	terminal_write(stdout, is_command ? STYLE_BOLD : STYLE_YELLOW, "%s", name);
	json_object_del(fields, "frame");
	json_object_del(fields, "client");
	print_members(is_command ? json_object_get(fields, "params") : fields);
	putchar('\n');
}

static void handle_event(void *user, const struct ffsnd_event *event) {
	struct monitor *monitor = user;
	const json_t *filter = monitor->request->params;
	if (event->type == FFSND_EVENT_DISCONNECTED) {
		return;
	}
	json_auto_t *fields = json_from_msgpack(event->fields.data, event->fields.size);
	learn_name(monitor, fields, "client", "client_name");
	bool is_command = event->type == FFSND_EVENT_COMMAND;
	const char *name = is_command ? json_text_at(fields, "method") : event->name;
	struct label id = label_format("%lld", json_integer_at(fields, "client"));
	const char *client = json_text_at(monitor->names, id.text);
	const char *wanted = json_text_at(filter, "client");
	// An overflow passes every filter, so that the user knows that events were dropped.
	if (event->type != FFSND_EVENT_OVERFLOW &&
	    ((*wanted && !text_is(wanted, client) && !text_is(wanted, id.text)) ||
	     (json_has(filter, "method") &&
	      !matches_method(json_text_at(filter, "method"), name)))) {
		return;
	}
	if (request_wants_json(monitor->request)) {
		json_auto_t *line = must(json_pack("{ss}", "event", event->name));
		json_object_update(line, fields);
		json_print_line(line);
	} else {
		print_text(monitor, name, client, is_command, fields);
	}
}

static bool watch(struct monitor *monitor, struct fault *fault) {
	struct session *session = &monitor->session;
	json_t *topics = json_object_get(monitor->request->params, "topics");
	json_t *params = topics ? json_pack("{sO}", "topics", topics)
				: json_pack("{s[sss]}", "topics", "voices", "commands", "log");
	interrupt_catch();
	ffsnd_set_event_handler(session->ffsnd, handle_event, monitor);
	json_auto_t *status = session_do(session, "subscribe", params, fault)
				      ? session_call(session, "status", NULL, fault)
				      : NULL;
	size_t index = 0;
	const json_t *client = NULL;
	json_array_foreach(json_object_get(status, "clients"), index, client) {
		learn_name(monitor, client, "id", "name");
	}
	bool connected = status;
	while (connected && !interrupted() && fflush(stdout) == 0) {
		connected = session_wait(session, FFSND_FOREVER, fault);
	}
	return connected;
}

bool monitor_command(const struct request *request, struct fault *fault) {
	struct monitor monitor = {request, .names = must(json_object())};
	bool watched =
		session_open(&monitor.session, request, NULL, fault) && watch(&monitor, fault);
	session_close(&monitor.session);
	json_decref(monitor.names);
	return watched;
}
