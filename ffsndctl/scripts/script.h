// Reads a script: ffsndctl commands, one a line, and waits between them.
#ifndef FFSNDCTL_SCRIPT_H
#define FFSNDCTL_SCRIPT_H

#include "ffsndctl/support/request.h"

#define SCRIPT_BYTES_MAX ((size_t)4 << 20)

enum step_kind {
	STEP_WAIT,
	STEP_CALL,
	STEP_PLAY,
};

struct step {
	enum step_kind kind;
	unsigned line; // 0 if it came from no script
	double wait_ms;
	char *method;
	json_t *params; // of the call, or the options of the play
	bool json;
};

struct script {
	const char *name; // for messages
	json_t *hello;    // the parameters of its first command, if that is hello
	struct step *steps;
	size_t count, capacity;
};

// Every line is checked before any is played. Release the script even if these fail.
bool script_load(struct script *script, const char *path, struct fault *fault);
bool script_parse(struct script *script, const char *text, size_t size, const char *folder,
		  struct fault *fault);
// The new step is a call, with nothing filled in.
struct step *script_add_step(struct script *script, unsigned line);
void script_release(struct script *script);

// Puts the file and the line before the message, which is then no mistake in usage. Gives false.
bool script_prefix_line(const struct script *script, unsigned line, struct fault *fault);

#endif
