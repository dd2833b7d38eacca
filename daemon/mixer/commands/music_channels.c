#include "mixer/commands/music_channels.h"

#include "mixer/sources/cued_starts.h"
#include "mixer/sources/music_source.h"
#include "mixer/sources/publish.h"
#include "mixer/sources/source.h"
#include "mixer/state/schedule.h"

_Static_assert(MIX_MUSIC_CHANNELS == 2, "a crossfade is with the other channel");

// A track that is over keeps the tail of its last notes. A crossfade fades out all that is heard,
// on the channel that it takes as well as on the other.
static void replace(struct mixer *mixer, struct source *old, const struct mix_command *start) {
	bool is_heard = old->state == SOURCE_AWAKE;
	if (is_heard && old->music->anchor.done) {
		source_free_slot(old);
	} else if (is_heard && (old->stopping || !old->is_new) && start->music_play.crossfade &&
		   start->ramp_frames) {
		source_free_slot(old);
		source_cross_out(mixer, old, start->ramp_frames, MIX_REPLACED);
	} else {
		source_stop(mixer, old, 0, MIX_REPLACED);
	}
}

static void occupy_channel(struct source *source) {
	struct music_channel *channel = &source->partition->channels[source->music->channel];
	source->slot = (int)source->music->channel;
	channel->source = source;
	channel->done_for = NULL;
}

static void fade_outgoing(struct mixer *mixer, const struct mix_command *start) {
	struct music_channel *channel =
		&partition_of(mixer, start->client)->channels[outgoing_channel(&start->music_play)];
	struct mix_command *cued = channel->cued;
	if (cued && cued->client == start->client && cued->order < start->order) {
		schedule_hand_back(mixer, cued, MIX_STOPPED);
	}
	if (!channel->source || !client_reaches(client_of(mixer, start), channel->source->client)) {
		return;
	}
	if (start->ramp_frames) {
		source_cross_out(mixer, channel->source, start->ramp_frames, MIX_STOPPED);
	} else {
		source_stop(mixer, channel->source, 0, MIX_STOPPED);
	}
}

void music_channels_supply(struct mixer *mixer, struct source *source) {
	const struct mix_music_play *play = &source->command->music_play;
	music_source_attach(mixer, source, play->track);
	if (!play->track->has_beats) {
		schedule_release_followers(mixer, source->command);
	}
	source_begin(mixer, source, play->from_top);
}

// The old track with that id is replaced, unless the start replaces it or fades it out anyway.
static void take_id(struct mixer *mixer, struct source *source, const struct mix_music_play *play) {
	list_for_each(link, &mixer->music_sources) {
		struct music_source *old = music_source_of(link);
		if (play->id && old->id == play->id && old->source->client == source->client) {
			old->id = 0;
			if (old->channel != play->channel && !play->crossfade) {
				source_stop(mixer, old->source, 0, MIX_REPLACED);
			}
		}
	}
	source->music->id = play->id;
}

static void begin(struct mixer *mixer, struct mix_command *start) {
	const struct mix_music_play *play = &start->music_play;
	struct source *source = source_take(mixer, start);
	start->has_taken_channel = true;
	source->bus = play->bus;
	source->curve = play->curve;
	source->equal_power = play->crossfade;
	source->controls.now.loop |= !(source->controls.now.named & VOICE_LOOP);
	music_source_open(mixer, source, play->channel);
	source->music->loop_changed = play->loop_changed;
	if (!start->is_loading) {
		music_channels_supply(mixer, source);
	}
	take_id(mixer, source, play);
	if (source->partition->channels[play->channel].source) {
		replace(mixer, source->partition->channels[play->channel].source, start);
	}
	occupy_channel(source);
	if (play->crossfade) {
		fade_outgoing(mixer, start);
	}
}

void music_channels_play(struct mixer *mixer, struct mix_command *start) {
	struct music_channel *channel =
		&partition_of(mixer, start->client)->channels[start->music_play.channel];
	if (buses_include(client_of(mixer, start)->buses.blocked, start->music_play.bus)) {
		mixer->dropped++;
		schedule_applied(mixer, start);
		schedule_hand_back(mixer, start, MIX_DROPPED);
		return;
	}
	bool waits = cued_start_must_wait(mixer, start);
	if (channel->cued && start->stage != STAGE_CUE_HEARD &&
	    (waits || channel->cued->order < start->order)) {
		schedule_hand_back(mixer, channel->cued, MIX_REPLACED);
	}
	if (waits) {
		start->stage = STAGE_CUED;
		channel->cued = start;
	} else {
		schedule_applied(mixer, start);
		begin(mixer, start);
	}
}

static bool names_channel(const struct mix_command *command, unsigned channel) {
	int named = command->music_change.channel;
	return named == MIX_ANY || named == (int)channel;
}

static bool names_id(const struct mix_command *command, const struct mix_client *owner,
		     uint32_t id) {
	uint32_t named = command->music_change.id;
	return !named || (named == id && owner == command->client);
}

static struct voice_params changes_of(const struct mix_music_change *change) {
	struct voice_params params = change->params;
	if (change->stem != MIX_ANY && params.named & VOICE_GAIN) {
		params.stems[change->stem] = params.gain;
		params.named = (params.named & ~VOICE_GAIN) | VOICE_STEM(change->stem);
	}
	return params;
}

static void change_playing(struct mixer *mixer, const struct mix_command *command,
			   struct source *source) {
	// What waited for a cue was not meant for music that has been started since.
	if (command->on && source->command->order > command->order) {
		return;
	}
	if (command->op == MIX_MUSIC_STOP) {
		source_stop(mixer, source, command->ramp_frames, MIX_STOPPED);
	} else if (source->slot == MIX_ANY) {
		return;
	} else if (command->op == MIX_MUSIC_BRANCH) {
		music_source_branch(source, command->music_change.branch);
	} else {
		struct voice_params params = changes_of(&command->music_change);
		source_set(mixer, source, &params, command->ramp_frames);
		if (params.named & VOICE_LOOP) {
			music_source_set_loop(source);
		}
	}
}

static void change_waiting(struct mixer *mixer, const struct mix_command *command,
			   struct mix_client *owner) {
	list_for_each(link, &owner->music_starts) {
		struct mix_command *start = start_of_kind(link);
		client_of(mixer, command)->work++;
		if (start->order > command->order ||
		    !names_channel(command, start->music_play.channel) ||
		    !names_id(command, owner, start->music_play.id)) {
			continue;
		}
		if (command->op == MIX_MUSIC_STOP) {
			schedule_hand_back(mixer, start, MIX_STOPPED);
		} else if (command->op == MIX_MUSIC_SET) {
			struct voice_params params = changes_of(&command->music_change);
			schedule_set_early(mixer, start, &params, command->ramp_frames);
			start->music_play.loop_changed |= (params.named & VOICE_LOOP) != 0;
		}
	}
}

void music_channels_change(struct mixer *mixer, const struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	list_for_each(link, &mixer->clients) {
		struct mix_client *owner = CONTAINER_OF(link, struct mix_client, link);
		if (client_reaches(client, owner)) {
			change_waiting(mixer, command, owner);
		}
	}
	list_for_each(link, &mixer->music_sources) {
		struct music_source *music = music_source_of(link);
		if (names_channel(command, music->channel) &&
		    names_id(command, music->source->client, music->id) &&
		    client_reaches(client, music->source->client)) {
			change_playing(mixer, command, music->source);
		}
	}
	list_for_each(link, &mixer->partitions) {
		for (unsigned i = 0; command->op == MIX_MUSIC_STOP && i < MIX_MUSIC_CHANNELS; i++) {
			struct music_channel *channel = &partition_in_list(link)->channels[i];
			if (names_channel(command, i) &&
			    names_id(command, channel->done_for, channel->last.id) &&
			    client_reaches(client, channel->done_for)) {
				channel->done_for = NULL;
			}
		}
	}
}

void music_channels_forget(struct mixer *mixer, const struct mix_client *client) {
	struct music_channel *channels = partition_of(mixer, client)->channels;
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		if (channels[i].done_for == client) {
			channels[i].done_for = NULL;
		}
	}
}

// A new source takes over the start and all its settings. The old one fades out, and then gives the
// seek back with the old track.
static void seek_source(struct mixer *mixer, struct source *old, struct mix_command *seek) {
	struct mix_command *start = old->command;
	start->music_play.track = seek->music_seek.track;
	seek->music_seek.track = old->music->track;
	outbox_forget(&mixer->outbox, start);

	struct source *source = source_take(mixer, start);
	old->command = seek;
	seek->source = old;
	source->bus = old->bus;
	source->curve = old->curve;
	source->controls = old->controls;
	source->fade = old->fade;
	source->equal_power = old->equal_power;
	source->stopping = old->stopping;
	source->ending = old->ending;
	source->is_new =
		false; // so its gains rise from 0 over the next block, as the old one's fall
	source->pitch.now = old->is_new ? old->controls.now.pitch : old->pitch.now;
	source->state = SOURCE_RESTING;
	music_source_open(mixer, source, old->music->channel);
	source->music->loop_changed = old->music->loop_changed;
	source->music->id = old->music->id;
	music_source_attach(mixer, source, start->music_play.track);
	publish_note_jump(mixer, source);
	source_review(mixer, source, 0);
	source_stop(mixer, old, 0, MIX_REPLACED);
	occupy_channel(source);
	if (source->stopping && source->paused) {
		source_retire(mixer, source);
	}
}

void music_channels_seek(struct mixer *mixer, struct mix_command *seek) {
	list_for_each(link, &mixer->music_sources) {
		struct source *source = music_source_of(link)->source;
		if (source->slot != MIX_ANY && source->command->tag == seek->music_seek.tag &&
		    source->state != SOURCE_OVER && source->state != SOURCE_LOADING) {
			seek_source(mixer, source, seek);
			return;
		}
	}
	schedule_hand_back(mixer, seek, MIX_FINISHED);
}
