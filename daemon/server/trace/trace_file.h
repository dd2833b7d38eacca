// Writes a trace's records on a worker thread, and hashes the files that its calls play.
#ifndef FFSND_TRACE_FILE_H
#define FFSND_TRACE_FILE_H

#include "protocol/pack.h"
#include "server/state/call.h"

struct trace_file;

// For worker threads. Only a regular file is taken, so that a pipe never hangs a worker.
int trace_file_create(const char *path, struct fault *fault);
// Takes the descriptor and the path over, unless it fails.
struct trace_file *trace_file_open(struct engine *engine, int descriptor, char *path);
const char *trace_file_path(const struct trace_file *file);
// After a fault nothing more is written, and the log says so.
bool trace_file_has_failed(const struct trace_file *file);

// Where to append whole values. Then call trace_file_flush().
struct pack *trace_file_pack(struct trace_file *file);
// Appends a value that is MessagePack already; a large one is not copied.
void trace_file_append(struct trace_file *file, const struct kept_bytes *value);
void trace_file_flush(struct trace_file *file);
// Records the file's size and hash, once. Takes NULL.
void trace_file_note(struct trace_file *file, const char *path);
// Frees it once all is on disk, and then resumes `call`, which may be NULL.
void trace_file_close(struct trace_file *file, struct call *call);

#endif
