#include "client-lib/src/names.h"

#include "client-lib/src/value.h"

const char *const bus_names[] = {"master", "sfx", "music", "speech", "ui", "movie", NULL};
const char *const format_names[] = {"u8", "s16", "f32", NULL};
const char *const reason_names[] = {"finished", "stopped", "replaced", "stolen",
				    "dropped",  "failed",  "lost",     NULL};
const char *const speaker_names[] = {"FL", "FR", "FC", "LFE", "RL", "RR", "SL", "SR", NULL};

static const char *const code_names[] = {
	"bad_argument", "unknown_method", "not_found", "unsupported", "corrupt",
	"limit",        "busy",           "io",        "denied",      NULL};

enum ffsnd_error error_from_code(struct ffsnd_value code) {
	int index = value_choice(code, code_names);
	return index < 0 ? FFSND_ERROR_IO : FFSND_ERROR_BAD_ARGUMENT - index;
}

const char *ffsnd_error_name(int error) {
	if (error >= 0) {
		return "ok";
	}
	if (error >= FFSND_ERROR_DENIED) {
		return code_names[FFSND_ERROR_BAD_ARGUMENT - error];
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
