#include "server/trace/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "common/hash.h"
#include "formats/input.h"
#include "protocol/trace_format.h"
#include "server/state/job.h"
#include "server/state/pending.h"

#define BACKLOG_MAX ((size_t)256 << 20)
#define COPIED_BYTES_MAX (64 << 10)
#define SIGNATURE_BYTES 32 // the first map's header and its first key

// Records, then perhaps one large value.
struct chunk {
	struct list link;
	struct pack records;
	struct kept_bytes value;
};

struct used_file {
	struct list link;
	char path[];
};

struct trace_file {
	struct engine *engine;
	char *path;
	int descriptor;
	struct fault fault; // FAULT_NONE while all is well

	struct pack records;
	struct list waiting, writing; // chunks
	size_t backlog;
	struct job writer;

	void *used; // a tree of paths
	struct list unhashed;
	struct job hasher;
	struct used_file *hashing;
	uint64_t size, hash;

	bool is_closing;
	struct call *closer;
};

// A slip of the hand must not cost the user a recording, or any other file.
static bool check_replaceable(const char *path, struct fault *fault) {
	struct stat status;
	if (stat(path, &status) < 0) {
		return true;
	}
	if (!S_ISREG(status.st_mode)) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: expected a regular file", path);
	}
	struct input input;
	if (!input_open(&input, path, fault)) {
		return false;
	}
	uint8_t head[SIGNATURE_BYTES];
	int64_t size = input_read(&input, 0, head, sizeof(head), fault);
	input_close(&input);
	if (size <= 0) {
		return size == 0;
	}
	return memmem(head, (size_t)size, TRACE_MAGIC, strlen(TRACE_MAGIC)) ||
	       fault_set(fault, FAULT_BAD_ARGUMENT, "%s: exists and is not a trace, so it is kept",
			 path);
}

int trace_file_create(const char *path, struct fault *fault) {
	if (!check_replaceable(path, fault)) {
		return -1;
	}
	int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666);
	if (descriptor < 0) {
		fault_from_errno(fault, errno, path);
	}
	return descriptor;
}

struct trace_file *trace_file_open(struct engine *engine, int descriptor, char *path) {
	struct trace_file *file = calloc(1, sizeof(*file));
	if (file) {
		file->engine = engine;
		file->path = path;
		file->descriptor = descriptor;
		list_init(&file->waiting);
		list_init(&file->writing);
		list_init(&file->unhashed);
	}
	return file;
}

const char *trace_file_path(const struct trace_file *file) {
	return file->path;
}

bool trace_file_has_failed(const struct trace_file *file) {
	return file->fault.code != FAULT_NONE;
}

static void fail(struct trace_file *file, const struct fault *fault) {
	if (!trace_file_has_failed(file)) {
		file->fault = *fault;
		if (file->engine->recording_to == file->path) {
			file->engine->recording_to = NULL;
		}
		log_error("the trace ends early: %s", fault->message);
	}
}

static void free_chunks(struct list *chunks) {
	list_for_each(link, chunks) {
		struct chunk *chunk = CONTAINER_OF(link, struct chunk, link);
		pack_release(&chunk->records);
		blob_release(chunk->value.blob);
		free(chunk);
	}
	list_init(chunks);
}

static void seal_chunk(struct trace_file *file, const struct kept_bytes *value) {
	struct chunk *chunk = file->records.failed ? NULL : calloc(1, sizeof(*chunk));
	if (!chunk) {
		struct fault fault;
		fault_no_memory(&fault);
		fail(file, &fault);
		return;
	}
	chunk->records = file->records;
	file->records = (struct pack){0};
	if (value) {
		chunk->value = (struct kept_bytes){blob_hold(value->blob), value->span};
	}
	list_append(&file->waiting, &chunk->link);
}

struct pack *trace_file_pack(struct trace_file *file) {
	return &file->records;
}

void trace_file_append(struct trace_file *file, const struct kept_bytes *value) {
	if (value->span.size <= COPIED_BYTES_MAX && blob_is_whole(value->blob)) {
		pack_encoded(&file->records, NULL, value->span);
		return;
	}
	// What is loaded is in memory anyway, and counts only once nothing else holds it.
	file->backlog +=
		file->records.buffer.size + (value->blob->users == 1 ? value->span.size : 0);
	seal_chunk(file, value);
}

static bool write_all(const struct trace_file *file, struct span bytes, struct fault *fault) {
	while (bytes.size > 0) {
		ssize_t written = write(file->descriptor, bytes.bytes, bytes.size);
		if (written < 0) {
			return fault_from_errno(fault, errno, file->path);
		}
		bytes = (struct span){bytes.bytes + written, bytes.size - (size_t)written};
	}
	return true;
}

static bool write_work(struct job *job, struct fault *fault) {
	struct trace_file *file = CONTAINER_OF(job, struct trace_file, writer);
	list_for_each(link, &file->writing) {
		struct chunk *chunk = CONTAINER_OF(link, struct chunk, link);
		if (!write_all(file, pack_span(&chunk->records), fault) ||
		    !write_all(file, chunk->value.span, fault)) {
			return false;
		}
	}
	return true;
}

static void write_done(struct job *job, const struct fault *fault) {
	struct trace_file *file = CONTAINER_OF(job, struct trace_file, writer);
	free_chunks(&file->writing);
	if (fault) {
		fail(file, fault);
	}
	trace_file_flush(file);
}

static void start_writing(struct trace_file *file) {
	if (file->records.buffer.size > 0) {
		seal_chunk(file, NULL);
	}
	file->backlog = 0;
	struct blob *awaited = NULL; // data that is still on its way, which ends this batch
	list_for_each(link, &file->waiting) {
		list_remove(link);
		list_append(&file->writing, link);
		if (!blob_is_whole(CONTAINER_OF(link, struct chunk, link)->value.blob)) {
			awaited = CONTAINER_OF(link, struct chunk, link)->value.blob;
			break;
		}
	}
	if (!list_empty(&file->writing)) {
		file->writer = (struct job){write_work, write_done, awaited};
		job_start(&file->writer, file->engine, NULL, JOB_UPKEEP);
	}
}

static bool hash_work(struct job *job, struct fault *fault) {
	struct trace_file *file = CONTAINER_OF(job, struct trace_file, hasher);
	struct input input;
	if (!input_open(&input, file->hashing->path, fault)) {
		return false;
	}
	uint8_t bytes[1 << 16];
	int64_t count = 0;
	file->hash = HASH_START;
	for (file->size = 0;
	     (count = input_read(&input, file->size, bytes, sizeof(bytes), fault)) > 0;
	     file->size += (uint64_t)count) {
		file->hash = hash_bytes(file->hash, bytes, (size_t)count);
	}
	input_close(&input);
	return count == 0;
}

// A file that cannot be read is left out: the call that used it fails too.
static void hash_done(struct job *job, const struct fault *fault) {
	struct trace_file *file = CONTAINER_OF(job, struct trace_file, hasher);
	if (!fault) {
		char hash[sizeof("0123456789abcdef")];
		snprintf(hash, sizeof(hash), "%016" PRIx64, file->hash);
		pack_map(&file->records, NULL);
		pack_bytes(&file->records, "file",
			   (struct span){(const uint8_t *)file->hashing->path,
					 strlen(file->hashing->path)});
		pack_unsigned(&file->records, "size", file->size);
		pack_text(&file->records, "fnv1a", hash);
		pack_end(&file->records);
	}
	file->hashing = NULL;
	trace_file_flush(file);
}

static void start_hashing(struct trace_file *file) {
	file->hashing = CONTAINER_OF(file->unhashed.next, struct used_file, link);
	list_remove(&file->hashing->link);
	file->hasher = (struct job){hash_work, hash_done};
	job_start(&file->hasher, file->engine, NULL, JOB_UPKEEP);
}

static int by_path(const void *left, const void *right) {
	return strcmp(left, right);
}

static void free_used(void *path) {
	free(CONTAINER_OF(path, struct used_file, path));
}

void trace_file_note(struct trace_file *file, const char *path) {
	if (!path || tfind(path, &file->used, by_path)) {
		return;
	}
	size_t size = strlen(path) + 1;
	struct used_file *used = malloc(sizeof(*used) + size);
	if (!used || !tsearch(memcpy(used->path, path, size), &file->used, by_path)) {
		free(used);
		file->records.failed = true;
		return;
	}
	list_append(&file->unhashed, &used->link);
}

static void finish(struct trace_file *file) {
	if (close(file->descriptor) < 0) {
		struct fault fault;
		fault_from_errno(&fault, errno, file->path);
		fail(file, &fault);
	}
	if (file->closer) {
		call_resume(file->closer, trace_file_has_failed(file) ? &file->fault : NULL);
	}
	tdestroy(file->used, free_used);
	pack_release(&file->records);
	free(file->path);
	free(file);
}

void trace_file_flush(struct trace_file *file) {
	if (file->backlog + file->records.buffer.size > BACKLOG_MAX) {
		struct fault fault;
		fault_set(&fault, FAULT_IO, "%s: the disk has fallen 256 MiB behind", file->path);
		fail(file, &fault);
	}
	if (trace_file_has_failed(file)) {
		pack_clear(&file->records);
		free_chunks(&file->waiting);
	} else if (!file->hashing && !list_empty(&file->unhashed)) {
		start_hashing(file);
	}
	if (list_empty(&file->writing)) {
		start_writing(file);
	}
	if (file->is_closing && list_empty(&file->writing) && !file->hashing) {
		finish(file);
	}
}

void trace_file_close(struct trace_file *file, struct call *call) {
	file->is_closing = true;
	file->closer = call;
	trace_file_flush(file);
}
