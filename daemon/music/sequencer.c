#include "music/sequencer.h"

#include <math.h>
#include <string.h>

#include "music/timeline.h"

// More would overrun FluidSynth's queue, which then loses note-offs too.
#define BLOCK_MESSAGES_MAX 128

void sequencer_init(struct sequencer *sequencer, const struct score *score,
		    struct synthesiser *synth) {
	sequencer->synth = synth;
	sequencer->score = score;
	sequencer->gain = -1;
	midi_state_init(&sequencer->midi, score);
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		sequencer->channels[channel].sent = midi_channel_initial(false);
		if (synth->starts_at_full_volume) {
			sequencer->channels[channel].sent.controls[CONTROL_VOLUME] = MIDI_MAX;
		}
	}
}

static void send(struct sequencer *sequencer, unsigned channel, enum midi_status status,
		 unsigned first, unsigned second) {
	sequencer->synth->class->send(sequencer->synth, channel, status, first, second);
}

static void send_parameter(struct sequencer *sequencer, unsigned channel, unsigned parameter,
			   unsigned value) {
	send(sequencer, channel, MIDI_CONTROL, CONTROL_RPN, 0);
	send(sequencer, channel, MIDI_CONTROL, CONTROL_RPN_LOW, parameter);
	// FluidSynth acts on the high half, so that goes last.
	send(sequencer, channel, MIDI_CONTROL, CONTROL_DATA_LOW, value & MIDI_MAX);
	send(sequencer, channel, MIDI_CONTROL, CONTROL_DATA, value >> 7);
}

// Whether a controller is a setting of the synthesiser's, and not a step in some other message.
static bool is_setting(unsigned number) {
	return number != CONTROL_BANK && number != CONTROL_BANK_LOW &&
	       !midi_is_step_control(number);
}

static void sync_control(struct sequencer *sequencer, unsigned channel, unsigned number) {
	uint8_t *sent = &sequencer->channels[channel].sent.controls[number];
	uint8_t wanted = sequencer->midi.channels[channel].controls[number];
	if (*sent != wanted && is_setting(number) &&
	    (sequencer->synth->is_ail || !midi_is_ail_control(number))) {
		send(sequencer, channel, MIDI_CONTROL, number, wanted);
		*sent = wanted;
	}
}

// A pedal acts by being moved, so its changes can be neither merged nor put off.
static void sync_pedals(struct sequencer *sequencer, unsigned channel) {
	sync_control(sequencer, channel, CONTROL_SUSTAIN);
	sync_control(sequencer, channel, CONTROL_SOSTENUTO);
}

static void sync_changes(struct sequencer *sequencer, unsigned channel) {
	struct sequencer_channel *state = &sequencer->channels[channel];
	const struct midi_channel *wanted = &sequencer->midi.channels[channel];
	struct midi_channel *sent = &state->sent;
	for (unsigned number = 0; number < COUNT_OF(sent->controls); number++) {
		sync_control(sequencer, channel, number);
	}
	for (unsigned i = 0; i < RPN_COUNT; i++) {
		if (sent->parameters[i] != wanted->parameters[i] &&
		    wanted->parameters[i] != PARAMETER_UNSET) {
			send_parameter(sequencer, channel, i, wanted->parameters[i]);
		}
	}
	if (sent->bend != wanted->bend) {
		send(sequencer, channel, MIDI_BEND, wanted->bend & MIDI_MAX, wanted->bend >> 7);
	}
	if (sent->pressure != wanted->pressure) {
		send(sequencer, channel, MIDI_PRESSURE, wanted->pressure, 0);
	}
	state->has_patch &= memcmp(&sent->patch, &wanted->patch, sizeof(sent->patch)) == 0;
	*sent = *wanted;
	state->changed = state->deferred = false;
}

static void defer_channels(struct sequencer *sequencer) {
	for (unsigned channel = 0; channel < sequencer->score->channel_count; channel++) {
		struct sequencer_channel *state = &sequencer->channels[channel];
		state->changed = state->deferred = true;
		state->has_patch = false;
		sync_pedals(sequencer, channel);
	}
	for (unsigned i = 0; i < sequencer->note_count; i++) {
		sequencer->channels[sequencer->notes[i].channel].deferred = false;
	}
}

static bool is_external(const struct sequencer *sequencer) {
	return sequencer->synth->class->is_external;
}

void sequencer_restore(struct sequencer *sequencer, const struct midi_state *midi) {
	if (!is_external(sequencer)) {
		sequencer->midi = *midi;
		defer_channels(sequencer);
		return;
	}
	for (unsigned channel = 0; channel < sequencer->score->channel_count; channel++) {
		struct sequencer_channel *state = &sequencer->channels[channel];
		*state = (struct sequencer_channel){sequencer->midi.channels[channel], true};
		sequencer->midi.channels[channel] = midi->channels[channel];
		sync_changes(sequencer, channel);
		if (!state->has_patch) {
			sequencer->synth->class->select(sequencer->synth, channel,
							state->sent.patch, midi->xg);
		}
	}
}

static void move_to(struct sequencer *sequencer, double frame) {
	sequencer->synth->frame = fmax(sequencer->synth->frame, frame);
}

static void forget_notes(struct sequencer *sequencer, unsigned first, unsigned count) {
	sequencer->note_count -= count;
	memmove(&sequencer->notes[first], &sequencer->notes[first + count],
		(sequencer->note_count - first) * sizeof(*sequencer->notes));
}

// Releases the notes that end by `until`, none of them later than on `frame`.
static void release(struct sequencer *sequencer, double until, double frame) {
	unsigned count = 0;
	for (; count < sequencer->note_count && sequencer->notes[count].end <= until; count++) {
		struct held_note note = sequencer->notes[count];
		move_to(sequencer, fmin(note.end, frame));
		send(sequencer, note.channel, MIDI_NOTE_OFF, note.key, 0);
	}
	if (count) {
		forget_notes(sequencer, 0, count);
	}
	move_to(sequencer, frame);
}

void sequencer_release_until(struct sequencer *sequencer, double frame) {
	release(sequencer, frame + FRAME_TOLERANCE, frame);
}

void sequencer_release_all(struct sequencer *sequencer, double frame) {
	release(sequencer, INFINITY, frame);
	for (unsigned channel = 0; channel < sequencer->score->channel_count; channel++) {
		uint8_t *controls = sequencer->midi.channels[channel].controls;
		controls[CONTROL_SUSTAIN] = controls[CONTROL_SOSTENUTO] = 0;
		sync_pedals(sequencer, channel);
	}
}

// A key that is struck again while it is down stays down until the later of its two ends.
static bool hold(struct sequencer *sequencer, struct held_note note) {
	struct held_note *notes = sequencer->notes;
	for (unsigned i = 0; i < sequencer->note_count; i++) {
		if (notes[i].channel == note.channel && notes[i].key == note.key) {
			note.end = fmax(notes[i].end, note.end);
			forget_notes(sequencer, i, 1);
			break;
		}
	}
	if (sequencer->note_count == SEQUENCER_NOTES_MAX) {
		return false;
	}
	unsigned place = sequencer->note_count++;
	for (; place > 0 && notes[place - 1].end > note.end; place--) {
		notes[place] = notes[place - 1];
	}
	notes[place] = note;
	return true;
}

static bool block_has_room(struct sequencer *sequencer) {
	return is_external(sequencer) || sequencer->sent_in_block++ < BLOCK_MESSAGES_MAX;
}

static void play_note(struct sequencer *sequencer, const struct score_event *note, double frame) {
	unsigned channel = note->channel;
	struct sequencer_channel *state = &sequencer->channels[channel];
	struct held_note held = {frame + note->length * sequencer->synth->rate, channel,
				 note->data[0]};
	if (!block_has_room(sequencer) || !hold(sequencer, held)) {
		return;
	}
	if (state->changed) {
		sync_changes(sequencer, channel);
	}
	if (!state->has_patch && !is_external(sequencer)) {
		sequencer->synth->class->select(sequencer->synth, channel, state->sent.patch,
						sequencer->midi.xg);
		state->has_patch = true;
	}
	send(sequencer, channel, MIDI_NOTE_ON, note->data[0], note->data[1]);
}

// Passes on what acts once, and so is no part of a midi_state.
static void play_action(struct sequencer *sequencer, const struct score_event *message) {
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
	if (acts && block_has_room(sequencer)) {
		send(sequencer, message->channel, message->status, number, message->data[1]);
	}
}

static void forward(struct sequencer *sequencer, const struct score_event *message) {
	unsigned channel = message->channel;
	sequencer->channels[channel].sent = sequencer->midi.channels[channel];
	if (message->kind == SCORE_MESSAGE &&
	    !(message->status == MIDI_CONTROL && midi_is_ail_control(message->data[0]))) {
		send(sequencer, channel, message->status, message->data[0], message->data[1]);
	}
}

void sequencer_play(struct sequencer *sequencer, const struct score_event *event, double frame) {
	sequencer_release_until(sequencer, frame);
	midi_state_apply(&sequencer->midi, sequencer->score, event);
	switch (event->kind) {
	case SCORE_NOTE:
		play_note(sequencer, event, frame);
		break;
	case SCORE_MESSAGE:
	case SCORE_DRUMS:
		if (is_external(sequencer)) {
			forward(sequencer, event);
			break;
		}
		sequencer->channels[event->channel].changed = true;
		sync_pedals(sequencer, event->channel);
		play_action(sequencer, event);
		break;
	case SCORE_SYSEX:
		if (sequencer->synth->class->send_sysex) {
			sequencer->synth->class->send_sysex(sequencer->synth,
							    sequencer->score->blobs + event->blob,
							    event->value);
		}
		break;
	case SCORE_RESET:
		if (is_external(sequencer)) {
			send(sequencer, 0, MIDI_RESET, 0, 0);
		} else {
			defer_channels(sequencer);
		}
		break;
	default:
		break;
	}
}

static void apply_volume(struct sequencer *sequencer, float *block) {
	float volume = (float)sequencer->midi.volume / MIDI_WIDE_MAX;
	float to = volume * volume, from = sequencer->gain < 0 ? to : sequencer->gain;
	unsigned channels = synthesiser_channels(sequencer->synth);
	for (unsigned frame = 0; frame < SYNTH_BLOCK; frame++) {
		float gain = from + (to - from) * (float)frame / SYNTH_BLOCK;
		for (unsigned channel = 0; channel < channels; channel++) {
			*block++ *= gain;
		}
	}
	sequencer->gain = to;
}

void sequencer_render(struct sequencer *sequencer, float *block) {
	for (unsigned channel = 0; channel < sequencer->score->channel_count; channel++) {
		if (sequencer->channels[channel].changed &&
		    !sequencer->channels[channel].deferred) {
			sync_changes(sequencer, channel);
		}
	}
	sequencer->synth->class->render(sequencer->synth, block);
	apply_volume(sequencer, block);
	sequencer->sent_in_block = 0;
}
