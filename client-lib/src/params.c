#include "client-lib/src/params.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "client-lib/src/value.h"

// Larger than any struct of options will ever be; a greater `size` was never initialised.
#define OPTIONS_SIZE_MAX 4096
// The game's own ids are below this, and the daemon's begin at twice it.
#define FIRST_VOICE (INT64_C(1) << 30)
// Keeps a message within the daemon's limit on values.
#define PATHS_MAX 1024

static const union {
	max_align_t alignment;
	char bytes[OPTIONS_SIZE_MAX];
} zeros;

bool options_readable(const void *options, size_t known) {
	size_t size = *(const size_t *)options;
	return !size || (size >= known && size <= OPTIONS_SIZE_MAX &&
			 !memcmp((const char *)options + known, &zeros, size - known));
}

void params_begin(struct params *params, struct ffsnd *ffsnd, const char *name) {
	// Member by member, since clearing the whole is a tenth of a command's cost.
	params->ffsnd = ffsnd;
	params->name = name;
	params->error = 0;
	params->result = NO_VALUE;
	if (ffsnd) {
		buffer_clear(&ffsnd->params);
	} else {
		params->nowhere = (struct buffer){0};
	}
	params->map = map_begin(ffsnd ? &ffsnd->params : &params->nowhere);
}

static void refuse(struct params *params, int error, const char *reason) {
	if (params->ffsnd && !params->error) {
		params->error =
			failure_set(&params->ffsnd->failure, error, "%s: %s", params->name, reason);
	}
}

void params_refuse(struct params *params, const char *format, ...) {
	char reason[MESSAGE_SIZE / 2];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	refuse(params, FFSND_ERROR_BAD_ARGUMENT, reason);
}

const void *params_options(struct params *params, const void *options, size_t size) {
	if (options && !options_readable(options, size)) {
		params_refuse(params,
			      "the options are not from a zeroed struct, or use fields that "
			      "libffsnd %s lacks",
			      FFSND_VERSION);
		return &zeros;
	}
	return options ? options : &zeros;
}

static int params_end(struct params *params) {
	if (!params->ffsnd) {
		buffer_free(&params->nowhere);
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	if (params->map.buffer->failed) {
		refuse(params, FFSND_ERROR_NO_MEMORY, "out of memory");
	} else if (params->map.buffer->size > PARAMS_BYTES_MAX) {
		refuse(params, FFSND_ERROR_LIMIT, "a message holds at most 64 MiB");
	}
	return params->error;
}

int params_send(struct params *params, enum method method) {
	int error = params_end(params);
	if (!error) {
		return submit_command(params->ffsnd, method, params->name,
				      buffer_value(params->map.buffer));
	}
	if (params->ffsnd) {
		params->ffsnd->batch.spoiled = true;
	}
	return error;
}

int params_ask_within(struct params *params, int timeout_ms) {
	int error = params_end(params);
	if (!error) {
		error = submit_request(params->ffsnd, params->name,
				       buffer_value(params->map.buffer), timeout_ms);
	}
	params->result = error ? NO_VALUE : buffer_value(&params->ffsnd->result);
	return error;
}

int params_ask(struct params *params) {
	return params_ask_within(params, params->ffsnd ? params->ffsnd->timeout_ms : 0);
}

int params_ask_list(struct params *params, const char *key, struct ffsnd_value *list) {
	int error = params_ask(params);
	struct ffsnd_value found = ffsnd_value_get(params->result, key);
	if (list) {
		*list = found;
	}
	return error ? error : (int)ffsnd_value_count(found);
}

const char *params_result_text(const struct params *params, const char *key) {
	struct ffsnd_value text = ffsnd_value_get(params->result, key);
	return text.size ? value_terminated(text, &params->ffsnd->result_text) : "";
}

void put_name(struct params *params, const char *key, const char *name) {
	if (!name) {
		params_refuse(params, "%s: expected a name, not NULL", key);
	}
	put_text(params, key, name);
}

void put_text(struct params *params, const char *key, const char *text) {
	if (text) {
		pack_text(put(params, key), text);
	}
}

static void pack_path(struct params *params, const char *key, const char *path) {
	struct buffer *buffer = params->map.buffer;
	char folder[PATH_MAX];
	if (!path || !*path) {
		params_refuse(params, "%s: expected a file's name", key);
	} else if (*path == '/') {
		pack_text(buffer, path);
	} else if (!getcwd(folder, sizeof(folder))) {
		params_refuse(params,
			      "%s: %s is relative, and the current directory is unusable: %s", key,
			      path, strerror_r(errno, folder, sizeof(folder)));
	} else {
		size_t length = folder[1] ? strlen(folder) : 0;
		folder[length++] = '/';
		msgpack_pack_str(PACKER(buffer), length + strlen(path));
		buffer_append(buffer, folder, length);
		buffer_append(buffer, path, strlen(path));
	}
}

void put_path(struct params *params, const char *key, const char *path) {
	if (path) {
		put(params, key);
		pack_path(params, key, path);
	}
}

void put_paths(struct params *params, const char *key, const char *const *paths, size_t count) {
	if (count && (!paths || count > PATHS_MAX)) {
		params_refuse(params, "%s: expected a short array of paths", key);
	} else if (count) {
		pack_array(put(params, key), count);
		for (size_t i = 0; i < count; i++) {
			pack_path(params, key, paths[i]);
		}
	}
}

void put_bytes(struct params *params, const char *key, const void *data, size_t size) {
	if (size > PARAMS_BYTES_MAX) {
		refuse(params, FFSND_ERROR_LIMIT, "a message holds at most 64 MiB");
	} else if (data) {
		pack_binary(put(params, key), data, size);
	} else if (size) {
		params_refuse(params, "%s: NULL, with a size of %zu", key, size);
	}
}

void put_choice(struct params *params, const char *key, int choice, const char *const *names) {
	for (int i = 0; choice && names[i]; i++) {
		if (choice == i + 1) {
			put_text(params, key, names[i]);
			return;
		}
	}
	if (choice) {
		params_refuse(params, "%s: %d is not a value of its enum", key, choice);
	}
}

void put_flags(struct params *params, const char *key, uint64_t flags, const char *const *names) {
	struct container list = array_begin(put(params, key));
	for (; *names; names++, flags >>= 1) {
		if (flags & 1) {
			pack_text(container_add(&list), *names);
		}
	}
	if (flags) {
		params_refuse(params, "%s: a bit is set that has no meaning", key);
	}
}

int64_t put_new_voice(struct params *params, int64_t voice) {
	if (voice < 0 || voice >= FIRST_VOICE) {
		params_refuse(params, "voice: expected an id from 1 to 2^30 - 1");
	} else if (!voice && params->ffsnd) {
		voice = FIRST_VOICE + params->ffsnd->voices_started++ % FIRST_VOICE;
	}
	pack_int(put(params, "voice"), voice);
	return voice;
}

void put_stop_options(struct params *params, const struct ffsnd_stop_options *options) {
	options = OPTIONS(params, options);
	put_nonzero_int(params, "at", options->at);
	put_nonzero_double(params, "fade_ms", options->fade_ms);
}
