#include "common/fault.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fault_set(struct fault *fault, enum fault_code code, const char *format, ...) {
	fault->code = code;
	fault->shortfall = 0;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(fault->message, sizeof(fault->message), format, arguments);
	va_end(arguments);
	return false;
}

bool fault_from_errno(struct fault *fault, int error, const char *subject) {
	enum fault_code code = FAULT_IO;
	if (error == ENOENT || error == ENOTDIR) {
		code = FAULT_NOT_FOUND;
	} else if (error == EACCES || error == EPERM) {
		code = FAULT_DENIED;
	} else if (error == ENOMEM) {
		code = FAULT_LIMIT;
	}
	char reason[128];
	return fault_set(fault, code, "%s: %s", subject, strerror_r(error, reason, sizeof(reason)));
}

bool fault_no_memory(struct fault *fault) {
	return fault_set(fault, FAULT_LIMIT, "out of memory");
}

bool fault_prefix(struct fault *fault, const char *format, ...) {
	// The prefix gets half of the buffer, so that a long path cannot push the reason out.
	char context[sizeof(fault->message) / 2];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(context, sizeof(context), format, arguments);
	va_end(arguments);

	struct fault inner = *fault;
	fault_set(fault, inner.code, "%s: %s", context, inner.message);
	fault->shortfall = inner.shortfall;
	return false;
}

const char *fault_code_name(enum fault_code code) {
	static const char *const names[] = {
		[FAULT_NONE] = "none",
		[FAULT_BAD_ARGUMENT] = "bad_argument",
		[FAULT_UNKNOWN_METHOD] = "unknown_method",
		[FAULT_NOT_FOUND] = "not_found",
		[FAULT_UNSUPPORTED] = "unsupported",
		[FAULT_CORRUPT] = "corrupt",
		[FAULT_LIMIT] = "limit",
		[FAULT_BUSY] = "busy",
		[FAULT_IO] = "io",
		[FAULT_DENIED] = "denied",
	};
	return names[code];
}
