// Runs the mixer and delivers its frames. PipeWire, a timer or the manual clock sets the pace.
// All functions and callbacks are for the control thread.
#ifndef FFSND_OUTPUT_H
#define FFSND_OUTPUT_H

#include <uv.h>

#include "common/fault.h"
#include "mixer/mixer.h"
#include "output/config.h"
#include "output/device.h"
#include "output/recorder.h"
#include "output/route_ring.h"

#define OUTPUT_DEVICES_MAX 64
#define OUTPUT_MIDI_PORTS_MAX 256

enum output_state {
	OUTPUT_RUNNING,
	OUTPUT_IDLE,
	OUTPUT_WAITING, // for PipeWire or for a sink
};

struct output_status {
	enum output_state state;
	const char *unplugged;       // a sink that went while in use and is not back, or NULL
	const char *waiting_for;     // for people; NULL unless waiting
	struct output_device device; // as it describes itself; zeroed while there is none
	unsigned quantum;
	bool realtime;
	bool is_diverted; // the chosen sink is there, but the stream is linked to another
	uint64_t xruns;
	double load, peak_load; // the mixer's share of a period: smoothed, and the maximum
};

struct routed_status {
	struct output_device device; // has no name while it is absent
	bool is_usable;              // sound that is sent to it is played
	bool is_diverted;
	struct route_ring_status ring;
};

struct output_clock {
	uint64_t frame;        // now; never goes back, and runs while the output sleeps
	uint64_t monotonic_ns; // when that frame is heard
	uint64_t latency_frames;
};

struct midi_out;
struct output;

struct output *output_create(uv_loop_t *loop, struct mixer *mixer,
			     const struct output_config *config, struct fault *fault);
// Stops the driver and completes the file, which is what can fail. The loop must run once more.
bool output_destroy(struct output *output, struct fault *fault);

// Call after mixer_submit(). If no driver is running, this applies the commands, and wakes the
// output if they make a sound.
void output_kick(struct output *output);

// The manual clock. Gives the frames moved: fewer when a music thread has to catch up, and -1
// when the file cannot be written.
int64_t output_advance(struct output *output, uint64_t frames, struct fault *fault);

struct output_status output_status(struct output *output);
struct output_clock output_clock(struct output *output);
// False if a driver should have run since the last call, and has not. For the watchdog.
bool output_is_alive(struct output *output);

size_t output_list(struct output *output, struct output_device devices[OUTPUT_DEVICES_MAX]);
// While the named sink is absent the default one plays, and `changed` reports each move.
void output_choose_device(struct output *output, const char *name);
// Says which of a device's channels each speaker's sound goes to. A stream is silent until then.
void output_wire(struct output *output, unsigned index, const struct wiring *wiring);

// Plays one of the mixer's other outputs on the named sink whenever that is there, or with NULL on
// none. `changed` reports when it becomes usable or ceases to be. False without memory.
bool output_route_to(struct output *output, unsigned index, const char *name);
struct routed_status output_routed(const struct output *output, unsigned index);

// From now on the recorder hears the main output, which does not sleep meanwhile.
void output_start_recording(struct output *output, struct recorder *recorder);
// Gives the recorder back to be closed; NULL if there is none.
struct recorder *output_stop_recording(struct output *output);
const struct recorder *output_recorder(const struct output *output);

size_t output_list_midi(const struct output *output, struct midi_port ports[OUTPUT_MIDI_PORTS_MAX]);
// Whether PipeWire is there and has no such port.
bool output_lacks_midi(const struct output *output, const char *name);
// Links to a MIDI port whenever it is there, until the output sleeps while nobody holds `*out`.
// That is NULL if the output is not PipeWire. False without memory.
bool output_open_midi(struct output *output, const char *name, struct midi_out **out);

#endif
