// Parses a command line, or a line of a script, into a subcommand and its parameters.
#ifndef FFSNDCTL_REQUEST_H
#define FFSNDCTL_REQUEST_H

#include "ffsndctl/support/command.h"

struct request {
	const struct command *command; // NULL if none was named
	const char *noun;              // the first word of a command that lacks its second
	json_t *params;                // by the protocol's names, with paths made absolute
	json_t *common;                // the common options, in the same way
	const char *folder;            // that paths are relative to; NULL for the working folder
	char *const *rest;             // the words from an OPTION_REST argument on, or NULL

	// The parser's state, which completion also reads.
	const struct param *awaited; // the option whose value comes next
	unsigned arguments;          // words read that had no option
	bool options_ended;          // by "--"
};

// Release the request even if reading fails. It points into the words.
bool request_read(struct request *request, size_t count, char *const *words, const char *folder,
		  struct fault *fault);
// Fails if the command, or something that it needs, is missing.
bool request_check(const struct request *request, struct fault *fault);
void request_release(struct request *request);

bool request_wants_json(const struct request *request);
// Chooses the socket as libffsnd does. NULL if nothing names one. The caller frees it.
char *request_socket_path(const struct request *request);
// A number's value, else its default.
double request_number(const struct request *request, const char *name);

#endif
