#include "music/performer.h"

#include <math.h>
#include <string.h>

#include "music/timeline.h"

// More would overrun FluidSynth's queue, which then loses note-offs too.
#define BLOCK_MESSAGES_MAX 128

bool performer_open(struct performer *performer, const struct score *score,
		    const struct instruments *instruments, unsigned rate, struct fault *fault) {
	performer->module = instruments->module;
	performer->score = score;
	performer->rate = rate;
	performer->gain = -1;
	setup_init(&performer->setup, score);
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		performer->channels[channel].told = part_initial(false);
	}
	performer->synth = performer->module->create(instruments->bank, rate, score->channel_count);
	return performer->synth || fault_no_memory(fault);
}

void performer_close(struct performer *performer) {
	if (performer->synth) {
		performer->module->destroy(performer->synth);
	}
}

static void send(struct performer *performer, unsigned channel, enum midi_status status,
		 unsigned first, unsigned second) {
	performer->module->send(performer->synth, channel, status, first, second);
}

static void send_parameter(struct performer *performer, unsigned channel, unsigned parameter,
			   unsigned value) {
	send(performer, channel, MIDI_CONTROL, CONTROL_RPN, 0);
	send(performer, channel, MIDI_CONTROL, CONTROL_RPN_LOW, parameter);
	// FluidSynth acts on the high half, so that goes last.
	send(performer, channel, MIDI_CONTROL, CONTROL_DATA_LOW, value & MIDI_MAX);
	send(performer, channel, MIDI_CONTROL, CONTROL_DATA, value >> 7);
}

// Whether a controller is a setting of the synthesiser's, and not a step in some other message.
static bool is_setting(unsigned number) {
	return number != CONTROL_BANK && number != CONTROL_BANK_LOW &&
	       number != CONTROL_GLIDE_FROM && (number < CONTROL_DATA_UP || number > CONTROL_RPN);
}

static void tell_control(struct performer *performer, unsigned channel, unsigned number) {
	uint8_t *told = &performer->channels[channel].told.controls[number];
	uint8_t wanted = performer->setup.parts[channel].controls[number];
	if (*told != wanted && is_setting(number)) {
		send(performer, channel, MIDI_CONTROL, number, wanted);
		*told = wanted;
	}
}

// A pedal acts by being moved, so its changes can be neither merged nor put off.
static void tell_pedals(struct performer *performer, unsigned channel) {
	tell_control(performer, channel, CONTROL_SUSTAIN);
	tell_control(performer, channel, CONTROL_SOSTENUTO);
}

static void tell_changes(struct performer *performer, unsigned channel) {
	struct performer_channel *state = &performer->channels[channel];
	const struct part *wanted = &performer->setup.parts[channel];
	struct part *told = &state->told;
	for (unsigned number = 0; number < COUNT_OF(told->controls); number++) {
		tell_control(performer, channel, number);
	}
	for (unsigned i = 0; i < RPN_COUNT; i++) {
		if (told->parameters[i] != wanted->parameters[i] &&
		    wanted->parameters[i] != PARAMETER_UNSET) {
			send_parameter(performer, channel, i, wanted->parameters[i]);
		}
	}
	if (told->bend != wanted->bend) {
		send(performer, channel, MIDI_BEND, wanted->bend & MIDI_MAX, wanted->bend >> 7);
	}
	if (told->pressure != wanted->pressure) {
		send(performer, channel, MIDI_PRESSURE, wanted->pressure, 0);
	}
	state->has_patch &= memcmp(&told->patch, &wanted->patch, sizeof(told->patch)) == 0;
	*told = *wanted;
	state->changed = state->parked = false;
}

static void park_channels(struct performer *performer) {
	for (unsigned channel = 0; channel < performer->score->channel_count; channel++) {
		struct performer_channel *state = &performer->channels[channel];
		state->changed = state->parked = true;
		state->has_patch = false;
		tell_pedals(performer, channel);
	}
	for (unsigned i = 0; i < performer->note_count; i++) {
		performer->channels[performer->notes[i].channel].parked = false;
	}
}

void performer_restore(struct performer *performer, const struct setup *setup) {
	performer->setup = *setup;
	park_channels(performer);
}

void performer_release_until(struct performer *performer, double frame) {
	unsigned kept = 0;
	for (unsigned i = 0; i < performer->note_count; i++) {
		struct held_note note = performer->notes[i];
		if (note.end <= frame + FRAME_TOLERANCE) {
			send(performer, note.channel, MIDI_NOTE_OFF, note.key, 0);
		} else {
			performer->notes[kept++] = note;
		}
	}
	performer->note_count = kept;
}

void performer_release_all(struct performer *performer) {
	performer_release_until(performer, INFINITY);
	for (unsigned channel = 0; channel < performer->score->channel_count; channel++) {
		uint8_t *controls = performer->setup.parts[channel].controls;
		controls[CONTROL_SUSTAIN] = controls[CONTROL_SOSTENUTO] = 0;
		tell_pedals(performer, channel);
	}
}

// A key that is struck again while it is down stays down until the later of its two ends.
static bool hold(struct performer *performer, struct held_note note) {
	for (unsigned i = 0; i < performer->note_count; i++) {
		struct held_note *held = &performer->notes[i];
		if (held->channel == note.channel && held->key == note.key) {
			held->end = fmax(held->end, note.end);
			return true;
		}
	}
	if (performer->note_count == PERFORMER_NOTES_MAX) {
		return false;
	}
	performer->notes[performer->note_count++] = note;
	return true;
}

static bool block_has_room(struct performer *performer) {
	return performer->sent_in_block++ < BLOCK_MESSAGES_MAX;
}

static void play_note(struct performer *performer, const struct score_event *note, double frame) {
	unsigned channel = note->channel;
	struct performer_channel *state = &performer->channels[channel];
	struct held_note held = {frame + note->length * performer->rate, channel, note->data[0]};
	if (!block_has_room(performer) || !hold(performer, held)) {
		return;
	}
	if (state->changed) {
		tell_changes(performer, channel);
	}
	if (!state->has_patch) {
		performer->module->select(performer->synth, channel, state->told.patch,
					  performer->setup.xg);
		state->has_patch = true;
	}
	send(performer, channel, MIDI_NOTE_ON, note->data[0], note->data[1]);
}

// Passes on what acts once, and so is no part of a setup.
static void play_action(struct performer *performer, const struct score_event *message) {
	unsigned number = message->data[0];
	bool is_control = message->status == MIDI_CONTROL;
	// The modes that follow All Notes Off mean that too. More of them would mute other
	// channels.
	if (is_control && number > CONTROL_NOTES_OFF) {
		number = CONTROL_NOTES_OFF;
	}
	bool acts = is_control ? number == CONTROL_GLIDE_FROM || number == CONTROL_SOUND_OFF ||
					 number == CONTROL_NOTES_OFF
			       : message->status == MIDI_KEY_PRESSURE;
	if (acts && block_has_room(performer)) {
		send(performer, message->channel, message->status, number, message->data[1]);
	}
}

void performer_play(struct performer *performer, const struct score_event *event, double frame) {
	performer_release_until(performer, frame);
	setup_apply(&performer->setup, performer->score, event);
	switch (event->kind) {
	case SCORE_NOTE:
		play_note(performer, event, frame);
		break;
	case SCORE_MESSAGE:
	case SCORE_DRUMS:
		performer->channels[event->channel].changed = true;
		tell_pedals(performer, event->channel);
		play_action(performer, event);
		break;
	case SCORE_SYSEX:
		performer->module->send_sysex(performer->synth,
					      performer->score->blobs + event->blob, event->value);
		break;
	case SCORE_RESET:
		park_channels(performer);
		break;
	default:
		break;
	}
}

static void apply_volume(struct performer *performer, float stereo[2 * SYNTH_BLOCK]) {
	float volume = (float)performer->setup.volume / MIDI_WIDE_MAX;
	float to = volume * volume, from = performer->gain < 0 ? to : performer->gain;
	for (unsigned i = 0; i < 2 * SYNTH_BLOCK; i += 2) {
		float gain = from + (to - from) * (float)i / (2 * SYNTH_BLOCK);
		stereo[i] *= gain;
		stereo[i + 1] *= gain;
	}
	performer->gain = to;
}

void performer_render(struct performer *performer, float stereo[2 * SYNTH_BLOCK]) {
	for (unsigned channel = 0; channel < performer->score->channel_count; channel++) {
		if (performer->channels[channel].changed && !performer->channels[channel].parked) {
			tell_changes(performer, channel);
		}
	}
	performer->module->render(performer->synth, stereo);
	apply_volume(performer, stereo);
	performer->sent_in_block = 0;
}
