// The messages of a stem that plays on a MIDI port. Its music thread queues them by the frames of
// the stem's silent ring, and the mixer passes each on as its clock reaches it.
#ifndef FFSND_MIDI_STREAM_H
#define FFSND_MIDI_STREAM_H

#include "common/list.h"
#include "mixer/playback/midi_out.h"

#define MIDI_STREAM_ITEMS 8192

struct midi_item {
	double frame;         // never less than the one before
	const uint8_t *sysex; // with F0 and F7, and as long-lived as the track; or NULL
	uint16_t sysex_size;
	uint8_t message[3]; // as midi_out_play() takes it
};

struct midi_stream {
	struct midi_out *out;
	atomic_uint written, read; // they only grow, and are taken modulo the size
	struct midi_item items[MIDI_STREAM_ITEMS];

	// The mixer's.
	struct list link;
	struct midi_part part;
	bool has_begun;
	bool is_held_up; // by an exclusive message that the port cannot take yet
	// From the clock's frame `start` until `end`, the ring moves on from `position` by `step`.
	uint64_t start, end;
	double position, step;
};

// The music thread's side. When the queue is nearly full, only releases are kept.
void midi_stream_put(struct midi_stream *stream, struct midi_item item);

// The mixer's side.

// Whether its track must hold its position.
bool midi_stream_must_wait(const struct midi_stream *stream);
// Plays what is due on the frames from `from` until `until`, of all streams in the order of time.
void midi_streams_play(struct list *streams, uint64_t from, uint64_t until);
// Silences it until `end` is set again.
void midi_stream_leave(struct midi_stream *stream, uint64_t frame, bool has_faded);

#endif
