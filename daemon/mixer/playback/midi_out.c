#include "mixer/playback/midi_out.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/prefault.h"

#define UNSET 0xff
#define DEFAULT_REVERB 40
#define CABLE_BYTES_PER_SECOND 3125
#define CABLE_BACKLOG_BYTES 2048 // half of what ALSA buffers for a cable
#define VOLUMES_PER_SECOND 50    // of 16 channels, a cable carries 65

static void unset(struct midi_settings *settings) {
	memset(settings, UNSET, sizeof(*settings));
}

struct midi_out *midi_out_create(unsigned rate) {
	struct midi_out *out = prefault_calloc(1, sizeof(*out));
	if (out) {
		out->holds = 1;
		out->rate = rate;
		for (unsigned channel = 0; channel < MIDI_CHANNELS; channel++) {
			unset(&out->channels[channel].sent);
		}
	}
	return out;
}

struct midi_out *midi_out_hold(struct midi_out *out) {
	if (out) {
		out->holds++;
	}
	return out;
}

void midi_out_release(struct midi_out *out) {
	if (out && --out->holds == 0) {
		free(out);
	}
}

static void note_control(struct midi_settings *settings, unsigned number, uint8_t value) {
	uint8_t *controls = settings->controls;
	if (number == CONTROL_DATA || number == CONTROL_DATA_LOW) {
		if (controls[CONTROL_RPN] == 0 && controls[CONTROL_RPN_LOW] < RPN_TUNING_PROGRAM) {
			settings->parameters[controls[CONTROL_RPN_LOW]][number != CONTROL_DATA] =
				value;
		}
	} else if (number == CONTROL_NRPN || number == CONTROL_NRPN_LOW) {
		controls[CONTROL_RPN] = controls[CONTROL_RPN_LOW] = UNSET;
	} else if (number == CONTROL_RESET) {
		controls[CONTROL_MODULATION] = controls[CONTROL_EXPRESSION] = UNSET;
		controls[CONTROL_RPN] = controls[CONTROL_RPN_LOW] = UNSET;
		memset(controls + CONTROL_SUSTAIN, UNSET, CONTROL_SOFT - CONTROL_SUSTAIN + 1);
		settings->pressure = settings->bend[0] = settings->bend[1] = UNSET;
	} else if (number < CONTROL_SOUND_OFF) {
		controls[number] = value;
	}
}

static void note_message(struct midi_settings *settings, const uint8_t message[3]) {
	switch (message[0] & 0xf0) {
	case MIDI_CONTROL:
		note_control(settings, message[1], message[2]);
		break;
	case MIDI_PROGRAM:
		settings->program = message[1];
		break;
	case MIDI_PRESSURE:
		settings->pressure = message[1];
		break;
	case MIDI_BEND:
		settings->bend[0] = message[2];
		settings->bend[1] = message[1];
		break;
	default:
		break;
	}
}

static void send(struct midi_out *out, unsigned channel, unsigned status, uint8_t first,
		 uint8_t second) {
	uint8_t message[] = {status | channel, first, second};
	size_t size = status == MIDI_PROGRAM || status == MIDI_PRESSURE ? 2 : 3;
	midi_queue_put(&out->queue, (struct midi_header){(int64_t)out->frame, size}, message);
	note_message(&out->channels[channel].sent, message);
}

static void lift_key(struct midi_out *out, unsigned channel, unsigned key) {
	if (out->channels[channel].keys[key]) {
		out->channels[channel].keys[key] = false;
		send(out, channel, MIDI_NOTE_OFF, key, 0);
	}
}

static uint8_t or_else(uint8_t value, uint8_t fallback) {
	return value == UNSET ? fallback : value;
}

// Some synthesisers ignore All Notes Off, so each key is lifted as well.
static void free_channel(struct midi_out *out, unsigned channel) {
	struct midi_out_channel *state = &out->channels[channel];
	if (!state->owner) {
		return;
	}
	state->owner = NULL;
	for (unsigned key = 0; key < MIDI_VALUES; key++) {
		lift_key(out, channel, key);
	}
	if (or_else(state->sent.controls[CONTROL_SOSTENUTO], 0)) {
		send(out, channel, MIDI_CONTROL, CONTROL_SOSTENUTO, 0);
	}
	send(out, channel, MIDI_CONTROL, CONTROL_SUSTAIN, 0);
	send(out, channel, MIDI_CONTROL, CONTROL_NOTES_OFF, 0);
}

// The other half of the queue is kept for releases.
static bool is_open(const struct midi_out *out) {
	return out->state != MIDI_OUT_ABSENT && !midi_queue_is_half_full(&out->queue);
}

static void forget_settings(struct midi_out *out) {
	for (unsigned channel = 0; channel < MIDI_CHANNELS; channel++) {
		free_channel(out, channel);
		unset(&out->channels[channel].sent);
	}
}

void midi_out_move_to(struct midi_out *out, uint64_t frame) {
	out->frame = MAX(out->frame, frame);
	unsigned links = out->links;
	if (links != out->known_links) {
		out->known_links = links;
		forget_settings(out);
	}
}

void midi_out_join(struct midi_out *out, struct midi_part *part) {
	part->serial = ++out->parts;
	memset(part->channels, UNSET, sizeof(part->channels));
}

// General MIDI's volume is the square root of the amplitude.
static uint8_t scaled_volume(const struct midi_part *part, unsigned channel) {
	float volume =
		or_else(part->channels[channel].controls[CONTROL_VOLUME], MIDI_DEFAULT_VOLUME);
	return (uint8_t)fminf(volume * sqrtf(part->gain) + 0.5F, MIDI_MAX);
}

static void send_volume(struct midi_out *out, unsigned channel, uint8_t volume) {
	if (volume != out->channels[channel].sent.controls[CONTROL_VOLUME]) {
		send(out, channel, MIDI_CONTROL, CONTROL_VOLUME, volume);
	}
}

static uint8_t initial_control(unsigned number) {
	if (number == CONTROL_BALANCE || number == CONTROL_PAN ||
	    (number >= CONTROL_SOUND_FIRST && number <= CONTROL_SOUND_LAST)) {
		return MIDI_CENTRE;
	}
	if (number == CONTROL_EXPRESSION || number == CONTROL_EXPRESSION_LOW) {
		return MIDI_MAX;
	}
	return number == CONTROL_REVERB ? DEFAULT_REVERB : 0;
}

// Whether a value must be sent. One that nobody has set is left as the receiver has it.
static bool differs(uint8_t wanted, uint8_t sent, uint8_t initial) {
	return sent == UNSET ? wanted != UNSET : or_else(wanted, initial) != sent;
}

static bool pair_differs(const uint8_t wanted[2], const uint8_t sent[2], uint8_t initial) {
	return differs(wanted[0], sent[0], initial) || differs(wanted[1], sent[1], 0);
}

static void restore_parameters(struct midi_out *out, unsigned channel,
			       const struct midi_settings *wanted) {
	const struct midi_settings *sent = &out->channels[channel].sent;
	for (unsigned i = 0; i < RPN_TUNING_PROGRAM; i++) {
		uint8_t initial = i == RPN_BEND_RANGE ? MIDI_DEFAULT_BEND_SEMITONES : MIDI_CENTRE;
		const uint8_t *value = wanted->parameters[i];
		if (pair_differs(value, sent->parameters[i], initial)) {
			send(out, channel, MIDI_CONTROL, CONTROL_RPN, 0);
			send(out, channel, MIDI_CONTROL, CONTROL_RPN_LOW, i);
			send(out, channel, MIDI_CONTROL, CONTROL_DATA, or_else(value[0], initial));
			send(out, channel, MIDI_CONTROL, CONTROL_DATA_LOW, or_else(value[1], 0));
		}
	}
	for (unsigned number = CONTROL_RPN; number >= CONTROL_RPN_LOW; number--) {
		if (differs(wanted->controls[number], sent->controls[number], MIDI_MAX)) {
			send(out, channel, MIDI_CONTROL, number,
			     or_else(wanted->controls[number], MIDI_MAX));
		}
	}
}

static void restore_settings(struct midi_out *out, unsigned channel,
			     const struct midi_settings *wanted) {
	const struct midi_settings *sent = &out->channels[channel].sent;
	bool needs_program = differs(wanted->program, sent->program, 0);
	for (unsigned number = 0; number < CONTROL_SOUND_OFF; number++) {
		uint8_t initial = initial_control(number);
		if (number != CONTROL_VOLUME && !midi_is_step_control(number) &&
		    differs(wanted->controls[number], sent->controls[number], initial)) {
			send(out, channel, MIDI_CONTROL, number,
			     or_else(wanted->controls[number], initial));
			needs_program |= number == CONTROL_BANK || number == CONTROL_BANK_LOW;
		}
	}
	if (needs_program) {
		send(out, channel, MIDI_PROGRAM, or_else(wanted->program, 0), 0);
	}
	restore_parameters(out, channel, wanted);
	if (pair_differs(wanted->bend, sent->bend, MIDI_CENTRE)) {
		send(out, channel, MIDI_BEND, or_else(wanted->bend[1], 0),
		     or_else(wanted->bend[0], MIDI_CENTRE));
	}
	if (differs(wanted->pressure, sent->pressure, 0)) {
		send(out, channel, MIDI_PRESSURE, or_else(wanted->pressure, 0), 0);
	}
}

// The later part, but in a crossfade the louder.
static bool outranks(const struct midi_part *part, const struct midi_part *other) {
	bool by_gain =
		part->is_fading_out || other->is_fading_out || part->gain == 0 || other->gain == 0;
	return by_gain ? part->gain > other->gain : part->serial > other->serial;
}

static bool take_channel(struct midi_out *out, const struct midi_part *part, unsigned channel) {
	struct midi_out_channel *state = &out->channels[channel];
	if (!is_open(out)) {
		free_channel(out, channel);
	} else if (state->owner != part && (!state->owner || outranks(part, state->owner))) {
		free_channel(out, channel);
		state->owner = part;
		restore_settings(out, channel, &part->channels[channel]);
		send_volume(out, channel, scaled_volume(part, channel));
	}
	return state->owner == part;
}

void midi_out_play(struct midi_out *out, struct midi_part *part, const uint8_t message[3]) {
	if (message[0] == MIDI_RESET) {
		memset(part->channels, UNSET, sizeof(part->channels));
		forget_settings(out);
		return;
	}
	unsigned status = message[0] & 0xf0, channel = message[0] & 0x0f;
	if (status == MIDI_NOTE_OFF) {
		if (out->channels[channel].owner == part) {
			lift_key(out, channel, message[1]);
		}
		return;
	}
	// A channel is taken with the score's new volume, and not first with its old one.
	if (status == MIDI_CONTROL && message[1] == CONTROL_VOLUME) {
		note_message(&part->channels[channel], message);
		if (take_channel(out, part, channel)) {
			send_volume(out, channel, scaled_volume(part, channel));
		}
		return;
	}
	if (take_channel(out, part, channel)) {
		if (status == MIDI_NOTE_ON) {
			lift_key(out, channel,
				 message[1]); // some would play it twice, and stop one
			out->channels[channel].keys[message[1]] = true;
		}
		send(out, channel, status, message[1], message[2]);
	}
	note_message(&part->channels[channel], message);
}

static uint64_t cable_frames(const struct midi_out *out, size_t bytes) {
	return (uint64_t)bytes * out->rate / CABLE_BYTES_PER_SECOND;
}

bool midi_out_play_sysex(struct midi_out *out, const uint8_t *message, size_t size) {
	if (!is_open(out)) {
		return true;
	}
	uint64_t free_at = MAX(out->cable_free, out->frame) + cable_frames(out, size);
	if (out->cable_free > out->frame &&
	    free_at > out->frame + cable_frames(out, CABLE_BACKLOG_BYTES)) {
		return false;
	}
	out->cable_free = free_at;
	midi_queue_put(&out->queue, (struct midi_header){(int64_t)out->frame, size}, message);
	return true;
}

void midi_out_follow_gains(struct midi_out *out) {
	if (out->frame < out->next_volumes || !is_open(out)) {
		return;
	}
	unsigned written = out->queue.written;
	for (unsigned channel = 0; channel < MIDI_CHANNELS; channel++) {
		if (out->channels[channel].owner) {
			send_volume(out, channel,
				    scaled_volume(out->channels[channel].owner, channel));
		}
	}
	if (written != out->queue.written) {
		out->next_volumes = out->frame + out->rate / VOLUMES_PER_SECOND;
	}
}

void midi_out_leave(struct midi_out *out, const struct midi_part *part, bool has_faded) {
	for (unsigned channel = 0; channel < MIDI_CHANNELS; channel++) {
		if (out->channels[channel].owner == part) {
			if (has_faded) {
				send_volume(out, channel, 0);
			}
			free_channel(out, channel);
		}
	}
}
