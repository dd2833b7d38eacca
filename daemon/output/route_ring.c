#include "output/route_ring.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/prefault.h"
#include "common/clock.h"
#include "dsp/plane.h"
#include "dsp/sinc.h"
#include "mixer/denormals.h"

#define CAPACITY 65536           // frames; enough for PipeWire's longest period on both sides
#define MIRRORED (3 * MIX_BLOCK) // the first frames are repeated at the end, for the filter
#define FADE_FRAMES (2 * MIX_BLOCK)
// With fewer frames than this left, there is only just time to fade out.
#define RESERVE (SINC_TAPS + FADE_FRAMES + 2 * MIX_BLOCK + 8)
#define MARGIN 64 // frames, for the error of the loop

// A critically damped proportional-integral loop. It settles in about 20 seconds, and so the
// jitter of the time stamps hardly moves the pitch.
#define LOOP_RADIANS_PER_SECOND 0.3
#define ERROR_SMOOTHING_SECONDS 0.5
// 2.6 cents. It covers clocks 1,000 ppm apart with the loop's overshoot, and is also the pitch at
// which a lost cycle is made up.
#define CORRECTION_MAX 0.0015

struct route_ring {
	unsigned rate;

	// From the writer.
	_Atomic uint64_t written;
	_Atomic int64_t origin_ns; // when frame 0 was due, had the writer never drifted or paused
	atomic_uint period;

	// From the reader.
	_Atomic float drift_ppm;
	_Atomic uint64_t dropouts;

	// The reader's own.
	uint64_t frame;
	uint32_t fraction;
	bool playing; // false while it fades out, too
	bool sounding;
	float level;
	double error_seconds, drift;

	float planes[SPEAKER_COUNT][CAPACITY + MIRRORED];
};

struct route_ring *route_ring_create(unsigned rate, unsigned period) {
	struct route_ring *ring = prefault_calloc(1, sizeof(*ring));
	if (ring) {
		sinc_prepare();
		ring->rate = rate;
		ring->period = period;
		ring->written = CAPACITY; // so that the reader can start before the first frame
	}
	return ring;
}

void route_ring_write(struct route_ring *ring, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	// Orders the reads of the ring's last lap before these writes.
	(void)atomic_load_explicit(&ring->drift_ppm, memory_order_acquire);
	uint64_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);
	size_t index = written % CAPACITY;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		plane_copy(&ring->planes[speaker][index], planes[speaker]);
		if (index < (size_t)MIRRORED) {
			plane_copy(&ring->planes[speaker][CAPACITY + index], planes[speaker]);
		}
	}
	atomic_store_explicit(&ring->written, written + MIX_BLOCK, memory_order_release);
}

void route_ring_end_cycle(struct route_ring *ring, int64_t cycle_ns, unsigned spare_frames,
			  unsigned period) {
	double seconds = (double)(ring->written - spare_frames) / ring->rate;
	ring->origin_ns = cycle_ns - (int64_t)(seconds * NS_PER_SECOND);
	if (period) {
		ring->period = period;
	}
}

// Where the reader should be. It goes by the time and not by the count of frames written, which
// moves in steps. The writer's next period may come at the very end of its cycle.
static double wanted_frame(const struct route_ring *ring, const struct driver_request *request) {
	double due = (double)(request->cycle_ns - ring->origin_ns) / NS_PER_SECOND * ring->rate;
	return due - (2 * ring->period + request->period + RESERVE + MARGIN);
}

static bool holds(uint64_t written, double frame, unsigned count) {
	return frame + count + RESERVE <= (double)written &&
	       (double)written - frame <= CAPACITY / 2.0;
}

static void stop(struct route_ring *ring) {
	ring->dropouts += ring->playing && ring->sounding;
	ring->playing = false;
}

static double limit(double correction) {
	return fmin(fmax(correction, -CORRECTION_MAX), CORRECTION_MAX);
}

// Gives the frames to read for each one played. `error` is how many the reader is behind.
static double follow(struct route_ring *ring, double error, unsigned frames) {
	const double speed = LOOP_RADIANS_PER_SECOND;
	double seconds = (double)frames / ring->rate;
	ring->error_seconds += (error / ring->rate - ring->error_seconds) * seconds /
			       (seconds + ERROR_SMOOTHING_SECONDS);
	double correction = ring->drift + 2 * speed * ring->error_seconds;
	if (correction == limit(correction)) {
		ring->drift += speed * speed * ring->error_seconds * seconds;
	}
	return 1 + limit(correction);
}

static void read_block(struct route_ring *ring, const struct driver_request *request,
		       unsigned first, uint64_t step) {
	unsigned count = MIN(MIX_BLOCK, request->frames - first);
	float slope = (ring->playing ? 1.0F : -1.0F) / FADE_FRAMES;
	ring->sounding = false;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (!request->planes[speaker]) {
			continue;
		}
		alignas(64) plane block = {0};
		kernels_current()->sinc(block, count,
					&ring->planes[speaker][ring->frame % CAPACITY],
					ring->fraction, step, sinc_band(0));
		ring->sounding |= plane_exceeds(block, 0);
		for (unsigned i = 0; i < count; i++) {
			float level = ring->level + slope * (float)(i + 1);
			request->planes[speaker][first + i] = block[i] * MAX(MIN(level, 1), 0);
		}
	}
	ring->level = fmaxf(fminf(ring->level + slope * (float)count, 1), 0);
	uint64_t moved = ring->fraction + count * step;
	ring->frame += moved >> FRACTION_BITS;
	ring->fraction = (uint32_t)moved;
}

void route_ring_read(struct route_ring *ring, const struct driver_request *request) {
	double wanted = wanted_frame(ring, request);
	uint64_t written = atomic_load_explicit(&ring->written, memory_order_acquire);
	if (request->restarted || ring->level == 0 || written - ring->frame > CAPACITY / 2) {
		ring->level = 0;
		ring->playing = holds(written, wanted, request->frames);
		if (!ring->playing) {
			return;
		}
		ring->frame = (uint64_t)wanted;
		ring->error_seconds = ring->fraction = 0;
	}
	double error = wanted - ((double)ring->frame + (double)ring->fraction / WHOLE_STEP);
	// The loop makes up for a lost cycle or two. More would take it too long.
	if (fabs(error) > 2 * MAX(ring->period, request->period) + RESERVE) {
		stop(ring);
	}
	double ratio = ring->playing ? follow(ring, error, request->frames) : 1;

	uint64_t mode = denormals_flush();
	for (unsigned first = 0; first < request->frames && (ring->playing || ring->level > 0);
	     first += MIX_BLOCK) {
		if (written - ring->frame < RESERVE) {
			stop(ring);
		}
		read_block(ring, request, first, (uint64_t)(ratio * WHOLE_STEP));
	}
	if (request->fade_out) {
		request_fade(request, 1, 0);
	}
	float_mode_set(mode);
	atomic_store_explicit(&ring->drift_ppm, (float)(-1e6 * ring->drift), memory_order_release);
}

struct route_ring_status route_ring_status(const struct route_ring *ring) {
	return (struct route_ring_status){ring->drift_ppm, ring->dropouts};
}
