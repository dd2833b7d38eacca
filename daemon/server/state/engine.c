#include "server/state/engine.h"

#include <stdlib.h>

void partition_release(struct partition *partition) {
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		free(partition->finished_music[channel].path);
	}
}

uint64_t engine_unheard_frames(const struct engine *engine) {
	if (engine->output_kind != OUTPUT_PIPEWIRE || !engine->out.output) {
		return 0;
	}
	struct output_clock clock = output_clock(engine->out.output);
	double until_heard =
		(double)(int64_t)(clock.monotonic_ns - uv_hrtime()) * engine->rate / 1e9;
	double ahead =
		(double)(int64_t)(mixer_frame(engine->out.mixer) - clock.frame) + until_heard;
	return ahead > 0 ? (uint64_t)ahead : 0;
}
