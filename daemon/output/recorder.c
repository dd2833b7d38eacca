#include "output/recorder.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "base/prefault.h"
#include "mixer/spatial/fold.h"
#include "mixer/state/mailbox.h"
#include "mixer/values/planes.h"
#include "mixer/values/ramp.h"
#include "output/flac_sink.h"
#include "output/wav_sink.h"

#define QUEUE_BLOCKS 4096 // over five seconds at 48 kHz
#define WRITE_EVERY_MS 20

struct block {
	uint64_t frame;
	plane planes[SPEAKER_COUNT];
};

struct recorder {
	speaker_set speakers;
	struct wav_sink *wav; // or
	struct flac_sink *flac;

	struct spsc_queue queue; // has no items on a manual clock
	pthread_t thread;
	atomic_bool is_closing;

	uint64_t first_frame;
	_Atomic uint64_t end_frame, lost_frames;
	uint64_t written_until; // the writer's own
	char path[];
};

static void write_silence_until(struct recorder *recorder, uint64_t frame) {
	if (frame <= recorder->written_until) {
		return;
	}
	if (recorder->wav) {
		wav_sink_pass(recorder->wav, frame - recorder->written_until);
	} else {
		flac_sink_pass(recorder->flac, frame - recorder->written_until);
	}
	recorder->written_until = frame;
}

static void write_block(struct recorder *recorder, struct block *block) {
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (recorder->speakers & SPEAKER_BIT(speaker) ||
		    !plane_exceeds(block->planes[speaker], 0)) {
			continue;
		}
		float gains[SPEAKER_COUNT];
		fold_gains(speaker, recorder->speakers, gains);
		for_each_bit(onto, recorder->speakers) {
			plane_add(block->planes[onto], block->planes[speaker], gains[onto]);
		}
	}
	write_silence_until(recorder, block->frame);
	if (recorder->wav) {
		wav_sink_write(recorder->wav, (const plane *)block->planes);
	} else {
		flac_sink_write(recorder->flac, (const plane *)block->planes);
	}
	recorder->written_until += MIX_BLOCK;
}

static void *run_writer(void *context) {
	struct recorder *recorder = context;
	pthread_setname_np(pthread_self(), "ffsnd-record");
	for (bool is_last = false; !is_last;) {
		uv_sleep(WRITE_EVERY_MS);
		is_last = recorder->is_closing;
		for (struct block block; spsc_queue_take(&recorder->queue, &block);) {
			write_block(recorder, &block);
		}
	}
	return NULL;
}

static bool start_writer(struct recorder *recorder, struct fault *fault) {
	void *items = prefault_calloc(QUEUE_BLOCKS, sizeof(struct block));
	recorder->queue = (struct spsc_queue){items, sizeof(struct block), QUEUE_BLOCKS};
	if (items && pthread_create(&recorder->thread, NULL, run_writer, recorder) == 0) {
		return true;
	}
	free(items);
	recorder->queue.items = NULL;
	return fault_no_memory(fault);
}

static bool open_file(struct recorder *recorder, const struct recorder_config *config,
		      struct fault *fault) {
	const char *ending = strrchr(config->path, '.');
	struct output_config file = {
		.path = config->path, .rate = config->rate, .speakers = config->speakers};
	if (ending && strcasecmp(ending, ".wav") == 0) {
		recorder->wav = wav_sink_open(&file, fault);
	} else if (ending && strcasecmp(ending, ".flac") == 0) {
		recorder->flac = flac_sink_open(&file, fault);
	} else {
		fault_set(fault, FAULT_BAD_ARGUMENT,
			  "path: expected a name that ends in .wav or .flac, got %s", config->path);
	}
	return recorder->wav || recorder->flac;
}

struct recorder *recorder_open(const struct recorder_config *config, struct fault *fault) {
	size_t path_size = strlen(config->path) + 1;
	struct recorder *recorder = prefault_calloc(1, sizeof(*recorder) + path_size);
	if (!recorder) {
		fault_no_memory(fault);
		return NULL;
	}
	memcpy(recorder->path, config->path, path_size);
	recorder->speakers = config->speakers;
	if (!open_file(recorder, config, fault)) {
		free(recorder);
		return NULL;
	}
	if (!config->manual_clock && !start_writer(recorder, fault)) {
		recorder_close(recorder, &(struct fault){0});
		return NULL;
	}
	return recorder;
}

bool recorder_close(struct recorder *recorder, struct fault *fault) {
	if (recorder->queue.items) {
		recorder->is_closing = true;
		pthread_join(recorder->thread, NULL);
		free(recorder->queue.items);
	}
	write_silence_until(recorder, recorder->end_frame);
	bool complete = recorder->wav
				? wav_sink_close(recorder->wav, recorder_frames(recorder), fault)
				: flac_sink_close(recorder->flac, fault);
	free(recorder);
	return complete;
}

void recorder_begin(struct recorder *recorder, uint64_t frame) {
	recorder->end_frame = recorder->written_until = recorder->first_frame = grid_floor(frame);
}

void recorder_end(struct recorder *recorder, uint64_t frame) {
	recorder->end_frame = later(recorder->end_frame, frame);
}

void recorder_put(struct recorder *recorder, uint64_t frame,
		  const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	if (frame < recorder->first_frame) {
		return;
	}
	struct block block = {frame};
	memcpy(block.planes, planes, sizeof(block.planes));
	if (!recorder->queue.items) {
		write_block(recorder, &block);
	} else if (!spsc_queue_put(&recorder->queue, &block)) {
		recorder->lost_frames += MIX_BLOCK;
	}
	recorder->end_frame = frame + MIX_BLOCK;
}

const char *recorder_path(const struct recorder *recorder) {
	return recorder->path;
}

uint64_t recorder_frames(const struct recorder *recorder) {
	return recorder->end_frame - recorder->first_frame;
}

uint64_t recorder_lost_frames(const struct recorder *recorder) {
	return recorder->lost_frames;
}

bool recorder_check(const struct recorder *recorder, struct fault *fault) {
	return recorder->wav ? wav_sink_check(recorder->wav, fault)
			     : flac_sink_check(recorder->flac, fault);
}
