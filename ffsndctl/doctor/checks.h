// The checks of the doctor command, and the list of findings that they add to.
#ifndef FFSNDCTL_DOCTOR_CHECKS_H
#define FFSNDCTL_DOCTOR_CHECKS_H

#include "ffsndctl/support/json.h"
#include "ffsndctl/support/text.h"

// A daemon that this very connection has started is still finding its sink, links and HRTF.
#define SETTLE_MS 1000
#define SETTLE_STEP_MS 50
// -80 dB, which a desktop's mixer shows as 5%.
#define INAUDIBLE_GAIN 1e-4
#define RESTART_PIPEWIRE "systemctl --user restart pipewire wireplumber"
#define RUN_AS_GAMES_USER "Log in as the user that the games run as, and run doctor there."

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
	json_t *graph;  // PipeWire's; NULL if it was not read
	bool lacks_sink;
	const char *expected_layout;
};

void doctor_find(struct doctor *doctor, const char *check, enum verdict verdict, const char *format,
		 ...) PRINTF_LIKE(4);
// Says what to do about the latest finding.
void doctor_advise(struct doctor *doctor, const char *format, ...) PRINTF_LIKE(2);
// The same for a program of PipeWire's that hangs.
void doctor_advise_restart(struct doctor *doctor, const char *program);
// The text as one word of a shell's command, inside the advice's single quotes. The caller frees
// it.
char *doctor_quote(const char *text);
// A low gain, as "0" or such as "-90 dB".
struct label doctor_level(double gain);
// The value of one of the daemon's settings, by its full name.
const char *doctor_setting(const struct doctor *doctor, const char *key);

// False if the daemon is another user's, whose units and PipeWire cannot be examined from here.
// `path` is NULL if the environment gives none, and `is_named` is false if it is the default.
bool doctor_check_user(struct doctor *doctor, const char *path, bool is_named);
// True if something listens there.
bool doctor_check_socket(struct doctor *doctor, const char *path);
void doctor_check_units(struct doctor *doctor);
void doctor_check_settings(struct doctor *doctor);
// Asks PipeWire itself, so it works without a daemon.
void doctor_check_pipewire(struct doctor *doctor);
void doctor_check_streams(struct doctor *doctor);
bool doctor_streams_are_linked(const struct doctor *doctor);
// After the check of PipeWire.
void doctor_check_lingering(struct doctor *doctor);

// These read the daemon's status.
void doctor_check_output(struct doctor *doctor);
void doctor_check_volumes(struct doctor *doctor);
void doctor_check_status(struct doctor *doctor);

#endif
