// One device's part of the mixer: how sounds are placed on its speakers, and its master section.
#ifndef FFSND_MIX_OUTPUT_H
#define FFSND_MIX_OUTPUT_H

#include "mixer/master/master.h"
#include "mixer/spatial/panner.h"

struct mix_output {
	struct master_input master_input;
	struct panner panner;
	const struct hrtf *hrtf; // the last one given, which sounds may still be leaving
	bool uses_hrtf, upmix, is_mono;
	struct master *master;
};

#endif
