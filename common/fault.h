// An error as functions report it: a protocol error code and a message for the user.
#ifndef FFSND_FAULT_H
#define FFSND_FAULT_H

#include <stdbool.h>

#include "common/util.h"

enum fault_code {
	FAULT_NONE,
	FAULT_BAD_ARGUMENT,
	FAULT_UNKNOWN_METHOD,
	FAULT_NOT_FOUND,
	FAULT_UNSUPPORTED,
	FAULT_CORRUPT,
	FAULT_LIMIT,
	FAULT_BUSY,
	FAULT_IO,
	FAULT_DENIED,
};

struct fault {
	enum fault_code code;
	size_t shortfall; // bytes that the memory budget lacked; freeing them makes a retry useful
	char message[1024];
};

// These return false, so that a failing function can end with `return fault_set(...)`.
bool fault_set(struct fault *fault, enum fault_code code, const char *format, ...) PRINTF_LIKE(3);
bool fault_from_errno(struct fault *fault, int error, const char *subject);
bool fault_no_memory(struct fault *fault);
// Puts "CONTEXT: " before the message.
bool fault_prefix(struct fault *fault, const char *format, ...) PRINTF_LIKE(2);

const char *fault_code_name(enum fault_code code);

#endif
