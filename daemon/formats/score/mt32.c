#include "formats/score/mt32.h"

#define BEND_SEMITONES 12

// The nearest General MIDI program for each of the MT-32's.
// clang-format off
static const uint8_t programs[MIDI_VALUES] = {
	 0,   1,   2,   4,   4,  5,   5,   3,  16,  17,  18,  16,  19, 19, 19,  21,
	 6,   6,   6,   7,   7,  7,   8,   8,  62,  63,  62,  63,  38, 39, 38,  39,
	88,  90,  52,  92,  97, 99,  14,  54,  98,  96,  68,  95,  81, 87, 112, 80,
	48,  48,  44,  45,  40, 40,  42,  42,  43,  46,  46,  24,  25, 26, 27, 104,
	32,  32,  33,  34,  36, 37,  35,  35,  73,  73,  72,  72,  74, 75, 64,  65,
	66,  67,  71,  71,  68, 69,  70,  22,  56,  56,  57,  57,  60, 60, 58,  61,
	61,  11,  11,  99, 112,  9,  14,  13,  12, 107, 111,  77,  78, 78, 76,  76,
	47, 117, 116, 118, 118, 116, 115, 119, 115, 112, 55, 124, 123, 94, 98, 121,
};
// clang-format on

static void convert_message(const struct score *score, struct score_event *event) {
	if (event->status == MIDI_PROGRAM) { // the MT-32 has one drum kit
		event->data[0] =
			score->drum_channels[event->channel] ? 0 : programs[event->data[0]];
	} else if (event->status == MIDI_CONTROL && event->data[0] == CONTROL_PAN) {
		event->data[1] = event->data[1] == 0 ? MIDI_MAX : MIDI_VALUES - event->data[1];
	} else if (event->status == MIDI_CONTROL && event->data[0] == CONTROL_BANK) {
		event->kind = SCORE_NOTHING;
	}
}

void mt32_convert(struct score_builder *builder) {
	struct score *score = builder->score;
	score->is_from_mt32 = true;
	for (size_t i = 0; i < score->event_count; i++) {
		if (score->events[i].kind == SCORE_MESSAGE) {
			convert_message(score, &score->events[i]);
		}
	}
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		builder_add_message(builder, RANK_SYSTEM, -1, channel, MIDI_CONTROL, CONTROL_VOLUME,
				    MIDI_MAX);
		builder_add_parameter(builder, RANK_SYSTEM, -1, channel, RPN_BEND_RANGE,
				      BEND_SEMITONES << 7);
	}
}
