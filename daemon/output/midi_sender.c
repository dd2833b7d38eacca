#include "output/midi_sender.h"

#include <spa/control/control.h>
#include <spa/pod/builder.h>

#include "output/playback.h"

#define CLOSING_CYCLES 3 // ALSA's bridge plays a message one cycle after it has come
#define STALE_NOTE_MS 500
#define REPEAT_MS 200
// The receiver's buffer, whatever ours is. PipeWire 0.3.65 drops all of a cycle that overflows it.
// In 1.4 it is twice this, and holds an exclusive message as a control for each six bytes.
#define CYCLE_BYTES 4096
#define UMP_PIECE_BYTES 6
#define UMP_PIECE_COST 12

struct cycle {
	struct spa_pod_builder builder;
	size_t room; // bytes
	struct driver_span span;
	uint64_t duration; // in the graph's frames
};

static size_t cost_of(size_t size) {
	return SPA_MAX(sizeof(struct spa_pod_control) + SPA_ROUND_UP_N(size, 8),
		       (size + UMP_PIECE_BYTES - 1) / UMP_PIECE_BYTES * UMP_PIECE_COST);
}

static bool add(struct cycle *cycle, uint32_t offset, const uint8_t *message, size_t size) {
	if (cost_of(size) > cycle->room) {
		return false;
	}
	cycle->room -= cost_of(size);
	spa_pod_builder_control(&cycle->builder, offset, SPA_CONTROL_Midi);
	spa_pod_builder_bytes(&cycle->builder, message, size);
	return true;
}

// False if the rest must wait for the next cycle.
static bool silence_channel(struct midi_sender *sender, struct cycle *cycle, unsigned channel) {
	static const uint8_t controls[] = {CONTROL_SUSTAIN, CONTROL_RESET, CONTROL_NOTES_OFF};
	bool *keys = sender->audio_thread.keys[channel];
	for (unsigned key = 0; key < MIDI_VALUES; key++) {
		if (keys[key] && !add(cycle, 0, (uint8_t[]){MIDI_NOTE_OFF | channel, key, 0}, 3)) {
			return false;
		}
		keys[key] = false;
	}
	bool fits = true;
	for (size_t i = 0; i < sizeof(controls); i++) {
		fits = add(cycle, 0, (uint8_t[]){MIDI_CONTROL | channel, controls[i], 0}, 3);
	}
	return fits;
}

static void note_sent(struct midi_sender *sender, const uint8_t message[3], int64_t frame) {
	unsigned status = message[0] & 0xf0, channel = message[0] & 0x0f;
	bool is_control = status == MIDI_CONTROL;
	if (status == MIDI_NOTE_ON || status == MIDI_NOTE_OFF) {
		sender->audio_thread.keys[channel][message[1]] = status == MIDI_NOTE_ON;
	} else if (is_control && message[1] == CONTROL_SUSTAIN) {
		sender->audio_thread.pedals[channel] = message[2] >= MIDI_CENTRE;
	}
	sender->audio_thread.repeat_frames[channel] =
		is_control && message[1] == CONTROL_NOTES_OFF
			? frame + (int64_t)sender->driver->rate * REPEAT_MS / 1000
			: 0;
}

// A receiver that is late loses a cycle without our knowing, and nothing else would end its notes.
static void repeat_releases(struct midi_sender *sender, struct cycle *cycle) {
	for (unsigned channel = 0; channel < MIDI_CHANNELS; channel++) {
		int64_t *frame = &sender->audio_thread.repeat_frames[channel];
		uint8_t status = MIDI_CONTROL | channel;
		if (*frame && *frame <= cycle->span.first &&
		    (sender->audio_thread.pedals[channel] ||
		     add(cycle, 0, (uint8_t[]){status, CONTROL_SUSTAIN, 0}, 3)) &&
		    add(cycle, 0, (uint8_t[]){status, CONTROL_NOTES_OFF, 0}, 3)) {
			*frame = 0;
		}
	}
}

static void send_due(struct midi_sender *sender, struct cycle *cycle) {
	struct midi_queue *queue = &sender->out->queue;
	const struct driver_span *span = &cycle->span;
	int64_t stale_frames = (int64_t)sender->driver->rate * STALE_NOTE_MS / 1000;
	struct midi_header header;
	while (midi_queue_peek(queue, &header) && header.frame < span->due_before &&
	       cost_of(header.size) <= cycle->room) {
		uint8_t message[MIDI_MESSAGE_MAX];
		midi_queue_take(queue, header, message);
		int64_t frames = header.frame - span->first;
		unsigned status = message[0] & 0xf0;
		if (status == MIDI_NOTE_ON && frames < -stale_frames) {
			continue;
		}
		if (status != MIDI_SYSEX) {
			note_sent(sender, message, span->first);
		}
		uint64_t offset = (uint64_t)SPA_MAX(frames, 0) * cycle->duration / span->frames;
		add(cycle, SPA_MIN(offset, cycle->duration - 1), message, header.size);
	}
}

// A new link begins with silence, for whatever a crashed daemon or server has left sounding.
static void fill(struct midi_sender *sender, struct cycle *cycle) {
	unsigned *left = &sender->audio_thread.channels_left, links = sender->out->links;
	bool is_closing = sender->is_closing;
	if (links != sender->audio_thread.known_links ||
	    is_closing != sender->audio_thread.has_begun_closing) {
		sender->audio_thread.known_links = links;
		sender->audio_thread.has_begun_closing = is_closing;
		*left = MIDI_CHANNELS;
	}
	while (*left && silence_channel(sender, cycle, MIDI_CHANNELS - *left)) {
		--*left;
	}
	if (!*left && is_closing) {
		sender->closed_cycles++;
	} else if (!*left) {
		repeat_releases(sender, cycle);
		send_due(sender, cycle);
	}
}

// On the audio thread. Every cycle needs a sequence, even an empty one.
static void on_process(void *data, struct spa_io_position *position) {
	struct midi_sender *sender = data;
	struct pw_buffer *buffer = pw_filter_dequeue_buffer(sender->port);
	if (!buffer) {
		return;
	}
	struct spa_data *block = &buffer->buffer->datas[0];
	if (block->data) {
		const struct spa_io_clock *clock = &position->clock;
		struct cycle cycle = {.duration = clock->duration};
		struct spa_pod_frame sequence;
		spa_pod_builder_init(&cycle.builder, block->data, block->maxsize);
		spa_pod_builder_push_sequence(&cycle.builder, &sequence, 0);
		cycle.room = SPA_MIN(block->maxsize, CYCLE_BYTES) - cycle.builder.state.offset;
		unsigned frames = playback_ticks_to_frames(clock->duration, clock->rate,
							   sender->driver->rate);
		if (frames && sender->out->state == MIDI_OUT_RUNNING) {
			cycle.span =
				driver_span_of_cycle(sender->driver, (int64_t)clock->nsec, frames);
			fill(sender, &cycle);
		}
		spa_pod_builder_pop(&cycle.builder, &sequence);
		*block->chunk = (struct spa_chunk){.size = cycle.builder.state.offset, .stride = 1};
	}
	pw_filter_queue_buffer(sender->port, buffer);
}

static struct pw_filter *new_filter(struct pw_core *core) {
	struct pw_properties *properties =
		pw_properties_new_string("media.type=Midi media.category=Playback "
					 "node.name=ffsnd-midi node.want-driver=true");
	if (!properties) {
		return NULL;
	}
	playback_join_group(properties);
	return pw_filter_new(core, "Game music", properties);
}

// From PipeWire 1.4 on a device's port takes UMP. A port of "8 bit raw midi" cannot be linked to
// that, but one of "8 bit raw control" can, and its messages are converted.
bool midi_sender_connect(struct midi_sender *sender, struct pw_core *core, bool active) {
	static const struct pw_filter_events events = {PW_VERSION_FILTER_EVENTS,
						       .process = on_process};
	if (!(sender->filter = new_filter(core))) {
		return false;
	}
	pw_filter_add_listener(sender->filter, &sender->listener, &events, sender);
	sender->port = pw_filter_add_port(sender->filter, PW_DIRECTION_OUTPUT,
					  PW_FILTER_PORT_FLAG_MAP_BUFFERS, 0,
					  pw_properties_new(PW_KEY_FORMAT_DSP, "8 bit raw control",
							    PW_KEY_PORT_NAME, "out", NULL),
					  NULL, 0);
	enum pw_filter_flags flags =
		PW_FILTER_FLAG_RT_PROCESS | (active ? 0 : PW_FILTER_FLAG_INACTIVE);
	return sender->port && pw_filter_connect(sender->filter, flags, NULL, 0) >= 0;
}

void midi_sender_disconnect(struct midi_sender *sender) {
	if (sender->filter) {
		pw_filter_destroy(sender->filter);
		sender->filter = NULL;
	}
}

bool midi_sender_close(struct midi_sender *sender) {
	sender->is_closing = true;
	return sender->out->state != MIDI_OUT_RUNNING || sender->closed_cycles >= CLOSING_CYCLES;
}
