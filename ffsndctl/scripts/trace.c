#include "ffsndctl/scripts/trace.h"

#include <stdlib.h>
#include <sys/param.h>

#include "protocol/trace_format.h"

#define FRAME_MAX (INT64_C(1) << 53)
#define RECORD_BYTES_MAX (64 << 10)

struct reader {
	struct trace *trace;
	struct span rest;
	size_t offset;
	bool has_started;
	json_t *outcomes, *sent; // by the call's number; one may come before its call
	json_t *numbers;         // of the calls, in order
};

// An empty span at the end, or where the last value is cut short.
static bool read_map(struct reader *reader, struct span *map, struct fault *fault) {
	struct wire_walk walk = {.over_map = true};
	*map = (struct span){0};
	struct wire wire = wire_over(reader->rest);
	enum wire_type type = wire_read(&wire, &(union wire_value){0});
	// A crash can leave zeros where the last blocks should be.
	if (type == WIRE_SHORT || (reader->offset > 0 && reader->rest.bytes[0] == 0)) {
		return true;
	}
	enum walk_result result = wire_walk(&walk, reader->rest, fault);
	if (result == WALK_REFUSED) {
		return fault_set(fault, FAULT_CORRUPT, "expected a record at byte %zu",
				 reader->offset);
	}
	if (result == WALK_WHOLE) {
		*map = (struct span){reader->rest.bytes, walk.size};
		reader->rest = (struct span){map->bytes + walk.size, reader->rest.size - walk.size};
		reader->offset += walk.size;
	}
	return true;
}

static bool read_record(struct reader *reader, json_t **record, struct fault *fault) {
	struct span map;
	size_t offset = reader->offset;
	*record = NULL;
	if (!read_map(reader, &map, fault)) {
		return false;
	}
	if (map.size > RECORD_BYTES_MAX) {
		return fault_set(fault, FAULT_CORRUPT, "the record at byte %zu is too long",
				 offset);
	}
	*record = map.size ? json_from_msgpack(map.bytes, map.size) : NULL;
	return true;
}

static int64_t frame_at(const json_t *record, const char *key) {
	return MIN(MAX(json_integer_at(record, key), 0), FRAME_MAX);
}

static void add_call(struct reader *reader, json_t *record, struct span params) {
	struct trace *trace = reader->trace;
	if (trace->count == trace->capacity) {
		trace->capacity = MAX(64, 2 * trace->capacity);
		trace->calls =
			must(reallocarray(trace->calls, trace->capacity, sizeof(*trace->calls)));
	}
	// Frames never go back, whatever a damaged file says.
	int64_t frame = trace->end = MAX(trace->end, frame_at(record, "frame"));
	trace->calls[trace->count++] = (struct trace_call){
		.received = frame,
		.landed = frame,
		.sent = frame,
		.offset = reader->offset,
		.waited = json_true_at(record, "pending"),
		.client = json_integer_at(record, "client"),
		.method = label_format("%s", json_text_at(record, "method")),
		.params = params,
		.outcome = json_true_at(record, "pending") ? TRACE_PENDING : TRACE_LANDED,
		.in_state = !reader->has_started,
		.under_way = json_true_at(record, "under_way"),
		.voices = json_incref(json_object_get(record, "voices")),
		.tracks = json_incref(json_object_get(record, "tracks")),
		.values = json_incref(json_object_get(record, "values")),
		.choices = json_incref(json_object_get(record, "choices")),
	};
	json_t *number = json_object_get(record, "number");
	json_array_append(reader->numbers, number ? number : json_null());
}

static struct label key_of(const json_t *number) {
	return label_format("%lld", json_integer_value(number));
}

static void take_record(struct reader *reader, json_t *record) {
	struct trace *trace = reader->trace;
	if (json_has(record, "landed") || json_has(record, "failed")) {
		json_t *number =
			json_object_get(record, json_has(record, "landed") ? "landed" : "failed");
		json_object_set_new(record, "offset", json_integer((json_int_t)reader->offset));
		json_object_set(reader->outcomes, key_of(number).text, record);
	} else if (json_has(record, "sent")) {
		json_object_set(reader->sent, key_of(json_object_get(record, "sent")).text, record);
	} else if (json_has(record, "file")) {
		json_array_append(trace->files, record);
	} else if (json_has(record, "start") && !reader->has_started) {
		reader->has_started = true;
		trace->start = trace->end = frame_at(record, "start");
		trace->was_idle = json_true_at(record, "idle");
	} else if (json_has(record, "end")) {
		trace->is_whole = true;
		trace->end = MAX(trace->end, frame_at(record, "end"));
		trace->underruns = json_integer_at(record, "underruns");
		trace->overtaken = json_integer_at(record, "overtaken");
		trace->was_routed = json_is_true(json_object_get(record, "routed"));
	}
}

static bool read_records(struct reader *reader, struct fault *fault) {
	for (;;) {
		json_auto_t *record = NULL;
		struct span params = {0};
		if (!read_record(reader, &record, fault)) {
			return false;
		}
		if (record && !json_has(record, "method")) {
			take_record(reader, record);
			continue;
		}
		if (record && !read_map(reader, &params, fault)) {
			return false;
		}
		if (params.size == 0) {
			return true;
		}
		add_call(reader, record, params);
	}
}

static void settle_calls(struct reader *reader) {
	struct trace *trace = reader->trace;
	for (size_t i = 0; i < trace->count; i++) {
		struct trace_call *call = &trace->calls[i];
		json_t *number = json_array_get(reader->numbers, i);
		json_t *outcome = json_is_integer(number)
					  ? json_object_get(reader->outcomes, key_of(number).text)
					  : NULL;
		if (call->in_state) {
			call->received = call->landed = call->sent = trace->start;
		} else if (outcome) {
			call->outcome = json_has(outcome, "landed")                  ? TRACE_LANDED
					: call->waited && json_has(outcome, "frame") ? TRACE_FAILED
										     : TRACE_VOID;
			call->landed = call->sent = MAX(call->received, frame_at(outcome, "frame"));
			call->landed_offset =
				MAX(call->offset, (size_t)json_integer_at(outcome, "offset"));
			call->offsets_ms = json_incref(json_object_get(outcome, "offsets_ms"));
		}
		json_t *sent = json_is_integer(number)
				       ? json_object_get(reader->sent, key_of(number).text)
				       : NULL;
		call->sent = sent ? MAX(call->received, frame_at(sent, "frame")) : call->sent;
	}
}

static bool read_header(struct reader *reader, struct fault *fault) {
	json_t **header = &reader->trace->header;
	if (!read_record(reader, header, fault) || !json_has(*header, TRACE_MAGIC)) {
		return fault_set(fault, FAULT_UNSUPPORTED, "this is not an ffsnd trace");
	}
	json_int_t format = json_integer_at(*header, TRACE_MAGIC);
	return format == TRACE_FORMAT ||
	       fault_set(fault, FAULT_UNSUPPORTED,
			 "the trace has format %lld, and this ffsndctl reads %d; upgrade ffsnd",
			 format, TRACE_FORMAT);
}

bool trace_parse(struct trace *trace, struct span bytes, struct fault *fault) {
	json_auto_t *outcomes = must(json_object());
	json_auto_t *sent = must(json_object());
	json_auto_t *numbers = must(json_array());
	struct reader reader = {trace, bytes, .outcomes = outcomes, .sent = sent,
				.numbers = numbers};
	*trace = (struct trace){.files = must(json_array())};
	if (!read_header(&reader, fault) || !read_records(&reader, fault)) {
		return false;
	}
	settle_calls(&reader);
	return true;
}

bool trace_load(struct trace *trace, const char *path, struct fault *fault) {
	size_t size = 0;
	*trace = (struct trace){0};
	char *bytes = text_read_file(path, TRACE_BYTES_MAX, &size, fault);
	if (!bytes) {
		return false;
	}
	bool parsed = trace_parse(trace, (struct span){(const uint8_t *)bytes, size}, fault);
	trace->bytes = bytes;
	return parsed || fault_prefix(fault, "%s", path);
}

void trace_release(struct trace *trace) {
	for (size_t i = 0; i < trace->count; i++) {
		json_decref(trace->calls[i].voices);
		json_decref(trace->calls[i].tracks);
		json_decref(trace->calls[i].values);
		json_decref(trace->calls[i].choices);
		json_decref(trace->calls[i].offsets_ms);
	}
	json_decref(trace->header);
	json_decref(trace->files);
	free(trace->calls);
	free(trace->bytes);
}

// An empty span if it is absent.
static struct span trace_param(struct span params, const char *name) {
	struct wire wire = wire_over(params);
	union wire_value map;
	wire_read(&wire, &map);
	for (uint32_t i = 0; i < map.count; i++) {
		struct wire key = wire_over(wire_skip(&wire));
		struct span value = wire_skip(&wire);
		union wire_value text;
		if (wire_read(&key, &text) == WIRE_TEXT && text.span.size == strlen(name) &&
		    memcmp(text.span.bytes, name, text.span.size) == 0 &&
		    wire_read(&(struct wire){value.bytes, wire.next}, &(union wire_value){0}) !=
			    WIRE_NIL) {
			return value;
		}
	}
	return (struct span){0};
}

int64_t trace_at(const struct trace_call *call) {
	struct span at = trace_param(call->params, "at");
	json_auto_t *number = at.size ? json_from_msgpack(at.bytes, at.size) : NULL;
	double frame = json_number_value(number);
	return frame > 0 && frame <= (double)FRAME_MAX ? (int64_t)frame : 0;
}

int64_t trace_effect_frame(const struct trace_call *call) {
	return MAX(trace_at(call), call->sent);
}
