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
	unsigned outgoing = outgoing_channel(&start->music_play);
	const struct source *other = mixer->channels[!outgoing].source;
	bool joins = start->music_play.on != ON_END &&
		     !is_under_way(mixer->channels[outgoing].source) && other &&
		     may_have_beats(other) &&
		     client_reaches(client_of(mixer, start), other->client);
	return joins ? !outgoing : outgoing;
}

bool cued_start_must_wait(struct mixer *mixer, const struct mix_command *start) {
	const struct mix_music_play *play = &start->music_play;
	if (play->on == ON_NOW || start->stage == STAGE_CUE_HEARD) {
		return false;
	}
	const struct source *lead = mixer->channels[channel_followed(mixer, start)].source;
	return is_under_way(lead) && (play->on == ON_END || may_have_beats(lead));
}

// A bar is also a beat, and the end of a pass is the last chance for either.
void cued_starts_trigger(struct mixer *mixer, unsigned channel, enum mix_cue cue, uint64_t frame) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct mix_command *start = mixer->channels[i].cued;
		if (start && !start->is_loading && channel_followed(mixer, start) == channel &&
		    start->music_play.on <= cue) {
			mixer->channels[i].cued = NULL;
			schedule_cued(mixer, start, frame);
		}
	}
}

void cued_starts_review(struct mixer *mixer) {
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		struct mix_command *start = mixer->channels[i].cued;
		if (start && !cued_start_must_wait(mixer, start)) {
			mixer->channels[i].cued = NULL;
			schedule_cued(mixer, start, mixer->clock);
		}
	}
}
