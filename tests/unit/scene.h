// A seeded script of valid mixer commands that uses every feature, and all that they point to.
#ifndef FFSND_TESTS_SCENE_H
#define FFSND_TESTS_SCENE_H

#include "mixer/mixer.h"
#include "protocol/shared.h"
#include "random.h"
#include "scene_pages.h"

#define SCENE_RATE 48000
#define SCENE_STEPS 1500
#define SCENE_CLIENTS 3 // the first is the operator
#define SCENE_SAMPLES 10
#define SCENE_STREAMS 2
#define SCENE_PAGED 2 // a rewritable sound and a queue
#define SCENE_LOADING 4
// At the end, a private client waits this long for its own reverbs to fade out.
#define SCENE_REVERB_OFF_FRAMES (SCENE_RATE * 80 / 1000)

struct scene_step {
	uint64_t frame;              // on which it is submitted
	struct mix_command *command; // its tag is the index of the step
};

// What is slow to make, and never changes.
struct assets {
	struct sample *samples[SCENE_SAMPLES];
	struct hrtf *hrtf;
	struct curves curves;
	sem_t wake;
};

struct scene {
	struct assets *assets;
	uint64_t random;
	struct mixer_config config;
	struct mix_client *clients[SCENE_CLIENTS];
	struct frame_ring *streams[SCENE_STREAMS];
	uint64_t published[SCENE_STREAMS];
	struct scene_pages paged[SCENE_PAGED];
	struct mix_instances instances;
	struct shared_receipt receipt;
	struct shared_table *table; // of every client
	uint64_t last_music_tag;
	struct mix_command *loading[SCENE_LOADING]; // starts that have yet to be supplied
	bool stalls;                                // some music never gets its later frames
	uint64_t frames;                            // by when every client has left
	struct scene_step steps[SCENE_STEPS + SCENE_CLIENTS];
};

struct assets *assets_create(void);
void assets_destroy(struct assets *assets);

struct scene *scene_create(struct assets *assets, uint64_t seed, bool stalls);
// Frees what a command has come back with: a track, a snapshot or a client that has left.
void scene_free_command(struct mix_command *command);
// Every command must have come back.
void scene_destroy(struct scene *scene);

#endif
