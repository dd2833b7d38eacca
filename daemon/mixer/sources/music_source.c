#include "mixer/state/state.h"

#define POSITIONS_PER_SECOND 4
#define REFILL_BELOW_MS 190

void deck_open(struct mixer *mixer, struct source *source, struct track *track, unsigned channel) {
	struct deck *deck = source->deck;
	*deck = (struct deck){
		.source = source,
		.track = track,
		.channel = channel,
		.rate = feed_state(track->stems[0]).rate,
		.anchor.position_ms = track->left_at_ms,
		.next_position_at = mixer->clock + mixer->config.rate / POSITIONS_PER_SECOND,
	};
	deck->last_anchor = deck->anchor;
	list_append(&mixer->decks, &deck->link);
	for (unsigned i = 0; i < track->stem_count; i++) {
		source_add_feed(mixer, source, track->stems[i], false);
	}
}

static struct anchor place_at(const struct deck *deck, double frame) {
	struct anchor place = frame < deck->anchor.frame ? deck->last_anchor : deck->anchor;
	if (!place.done) {
		place.position_ms += fmax(frame - place.frame, 0) * 1000 / deck->rate;
	}
	return place;
}

void deck_report(const struct mixer *mixer, struct source *source, struct music_report *report) {
	struct anchor place = place_at(source->deck, source_position(mixer, source));
	controls_evaluate(&source->controls, mixer->clock, mixer->clock);
	enum play_state state = source->paused ? PLAY_PAUSED : PLAY_PLAYING;
	*report = (struct music_report){
		.start = place.done ? NULL : source->command,
		.state = place.done ? PLAY_DONE : state,
		.position_ms = place.position_ms,
		.loops = place.loops,
		.params = source->controls.now,
	};
}

// Music that is over resumes from the top.
static void leave_at(const struct deck *deck, double frame) {
	struct anchor place = place_at(deck, frame);
	atomic_store_explicit(&deck->track->left_at_ms, place.done ? 0 : place.position_ms,
			      memory_order_relaxed);
}

void deck_note_place(const struct mixer *mixer, const struct source *source) {
	leave_at(source->deck, source_position(mixer, source));
}

void deck_close(struct mixer *mixer, struct source *source) {
	struct deck *deck = source->deck;
	list_remove(&deck->link);
	if (source->ending == MIX_FINISHED && deck->track->failed) {
		source->ending = MIX_FAILED;
	}
	if (source->seat != MIX_ANY && source->ending == MIX_FINISHED && !source->client->leave) {
		struct channel *channel = &mixer->channels[source->seat];
		deck_report(mixer, source, &channel->last);
		channel->last.start = NULL;
		channel->last.state = PLAY_DONE;
		channel->done_for = source->client;
		deck->track->left_at_ms = 0;
	}
}

static void ask_for_more(struct track *track) {
	if (!atomic_exchange(&track->hungry, true)) {
		sem_post(track->wake);
	}
}

// A frame more than a block, so that a cue on the next block's first frame has been queued.
static bool has_block(const struct source *source, float pitch) {
	for (unsigned i = 0; i < source->strand_count; i++) {
		if (!playhead_ready(&source->strands[i].head, pitch, MIX_BLOCK + 1)) {
			ask_for_more(source->deck->track);
			return false;
		}
	}
	return true;
}

bool deck_is_ready(const struct source *source) {
	return has_block(source, fmaxf(controls_top_pitch(&source->controls), source->pitch.now));
}

bool track_request(struct track *track, enum request_kind kind, int value) {
	unsigned written = track->requests_written;
	if (written - track->requests_read == TRACK_REQUESTS) {
		return false;
	}
	const struct feed *lead = track->stems[0];
	uint64_t ahead = (uint64_t)feed_state(lead).rate * TRACK_AHEAD_MS / 1000;
	track->requests[written % TRACK_REQUESTS] =
		(struct request){kind, feed_consumed(lead) + ahead, value};
	track->requests_written = written + 1;
	return true;
}

void deck_set_loop(struct source *source) {
	struct deck *deck = source->deck;
	deck->loop_changed = true;
	deck->loop_unsent = !track_request(deck->track, REQUEST_LOOP, source->controls.now.loop);
}

static void move_anchor(struct deck *deck, const struct cue *cue) {
	deck->last_anchor = deck->anchor;
	deck->anchor.frame = cue->frame;
	deck->anchor.position_ms = cue->position_ms;
	deck->anchor.loops += cue->kind == CUE_LOOPED;
	deck->anchor.done = cue->kind == CUE_END;
}

static void hear_cue(struct mixer *mixer, struct source *source, const struct cue *cue,
		     uint64_t frame) {
	struct deck *deck = source->deck;
	if (cue->kind != CUE_BEAT && cue->kind != CUE_MARKER) {
		move_anchor(deck, cue);
	}
	if (source->seat == MIX_ANY || cue->kind == CUE_POSITION) {
		return;
	}
	if (cue->kind != CUE_END) {
		outbox_hold(&mixer->outbox,
			    &(struct mix_notice){NOTICE_CUE, frame, source->command, *cue});
	}
	if (cue->kind == CUE_BEAT) {
		decks_hear_cue(mixer, deck->channel, cue->beat == 0 ? ON_BAR : ON_BEAT, frame);
	} else if (cue->kind != CUE_MARKER) {
		decks_hear_cue(mixer, deck->channel, ON_END, frame);
	}
}

static void read_cues(struct mixer *mixer, struct source *source, unsigned frames) {
	struct track *track = source->deck->track;
	for (unsigned read = track->cues_read; read != track->cues_written; read++) {
		const struct cue *cue = &track->cues[read % TRACK_CUES];
		uint64_t until = playhead_frames_until(&source->strands[0].head,
						       source->block_pitch, cue->frame);
		if (until > frames) {
			return;
		}
		hear_cue(mixer, source, cue, mixer->clock + until);
		track->cues_read = read + 1;
	}
}

bool deck_enter_block(struct mixer *mixer, struct source *source, unsigned first) {
	if (!has_block(source, source->block_pitch)) {
		mixer->underruns += !source->starved;
		source->starved = true;
		return false;
	}
	source->starved = false;
	read_cues(mixer, source, MIX_BLOCK - first);
	return true;
}

static void tell_position(struct mixer *mixer, struct source *source, double frame) {
	struct deck *deck = source->deck;
	unsigned period = mixer->config.rate / POSITIONS_PER_SECOND;
	deck->next_position_at +=
		(mixer->horizon - deck->next_position_at) / period * period + period;
	struct anchor place = place_at(deck, frame);
	if (source->seat != MIX_ANY && !place.done) {
		struct cue cue = {CUE_POSITION, frame, place.position_ms};
		outbox_hold(&mixer->outbox, &(struct mix_notice){NOTICE_POSITION, mixer->horizon,
								 source->command, cue});
	}
}

void deck_leave_block(struct mixer *mixer, struct source *source) {
	struct deck *deck = source->deck;
	double frame = playhead_position(&source->strands[0].head);
	if (!source->stopping) {
		leave_at(deck, frame);
	}
	if (mixer->horizon >= deck->next_position_at) {
		tell_position(mixer, source, frame);
	}
	if (deck->loop_unsent) {
		deck_set_loop(source);
	}
	struct feed_state lead = feed_state(deck->track->stems[0]);
	if (!lead.ended &&
	    lead.published - lead.played < (uint64_t)deck->rate * REFILL_BELOW_MS / 1000) {
		ask_for_more(deck->track);
	}
}
