#include "formats/audio/loop.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TAG_FRAMES_MAX 1e15

enum tag_kind {
	TAG_START,
	TAG_START_MS,
	TAG_END,
	TAG_LENGTH,
};

// The first three are the convention; the rest are what game engines and mod packs also write.
static const struct {
	const char *name;
	enum tag_kind kind;
} tag_names[] = {
	{"LOOPSTART", TAG_START},    {"LOOPEND", TAG_END},
	{"LOOPLENGTH", TAG_LENGTH},  {"LOOP", TAG_START},
	{"LOOPS", TAG_START},        {"LOOPBEGIN", TAG_START},
	{"LOOPPOINT", TAG_START},    {"XIPHCUELOOPSTART", TAG_START},
	{"LOOPMS", TAG_START_MS},    {"LOOPE", TAG_END},
	{"XIPHCUELOOPEND", TAG_END},
};

// What follows "NAME=", or NULL. Case, '_' and '-' do not count.
static const char *value_of(const char *comment, const char *name) {
	for (; *comment != '='; comment++) {
		if (*comment == '_' || *comment == '-') {
			continue;
		}
		if (!*name || toupper((unsigned char)*comment) != *name++) {
			return NULL;
		}
	}
	return *name ? NULL : comment + 1;
}

// A count of `unit` frames, or a time, [h:]m:s[.fraction].
static bool parse_frames(const char *text, double unit, unsigned rate, uint64_t *frames) {
	char *end = NULL;
	double value = strtod(text, &end);
	while (end != text && *end == ':') {
		text = end + 1;
		value = value * 60 + strtod(text, &end);
		unit = rate;
	}
	value *= unit;
	if (end == text || end[strspn(end, " \t\r\n")] || !(value >= 0 && value < TAG_FRAMES_MAX)) {
		return false;
	}
	*frames = (uint64_t)llround(value);
	return true;
}

void loop_tags_add(struct loop_tags *tags, const char *comment, unsigned rate) {
	uint64_t *const fields[] = {
		[TAG_START] = &tags->start,
		[TAG_START_MS] = &tags->start,
		[TAG_END] = &tags->end,
		[TAG_LENGTH] = &tags->length,
	};
	for (size_t i = 0; i < COUNT_OF(tag_names); i++) {
		enum tag_kind kind = tag_names[i].kind;
		const char *value = value_of(comment, tag_names[i].name);
		double unit = kind == TAG_START_MS ? rate / 1000.0 : 1;
		tags->found |= value && parse_frames(value, unit, rate, fields[kind]);
	}
}

struct loop loop_from_tags(const struct loop_tags *tags, uint64_t frames) {
	if (!tags->found) {
		return (struct loop){0};
	}
	uint64_t end = tags->length ? tags->start + tags->length : tags->end;
	return loop_fit(tags->start, end ? end : frames, frames);
}

struct loop loop_fit(uint64_t start, uint64_t end, uint64_t frames) {
	end = MIN(end, frames);
	return start < end ? (struct loop){start, end} : (struct loop){0};
}

bool loop_resolve(struct audio_shape *shape, struct loop_request request, struct fault *fault) {
	if (request.start == LOOP_UNSET && request.end == LOOP_UNSET) {
		return true;
	}
	struct loop loop = shape->loop.end ? shape->loop : (struct loop){0, shape->frames};
	loop.start = request.start == LOOP_UNSET ? loop.start : (uint64_t)request.start;
	loop.end = request.end == LOOP_UNSET ? loop.end : (uint64_t)request.end;
	if (loop.end > shape->frames) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "loop_end: expected at most the length, %" PRIu64
				 " frames, got %" PRIu64,
				 shape->frames, loop.end);
	}
	if (loop.start >= loop.end) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "loop_start: expected a frame before loop_end, %" PRIu64
				 ", got %" PRIu64,
				 loop.end, loop.start);
	}
	shape->loop = loop;
	return true;
}
