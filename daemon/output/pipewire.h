// The connection to PipeWire, run on libuv's loop. It keeps a playback stream on each output's
// chosen sink, and reconnects after losing the server.
#ifndef FFSND_PIPEWIRE_H
#define FFSND_PIPEWIRE_H

#include <uv.h>

#include "common/fault.h"
#include "output/config.h"
#include "output/driver.h"
#include "output/pipewire_status.h"

struct midi_out;
struct pipewire;

// Waits briefly for the list of sinks. `changed` is called from the loop, never from these calls.
struct pipewire *pipewire_create(uv_loop_t *loop, struct driver *driver,
				 const struct output_config *config, void (*changed)(void *context),
				 void *context, struct fault *fault);
// The loop must run once more, to close the handles.
void pipewire_destroy(struct pipewire *pipewire);

void pipewire_set_active(struct pipewire *pipewire, bool active);
// Any but the main output needs its ring in the driver first. NULL takes its stream away.
void pipewire_choose_device(struct pipewire *pipewire, unsigned output, const char *name);

struct pipewire_status pipewire_status(const struct pipewire *pipewire, unsigned output);
size_t pipewire_list(const struct pipewire *pipewire, struct output_device *devices,
		     size_t capacity);

// See output.h.
size_t pipewire_list_midi(const struct pipewire *pipewire, struct midi_port *ports,
			  size_t capacity);
bool pipewire_lacks_midi(const struct pipewire *pipewire, const char *name);
struct midi_out *pipewire_open_midi(struct pipewire *pipewire, const char *name);
// Whether a MIDI port that a track holds is about to run.
bool pipewire_awaits_midi(const struct pipewire *pipewire);

bool pipewire_is_realtime(const struct pipewire *pipewire);
// Pings the audio thread. False if it has not answered the previous ping.
bool pipewire_ping(struct pipewire *pipewire);

#endif
