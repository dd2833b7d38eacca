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

struct driver {
	struct mixer *mixer;
	unsigned rate;
	enum driver_holder appointed; // the control thread's own record; never busy
	_Atomic enum driver_holder holder;

	// Set by the control thread, for the holder. A ring stays once it is there.
	_Atomic(struct route_ring *) rings[MIX_OUTPUTS];
	_Atomic(struct recorder *) recorder;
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
};

void driver_init(struct driver *driver, struct mixer *mixer, unsigned rate);
int64_t driver_frames_to_ns(const struct driver *driver, uint64_t frames);

// The control thread's side.

// Gives the mixer to `holder`, after waiting for any cycle that is under way.
void driver_appoint(struct driver *driver, enum driver_holder holder);
// Gives the recorder that it had, which no cycle uses any longer.
struct recorder *driver_set_recorder(struct driver *driver, struct recorder *recorder);
// These two need HOLDER_CONTROL. The first skips the clock forward to the present if the mixer is
// silent, but never past a scheduled command. The second then applies the queued commands.
void driver_catch_up(struct driver *driver);
void driver_apply(struct driver *driver);

// These run one cycle, for the ticker and for the stream. Each is safe on the audio thread, and
// gives false if another holder has the mixer.

bool driver_tick(struct driver *driver, mix_sink *sink, void *context);

bool driver_fill(struct driver *driver, const struct driver_request *request);

#endif
