// The checks of the doctor command, and the list of findings that they add to.
#ifndef FFSNDCTL_DOCTOR_CHECKS_H
#define FFSNDCTL_DOCTOR_CHECKS_H

#include "ffsndctl/support/json.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE,    // worth knowing, and not wrong
	VERDICT_WARNING, // there is sound, but not as it should be
	VERDICT_FAULT,   // something that should be heard is not
};

// By enum verdict, then NULL.
extern const char *const verdict_names[];

struct doctor {
	json_t *findings;
	json_t *status; // NULL if no daemon answered
	json_t *output; // of the status
	const char *expected_layout;
};

void doctor_find(struct doctor *doctor, const char *check, enum verdict verdict, const char *format,
		 ...) PRINTF_LIKE(4);
// Says what to do about the latest finding.
void doctor_advise(struct doctor *doctor, const char *format, ...) PRINTF_LIKE(2);

// True if something listens there. `path` is NULL if the environment gives none.
bool doctor_check_socket(struct doctor *doctor, const char *path);
void doctor_check_units(struct doctor *doctor);
// Reads ffsnd.conf as it is now, which a running daemon may not have done.
void doctor_check_config(struct doctor *doctor);
// Asks PipeWire itself, so it works without a daemon.
void doctor_check_pipewire(struct doctor *doctor);
// Runs the checks that read the daemon's status.
void doctor_check_status(struct doctor *doctor);

#endif
