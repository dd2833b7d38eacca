#include "client-lib/src/autostart.h"

#include <stdio.h>
#include <string.h>

#include "common/clock.h"

// This many in a row have no pause between them, unless one fails outright.
#define QUICK_STARTS 4
#define PAUSE_MIN_NS (500 * NS_PER_MS)
#define PAUSE_DOUBLINGS_MAX 6
#define LASTING_NS NS_PER_SECOND

void autostart_reap(struct autostart *autostart) {
	if (autostart->starter.pid) {
		starter_reap(&autostart->starter, autostart->complaint,
			     sizeof(autostart->complaint));
	}
}

static void pause_starts(struct autostart *autostart) {
	autostart->starts = autostart->starts < QUICK_STARTS ? QUICK_STARTS : autostart->starts;
	unsigned doublings = autostart->starts - QUICK_STARTS;
	doublings = doublings < PAUSE_DOUBLINGS_MAX ? doublings : PAUSE_DOUBLINGS_MAX;
	autostart->allowed_ns = now_ns() + (PAUSE_MIN_NS << doublings);
}

bool autostart_try(struct autostart *autostart, const char *socket_path) {
	if (!autostart->on || autostart->starter.pid) {
		return autostart->on;
	}
	if (autostart->unproven && *autostart->complaint) {
		pause_starts(autostart);
	}
	autostart->unproven = false;
	if (now_ns() < autostart->allowed_ns) {
		return false;
	}
	const char *program;
	int error = starter_spawn(&autostart->starter, socket_path, &program);
	if (++autostart->starts >= QUICK_STARTS || error) {
		pause_starts(autostart);
	}
	if (error) {
		snprintf(autostart->complaint, sizeof(autostart->complaint), "%s: %s", program,
			 strerror(error));
	}
	autostart->unproven = !error;
	return !error;
}

void autostart_note_open(struct autostart *autostart) {
	autostart->opened_ns = now_ns();
	autostart->unproven = false;
}

void autostart_note_lost(struct autostart *autostart) {
	*autostart->complaint = '\0';
	if (now_ns() - autostart->opened_ns >= LASTING_NS) {
		autostart->starts = 0;
		autostart->allowed_ns = 0;
	}
}
