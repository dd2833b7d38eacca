// The doctor's checks of the user: whether it is the daemon's, and the groups that it needs.
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/doctor/graph.h"

#define EVERY_USERS_SOCKET "/run/user/*/ffsnd.sock"
// logind keeps a file here for each user that lingers.
#define LINGER_FOLDER "/var/lib/systemd/linger/"
#define PROCESS_STATUS_BYTES ((size_t)1 << 20)

static bool find_other_owner(struct doctor *doctor, const char *path) {
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISSOCK(status.st_mode) || status.st_uid == geteuid()) {
		return false;
	}
	const struct passwd *owner = getpwuid(status.st_uid);
	struct label number = label_format("%u", status.st_uid);
	const char *name = owner ? owner->pw_name : number.text;
	char *user = doctor_quote(name), *socket = doctor_quote(path);
	char *usual = text_format("/run/user/%u/ffsnd.sock", status.st_uid);
	bool is_usual = text_is(path, usual);
	doctor_find(doctor, "socket", VERDICT_FAULT,
		    "%s belongs to the user %s, and a daemon serves only its own user", path, name);
	doctor_advise(doctor,
		      "Run '%s -u %s -- env XDG_RUNTIME_DIR=/run/user/%u ffsndctl doctor%s%s'.",
		      geteuid() == 0 ? "runuser" : "sudo", user, status.st_uid,
		      is_usual ? "" : " --socket ", is_usual ? "" : socket);
	free(usual);
	free(socket);
	free(user);
	return true;
}

bool doctor_check_user(struct doctor *doctor, const char *path, bool is_named) {
	if (path && find_other_owner(doctor, path)) {
		return false;
	}
	// The units are enabled for every user, so root may well have a socket too.
	bool is_right = true;
	glob_t sockets;
	if (geteuid() == 0 && !is_named && glob(EVERY_USERS_SOCKET, 0, NULL, &sockets) == 0) {
		struct fault fault;
		json_auto_t *own_pipewire = graph_read(&fault);
		for (size_t i = 0; !own_pipewire && i < sockets.gl_pathc; i++) {
			is_right &= !find_other_owner(doctor, sockets.gl_pathv[i]);
		}
		globfree(&sockets);
	}
	return is_right;
}

static bool is_member(const struct passwd *user, gid_t group) {
	gid_t *groups = must(calloc(NGROUPS_MAX, sizeof(*groups)));
	int count = NGROUPS_MAX;
	bool found = false;
	getgrouplist(user->pw_name, user->pw_gid, groups, &count);
	for (int i = 0; i < count && i < NGROUPS_MAX; i++) {
		found |= groups[i] == group;
	}
	free(groups);
	return found;
}

// A process keeps the groups that its user manager started with. True if that cannot be told.
static bool daemon_has_group(const struct doctor *doctor, gid_t group) {
	struct label path =
		label_format("/proc/%lld/status", json_integer_at(doctor->status, "pid"));
	struct fault ignored;
	size_t size = 0;
	char *text = text_read_file(path.text, PROCESS_STATUS_BYTES, &size, &ignored);
	char *rest = text ? strstr(text, "\nGroups:") : NULL;
	bool found = !rest;
	if (rest) {
		rest += strlen("\nGroups:");
		for (char *line = strsep(&rest, "\n"), *word = NULL;
		     (word = strsep(&line, " \t"));) {
			found |= text_is(word, label_format("%u", group).text);
		}
	}
	free(text);
	return found;
}

// logind opens the cards, and rtkit gives priority, only to a user who is logged in at the machine.
static void check_groups(struct doctor *doctor, const struct passwd *user) {
	static const struct {
		const char *name, *loss;
		bool silences;
	} needs[] = {
		{"audio", "PipeWire cannot open a sound card", true},
		{"pipewire", "there is no real-time priority", false},
	};
	char *name = doctor_quote(user->pw_name);
	size_t before = json_array_size(doctor->findings);
	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		const struct group *entry = getgrnam(needs[i].name);
		if (!entry) {
			continue;
		}
		gid_t group = entry->gr_gid;
		enum verdict verdict =
			needs[i].silences && doctor->lacks_sink ? VERDICT_FAULT : VERDICT_WARNING;
		if (!is_member(user, group)) {
			doctor_find(doctor, "user", verdict,
				    "%s lingers but is not in the group %s, so with nobody logged "
				    "in %s",
				    user->pw_name, needs[i].name, needs[i].loss);
			doctor_advise(doctor, "As root, run 'usermod -aG %s %s', and reboot.",
				      needs[i].name, name);
		} else if (!daemon_has_group(doctor, group)) {
			doctor_find(doctor, "user", verdict,
				    "%s joined the group %s after its services started",
				    user->pw_name, needs[i].name);
			doctor_advise(doctor, "Reboot, or as root run 'systemctl restart user@%u'.",
				      user->pw_uid);
		}
	}
	if (json_array_size(doctor->findings) == before) {
		doctor_find(doctor, "user", VERDICT_OK, "%s lingers, and has the groups for that",
			    user->pw_name);
	}
	free(name);
}

void doctor_check_lingering(struct doctor *doctor) {
	const struct passwd *user = geteuid() == 0 ? NULL : getpwuid(geteuid());
	if (!user) {
		return;
	}
	char *mark = text_format(LINGER_FOLDER "%s", user->pw_name);
	if (access(mark, F_OK) == 0) {
		check_groups(doctor, user);
	} else {
		doctor_find(doctor, "user", VERDICT_NOTE,
			    "%s does not linger, so there is sound only during a login",
			    user->pw_name);
		doctor_advise(doctor, "On an unattended machine, run 'loginctl enable-linger'.");
	}
	free(mark);
}
