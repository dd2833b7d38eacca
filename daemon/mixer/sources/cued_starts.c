#include "mixer/sources/cued_starts.h"

#include "mixer/state/schedule.h"

static bool is_under_way(const struct source *source) {
	return source && !source->music->anchor.done;
}

// A track that is still loading may turn out to have them.
static bool may_have_beats(const struct source *source) {
	return !source->music->track || source->music->track->has_beats;
}

// A start that replaces nothing keeps the other channel's time.
static unsigned channel_followed(struct mixer *mixer, const struct mix_command *start) {
	const struct music_channel *channels = partition_of(mixer, start->client)->channels;
	unsigned outgoing = outgoing_channel(&start->music_play);
	const struct source *other = channels[!outgoing].source;
	bool joins = start->on != ON_END && !is_under_way(channels[outgoing].source) && other &&
		     may_have_beats(other) &&
		     client_reaches(client_of(mixer, start), other->client);
	return joins ? !outgoing : outgoing;
}

bool cued_start_must_wait(struct mixer *mixer, const struct mix_command *start) {
	if (start->on == ON_NOW || start->stage == STAGE_CUE_HEARD) {
		return false;
	}
	const struct source *lead =
		partition_of(mixer, start->client)->channels[channel_followed(mixer, start)].source;
	return is_under_way(lead) && (start->on == ON_END || may_have_beats(lead));
}

// A bar is also a beat, and the end of a pass is the last chance for either.
void cued_starts_trigger(struct mixer *mixer, const struct source *lead, enum mix_cue cue,
			 uint64_t frame) {
	struct music_channel *channels = lead->partition->channels;
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct mix_command *start = channels[i].cued;
		if (start && !start->is_loading &&
		    channel_followed(mixer, start) == lead->music->channel && start->on <= cue) {
			channels[i].cued = NULL;
			schedule_cued(mixer, start, frame);
		}
	}
}

static void review(struct mixer *mixer, struct music_channel *channels) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct mix_command *start = channels[i].cued;
		if (start && !cued_start_must_wait(mixer, start)) {
			channels[i].cued = NULL;
			schedule_cued(mixer, start, mixer->clock);
		}
	}
}

void cued_starts_review(struct mixer *mixer) {
	list_for_each(link, &mixer->partitions) {
		review(mixer, partition_in_list(link)->channels);
	}
}
