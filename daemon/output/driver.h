// The right to move the mixer's clock, which one thread holds at a time, and how that clock
// relates to the system's.
#ifndef FFSND_DRIVER_H
#define FFSND_DRIVER_H

#include <stdatomic.h>

#include "mixer/mixer.h"

#define NS_PER_SECOND INT64_C(1000000000)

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

	// Written by the holder, for any thread.
	_Atomic int64_t origin_ns; // when the clock was at frame 0, had it never drifted or paused
	_Atomic uint64_t latency_frames, cycles, quiet_since, next_due;
	_Atomic float load, peak_load;

	// The holder's alone.
	bool sounding;         // when the last cycle ended
	bool resumed;          // the holder has changed since then
	speaker_set speakers;  // of the last stream
	unsigned spare_frames; // at the end of `spare`: mixed, but more than the stream asked for
	float spare[SPEAKER_COUNT][MIX_BLOCK];
};

void driver_init(struct driver *driver, struct mixer *mixer, unsigned rate);
int64_t driver_now_ns(void);
int64_t driver_frames_to_ns(const struct driver *driver, uint64_t frames);

// The control thread's side.

// Waits for a cycle that is under way.
void driver_appoint(struct driver *driver, enum driver_holder holder);
// These two need HOLDER_CONTROL. The first lets the time since the last cycle pass, if the mixer
// was quiet, but never beyond a scheduled command.
void driver_catch_up(struct driver *driver);
void driver_apply(struct driver *driver);

// One cycle. Each is safe on the audio thread, and gives false if it is another holder's turn.

bool driver_tick(struct driver *driver, mix_sink *sink, void *context);

struct driver_request {
	float *planes[SPEAKER_COUNT]; // NULL where the device has no such speaker
	unsigned frames;
	int64_t cycle_ns;      // when the graph's cycle began
	uint64_t delay_frames; // from then until the first of these frames is heard
	bool fade_out;
};
bool driver_fill(struct driver *driver, const struct driver_request *request);

#endif
