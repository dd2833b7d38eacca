#include "client-lib/base/names.h"

#include "client-lib/base/value.h"

const char *const reason_names[] = {"finished", "stopped", "replaced", "stolen",
				    "dropped",  "failed",  "lost",     NULL};

// enum ffsnd_error is enum fault_code, negated.
enum ffsnd_error error_from_code(struct ffsnd_value code) {
	for (int fault = FAULT_BAD_ARGUMENT; fault <= FAULT_DENIED; fault++) {
		if (value_is(code, fault_code_name(fault))) {
			return -fault;
		}
	}
	return FFSND_ERROR_IO;
}

const char *ffsnd_error_name(int error) {
	if (error >= 0) {
		return "ok";
	}
	if (error >= FFSND_ERROR_DENIED) {
		return fault_code_name(-error);
	}
	switch (error) {
	case FFSND_ERROR_OFFLINE:
		return "offline";
	case FFSND_ERROR_TIMEOUT:
		return "timeout";
	case FFSND_ERROR_NO_MEMORY:
		return "no_memory";
	default:
		return "unknown";
	}
}

const char *ffsnd_version(void) {
	return FFSND_VERSION;
}
