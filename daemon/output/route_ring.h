// Carries a routed output from the mixer, which runs on the main device's clock, to a device with
// a clock of its own. The reader resamples, at the ratio that keeps its distance from the writer.
//
// One thread writes and one reads. Both sides are safe on the audio thread.
#ifndef FFSND_ROUTE_RING_H
#define FFSND_ROUTE_RING_H

#include "output/request.h"

struct route_ring;

// NULL without memory; free() it. `period` is the writer's until it tells another.
struct route_ring *route_ring_create(unsigned rate, unsigned period);

void route_ring_write(struct route_ring *ring, const float planes[SPEAKER_COUNT][MIX_BLOCK]);
// Ends a cycle of the writer's that began at `cycle_ns`, and wrote `spare_frames` more than were
// due. A `period` of 0 keeps the last one.
void route_ring_end_cycle(struct route_ring *ring, int64_t cycle_ns, unsigned spare_frames,
			  unsigned period);

// Adds nothing while the writer stands still. It fades out before that, and in afterwards.
void route_ring_read(struct route_ring *ring, const struct driver_request *request);

struct route_ring_status {
	float drift_ppm;   // how much faster the reader's clock is
	uint64_t dropouts; // times that it had to fade a sound out
};
struct route_ring_status route_ring_status(const struct route_ring *ring);

#endif
