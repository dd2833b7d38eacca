#include "music/setup.h"

#include <sys/param.h>

#define DEFAULT_BEND_SEMITONES 2
#define SEMITONES_MAX 24 // of a bend or a coarse tuning, as on a GS or XG synthesiser

static void choose_no_parameter(struct part *part) {
	part->controls[CONTROL_RPN] = part->controls[CONTROL_RPN_LOW] = MIDI_MAX;
}

// What the message Reset All Controllers covers: not the volume, the pan or the program.
static void reset_controllers(struct part *part) {
	part->controls[CONTROL_MODULATION] = 0;
	part->controls[CONTROL_EXPRESSION] = part->controls[CONTROL_EXPRESSION_LOW] = MIDI_MAX;
	for (unsigned pedal = CONTROL_SUSTAIN; pedal <= CONTROL_SOFT; pedal++) {
		part->controls[pedal] = 0;
	}
	choose_no_parameter(part);
	part->pressure = 0;
	part->bend = MIDI_WIDE_CENTRE;
}

struct part part_initial(bool drums) {
	struct part part = {
		.patch.drums = drums,
		.controls[CONTROL_VOLUME] = MIDI_DEFAULT_VOLUME,
		.controls[CONTROL_BALANCE] = MIDI_CENTRE,
		.controls[CONTROL_PAN] = MIDI_CENTRE,
		.parameters[RPN_BEND_RANGE] = DEFAULT_BEND_SEMITONES << 7,
		.parameters[RPN_FINE_TUNE] = MIDI_WIDE_CENTRE,
		.parameters[RPN_COARSE_TUNE] = MIDI_WIDE_CENTRE,
		.parameters[RPN_TUNING_PROGRAM] = PARAMETER_UNSET,
	};
	for (unsigned i = CONTROL_SOUND_FIRST; i <= CONTROL_SOUND_LAST; i++) {
		part.controls[i] = MIDI_CENTRE;
	}
	reset_controllers(&part);
	return part;
}

void setup_init(struct setup *setup, const struct score *score) {
	setup->volume = MIDI_WIDE_MAX;
	setup->xg = false;
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		setup->parts[channel] = part_initial(score->drum_channels[channel]);
	}
}

static void enter_data(struct part *part, unsigned number, unsigned value) {
	unsigned chosen = part->controls[CONTROL_RPN] << 7 | part->controls[CONTROL_RPN_LOW];
	if (chosen >= RPN_COUNT || (chosen == RPN_TUNING_PROGRAM && number == CONTROL_DATA_LOW)) {
		return;
	}
	uint16_t *parameter = &part->parameters[chosen];
	if (number == CONTROL_DATA_LOW) {
		*parameter = (*parameter & ~MIDI_MAX) | value;
	} else if (chosen == RPN_BEND_RANGE) {
		*parameter = MIN(value, SEMITONES_MAX) << 7;
	} else if (chosen == RPN_COARSE_TUNE) {
		*parameter =
			MIN(MAX(value, MIDI_CENTRE - SEMITONES_MAX), MIDI_CENTRE + SEMITONES_MAX)
			<< 7;
	} else {
		*parameter = value << 7;
	}
}

static void apply_control(struct part *part, unsigned number, unsigned value) {
	if (number == CONTROL_DATA || number == CONTROL_DATA_LOW) {
		enter_data(part, number, value);
	} else if (number == CONTROL_NRPN || number == CONTROL_NRPN_LOW) {
		choose_no_parameter(part); // each maker means something else by these
	} else if (number == CONTROL_RESET) {
		reset_controllers(part);
	} else if (number < COUNT_OF(part->controls)) {
		part->controls[number] = value;
	}
}

static void apply_message(struct part *part, const struct score_event *message) {
	switch (message->status) {
	case MIDI_CONTROL:
		apply_control(part, message->data[0], message->data[1]);
		break;
	case MIDI_PROGRAM:
		part->patch.bank = part->controls[CONTROL_BANK];
		part->patch.bank_low = part->controls[CONTROL_BANK_LOW];
		part->patch.program = message->data[0];
		break;
	case MIDI_PRESSURE:
		part->pressure = message->data[0];
		break;
	case MIDI_BEND:
		part->bend = message->data[1] << 7 | message->data[0];
		break;
	default:
		break;
	}
}

static void reset(struct setup *setup, const struct score *score) {
	if (!score->has_bands) {
		setup_init(setup, score);
		return;
	}
	setup->volume = MIDI_WIDE_MAX;
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		reset_controllers(&setup->parts[channel]);
	}
}

void setup_apply(struct setup *setup, const struct score *score, const struct score_event *event) {
	switch (event->kind) {
	case SCORE_MESSAGE:
		apply_message(&setup->parts[event->channel], event);
		break;
	case SCORE_DRUMS:
		setup->parts[event->channel].patch.drums = event->value;
		break;
	case SCORE_RESET:
		reset(setup, score);
		setup->xg = event->value;
		break;
	case SCORE_VOLUME:
		setup->volume = event->value;
		break;
	default:
		break;
	}
}
