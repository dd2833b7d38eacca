#include "mixer/state/schedule.h"

_Static_assert(MIX_MUSIC_CHANNELS == 2, "a crossfade is with the other channel");

// The channel whose track a start replaces.
static unsigned channel_left(const struct mix_music_play *play) {
	return play->crossfade ? !play->channel : play->channel;
}

static bool is_under_way(const struct source *source) {
	return source && !source->music->anchor.done;
}

// The channel whose time a start keeps: a layer that replaces nothing joins the other's beat.
static unsigned channel_followed(struct mixer *mixer, const struct mix_command *start) {
	unsigned left = channel_left(&start->music_play);
	const struct source *other = mixer->channels[!left].source;
	bool joins = start->music_play.on != ON_END &&
		     !is_under_way(mixer->channels[left].source) && other &&
		     other->music->track->has_beats &&
		     client_reaches(client_of(mixer, start), other->client);
	return joins ? !left : left;
}

// Whether the track whose time a start is to keep was asked for, but is still opening.
static bool awaits_opening(struct mixer *mixer, const struct mix_command *start) {
	unsigned left = channel_left(&start->music_play);
	bool may_join =
		start->music_play.on != ON_END && !is_under_way(mixer->channels[left].source);
	list_for_each(link, &client_of(mixer, start)->music_starts) {
		const struct mix_command *other = start_of_kind(link);
		if (other->order < start->order && other->at <= mixer->clock &&
		    other->music_play.on == ON_NOW &&
		    (other->music_play.channel == left || may_join)) {
			return true;
		}
	}
	return false;
}

// A bar is also a beat, and the end of a pass is the last chance for either.
void music_channels_hear_cue(struct mixer *mixer, unsigned channel, enum mix_cue cue,
			     uint64_t frame) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct mix_command *start = mixer->channels[i].cued;
		if (start && channel_followed(mixer, start) == channel &&
		    start->music_play.on <= cue && !awaits_opening(mixer, start)) {
			mixer->channels[i].cued = NULL;
			schedule_cued(mixer, start, frame);
		}
	}
}

static bool awaits_cue(struct mixer *mixer, const struct mix_command *start) {
	const struct mix_music_play *play = &start->music_play;
	if (play->on == ON_NOW || start->stage == STAGE_CUE_HEARD) {
		return false;
	}
	const struct source *lead = mixer->channels[channel_followed(mixer, start)].source;
	return (is_under_way(lead) && (play->on == ON_END || lead->music->track->has_beats)) ||
	       awaits_opening(mixer, start);
}

// Music that is over keeps the tail of its last notes. Under a crossfade, so does a fade-out: it
// may still be the loudest thing playing.
static void replace(struct mixer *mixer, struct source *old, const struct mix_command *start) {
	bool is_heard = old->state == SOURCE_AWAKE;
	if (is_heard && old->music->anchor.done) {
		source_free_slot(mixer, old);
	} else if (is_heard && old->stopping && start->music_play.crossfade && start->ramp_frames) {
		source_free_slot(mixer, old);
		source_cross_out(mixer, old, start->ramp_frames);
	} else {
		source_stop(mixer, old, 0, MIX_REPLACED);
	}
}

static void slot(struct mixer *mixer, struct source *source) {
	struct music_channel *channel = &mixer->channels[source->music->channel];
	source->slot = (int)source->music->channel;
	channel->source = source;
	channel->done_for = NULL;
}

static void cross_from(struct mixer *mixer, struct source *old, const struct mix_command *start) {
	if (!old || !client_reaches(client_of(mixer, start), old->client) ||
	    (start->music_play.on == ON_NOW && schedule_gives_way(mixer, start, old))) {
		return;
	}
	if (start->ramp_frames) {
		source_cross_out(mixer, old, start->ramp_frames);
	} else {
		source_stop(mixer, old, 0, MIX_STOPPED);
	}
}

static bool is_slow_crossfade(const struct mixer *mixer, const struct mix_command *start) {
	return start->music_play.crossfade && start->music_play.on == ON_NOW &&
	       schedule_is_overdue(mixer, start);
}

// What a slow crossfade was to fade out must not be left playing.
static void give_up(struct mixer *mixer, struct mix_command *start, enum mix_ending ending) {
	if (is_slow_crossfade(mixer, start)) {
		cross_from(mixer, mixer->channels[channel_left(&start->music_play)].source, start);
	}
	schedule_hand_back(mixer, start, ending);
}

// Gives back the client's earlier starts on a channel that are overdue, or wait for a cue. One that
// waits itself lets those that do not go first.
static void overtake(struct mixer *mixer, const struct mix_command *start, unsigned channel,
		     enum mix_ending ending) {
	list_for_each(link, &client_of(mixer, start)->music_starts) {
		struct mix_command *other = start_of_kind(link);
		const struct mix_music_play *play = &other->music_play;
		if (other->order >= start->order || play->channel != channel ||
		    !(other->stage == STAGE_CUED || schedule_is_overdue(mixer, other)) ||
		    (start->stage == STAGE_CUED && play->on == ON_NOW)) {
			continue;
		}
		mixer->overtaken += schedule_is_overdue(mixer, other);
		give_up(mixer, other, ending);
	}
}

static void begin(struct mixer *mixer, struct mix_command *start) {
	const struct mix_music_play *play = &start->music_play;
	struct source *source = source_take(mixer, &mixer->music_pool, start);
	source->bus = play->bus;
	source->curve = play->curve;
	source->equal_power = play->crossfade;
	schedule_copy_controls(start, &source->controls);
	source->controls.now.loop |= !(source->controls.now.named & VOICE_LOOP);
	music_source_open(mixer, source, play->track, play->channel);
	if (play->loop_changed) {
		music_source_set_loop(source);
	}
	source_begin(mixer, source,
		     start->ramp_frames || play->from_top ? start->ramp_frames : mixer->smoothing);

	if (play->crossfade) {
		overtake(mixer, start, channel_left(play), MIX_STOPPED);
	}
	if (mixer->channels[play->channel].source) {
		replace(mixer, mixer->channels[play->channel].source, start);
	}
	slot(mixer, source);
	if (play->crossfade) {
		cross_from(mixer, mixer->channels[channel_left(play)].source, start);
	}
}

void music_channels_play(struct mixer *mixer, struct mix_command *start) {
	struct music_channel *channel = &mixer->channels[start->music_play.channel];
	if (schedule_is_blocked(mixer, start)) {
		schedule_applied(mixer, start);
		mixer->dropped++;
		schedule_hand_back(mixer, start, MIX_DROPPED);
		return;
	}
	bool waits = awaits_cue(mixer, start);
	start->stage = waits ? STAGE_CUED : start->stage;
	overtake(mixer, start, start->music_play.channel, MIX_REPLACED);
	if (channel->cued && start->stage != STAGE_CUE_HEARD &&
	    (waits || channel->cued->order < start->order)) {
		schedule_hand_back(mixer, channel->cued, MIX_REPLACED);
	}
	if (waits) {
		mixer->overtaken += awaits_opening(mixer, start);
		start->beat_block = false; // it is now due on its cue
		channel->cued = start;
		return;
	}
	schedule_applied(mixer, start);
	begin(mixer, start);
}

static bool names_channel(const struct mix_command *command, unsigned channel) {
	int named = command->music_change.channel;
	return named == MIX_ANY || named == (int)channel;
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
	if (command->op == MIX_MUSIC_STOP) {
		source_stop(mixer, source, command->ramp_frames, MIX_STOPPED);
	} else if (source->slot == MIX_ANY) {
		return;
	} else if (command->op == MIX_MUSIC_BRANCH) {
		track_request(source->music->track, REQUEST_BRANCH,
			      (int)command->music_change.branch);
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
		if (start->order > command->order ||
		    !names_channel(command, start->music_play.channel)) {
			continue;
		}
		if (command->op == MIX_MUSIC_STOP) {
			if (is_slow_crossfade(mixer, start)) {
				mixer->overtaken++;
				overtake(mixer, start, channel_left(&start->music_play),
					 MIX_STOPPED);
			}
			give_up(mixer, start, MIX_STOPPED);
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
		    client_reaches(client, music->source->client) &&
		    !schedule_gives_way(mixer, command, music->source)) {
			change_playing(mixer, command, music->source);
		}
	}
	for (unsigned i = 0; command->op == MIX_MUSIC_STOP && i < MIX_MUSIC_CHANNELS; i++) {
		struct music_channel *channel = &mixer->channels[i];
		if (names_channel(command, i) && client_reaches(client, channel->done_for)) {
			channel->done_for = NULL;
		}
	}
}

void music_channels_settle(struct mixer *mixer) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct mix_command *start = mixer->channels[i].cued;
		if (start && !awaits_cue(mixer, start)) {
			mixer->channels[i].cued = NULL;
			schedule_cued(mixer, start, mixer->clock);
		}
	}
}

void music_channels_forget(struct mixer *mixer, const struct mix_client *client) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		if (mixer->channels[i].done_for == client) {
			mixer->channels[i].done_for = NULL;
		}
	}
}

// The new source takes over the start and all its settings, and the old one fades out for the seek.
static void seek_source(struct mixer *mixer, struct source *old, struct mix_command *seek) {
	struct mix_command *start = old->command;
	struct track_buffer *track = seek->music_seek.track;
	seek->music_seek.track = old->music->track;
	start->music_play.track = track;
	outbox_forget(&mixer->outbox, start);

	struct source *source = source_take(mixer, &mixer->music_pool, start);
	old->command = seek;
	seek->source = old;
	source->bus = old->bus;
	source->curve = old->curve;
	source->controls = old->controls;
	source->fade = old->fade;
	source->equal_power = old->equal_power;
	source->stopping = old->stopping;
	source->ending = old->ending;
	source->is_new = false; // it glides in from the next block on, as the old one fades
	source->pitch.now = old->is_new ? old->controls.now.pitch : old->pitch.now;
	music_source_open(mixer, source, track, old->music->channel);
	if (old->music->loop_changed) {
		music_source_set_loop(source);
	}
	source_begin(mixer, source, 0);
	source_stop(mixer, old, 0, MIX_REPLACED);
	slot(mixer, source);
	if (source->stopping && source->paused) {
		source_retire(mixer, source);
	}
}

void music_channels_seek(struct mixer *mixer, struct mix_command *seek) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct source *source = mixer->channels[i].source;
		if (source && source->command->tag == seek->music_seek.tag &&
		    source->state != SOURCE_OVER) {
			seek_source(mixer, source, seek);
			return;
		}
	}
	schedule_hand_back(mixer, seek, MIX_FINISHED);
}
