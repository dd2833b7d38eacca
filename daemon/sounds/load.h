// Turns files into samples that the mixer can play. For worker threads.
#ifndef FFSND_LOAD_H
#define FFSND_LOAD_H

#include "base/budget.h"
#include "mixer/sample.h"

// What every load needs to know of the daemon.
struct load_context {
	unsigned output_rate;
	struct budget *budget;
};

struct load_request {
	const char *path; // NULL with `bytes`
	const uint8_t *bytes;
	size_t size;
	const struct pcm_layout *raw; // NULL unless headerless
	struct loop_request loop;
};

struct sample *load_sample(const struct load_context *context, const struct load_request *request,
			   struct fault *fault);

#endif
