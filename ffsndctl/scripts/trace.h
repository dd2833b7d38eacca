// Reads a trace, as ffsnd-trace(5) describes it. One that was cut short gives what it has.
#ifndef FFSNDCTL_TRACE_H
#define FFSNDCTL_TRACE_H

#include "ffsndctl/support/json.h"
#include "ffsndctl/support/text.h"

#define TRACE_BYTES_MAX ((size_t)4 << 30)
#define TRACE_OPERATOR 1

enum trace_outcome {
	TRACE_LANDED,
	TRACE_PENDING, // the trace ends before its data was ready
	TRACE_FAILED,
	TRACE_VOID, // it failed, and the trace does not say when
};

struct trace_call {
	// Frames: when it was accepted, had its data, and was sent to the mixer.
	int64_t received, landed, sent;
	size_t offset, landed_offset; // of those records in the file, which gives their order
	bool waited;                  // for data
	json_int_t client;
	struct label method;
	struct span params;
	enum trace_outcome outcome;
	bool in_state;  // part of the starting state
	bool under_way; // a sound that was already playing
	json_t *voices, *tracks, *values, *choices, *offsets_ms;
};

struct trace {
	char *bytes;
	json_t *header;
	json_t *files; // of file, size and fnv1a
	struct trace_call *calls;
	size_t count, capacity;
	int64_t start, end;
	json_int_t underruns, overtaken;
	bool was_idle, was_routed, is_whole;
};

// Release the trace even if these fail. The bytes must outlive it.
bool trace_load(struct trace *trace, const char *path, struct fault *fault);
bool trace_parse(struct trace *trace, struct span bytes, struct fault *fault);
void trace_release(struct trace *trace);

// Its parameter `at`, or 0.
int64_t trace_at(const struct trace_call *call);
// The frame that the call took effect on.
int64_t trace_effect_frame(const struct trace_call *call);

#endif
