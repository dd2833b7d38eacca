// A PipeWire node with one MIDI port, which sends a midi_out's messages in the cycle and at the
// offset where the playback stream has their frames.
#ifndef FFSND_MIDI_SENDER_H
#define FFSND_MIDI_SENDER_H

#include <pipewire/pipewire.h>

#include "mixer/playback/midi_out.h"
#include "output/driver.h"

// It outlives its node, and so remembers the keys that were down when a server went away.
struct midi_sender {
	struct driver *driver;
	struct midi_out *out;

	struct pw_filter *filter; // or NULL
	struct spa_hook listener;
	void *port;

	atomic_bool is_closing;
	atomic_uint closed_cycles; // since everything was silenced for the last time

	struct {
		unsigned known_links;
		unsigned channels_left; // to silence, before anything else is sent
		bool has_begun_closing;
		bool keys[MIDI_CHANNELS][MIDI_VALUES]; // that are down
		bool pedals[MIDI_CHANNELS];
		int64_t repeat_frames[MIDI_CHANNELS]; // of an All Notes Off that nothing has
						      // followed; else 0
	} audio_thread;
};

bool midi_sender_connect(struct midi_sender *sender, struct pw_core *core, bool active);
void midi_sender_disconnect(struct midi_sender *sender);
// Has it silence the receiver and send nothing more. Call it until it gives true, which it does
// once the receiver has had a cycle to act on that.
bool midi_sender_close(struct midi_sender *sender);

#endif
