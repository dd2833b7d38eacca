// The mixer's side of one MIDI port. Several parts may play on it, but each of its channels belongs
// to one at a time. It knows what the receiver has been sent, so a part that takes a channel over
// finds it as it would have left it. For the audio thread, but for the fields that say otherwise.
#ifndef FFSND_MIDI_OUT_H
#define FFSND_MIDI_OUT_H

#include "mixer/playback/midi_queue.h"

enum midi_out_state {
	MIDI_OUT_ABSENT, // there is no receiver, and only releases are queued
	MIDI_OUT_STARTING,
	MIDI_OUT_RUNNING,
};

// What messages have set on one channel. A byte above 127 has not been set.
struct midi_settings {
	uint8_t controls[CONTROL_SOUND_OFF];
	uint8_t program, pressure;
	uint8_t bend[2], parameters[RPN_TUNING_PROGRAM][2]; // the high half first
};

// One sequence's share of a port.
struct midi_part {
	struct midi_settings channels[MIDI_CHANNELS];
	float gain;
	bool is_fading_out;
	uint64_t serial; // a later part has a higher one
};

struct midi_out {
	// Written by the control thread.
	unsigned holds;
	_Atomic enum midi_out_state state;
	atomic_uint links; // so far; after a new one the receiver's settings are not known

	unsigned rate, known_links;
	uint64_t parts;
	uint64_t frame;      // what is sent now is stamped with this
	uint64_t cable_free; // the frame on which a cable would have carried all exclusive messages
	uint64_t next_volumes; // the first frame on which gains may be sent again
	struct midi_out_channel {
		const struct midi_part *owner;
		struct midi_settings sent; // its volume is the scaled one
		bool keys[MIDI_VALUES];    // that are down
	} channels[MIDI_CHANNELS];
	struct midi_queue queue;
};

// These three are for the control thread. A new one has one hold. NULL is held and released too.
struct midi_out *midi_out_create(unsigned rate);
struct midi_out *midi_out_hold(struct midi_out *out);
void midi_out_release(struct midi_out *out);

void midi_out_join(struct midi_out *out, struct midi_part *part);
// Call it before each of the others.
void midi_out_move_to(struct midi_out *out, uint64_t frame);
// A channel message, or MIDI_RESET to say that an exclusive message has reset the receiver.
void midi_out_play(struct midi_out *out, struct midi_part *part, const uint8_t message[3]);
// False, with nothing sent, while a cable would be too far behind. `message` has its F0 and F7.
bool midi_out_play_sysex(struct midi_out *out, const uint8_t *message, size_t size);
// Sends the volumes that the parts' gains have changed.
void midi_out_follow_gains(struct midi_out *out);
// Lets go of the part's notes, pedals and channels. It may play again later.
void midi_out_leave(struct midi_out *out, const struct midi_part *part, bool has_faded);

#endif
