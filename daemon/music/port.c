#include "music/port.h"

#include <stdlib.h>
#include <string.h>

#include "base/prefault.h"
#include "mixer/playback/midi_stream.h"

struct port {
	struct synthesiser base;
	struct midi_stream stream;
};

#define port_of(pointer) CONTAINER_OF(pointer, struct port, base)

static bool port_ready(struct file_cache *cache, struct instrument_sources sources,
		       struct warning *warning, struct fault *fault) {
	(void)cache;
	const struct port_request *port = sources.port;
	if (!sources.score) {
		return true;
	}
	if (!*port->name) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "port: name a MIDI port, or set midi_port in ffsnd.conf");
	}
	if (port->is_missing) {
		return fault_set(
			fault, FAULT_NOT_FOUND,
			"port: there is no MIDI port \"%s\"; ffsndctl output list has them",
			port->name);
	}
	if (!port->out) {
		warning_add(warning,
			    "the output is not PipeWire, so no MIDI port is sent anything");
	}
	if (sources.score->channel_count > MIDI_CHANNELS) {
		warning_add(warning, "a MIDI port has 16 channels, and the others are left out");
	}
	return true;
}

static struct synthesiser *port_open(struct file_cache *cache, struct instrument_sources sources,
				     unsigned output_rate, struct warning *warning,
				     struct fault *fault) {
	if (!port_ready(cache, sources, warning, fault)) {
		return NULL;
	}
	struct port *port = prefault_calloc(1, sizeof(*port));
	if (!port) {
		fault_no_memory(fault);
		return NULL;
	}
	port->stream.out = sources.port->out;
	port->base = (struct synthesiser){
		.class = &port_class,
		.rate = output_rate,
		.bytes = sizeof(*port),
		.midi = port->stream.out ? &port->stream : NULL,
	};
	return &port->base;
}

static void port_close(struct synthesiser *synth) {
	free(port_of(synth));
}

static void port_send(struct synthesiser *synth, unsigned channel, unsigned status, unsigned first,
		      unsigned second) {
	if (channel < MIDI_CHANNELS) {
		midi_stream_put(&port_of(synth)->stream,
				(struct midi_item){synth->frame,
						   .message = {status | channel, first, second}});
	}
}

static void port_select(struct synthesiser *synth, unsigned channel, struct patch patch, bool xg) {
	(void)xg;
	port_send(synth, channel, MIDI_CONTROL, CONTROL_BANK, patch.bank);
	port_send(synth, channel, MIDI_CONTROL, CONTROL_BANK_LOW, patch.bank_low);
	port_send(synth, channel, MIDI_PROGRAM, patch.program, 0);
}

static void port_send_sysex(struct synthesiser *synth, const uint8_t *bytes, size_t size) {
	midi_stream_put(&port_of(synth)->stream, (struct midi_item){synth->frame, bytes, size});
}

static void port_render(struct synthesiser *synth, float *block) {
	(void)synth;
	memset(block, 0, sizeof(*block) * 2 * SYNTH_BLOCK);
}

const struct synthesiser_class port_class = {
	.is_external = true,
	.ready = port_ready,
	.open = port_open,
	.close = port_close,
	.select = port_select,
	.send = port_send,
	.send_sysex = port_send_sysex,
	.render = port_render,
};
