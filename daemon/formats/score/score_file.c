#include "formats/score/score_file.h"

#include <string.h>

#include "formats/score/mt32.h"
#include "formats/score/segment.h"
#include "formats/score/smf.h"
#include "formats/score/xmi.h"

enum score_format {
	FORMAT_NONE,
	FORMAT_SMF,
	FORMAT_XMI,
	FORMAT_SEGMENT,
};

static enum score_format find_format(const uint8_t signature[SCORE_SIGNATURE_SIZE]) {
	static const struct {
		const char *id, *type;
		enum score_format format;
	} known[] = {
		{"MThd", "", FORMAT_SMF},     {"RIFF", "RMID", FORMAT_SMF},
		{"FORM", "XDIR", FORMAT_XMI}, {"FORM", "XMID", FORMAT_XMI},
		{"CAT ", "XMID", FORMAT_XMI}, {"RIFF", "DMSG", FORMAT_SEGMENT},
	};
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (memcmp(signature, known[i].id, 4) == 0 &&
		    memcmp(signature + 8, known[i].type, strlen(known[i].type)) == 0) {
			return known[i].format;
		}
	}
	return FORMAT_NONE;
}

bool score_recognise(const uint8_t signature[SCORE_SIGNATURE_SIZE]) {
	return find_format(signature) != FORMAT_NONE;
}

static bool parse_format(struct score_builder *builder, struct reader file,
			 struct score_options options) {
	struct reader ahead = file;
	const uint8_t *signature = reader_bytes(&ahead, SCORE_SIGNATURE_SIZE);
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
	default:
		return fault_set(builder->fault, FAULT_UNSUPPORTED,
				 "expected a MIDI file, an XMI file or a DirectMusic segment");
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
	if (parse_format(&builder, file, options)) {
		check_sequence(score, options.sequence, fault);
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
