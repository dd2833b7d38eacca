// Turns files into samples that the mixer can play. For worker threads.
#ifndef FFSND_LOAD_H
#define FFSND_LOAD_H

#include "base/budget.h"
#include "formats/audio/decoder.h"
#include "mixer/playback/sample.h"

#define SOUND_SECONDS_MAX 300

// What every load needs to know of the daemon.
struct load_context {
	unsigned output_rate;
	struct budget *budget;
};

struct load_request {
	const char *path;     // NULL with `bytes`
	const uint8_t *bytes; // which the sample may go on reading
	size_t size;
	const struct pcm_layout *raw; // NULL unless headerless
	struct loop_request loop;
	bool loops; // as a whole, if it has no loop points
};

// On success its sample_size() and markers_size() stay reserved, for whoever destroys it to
// release. Messages name the file.
struct sample *load_sample(const struct load_context *context, const struct load_request *request,
			   struct fault *fault);
// The same, of a decoder that has not been read yet. `shape` is its own, with the loop wanted.
struct sample *load_decoded(const struct load_context *context, struct decoder *decoder,
			    const struct audio_shape *shape, struct fault *fault);

#endif
