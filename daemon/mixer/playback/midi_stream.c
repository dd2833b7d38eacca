#include "mixer/playback/midi_stream.h"

#include <math.h>
#include <sys/param.h>

#define RELEASE_ROOM 1024 // items
#define FRAME_SLACK 1e-6  // or rounding could put a message that is on a frame onto the next

#define stream_of(pointer) CONTAINER_OF(pointer, struct midi_stream, link)

static bool is_release(const uint8_t message[3]) {
	return (message[0] & 0xf0) == MIDI_NOTE_OFF ||
	       ((message[0] & 0xf0) == MIDI_CONTROL && message[2] < MIDI_CENTRE &&
		(message[1] == CONTROL_SUSTAIN || message[1] == CONTROL_SOSTENUTO));
}

void midi_stream_put(struct midi_stream *stream, struct midi_item item) {
	unsigned written = stream->written;
	if (written - stream->read <
	    MIDI_STREAM_ITEMS - (is_release(item.message) ? 0 : RELEASE_ROOM)) {
		stream->items[written % MIDI_STREAM_ITEMS] = item;
		stream->written = written + 1;
	}
}

bool midi_stream_must_wait(const struct midi_stream *stream) {
	return stream->is_held_up ||
	       (!stream->has_begun && stream->out->state == MIDI_OUT_STARTING);
}

// The frame of its next message, or `until` if that is not due before then.
static uint64_t next_due(const struct midi_stream *stream, uint64_t from, uint64_t until) {
	if (stream->is_held_up || from >= stream->end || stream->read == stream->written) {
		return until;
	}
	double ahead = stream->items[stream->read % MIDI_STREAM_ITEMS].frame - stream->position;
	if (stream->step == 0) {
		return ahead < 0 ? from : until;
	}
	double frames = fmax(ceil(ahead / stream->step - FRAME_SLACK), 0);
	return MIN(MAX(stream->start + (uint64_t)frames, from), until);
}

static void play_next(struct midi_stream *stream, uint64_t frame) {
	const struct midi_item *item = &stream->items[stream->read % MIDI_STREAM_ITEMS];
	midi_out_move_to(stream->out, frame);
	if (item->sysex) {
		stream->is_held_up =
			!midi_out_play_sysex(stream->out, item->sysex, item->sysex_size);
	} else {
		midi_out_play(stream->out, &stream->part, item->message);
	}
	stream->read += !stream->is_held_up;
}

void midi_streams_play(struct list *streams, uint64_t from, uint64_t until) {
	list_for_each(link, streams) {
		stream_of(link)->is_held_up = false;
		midi_out_move_to(stream_of(link)->out, from);
		midi_out_follow_gains(stream_of(link)->out);
	}
	for (;;) {
		struct midi_stream *first = NULL;
		uint64_t frame = until;
		list_for_each(link, streams) {
			uint64_t due = next_due(stream_of(link), from, until);
			if (due < frame) {
				first = stream_of(link);
				frame = due;
			}
		}
		if (!first) {
			return;
		}
		play_next(first, frame);
	}
}

void midi_stream_leave(struct midi_stream *stream, uint64_t frame, bool has_faded) {
	stream->end = 0;
	midi_out_move_to(stream->out, frame);
	midi_out_leave(stream->out, &stream->part, has_faded);
}
