#include "mixer/sources/followers.h"

#include "mixer/state/schedule.h"

// The client's own music counts before the others' that the operator reaches.
static struct mix_command *later_lead(const struct mix_command *command, struct mix_command *best,
				      struct mix_command *start) {
	if (start->order > command->order) {
		return best;
	}
	if (best && (best->client == command->client) != (start->client == command->client)) {
		return best->client == command->client ? best : start;
	}
	return best && best->order > start->order ? best : start;
}

// A track that is still loading may turn out to have beats.
static bool can_give(const struct music_source *music, enum mix_cue cue) {
	return music->source->slot != MIX_ANY && music->source->state != SOURCE_OVER &&
	       !music->anchor.done && (cue == ON_END || !music->track || music->track->has_beats);
}

// The music that was started last. Beats are taken from what is heard, if any of that has them.
static struct mix_command *find_lead(struct mixer *mixer, const struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	struct mix_command *lead = NULL;
	list_for_each(link, &mixer->music_sources) {
		const struct music_source *music = music_source_of(link);
		if (can_give(music, command->on) && client_reaches(client, music->source->client)) {
			lead = later_lead(command, lead, music->source->command);
		}
	}
	if (!lead || command->on == ON_END) {
		list_for_each(link, &client->music_starts) {
			client->work++;
			lead = later_lead(command, lead, start_of_kind(link));
		}
	}
	return lead;
}

bool followers_add(struct mixer *mixer, struct mix_command *command) {
	struct mix_command *lead =
		command->stage == STAGE_CUE_HEARD ? NULL : find_lead(mixer, command);
	if (lead) {
		schedule_follow(mixer, command, lead);
	}
	return lead;
}

// A bar is also a beat, and the end of a pass is the last chance for either. A start whose sound
// is still loading waits for the next cue, because it could only be late for this one.
void followers_trigger(struct mixer *mixer, const struct source *lead, enum mix_cue cue,
		       uint64_t frame) {
	if (lead->command->op != MIX_MUSIC_PLAY) {
		return; // what a seek has left behind
	}
	list_for_each(link, &lead->command->music_play.followers) {
		struct mix_command *command = follower_of(link);
		if (command->on <= cue && !command->is_loading) {
			schedule_cued(mixer, command, frame);
		}
	}
}
