// The doctor's checks of what starts the daemon: the socket and the systemd units.
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/support/subprocess.h"
#include "ffsndctl/support/text.h"

// 0 if something listens there, else why not.
static int try_socket(const char *path) {
	struct sockaddr_un address = {AF_UNIX};
	struct stat status;
	if (strlen(path) >= sizeof(address.sun_path)) {
		return ENAMETOOLONG;
	}
	if (stat(path, &status) == 0 && !S_ISSOCK(status.st_mode)) {
		return ENOTSOCK;
	}
	memcpy(address.sun_path, path, strlen(path));
	int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int error = connect(probe, (struct sockaddr *)&address, sizeof(address)) < 0 ? errno : 0;
	close(probe);
	return error == EAGAIN ? 0 : error;
}

bool doctor_check_socket(struct doctor *doctor, const char *path) {
	static const struct {
		int error;
		const char *finding, *advice;
	} causes[] = {
		{ENOENT, "does not exist, so no daemon is running",
		 "Run 'systemctl --user enable --now ffsnd.socket', or start ffsndd by hand."},
		{ECONNREFUSED, "is stale: the daemon that made it is not running",
		 "Run 'systemctl --user restart ffsnd.socket', or start ffsndd by hand."},
		{ENOTSOCK, "is not a socket", "Move it away, or correct FFSND_SOCKET."},
		{EACCES, "is closed to this user", RUN_AS_GAMES_USER},
		{ENAMETOOLONG, "is too long for a socket", "Choose a path of 107 bytes or fewer."},
	};
	if (!path) {
		doctor_find(doctor, "socket", VERDICT_FAULT,
			    "neither FFSND_SOCKET nor XDG_RUNTIME_DIR is set");
		if (geteuid() == 0) {
			doctor_advise(doctor, RUN_AS_GAMES_USER);
		} else {
			doctor_advise(
				doctor,
				"After su or sudo, run 'export XDG_RUNTIME_DIR=/run/user/%u'.",
				geteuid());
		}
		return false;
	}
	int error = try_socket(path);
	if (!error) {
		doctor_find(doctor, "socket", VERDICT_OK, "%s", path);
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(causes); i++) {
		if (causes[i].error == error) {
			doctor_find(doctor, "socket", VERDICT_FAULT, "%s %s", path,
				    causes[i].finding);
			doctor_advise(doctor, "%s%s",
				      geteuid() == 0 && error == ENOENT
					      ? "This is root. " RUN_AS_GAMES_USER
						" If that is root: "
					      : "",
				      causes[i].advice);
			return false;
		}
	}
	doctor_find(doctor, "socket", VERDICT_FAULT, "%s: %s", path, strerror(error));
	doctor_advise(doctor, "Correct --socket, FFSND_SOCKET or XDG_RUNTIME_DIR.");
	return false;
}

// The unit's properties, or NULL.
static json_t *read_unit(const char *unit, struct fault *fault) {
	char *text = subprocess_read(
		(const char *[]){"systemctl", "--user", "show", "--property",
				 "LoadState,ActiveState,UnitFileState,Result,NRestarts", unit,
				 NULL},
		fault);
	json_t *properties = text ? must(json_object()) : NULL;
	for (char *rest = text, *line = NULL; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, "=");
		json_object_set_new(properties, name, json_string(line));
	}
	free(text);
	return properties;
}

static bool unit_has(const json_t *unit, const char *property, const char *value) {
	return text_is(json_text_at(unit, property), value);
}

// A daemon that was started by hand plays just as well.
static void check_unit_states(struct doctor *doctor, const json_t *listener,
			      const json_t *service) {
	enum verdict if_silent = doctor->status ? VERDICT_WARNING : VERDICT_FAULT;
	long restarts = strtol(json_text_at(service, "NRestarts"), NULL, 10);
	// systemd remembers both after the cause has been mended.
	bool has_failed = !unit_has(service, "Result", "success") ||
			  (restarts > 0 && !unit_has(service, "ActiveState", "inactive"));
	if (unit_has(listener, "LoadState", "not-found")) {
		doctor_find(doctor, "units", VERDICT_NOTE, "ffsnd.socket is not installed");
		doctor_advise(doctor, "To have the daemon start by itself, install ffsnd and run "
				      "'systemctl --user daemon-reload'.");
	} else if (unit_has(listener, "LoadState", "masked") ||
		   unit_has(service, "LoadState", "masked")) {
		doctor_find(doctor, "units", if_silent, "a unit is masked");
		doctor_advise(doctor, "Run 'systemctl --user unmask ffsnd.socket ffsnd.service && "
				      "systemctl --user enable --now ffsnd.socket'.");
	} else if (has_failed && !doctor->status) {
		doctor_find(doctor, "units", VERDICT_FAULT,
			    "ffsnd.service has failed; systemd's restarts so far: %ld", restarts);
		doctor_advise(doctor, "'journalctl --user -u ffsnd' says why.");
	} else if (!unit_has(listener, "ActiveState", "active")) {
		doctor_find(doctor, "units", doctor->status ? VERDICT_NOTE : VERDICT_FAULT,
			    "ffsnd.socket is %s", json_text_at(listener, "ActiveState"));
		doctor_advise(doctor, "Run 'systemctl --user enable --now ffsnd.socket'.");
	} else if (unit_has(listener, "UnitFileState", "disabled")) {
		doctor_find(doctor, "units", VERDICT_WARNING,
			    "ffsnd.socket is active, but will not be after the next login");
		doctor_advise(doctor, "Run 'systemctl --user enable ffsnd.socket'.");
	} else {
		doctor_find(doctor, "units", VERDICT_OK,
			    "ffsnd.socket is active, and ffsnd.service %s",
			    json_text_at(service, "ActiveState"));
	}
	if (has_failed && doctor->status) {
		doctor_find(
			doctor, "units", VERDICT_NOTE,
			"the daemon runs now; after earlier failures, systemd's restarts were %ld",
			restarts);
	}
}

void doctor_check_units(struct doctor *doctor) {
	struct fault fault;
	json_auto_t *listener = read_unit("ffsnd.socket", &fault);
	json_auto_t *service = listener ? read_unit("ffsnd.service", &fault) : NULL;
	if (service) {
		check_unit_states(doctor, listener, service);
	} else {
		doctor_find(doctor, "units", VERDICT_NOTE, "no systemd user manager (%s)",
			    fault.message);
	}
}
