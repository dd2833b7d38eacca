// Passes the mixer between the threads that may run it, so that one holds it at a time. It also
// maps the mixer's frame clock to CLOCK_MONOTONIC.
#ifndef FFSND_DRIVER_H
#define FFSND_DRIVER_H

#include <stdatomic.h>

#include "common/clock.h"
#include "mixer/mixer.h"
#include "output/recorder.h"
#include "output/route_ring.h"

enum driver_holder {
	HOLDER_CONTROL, // nothing renders: the output is asleep, or about to have a stream
	HOLDER_TICKER,
	HOLDER_STREAM,
	HOLDER_BUSY, // the ticker or the stream, in the middle of a cycle
};

struct driver_block {
	float planes[SPEAKER_COUNT][MIX_BLOCK];
};

#define DRIVER_AHEAD_BLOCKS (8192 / MIX_BLOCK + 1) // for PipeWire's longest cycle

// The frames of the mixer's clock that the stream plays in one cycle of the graph.
struct driver_span {
	int64_t first;
	int64_t due_before; // the frame after its last, or INT64_MAX while no stream runs the mixer
	unsigned frames;
};

struct driver {
	struct mixer *mixer;
	unsigned rate;
	enum driver_holder appointed; // the control thread's own record; never busy
	_Atomic enum driver_holder holder;

	// Set by the control thread, for the holder. A ring stays once it is there.
	_Atomic(struct route_ring *) rings[MIX_OUTPUTS];
	_Atomic(struct recorder *) recorder;
	_Atomic(struct driver_block *) ahead;       // DRIVER_AHEAD_BLOCKS of them; it stays too
	_Atomic packed_wiring wirings[MIX_OUTPUTS]; // for the streams

	// Written by the holder, for any thread.
	_Atomic int64_t origin_ns; // when the clock was at frame 0, had it never drifted or paused
	_Atomic uint64_t latency_frames, cycles, quiet_since, next_due;
	_Atomic float load, peak_load;

	// Used only by the holder.
	bool sounding;         // when the last cycle ended
	bool resumed;          // the holder has changed since then
	speaker_set speakers;  // of the last stream
	unsigned spare_frames; // at the end of `spare`: mixed, but more than the stream asked for
	float spare[SPEAKER_COUNT][MIX_BLOCK];
	unsigned ahead_first,
		ahead_count;           // blocks that follow `spare`, mixed before the stream asked
	int64_t ahead_ns;              // the time that they took
	int64_t cycle_ns, cycle_first; // the stream's last cycle, and its first frame
};

void driver_init(struct driver *driver, struct mixer *mixer, unsigned rate);
int64_t driver_frames_to_ns(const struct driver *driver, uint64_t frames);

// The control thread's side.

// Gives the mixer to `holder`, after waiting for any cycle that is under way.
void driver_appoint(struct driver *driver, enum driver_holder holder);
// Gives the recorder that it had, which no cycle uses any longer.
struct recorder *driver_set_recorder(struct driver *driver, struct recorder *recorder);
// Makes the memory that driver_span_of_cycle() needs. False if there is none.
bool driver_allow_mixing_ahead(struct driver *driver);
// These two need HOLDER_CONTROL. The first skips the clock forward to the present if the mixer is
// silent, but never past a scheduled command. The second then applies the queued commands.
void driver_catch_up(struct driver *driver);
void driver_apply(struct driver *driver);

// These run one cycle, for the ticker and for the stream. Each is safe on the audio thread, and
// gives false if another holder has the mixer.

// Moves the clock to the present, or by `frames_max` if that is less.
bool driver_tick(struct driver *driver, unsigned frames_max, mix_sink *sink, void *context);

bool driver_fill(struct driver *driver, const struct driver_request *request);

// For a node in the stream's group, on the same thread. PipeWire may run that node first, and then
// this mixes the cycle's frames for the stream to find.
struct driver_span driver_span_of_cycle(struct driver *driver, int64_t cycle_ns, unsigned frames);

#endif
