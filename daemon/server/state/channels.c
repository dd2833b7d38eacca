#include "server/state/channels.h"

struct track *channel_last_started(const struct client *client, unsigned channel) {
	list_for_each(link, &client->engine->tracks) {
		struct track *track = track_in_list(link);
		if (track->tag == client->state.music.tags[channel] && !track->has_failed) {
			return track;
		}
	}
	return NULL;
}

static bool is_due(const struct track *track, uint64_t frame) {
	return track->has_started || (!track->is_cued && track->at <= frame);
}

static bool is_named(const struct track *track, const struct client *client, unsigned channel,
		     uint32_t id) {
	return !track->has_failed &&
	       (id ? track->id == id && track->client == client : track->channel == channel);
}

// For the operator, a shared channel that is empty stands for the private one started last.
static const struct partition *partition_meant(const struct client *client, unsigned channel) {
	const struct partition *meant = client->partition;
	list_for_each(link, &client->engine->tracks) {
		const struct track *track = track_in_list(link);
		if (track->channel != channel || track->has_failed) {
			continue;
		}
		if (track->client->partition == client->partition) {
			return client->partition;
		}
		meant = client_is_operator(client) ? track->client->partition : meant;
	}
	return meant;
}

struct track *channel_target(struct call *call, unsigned channel, uint32_t id) {
	const struct partition *partition =
		id ? call->client->partition : partition_meant(call->client, channel);
	uint64_t now = mixer_frame(call->client->out->mixer),
		 frame = call->at > now ? call->at : now;
	struct track *newest = NULL, *older = NULL; // the second is the last that is due before it
	list_for_each(link, &call->engine->tracks) {
		if (is_named(track_in_list(link), call->client, channel, id) &&
		    track_in_list(link)->client->partition == partition) {
			older = newest && is_due(newest, frame) ? newest : older;
			newest = track_in_list(link);
		}
	}
	struct track *target = call_choose(call, CHOICE_OTHER, newest && is_due(newest, frame)) != 0
				       ? newest
				       : older;
	return target && (target->client == call->client || client_is_operator(call->client))
		       ? target
		       : NULL;
}

bool channel_reaches(const struct track *track, const struct client *client,
		     const struct mix_music_change *set, uint64_t serial) {
	return is_named(track, client, (unsigned)set->channel, set->id) &&
	       (track->client == client || client_is_operator(client)) &&
	       (track->has_started || track->tag < serial);
}

static unsigned other_channel(const struct client *client) {
	const struct client_music *music = &client->state.music;
	if (!music->last_tag) {
		return !client->partition->last_music_channel;
	}
	// What is heard must fade and not be replaced, even if it is not what was started last.
	unsigned channel = music->last_channel;
	const struct track *last = channel_last_started(client, channel);
	bool is_free = last ? last->is_crossfade && last->is_cued && !last->has_started
			    : channel_last_started(client, !channel) != NULL;
	return is_free ? channel : !channel;
}

unsigned channel_for_crossfade(struct call *call) {
	return call_choose(call, CHOICE_OTHER, other_channel(call->client)) != 0;
}
