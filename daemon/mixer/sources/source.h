// A sound that is playing, from its start to the end of its last fade: a voice or a piece of music.
#ifndef FFSND_SOURCE_H
#define FFSND_SOURCE_H

#include <stdalign.h>

#include "mixer/effects/occlusion_filter.h"
#include "mixer/mixer.h"
#include "mixer/playback/playhead.h"
#include "mixer/playback/prefetch.h"
#include "mixer/playback/splice.h"
#include "mixer/spatial/binaural.h"
#include "mixer/spatial/panner.h"
#include "mixer/values/controls.h"
#include "mixer/values/gain_ramp.h"

// One sample, stream or stem.
struct source_input {
	alignas(CACHE_LINE) struct playhead head;
	struct channel_map map;
	struct gain_ramp gain_ramps[CHANNELS_MAX];
	struct splice splice; // for a feed
};

struct smoothed {
	float now, goal;
};

enum source_state {
	SOURCE_AWAKE,
	SOURCE_RESTING, // paused, and faded out
	SOURCE_OVER,    // mixed to its end, which is on the agenda
};

// A voice's filters, which most never touch.
struct voice_filters {
	struct smoothed direct_loss, send_loss;
	struct occlusion_filter direct, send;
	float direction[3], spread;
	struct binaural *binaural; // large, so resident only once there is an HRTF
};

struct source {
	// What every block of a plain voice needs fills the first line of the cache.
	alignas(CACHE_LINE) struct list link;
	struct mix_client *client;
	struct source_input *inputs;
	uint64_t next_update; // the block on which it works out its gains again
	uint64_t silent_at;   // where a stop or a pause will have faded it out, or MIX_NEVER
	struct smoothed pitch;
	float block_pitch;
	uint8_t state;       // enum source_state
	uint8_t ramp_blocks; // until the gains reach their goals
	bool gains_moved;    // the gains moved in the last block
	bool fast_path;      // one channel of a sample, under way and with no filter

	struct music_source *music; // NULL for a voice
	unsigned input_count;
	bool is_new; // nothing of it has been mixed
	bool is_occluded, binaural, is_stream;
	bool paused, stopping, starved;
	bool causes_ducking; // it counts for ducking
	bool equal_power;
	int slot; // its slot or channel; MIX_ANY once it has given that up
	enum bus bus;
	enum curve curve;
	plane_set cut_sends;
	struct ramp fade;
	// Comes back when it is silent: its start, or the seek that took its place.
	struct mix_command *command;
	enum mix_ending ending;
	uint64_t born, rank; // its place in the mixer's list
	// For the position inside a block: where the first playhead was on a frame of the clock.
	uint64_t marked_at;
	double mark;
	struct voice_filters *filters;
	struct source_pool *pool;
	struct controls controls;
};

// Sources made ahead, with some to spare for those that fade after giving up their seats.
struct source_pool {
	unsigned count;
	struct list spares;
	struct source *sources;
	struct source_input *inputs;
	struct voice_filters *filters;
	struct binaural *binaurals;
	struct music_source *music_sources;
};

#define source_of(pointer) CONTAINER_OF(pointer, struct source, link)

bool source_pool_init(struct source_pool *pool, unsigned count, bool for_music);
void source_pool_release(struct source_pool *pool);

// Never fails: with no spare left, the oldest source that is only fading is cut short.
// The caller adds strands and controls, and then calls source_begin().
struct source *source_take(struct mixer *mixer, struct source_pool *pool,
			   struct mix_command *start);
struct source_input *source_add_input(struct source *source, const struct channel_map *map);
// `at_top`: its first frames are not smoothed, however late they come.
void source_add_ring(const struct mixer *mixer, struct source *source, struct frame_ring *ring,
		     bool at_top);
// Fades in over that many frames, if any.
void source_begin(struct mixer *mixer, struct source *source, uint64_t fade_frames);
void source_set(struct mixer *mixer, struct source *source, const struct voice_params *changes,
		uint64_t ramp_frames);
// After anything that may have paused or resumed it.
void source_review(struct mixer *mixer, struct source *source);

// It keeps its seat through a fade that was asked for, but not through the short smoothing.
// The source may be gone when these return.
void source_stop(struct mixer *mixer, struct source *source, uint64_t fade_frames,
		 enum mix_ending ending);
// The mirror image of an equal-power fade-in that starts on this frame.
void source_cross_out(struct mixer *mixer, struct source *source, uint64_t fade_frames);
void source_free_slot(struct mixer *mixer, struct source *source);

// For a source that has been mixed: up to a frame where it ends, or up to `silent_at`.
void source_end_at(struct mixer *mixer, struct source *source, uint64_t frame);
void source_fall_silent(struct mixer *mixer, struct source *source);
// Gives back its command, and makes it a spare.
void source_retire(struct mixer *mixer, struct source *source);

static inline float source_fade_at(const struct source *source, uint64_t frame) {
	float part = ramp_at(&source->fade, frame);
	return source->equal_power ? quarter_sine(part) : part;
}

// The frame of its file or first feed that goes with the clock's.
double source_position(const struct mixer *mixer, const struct source *source);

#endif
