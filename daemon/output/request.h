// What a stream asks for in one cycle of its device.
#ifndef FFSND_OUTPUT_REQUEST_H
#define FFSND_OUTPUT_REQUEST_H

#include "mixer/values/params.h"

struct driver_request {
	float *planes[SPEAKER_COUNT]; // NULL where the device has no such speaker; silent at first
	unsigned frames;
	unsigned period;       // the usual `frames`, which vary while PipeWire resamples
	int64_t cycle_ns;      // when the graph's cycle began
	uint64_t delay_frames; // from then until the first of these frames is heard
	bool restarted;        // the stream has paused since its last request
	bool fade_out;
};

static inline void request_fade(const struct driver_request *request, float from, float to) {
	float step = (to - from) / (float)request->frames;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		float *plane = request->planes[speaker];
		for (unsigned frame = 0; plane && frame < request->frames; frame++) {
			plane[frame] *= from + step * (float)(frame + 1);
		}
	}
}

#endif
