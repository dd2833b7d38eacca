#include "music/midi_state.h"

#include <sys/param.h>

#define SEMITONES_MAX 24 // of a bend or a coarse tuning, as on a GS or XG synthesiser

static void choose_no_parameter(struct midi_channel *state) {
	state->controls[CONTROL_RPN] = state->controls[CONTROL_RPN_LOW] = MIDI_MAX;
}

// What the message Reset All Controllers covers: not the volume, the pan or the program.
static void reset_controllers(struct midi_channel *state) {
	state->controls[CONTROL_MODULATION] = 0;
	state->controls[CONTROL_EXPRESSION] = state->controls[CONTROL_EXPRESSION_LOW] = MIDI_MAX;
	for (unsigned pedal = CONTROL_SUSTAIN; pedal <= CONTROL_SOFT; pedal++) {
		state->controls[pedal] = 0;
	}
	choose_no_parameter(state);
	state->pressure = 0;
	state->bend = MIDI_WIDE_CENTRE;
}

struct midi_channel midi_channel_initial(bool drums) {
	struct midi_channel state = {
		.patch.drums = drums,
		.controls[CONTROL_VOLUME] = MIDI_DEFAULT_VOLUME,
		.controls[CONTROL_BALANCE] = MIDI_CENTRE,
		.controls[CONTROL_PAN] = MIDI_CENTRE,
		.parameters[RPN_BEND_RANGE] = MIDI_DEFAULT_BEND_SEMITONES << 7,
		.parameters[RPN_FINE_TUNE] = MIDI_WIDE_CENTRE,
		.parameters[RPN_COARSE_TUNE] = MIDI_WIDE_CENTRE,
		.parameters[RPN_TUNING_PROGRAM] = PARAMETER_UNSET,
	};
	for (unsigned i = CONTROL_SOUND_FIRST; i <= CONTROL_SOUND_LAST; i++) {
		state.controls[i] = MIDI_CENTRE;
	}
	reset_controllers(&state);
	return state;
}

void midi_state_init(struct midi_state *midi, const struct score *score) {
	midi->volume = MIDI_WIDE_MAX;
	midi->xg = false;
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		midi->channels[channel] = midi_channel_initial(score->drum_channels[channel]);
	}
}

static void enter_data(struct midi_channel *state, unsigned number, unsigned value) {
	unsigned chosen = state->controls[CONTROL_RPN] << 7 | state->controls[CONTROL_RPN_LOW];
	if (chosen >= RPN_COUNT || (chosen == RPN_TUNING_PROGRAM && number == CONTROL_DATA_LOW)) {
		return;
	}
	uint16_t *parameter = &state->parameters[chosen];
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

static void apply_control(struct midi_channel *state, unsigned number, unsigned value) {
	if (number == CONTROL_DATA || number == CONTROL_DATA_LOW) {
		enter_data(state, number, value);
	} else if (number == CONTROL_NRPN || number == CONTROL_NRPN_LOW) {
		choose_no_parameter(state); // each maker means something else by these
	} else if (number == CONTROL_RESET) {
		reset_controllers(state);
	} else if (number < COUNT_OF(state->controls)) {
		state->controls[number] = value;
	}
}

static void apply_message(struct midi_channel *state, const struct score_event *message) {
	switch (message->status) {
	case MIDI_CONTROL:
		apply_control(state, message->data[0], message->data[1]);
		break;
	case MIDI_PROGRAM:
		state->patch.bank = state->controls[CONTROL_BANK];
		state->patch.bank_low = state->controls[CONTROL_BANK_LOW];
		state->patch.ail_bank = state->controls[CONTROL_AIL_BANK];
		state->patch.program = message->data[0];
		break;
	case MIDI_PRESSURE:
		state->pressure = message->data[0];
		break;
	case MIDI_BEND:
		state->bend = message->data[1] << 7 | message->data[0];
		break;
	default:
		break;
	}
}

static void reset(struct midi_state *midi, const struct score *score) {
	if (!score->has_bands) {
		midi_state_init(midi, score);
		return;
	}
	midi->volume = MIDI_WIDE_MAX;
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		reset_controllers(&midi->channels[channel]);
	}
}

void midi_state_apply(struct midi_state *midi, const struct score *score,
		      const struct score_event *event) {
	switch (event->kind) {
	case SCORE_MESSAGE:
		apply_message(&midi->channels[event->channel], event);
		break;
	case SCORE_DRUMS:
		midi->channels[event->channel].patch.drums = event->value != DRUMS_OFF;
		midi->channels[event->channel].patch.or_melodic = event->value == DRUMS_PREFERRED;
		break;
	case SCORE_RESET:
		reset(midi, score);
		midi->xg = event->value;
		break;
	case SCORE_VOLUME:
		midi->volume = event->value;
		break;
	default:
		break;
	}
}
