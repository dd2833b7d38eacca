#include "compat/sdl_mixer/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL_FILE_BYTES (256 << 10)
#define MESSAGE_BYTES_MAX (60 << 20)
#define STREAM_BYTES_MAX (1 << 30)
#define READ_BYTES (64 << 10)

static struct source *create(void) {
	struct source *source = malloc(sizeof(*source));
	if (source) {
		*source = (struct source){.references = 1, .file = -1};
	}
	return source;
}

static void destroy(struct source *source) {
	if (!source) {
		return;
	}
	if (source->file >= 0) {
		close(source->file);
	}
	free(source->bytes);
	free(source->path);
	free(source->instruments);
	free(source);
}

static struct source *fail(struct source *source, const char *why) {
	destroy(source);
	mixer_fail(0, why);
	return NULL;
}

struct source *source_from_path(const char *path) {
	struct stat status;
	if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_size > SMALL_FILE_BYTES) {
		struct source *source = create();
		if (source && (source->file = open(path, O_RDONLY | O_CLOEXEC)) >= 0) {
			source->size = (size_t)status.st_size;
			source->path = realpath(path, NULL);
			return source;
		}
		destroy(source);
	}
	SDL_RWops *stream = SDL_RWFromFile(path, "rb");
	if (!stream) {
		SDL_SetError("Couldn't open '%s'", path ? path : "");
		return NULL;
	}
	struct source *source = source_from_stream(stream);
	SDL_RWclose(stream);
	return source;
}

// Bytes that no message can hold become a file in memory, which the daemon opens through /proc.
static bool move_to_file(struct source *source) {
	source->file = memfd_create("music", MFD_CLOEXEC);
	if (source->file < 0 ||
	    write(source->file, source->bytes, source->size) != (ssize_t)source->size ||
	    asprintf(&source->path, "/proc/%d/fd/%d", (int)getpid(), source->file) < 0) {
		source->path = NULL;
		return false;
	}
	free(source->bytes);
	source->bytes = NULL;
	return true;
}

struct source *source_from_stream(SDL_RWops *stream) {
	struct source *source = create();
	if (!source) {
		return fail(source, "Out of memory");
	}
	for (size_t room = 0;;) {
		if (source->size + READ_BYTES > room) {
			room = room ? 2 * room : READ_BYTES;
			Uint8 *grown =
				room <= STREAM_BYTES_MAX ? realloc(source->bytes, room) : NULL;
			if (!grown) {
				return fail(source, "Out of memory");
			}
			source->bytes = grown;
		}
		// A failure is -1 in SDL 1.2, and in some games' own streams.
		size_t count =
			(size_t)SDL_RWread(stream, source->bytes + source->size, 1, READ_BYTES);
		if (count == 0 || count > READ_BYTES) {
			break;
		}
		source->size += count;
	}
	if (source->size == 0) {
		return fail(source, "Couldn't read first 12 bytes of audio data");
	}
	if (source->size > MESSAGE_BYTES_MAX && !move_to_file(source)) {
		return fail(source, "Out of memory");
	}
	return source;
}

struct source *source_share(struct source *source) {
	source->references++;
	return source;
}

void source_release(struct source *source) {
	if (source && --source->references == 0) {
		destroy(source);
	}
}

bool source_read(const struct source *source, size_t offset, void *bytes, size_t size) {
	if (!source->bytes) {
		return pread(source->file, bytes, size, (off_t)offset) == (ssize_t)size;
	}
	if (offset + size > source->size) {
		return false;
	}
	memcpy(bytes, source->bytes + offset, size);
	return true;
}

bool source_has(const struct source *source, size_t offset, const char *text) {
	char found[32];
	size_t size = strlen(text);
	return size <= sizeof(found) && source_read(source, offset, found, size) &&
	       !memcmp(found, text, size);
}

static bool is_still_at_path(const struct source *source) {
	struct stat held, named;
	return source->path && fstat(source->file, &held) == 0 && stat(source->path, &named) == 0 &&
	       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

struct source_request source_request(const struct source *source) {
	struct source_request request = {
		.options = *OPTIONS(
			music, .instruments = source->instruments, .sequence = source->sequence,
			.synth = source->is_on_port ? FFSND_SYNTH_PORT : FFSND_SYNTH_DEFAULT)};
	if (source->bytes) {
		request.options.data = source->bytes;
		request.options.data_size = source->size;
	} else if (is_still_at_path(source)) {
		request.path = source->path;
	} else if ((request.copy = malloc(source->size))) {
		ssize_t size = pread(source->file, request.copy, source->size, 0);
		request.options.data = request.copy;
		request.options.data_size = size > 0 ? (size_t)size : 0;
	}
	return request;
}
