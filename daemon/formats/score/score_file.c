#include "formats/score/score_file.h"

#include <string.h>
#include <sys/param.h>

#include "formats/score/mt32.h"
#include "formats/score/mus.h"
#include "formats/score/segment.h"
#include "formats/score/smf.h"
#include "formats/score/sq.h"
#include "formats/score/xmi.h"
#include "formats/sony_chunk.h"

#define SIGNATURE_SIZE 12

enum score_format {
	FORMAT_NONE,
	FORMAT_SMF,
	FORMAT_XMI,
	FORMAT_SEGMENT,
	FORMAT_MUS,
	FORMAT_SQ,
};

static enum score_format find_format(const uint8_t signature[SIGNATURE_SIZE]) {
	static const struct {
		const char *id, *type;
		enum score_format format;
	} known[] = {
		{"MThd", "", FORMAT_SMF},        {"RIFF", "RMID", FORMAT_SMF},
		{"FORM", "XDIR", FORMAT_XMI},    {"FORM", "XMID", FORMAT_XMI},
		{"CAT ", "XMID", FORMAT_XMI},    {"RIFF", "DMSG", FORMAT_SEGMENT},
		{MUS_SIGNATURE, "", FORMAT_MUS}, {SONY_SIGNATURE, "", FORMAT_SQ},
	};
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (memcmp(signature, known[i].id, strlen(known[i].id)) == 0 &&
		    memcmp(signature + 8, known[i].type, strlen(known[i].type)) == 0) {
			return known[i].format;
		}
	}
	return FORMAT_NONE;
}

// Whether the file is a container of recordings, whose chunks or tags may hold a score.
static bool is_other_container(const uint8_t *head) {
	static const char *const ids[] = {"RIFF", "RIFX", "RF64", "FORM", "OggS", "fLaC"};
	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		if (memcmp(head, ids[i], 4) == 0) {
			return true;
		}
	}
	return false;
}

// Finds a score behind a MacBinary header, a tag or other junk. False if there is none.
static bool find_start(const uint8_t *head, size_t size, size_t *start) {
	static const uint8_t smf_header[] = {'M', 'T', 'h', 'd', 0, 0, 0, 6, 0};
	size = MIN(size, SCORE_HEAD_SIZE);
	for (*start = 0; *start + SIGNATURE_SIZE <= size; ++*start) {
		const uint8_t *at = head + *start;
		// Four letters alone are too likely to be chance.
		if (find_format(at) != FORMAT_NONE &&
		    (*start == 0 || *at != 'M' ||
		     memcmp(at, smf_header, sizeof(smf_header)) == 0)) {
			return true;
		}
		if (*start == 0 && is_other_container(head)) {
			break;
		}
	}
	return false;
}

bool score_recognise(const uint8_t *head, size_t size) {
	size_t start;
	return find_start(head, size, &start) ||
	       (size >= 4 && (memcmp(head, "MThd", 4) == 0 || memcmp(head, MUS_SIGNATURE, 4) == 0));
}

bool score_may_embed_bank(const uint8_t *head, size_t size) {
	size_t start;
	return find_start(head, size, &start) && memcmp(head + start, "RIFF", 4) == 0 &&
	       find_format(head + start) == FORMAT_SMF;
}

static bool parse_format(struct score_builder *builder, struct reader file,
			 struct score_options options) {
	size_t start;
	if (!find_start(file.bytes, file.size, &start)) {
		start = 0;
	} else if (start > 0) {
		warning_add(&builder->score->warning, "%zu bytes of junk before the header", start);
	}
	reader_skip(&file, start);
	struct reader ahead = file;
	const uint8_t *signature = reader_bytes(&ahead, SIGNATURE_SIZE);
	if (!signature) {
		return false;
	}
	switch (find_format(signature)) {
	case FORMAT_SMF:
		return smf_parse(builder, file, options.sequence);
	case FORMAT_XMI:
		return xmi_parse(builder, file, options);
	case FORMAT_SEGMENT:
		return segment_parse(builder, file);
	case FORMAT_MUS:
		return mus_parse(builder, file);
	case FORMAT_SQ:
		return sq_parse(builder, file, options.sequence);
	default:
		return fault_set(builder->fault, FAULT_UNSUPPORTED,
				 "expected a MIDI, XMI, MUS or SQ file, or a DirectMusic segment");
	}
}

static void check_sequence(const struct score *score, unsigned sequence, struct fault *fault) {
	if (score->sequence_count > SCORE_SEQUENCES_MAX) {
		fault_set(fault, FAULT_LIMIT, "has %u sequences, expected at most %d",
			  score->sequence_count, SCORE_SEQUENCES_MAX);
	} else if (sequence >= score->sequence_count) {
		fault_set(fault, FAULT_BAD_ARGUMENT, "sequence: expected 0 to %u, found %u",
			  score->sequence_count - 1, sequence);
	}
}

bool score_parse(struct score *score, const uint8_t *bytes, size_t size,
		 struct score_options options, struct budget *budget, struct fault *fault) {
	*score = (struct score){.budget = budget};
	struct reader file = reader_begin(bytes, size, fault);
	struct score_builder builder;
	builder_begin(&builder, score, fault);
	builder.for_port = options.for_port;
	if (parse_format(&builder, file, options)) {
		check_sequence(score, options.sequence, fault);
		if (options.sequence > 0) { // the file is sound enough to have reached this one
			builder.damage.code = FAULT_NONE;
		}
		if (options.mt32) {
			mt32_convert(&builder);
		}
	}
	if (!builder_finish(&builder)) {
		score_free(score);
		return false;
	}
	return true;
}
