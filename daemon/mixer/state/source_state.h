// The state of a source: a voice or a track, from its start to the end of its last fade.
#ifndef FFSND_STATE_SOURCE_STATE_H
#define FFSND_STATE_SOURCE_STATE_H

#include <stdalign.h>

#include "mixer/effects/filter.h"
#include "mixer/effects/occlusion_filter.h"
#include "mixer/playback/playhead.h"
#include "mixer/playback/prefetch.h"
#include "mixer/playback/splice.h"
#include "mixer/spatial/binaural.h"
#include "mixer/spatial/panner.h"
#include "mixer/state/meters.h"
#include "mixer/state/report.h"
#include "mixer/values/controls.h"
#include "mixer/values/gain_ramp.h"

// One sample, stream or stem.
struct source_input {
	alignas(CACHE_LINE) struct playhead head;
	struct channel_map map;
	struct gain_ramp gain_ramps[CHANNELS_MAX];
	struct splice splice; // for a ring or a queue
	struct filter filter;
};

struct smoothed {
	float now, goal;
};

enum source_state {
	SOURCE_LOADING, // it has no inputs yet
	SOURCE_AWAKE,
	SOURCE_CULLED,  // it runs on, but cannot be heard; see sources/culling.h
	SOURCE_RESTING, // paused, and faded out
	SOURCE_OVER,    // mixed to its end, which the clock has yet to reach
};

// A seek crossfades from where the voice was. One that comes meanwhile waits its turn to be heard.
struct seek_fade {
	unsigned left;           // frames
	struct playhead from[2]; // the older first
};

// A voice's filters, which most never touch.
struct voice_filters {
	struct smoothed direct_loss, send_loss;
	struct occlusion_filter direct, send;
	float direction[3], spread;
	struct binaural *binaural;
	struct seek_fade seek;
};

struct source {
	// What every block of a plain voice needs fills the first line of the cache.
	alignas(CACHE_LINE) struct list mix_link; // in the mixer's `awake`, or where it is culled
	struct mix_client *client;
	struct source_input *inputs;
	uint64_t next_update; // the block on which it works out its gains again
	uint64_t silent_at;   // where a stop or a pause will have faded it out, or MIX_NEVER
	struct smoothed pitch;
	float block_pitch;
	uint8_t state;       // enum source_state
	uint8_t ramp_blocks; // until the gains reach their goals
	bool gains_moved;    // the gains moved in the last block
	bool fast_path;      // one channel of a sample, under way and with no filter but the HRTF

	struct music_source *music; // NULL for a voice
	struct mix_partition *partition;
	unsigned input_count;
	bool is_new; // nothing of it has been mixed
	bool is_occluded, binaural, is_stream;
	bool paused, stopping, starved;
	bool is_filtered;    // by `lowpass_hz` or `highpass_hz`
	bool causes_ducking; // it counts for ducking
	bool equal_power, has_markers;
	uint8_t seeks; // playheads in use in `filters->seek`
	int slot;      // its slot, its channel or MIX_VIRTUAL; MIX_ANY once it has given that up
	enum bus bus;
	enum curve curve;
	struct deviation deviation;
	plane_set cut_sends;
	enum mix_ending ending; // for its `command`
	uint32_t origin_loops;  // the loops done at `origin`
	struct ramp fade;
	struct ramp audible; // 1 while it plays and 0 while it is paused
	// Comes back when it is silent: its start, or the seek that took its place.
	struct mix_command *command;
	uint64_t born, rank; // its place in the mixer's list
	// For the position inside a block: where the first playhead was on a frame of the clock.
	uint64_t marked_at;
	double mark;
	struct voice_filters *filters;
	struct held_peak peak; // of a private voice, while the meters are on
	struct source_pool *pool;
	struct controls controls; // source_take() clears what comes before this, and nothing after

	struct list link;         // in the mixer's `sources`
	struct list virtual_link; // in its partition's, while it is virtual
	uint64_t serial;          // of a voice; lower is older
	uint64_t culled_until;    // the frame that its playhead stands for, while it is culled

	// See sources/publish.h.
	struct list changed_link;
	uint64_t since; // the frame of its last start, seek or resume
	double origin;  // its position then
};

#define source_of(pointer) CONTAINER_OF(pointer, struct source, link)
#define awake_source_of(pointer) CONTAINER_OF(pointer, struct source, mix_link)
#define virtual_voice_of(pointer) CONTAINER_OF(pointer, struct source, virtual_link)

#define CULLED_RANGES 32
#define CULLED_RANGE_LOWEST (-8)

// Points that stay silent until their listener has moved by a power of two.
struct culled_range {
	struct list voices;
	double moved; // since they were last looked at
};

// A client's culled voices, by what they are silent for.
struct culled_voices {
	struct list muted, on_muted_buses;
	struct culled_range ranges[CULLED_RANGES];
};

// Ties a frame of the first stem's ring to a position in the music.
struct anchor {
	double frame, position_ms;
	unsigned loops, passes_left;
	bool done;
};

// What a source needs to play a track.
struct music_source {
	struct list link; // in the mixer's
	struct source *source;
	struct track_buffer *track; // NULL while the source is loading
	unsigned channel, rate;
	uint32_t id;                       // 0 once a later track has taken it
	struct anchor anchor, last_anchor; // cues are read up to a block ahead of the clock
	uint64_t next_position_at;
	float gain;        // the goal of all its gains together, for a MIDI port
	bool loop_changed; // since the track was opened
	bool loop_unsent;
};

struct music_channel {
	struct source *source;
	struct mix_command *cued; // the start that waits for a beat, a bar or an end
	// While the last track here has played to its end: whose it was, and how it ended.
	struct mix_client *done_for;
	struct music_report last;
};

#define music_source_of(pointer) CONTAINER_OF(pointer, struct music_source, link)

#endif
