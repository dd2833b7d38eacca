#include "client-lib/src/request.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define NAMES_MAX 64 // in a list
// The game's own ids are below this, and the daemon's begin at twice it.
#define FIRST_VOICE (INT64_C(1) << 30)
// Keeps a message within the daemon's limit on values.
#define PATHS_MAX 1024

struct ffsnd *request_begin(struct ffsnd *ffsnd, const char *method) {
	if (ffsnd) {
		buffer_clear(&ffsnd->params);
		ffsnd->request = (struct request){method, map_begin(&ffsnd->params)};
	}
	return ffsnd;
}

static void refuse(struct ffsnd *ffsnd, int error, const char *reason) {
	if (ffsnd && !ffsnd->request.error) {
		ffsnd->request.error = failure_set(&ffsnd->failure, error, "%s: %s",
						   ffsnd->request.method, reason);
	}
}

void request_refuse(struct ffsnd *ffsnd, const char *format, ...) {
	char reason[MESSAGE_SIZE / 2];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	refuse(ffsnd, FFSND_ERROR_BAD_ARGUMENT, reason);
}

const void *request_copy_options(struct ffsnd *ffsnd, const void *options, size_t size,
				 size_t first_size) {
	static const _Alignas(max_align_t) char zeros[STRUCT_SIZE_MAX];
	if (!ffsnd || !options) {
		return zeros;
	}
	if (!options_copy(ffsnd->options, options, size, first_size)) {
		refuse(ffsnd, FFSND_ERROR_BAD_ARGUMENT,
		       "the options are not from a zeroed struct, or use fields that "
		       "libffsnd " FFSND_VERSION " lacks");
	}
	return ffsnd->options;
}

static int request_end(struct ffsnd *ffsnd) {
	if (!ffsnd) {
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	if (ffsnd->params.failed) {
		refuse(ffsnd, FFSND_ERROR_NO_MEMORY, "out of memory");
	} else if (ffsnd->params.size > PARAMS_BYTES_MAX) {
		refuse(ffsnd, FFSND_ERROR_LIMIT, "a message holds at most 64 MiB");
	}
	return ffsnd->request.error;
}

int request_send(struct ffsnd *ffsnd, enum method method) {
	int error = request_end(ffsnd);
	if (!error) {
		return submit_command(ffsnd, method, ffsnd->request.method,
				      buffer_value(&ffsnd->params));
	}
	if (ffsnd) {
		ffsnd->batch.spoiled = true;
	}
	return error;
}

int request_ask_within(struct ffsnd *ffsnd, int timeout_ms) {
	int error = request_end(ffsnd);
	if (!error) {
		error = submit_request(ffsnd, ffsnd->request.method, buffer_value(&ffsnd->params),
				       timeout_ms);
		ffsnd->request.is_answered = !error;
	}
	return error;
}

int request_ask(struct ffsnd *ffsnd) {
	return request_ask_within(ffsnd, ffsnd ? ffsnd->timeout_ms : 0);
}

int request_ask_list(struct ffsnd *ffsnd, const char *key, struct ffsnd_value *list) {
	int error = request_ask(ffsnd);
	struct ffsnd_value found = answer_get(ffsnd, key);
	if (list) {
		*list = found;
	}
	return error ? error : (int)ffsnd_value_count(found);
}

struct ffsnd_value answer_get(const struct ffsnd *ffsnd, const char *key) {
	bool is_answered = ffsnd && ffsnd->request.is_answered;
	return is_answered ? ffsnd_value_get(buffer_value(&ffsnd->result), key) : NO_VALUE;
}

int64_t answer_int(const struct ffsnd *ffsnd, const char *key) {
	return ffsnd_value_int(answer_get(ffsnd, key));
}

const char *answer_text(struct ffsnd *ffsnd, const char *key) {
	struct ffsnd_value text = answer_get(ffsnd, key);
	return text.size ? value_terminated(text, &ffsnd->result_text) : "";
}

const char *answer_warning(struct ffsnd *ffsnd) {
	struct ffsnd_value text = answer_get(ffsnd, "warning");
	return text.size ? value_terminated(text, &ffsnd->result_warning) : "";
}

struct ffsnd *put_name(struct ffsnd *ffsnd, const char *key, const char *name) {
	if (!name) {
		request_refuse(ffsnd, "%s: expected a name, not NULL", key);
	}
	put_text(ffsnd, key, name);
	return ffsnd;
}

void put_text(struct ffsnd *ffsnd, const char *key, const char *text) {
	if (text && ffsnd) {
		pack_text(put_key(ffsnd, key), text);
	}
}

static void pack_path(struct ffsnd *ffsnd, const char *key, const char *path) {
	struct buffer *buffer = &ffsnd->params;
	char folder[PATH_MAX];
	if (!path || !*path) {
		request_refuse(ffsnd, "%s: expected a file's name", key);
	} else if (*path == '/') {
		pack_text(buffer, path);
	} else if (!getcwd(folder, sizeof(folder))) {
		request_refuse(ffsnd,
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

void put_path(struct ffsnd *ffsnd, const char *key, const char *path) {
	if (path && ffsnd) {
		put_key(ffsnd, key);
		pack_path(ffsnd, key, path);
	}
}

void put_paths(struct ffsnd *ffsnd, const char *key, const char *const *paths, size_t count) {
	if (count && (!paths || count > PATHS_MAX)) {
		request_refuse(ffsnd, "%s: expected a short array of paths", key);
	} else if (count && ffsnd) {
		pack_array(put_key(ffsnd, key), count);
		for (size_t i = 0; i < count; i++) {
			pack_path(ffsnd, key, paths[i]);
		}
	}
}

void put_names(struct ffsnd *ffsnd, const char *key, const char *const *names, size_t count) {
	bool is_valid = count <= (names ? NAMES_MAX : 0);
	for (size_t i = 0; is_valid && i < count; i++) {
		is_valid = names[i];
	}
	if (!is_valid) {
		request_refuse(ffsnd, "%s: expected an array of at most %d names", key, NAMES_MAX);
	} else if (names && ffsnd) {
		struct buffer *buffer = put_key(ffsnd, key);
		pack_array(buffer, count);
		for (size_t i = 0; i < count; i++) {
			pack_text(buffer, names[i]);
		}
	}
}

void put_bytes(struct ffsnd *ffsnd, const char *key, const void *data, size_t size) {
	if (size > PARAMS_BYTES_MAX) {
		refuse(ffsnd, FFSND_ERROR_LIMIT, "a message holds at most 64 MiB");
	} else if (data && ffsnd) {
		pack_binary(put_key(ffsnd, key), data, size);
	} else if (size) {
		request_refuse(ffsnd, "%s: NULL, with a size of %zu", key, size);
	}
}

void put_choice(struct ffsnd *ffsnd, const char *key, int choice, const char *const *names) {
	for (int i = 0; choice && names[i]; i++) {
		if (choice == i + 1) {
			put_text(ffsnd, key, names[i]);
			return;
		}
	}
	if (choice) {
		request_refuse(ffsnd, "%s: %d is not a value of its enum", key, choice);
	}
}

void put_flags(struct ffsnd *ffsnd, const char *key, uint64_t flags, const char *const *names) {
	if (!ffsnd) {
		return;
	}
	struct container list = array_begin(put_key(ffsnd, key));
	for (; *names; names++, flags >>= 1) {
		if (flags & 1) {
			pack_text(container_add(&list), *names);
		}
	}
	if (flags) {
		request_refuse(ffsnd, "%s: a bit is set that has no meaning", key);
	}
}

int64_t put_new_voice(struct ffsnd *ffsnd, int64_t voice) {
	if (voice < 0 || voice >= FIRST_VOICE) {
		request_refuse(ffsnd, "voice: expected an id from 1 to 2^30 - 1");
	} else if (!voice && ffsnd) {
		voice = FIRST_VOICE + ffsnd->voices_started++ % FIRST_VOICE;
	}
	put_int(ffsnd, "voice", ffsnd_int(voice));
	return voice;
}

void put_stop_options(struct ffsnd *ffsnd, const struct ffsnd_stop_options *options) {
	options = OPTIONS(ffsnd, options);
	PUT(at), PUT(fade_ms), PUT(on);
}
