#include "mixer/sources/source.h"

#include "mixer/sources/awake_list.h"
#include "mixer/sources/culling.h"
#include "mixer/sources/midi_source.h"
#include "mixer/sources/music_source.h"
#include "mixer/sources/publish.h"
#include "mixer/state/schedule.h"

static void make_spare(struct mixer *mixer, struct source_pool *pool) {
	list_for_each(link, &mixer->sources) {
		struct source *source = source_of(link);
		if (source->pool == pool && source->slot == MIX_ANY) {
			source_retire(mixer, source);
			return;
		}
	}
}

// Float sums depend on their order. Of the sounds that start on one frame, music goes first, by
// channel, and then voices in the order of their starts.
static void enlist(struct mixer *mixer, struct source *source, const struct mix_command *start) {
	source->born = mixer->clock;
	source->rank = start->op == MIX_MUSIC_PLAY ? start->music_play.channel
						   : MIX_MUSIC_CHANNELS + start->order;
	struct list *next = &mixer->sources;
	while (next->previous != &mixer->sources &&
	       source_of(next->previous)->born == source->born &&
	       source_of(next->previous)->rank > source->rank) {
		next = next->previous;
	}
	list_append(next, &source->link);
}

struct source *source_take(struct mixer *mixer, struct mix_command *start) {
	struct mix_partition *partition = partition_of(mixer, start->client);
	struct source_pool *pool =
		start->op == MIX_MUSIC_PLAY ? &partition->music_pool : &partition->voice_pool;
	unsigned limit = pool == &partition->music_pool
				 ? pool->capacity
				 : partition_voice_sources(partition) + partition->virtual_count;
	while (pool->taken >= limit) {
		make_spare(mixer, pool);
	}
	struct source *source = source_pool_take(pool);
	struct source blank = {
		.client = client_of(mixer, start),
		.inputs = source->inputs,
		.music = source->music,
		.partition = partition,
		.silent_at = MIX_NEVER,
		.state = SOURCE_LOADING,
		.is_new = true,
		.paused = true,
		.slot = MIX_ANY,
		.command = start,

		.marked_at = MIX_NEVER,
		.fade = {mixer->clock, mixer->clock + start->ramp_frames, 0, 1},
		.filters = source->filters,
		.pool = pool,
	};
	memcpy(source, &blank, offsetof(struct source, controls));
	schedule_copy_controls(start, &source->controls);
	list_init(&source->changed_link);
	enlist(mixer, source, start);
	source->client->source_count++;
	start->source = source;
	return source;
}

static void set_causes_ducking(struct mixer *mixer, struct source *source, bool causes_ducking) {
	if (causes_ducking == source->causes_ducking) {
		return;
	}
	source->causes_ducking = causes_ducking;
	struct change change = mixer_change(mixer, 0);
	if (buses_count_playing(&source->client->buses, source->bus, causes_ducking, &change)) {
		source->client->changed_at = change.start;
	}
}

void source_begin(struct mixer *mixer, struct source *source, bool from_top) {
	struct mix_command *start = source->command;
	if (source->stopping) {
		schedule_cancel_ending(mixer, start);
	} else {
		uint64_t frames =
			start->ramp_frames || from_top ? start->ramp_frames : mixer->smoothing;
		source->fade = frames ? (struct ramp){mixer->clock, mixer->clock + frames, 0, 1}
				      : ramp_steady(1);
	}
	if (source->born != mixer->clock) {
		mixer->late += start->at && start->at == source->born;
		list_remove(&source->link);
		enlist(mixer, source, start);
	}
	source->state = SOURCE_RESTING;
	publish_note_jump(mixer, source);
	source_review(mixer, source, 0);
	if (source->stopping && source->paused) {
		source_retire(mixer, source);
	}
}

static uint64_t stop_frame(const struct source *source) {
	return source->stopping ? grid_ceiling(source->fade.end) : MIX_NEVER;
}

static void resume(struct mixer *mixer, struct source *source) {
	source->silent_at = stop_frame(source);
	if (source->state == SOURCE_RESTING) {
		publish_note_jump(mixer, source);
	}
	// A sound that started paused has kept its fade-in for now.
	if (source->is_new && source->born != mixer->clock && !source->stopping) {
		source->fade.end = mixer->horizon + (source->fade.end - source->fade.start);
		source->fade.start = mixer->horizon;
	}
	source_set_state(mixer, source, SOURCE_AWAKE);
}

void source_review(struct mixer *mixer, struct source *source, uint64_t ramp_frames) {
	bool paused = source->controls.now.paused ||
		      buses_include(source->client->buses.paused, source->bus);
	if (paused == source->paused) {
		return;
	}
	culling_end(mixer, source);
	if (source->state == SOURCE_OVER || source->state == SOURCE_LOADING) {
		return;
	}
	source->partition->may_promote |= source->slot == MIX_VIRTUAL;
	source->paused = paused;
	publish_note_change(mixer, source);
	struct change change = mixer_change(mixer, paused && source->is_new ? 0 : ramp_frames);
	ramp_to(&source->audible, !paused, change.start, change.frames);
	motion_note(&source->controls.levels, &change);
	source->next_update = 0;
	set_causes_ducking(mixer, source, !paused && source->slot != MIX_VIRTUAL);
	if (!paused) {
		resume(mixer, source);
	} else if (source->is_new && !source->stopping) {
		source_set_state(mixer, source, SOURCE_RESTING);
	} else {
		source->silent_at =
			earlier(source->silent_at,
				grid_ceiling(change.start +
					     (change.frames ? change.frames : change.smoothing)));
		if (source->music) {
			midi_source_review(mixer, source);
		}
	}
}

void source_set(struct mixer *mixer, struct source *source, const struct voice_params *changes,
		uint64_t ramp_frames) {
	struct change change = mixer_change(mixer, ramp_frames);
	source->next_update = 0;
	if (controls_jump_to(&source->controls, changes, &change)) {
		if (source->state == SOURCE_CULLED) {
			culling_follow_point(mixer, source);
		}
		return;
	}
	culling_end(mixer, source);
	controls_set(&source->controls, changes, &change);
	source->fast_path &= !(changes->named & VOICE_CUTOFFS);
	if (changes->named & VOICE_LOOP) {
		publish_note_change(mixer, source);
	}
	if (changes->named & VOICE_PAUSED) {
		source_review(mixer, source, ramp_frames);
	}
}

void source_move_to_slot(struct mixer *mixer, struct source *source, int slot) {
	culling_end(mixer, source);
	source->slot = slot;
	publish_note_change(mixer, source);
	struct change change = mixer_change(mixer, 0);
	motion_note(&source->controls.levels, &change);
	source->next_update = 0;
	set_causes_ducking(mixer, source, !source->paused && slot != MIX_VIRTUAL);
}

static void free_voice_slot(struct source *source) {
	struct mix_partition *partition = source->partition;
	if (source->slot == MIX_VIRTUAL) {
		list_remove(&source->virtual_link);
		partition->virtual_count--;
		source->audible = ramp_steady(0);
	} else {
		partition->slots[source->slot].source = NULL;
		partition->may_promote = true;
	}
}

void source_free_slot(struct source *source) {
	if (source->slot == MIX_ANY) {
		return;
	}
	if (source->music) {
		source->partition->channels[source->slot].source = NULL;
	} else {
		free_voice_slot(source);
		list_remove(&source->command->voice_link);
		struct shortcut *shortcut =
			client_shortcut(source->client, source->command->voice_play.voice);
		if (shortcut->source == source) {
			*shortcut = (struct shortcut){0};
		}
	}
	source->slot = MIX_ANY;
}

static void fade_out(struct mixer *mixer, struct source *source, struct ramp fade, bool equal_power,
		     enum mix_ending ending) {
	if (source->state == SOURCE_OVER || grid_ceiling(fade.end) >= stop_frame(source)) {
		return;
	}
	if (!source->stopping) {
		source->ending = ending;
		if (source->music) {
			music_source_note_resume_point(mixer, source);
		}
	}
	source->stopping = true;
	source->fade = fade;
	source->equal_power = equal_power;
	source->silent_at = earlier(source->silent_at, stop_frame(source));
	source->next_update = 0;
	if (source->music) {
		midi_source_review(mixer, source);
	}
	if (source->state == SOURCE_RESTING) {
		source_retire(mixer, source);
	} else if (source->state == SOURCE_LOADING) {
		schedule_ending(mixer, source->command, stop_frame(source));
	}
}

void source_stop(struct mixer *mixer, struct source *source, uint64_t fade_frames,
		 enum mix_ending ending) {
	culling_end(mixer, source);
	uint64_t start = mixer->horizon;
	// A new source takes its first gain from this, and must not skip the rest of its fade-in.
	struct ramp fade = {start, start + (fade_frames ? fade_frames : mixer->smoothing),
			    source_fade_at(source, source->is_new ? mixer->clock : start), 0};
	if (!fade_frames) {
		publish_note_change(mixer, source);
		source_free_slot(source);
		if (source->is_new) {
			source->ending = source->stopping ? source->ending : ending;
			source_retire(mixer, source);
			return;
		}
	}
	fade_out(mixer, source, fade, false, ending);
}

void source_cross_out(struct mixer *mixer, struct source *source, uint64_t fade_frames,
		      enum mix_ending ending) {
	float part = asinf(fminf(source_fade_at(source, mixer->clock), 1)) / (float)M_PI_2;
	uint64_t end = later(mixer->clock + fade_frames, mixer->horizon + MIX_BLOCK);
	fade_out(mixer, source, (struct ramp){mixer->clock, end, part, 0}, true, ending);
}

static void hand_over_hrtf_tail(struct source *source) {
	if (source->binaural) {
		submix_take_hrtf_tail(source_target(source), source->filters->binaural);
		source->binaural = false;
	}
}

void source_end_at(struct mixer *mixer, struct source *source, uint64_t frame) {
	hand_over_hrtf_tail(source);
	source_set_state(mixer, source, SOURCE_OVER);
	schedule_ending(mixer, source->command, frame);
}

void source_fall_silent(struct mixer *mixer, struct source *source) {
	if (source->stopping || source->slot == MIX_ANY) {
		source_end_at(mixer, source, mixer->horizon);
		return;
	}
	hand_over_hrtf_tail(source);
	source_set_state(mixer, source, SOURCE_RESTING);
	source->silent_at = MIX_NEVER;
	source->seeks = 0;
	for (unsigned i = 0; i < source->input_count; i++) {
		splice_reset(&source->inputs[i].splice);
	}
}

void source_retire(struct mixer *mixer, struct source *source) {
	if (source->music) {
		music_source_close(mixer, source);
	}
	hand_over_hrtf_tail(source);
	publish_ending(mixer, source);
	source_free_slot(source);
	set_causes_ducking(mixer, source, false);
	source_set_state(mixer, source, SOURCE_OVER);
	list_remove(&source->link);
	list_remove(&source->changed_link);
	source_pool_put(source);
	outbox_forget(&mixer->outbox, source->command);

	struct mix_client *client = source->client;
	schedule_hand_back(mixer, source->command, source->ending);
	client->source_count--;
	schedule_finish_leave(mixer, client);
}
