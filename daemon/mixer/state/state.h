// The mixer's state, for the files behind mixer.h.
//
// A block is mixed as soon as the clock moves into it, since changes wait for the next one. A sound
// that starts inside it is added when the clock leaves its first frame, and the block goes on to
// the master section when the clock reaches its end.
#ifndef FFSND_STATE_H
#define FFSND_STATE_H

#include <string.h>

#include "mixer/master/master.h"
#include "mixer/spatial/panner.h"
#include "mixer/spatial/space.h"
#include "mixer/state/buses.h"
#include "mixer/state/command_heap.h"
#include "mixer/state/config.h"
#include "mixer/state/meters.h"
#include "mixer/state/mix_block.h"
#include "mixer/state/outbox.h"
#include "mixer/state/partition.h"
#include "protocol/shared.h"

#define CLIENT_VOICE_BUCKETS 1024

#define EARLY_CONTROLS 128
#define PREFETCH_ABOVE 48 // sounds; with more, their state is fetched ahead

// Finds a voice that plays without reading its start, which has long left the cache.
struct shortcut {
	uint64_t voice;
	struct source *source;
};

struct mix_client {
	uint64_t changed_at; // the latest block on which all its sounds must look at their gains
	struct listener listener;
	struct buses buses;
	struct curves curves;
	struct ramp effect_master;
	struct ramp volumes[BUS_COUNT]; // the operator's, for this client alone
	struct culled_voices culled;

	// The work that its commands have cost in the block `work_block`, and those that are due
	// but over that block's budget. See schedule.h.
	unsigned work;
	uint64_t work_block;
	struct list backlog, backlog_link;

	uint64_t marker_window; // see voice_markers.c
	unsigned markers_told;

	bool is_operator;
	struct shared_table *table;      // or NULL
	struct move_ring *moves;         // or NULL
	uint32_t moves_tail, moves_head; // those between are taken, and not yet applied
	uint64_t moves_order;            // how many commands had been submitted by then
	struct mix_partition *partition; // of a private client, else NULL
	struct list link;                // in the mixer's, from its first command on
	unsigned command_count, source_count;
	uint64_t starts_submitted;
	struct mix_command *leave;
	struct list starts, changes, drains;      // that wait, by `client_link`
	struct list slot_starts, music_starts;    // some of `starts` again, by `kind_link`
	struct list voices[CLIENT_VOICE_BUCKETS]; // starts that wait or play, by `voice_link`
	struct shortcut shortcuts[CLIENT_VOICE_BUCKETS];
};

struct mixer {
	struct mix_block mix;
	struct mixer_config config;
	unsigned smoothing;                 // frames, in whole blocks
	unsigned awake_count, culled_count; // of the sources
	uint64_t clock;
	uint64_t horizon; // the first block that is not mixed yet, where changes begin
	uint64_t sounded_until;

	struct panner send_panner, headphone_panner;
	bool routes_are_changing;
	unsigned resident; // the control thread's own; see residency.h
	struct ramp volumes[BUS_COUNT];
	struct motion volume_motion;
	mix_tap *tap;
	void *tap_context;

	struct meters meters;
	struct output_meter output_meters[MIX_OUTPUTS];

	struct list sources; // oldest first
	struct list awake;   // those of them that are mixed, in the same order
	struct copy_cache *copies;
	struct mix_partition *shared;
	struct list partitions; // the shared one, and then the others, oldest first
	uint64_t voice_serial;
	struct list music_sources; // the sources that play music
	struct list midi_streams;  // of their stems

	struct command_heap scheduled;
	uint64_t submitted;
	struct list clients;
	struct list backlogged; // the clients that have a backlog
	bool has_moves_left;
	struct mix_client *nobody;
	// For starts that are given ramps while they wait.
	struct controls *early_store, *early_spares[EARLY_CONTROLS];
	unsigned early_spare_count, drain_count, follower_count;
	uint64_t underruns, late, stolen, dropped;

	struct list changed_sources, receipts; // that the status tables have yet to show
	struct outbox outbox;
	struct mailbox inbox;
	_Atomic uint64_t published_clock;
};

static inline struct mix_client *client_of(const struct mixer *mixer,
					   const struct mix_command *command) {
	return command->client ? command->client : mixer->nobody;
}

static inline struct mix_partition *partition_of(const struct mixer *mixer,
						 const struct mix_client *client) {
	return client && client->partition ? client->partition : mixer->shared;
}

static inline void mixer_add_partition(struct mixer *mixer, struct mix_partition *partition) {
	list_append(&mixer->partitions, &partition->link);
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		struct partition_output *own = &partition->outputs[output];
		mix_block_add_target(&mixer->mix, output, &own->target, &own->reverbs);
		master_add_reverbs(mixer->mix.outputs[output].master, &own->reverbs);
	}
}

static inline void mixer_remove_partition(struct mix_partition *partition) {
	list_remove(&partition->link);
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		list_remove(&partition->outputs[output].target.link);
		list_remove(&partition->outputs[output].reverbs.link);
	}
}

static inline const struct mix_output *source_output(const struct mixer *mixer,
						     const struct source *source) {
	return &mixer->mix.outputs[source->client->buses.routing.outputs[source->bus]];
}

// Two ears' signals summed into one speaker would be comb-filtered.
static inline bool source_has_headphones(const struct mixer *mixer, const struct source *source) {
	return source->partition->hrtf && !source_output(mixer, source)->is_mono;
}

static inline bool client_reaches(const struct mix_client *client, const struct mix_client *owner) {
	return client == owner || client->is_operator;
}

static inline struct list *client_voices(struct mix_client *client, uint64_t voice) {
	return &client->voices[(voice * UINT64_C(0x9e3779b97f4a7c15) >> 40) % CLIENT_VOICE_BUCKETS];
}

static inline struct shortcut *client_shortcut(struct mix_client *client, uint64_t voice) {
	return &client->shortcuts[voice % CLIENT_VOICE_BUCKETS];
}

static inline bool music_channels_are_cued(const struct mixer *mixer) {
	list_for_each(link, &mixer->partitions) {
		const struct music_channel *channels = partition_in_list(link)->channels;
		if (channels[0].cued || channels[1].cued) {
			return true;
		}
	}
	return false;
}

static inline struct submix *source_target(const struct source *source) {
	return partition_target(source->partition, &source->client->buses, source->bus);
}

// True when nothing plays and every tail has ended. Paused and loading sources are quiet.
static inline bool mixer_is_quiet(const struct mixer *mixer) {
	return !mixer->awake_count && !mixer->culled_count && mix_block_is_idle(&mixer->mix) &&
	       mix_block_masters_are_quiet(&mixer->mix) && !mixer->routes_are_changing;
}

static inline struct change mixer_change(const struct mixer *mixer, uint64_t frames) {
	return (struct change){mixer->horizon, frames, mixer->smoothing};
}

#endif
