#include "mixer/state/state.h"

#define POSITIONS_PER_SECOND 4
#define REFILL_BELOW_MS 190

void music_source_open(struct mixer *mixer, struct source *source, struct track_buffer *track,
		       unsigned channel) {
	struct music_source *music = source->music;
	*music = (struct music_source){
		.source = source,
		.track = track,
		.channel = channel,
		.rate = frame_ring_state(track->stems[0]).rate,
		.anchor.position_ms = track->left_at_ms,
		.next_position_at = mixer->clock + mixer->config.rate / POSITIONS_PER_SECOND,
	};
	music->last_anchor = music->anchor;
	list_append(&mixer->music_sources, &music->link);
	for (unsigned i = 0; i < track->stem_count; i++) {
		source_add_ring(mixer, source, track->stems[i], false);
	}
}

static struct anchor place_at(const struct music_source *music, double frame) {
	struct anchor place = frame < music->anchor.frame ? music->last_anchor : music->anchor;
	if (!place.done) {
		place.position_ms += fmax(frame - place.frame, 0) * 1000 / music->rate;
	}
	return place;
}

void music_source_report(const struct mixer *mixer, struct source *source,
			 struct music_report *report) {
	struct anchor place = place_at(source->music, source_position(mixer, source));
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
static void leave_at(const struct music_source *music, double frame) {
	struct anchor place = place_at(music, frame);
	atomic_store_explicit(&music->track->left_at_ms, place.done ? 0 : place.position_ms,
			      memory_order_relaxed);
}

void music_source_note_place(const struct mixer *mixer, const struct source *source) {
	leave_at(source->music, source_position(mixer, source));
}

void music_source_close(struct mixer *mixer, struct source *source) {
	struct music_source *music = source->music;
	list_remove(&music->link);
	if (source->ending == MIX_FINISHED && music->track->failed) {
		source->ending = MIX_FAILED;
	}
	if (source->slot != MIX_ANY && source->ending == MIX_FINISHED && !source->client->leave) {
		struct music_channel *channel = &mixer->channels[source->slot];
		music_source_report(mixer, source, &channel->last);
		channel->last.start = NULL;
		channel->last.state = PLAY_DONE;
		channel->done_for = source->client;
		music->track->left_at_ms = 0;
	}
}

static void ask_for_more(struct track_buffer *track) {
	if (!atomic_exchange(&track->hungry, true)) {
		sem_post(track->wake);
	}
}

// A frame more than a block, so that a cue on the next block's first frame has been queued.
static bool has_block(const struct source *source, float pitch) {
	for (unsigned i = 0; i < source->input_count; i++) {
		if (!playhead_ready(&source->inputs[i].head, pitch, MIX_BLOCK + 1)) {
			ask_for_more(source->music->track);
			return false;
		}
	}
	return true;
}

bool music_source_is_ready(const struct source *source) {
	return has_block(source, fmaxf(controls_top_pitch(&source->controls), source->pitch.now));
}

bool track_request(struct track_buffer *track, enum request_kind kind, int value) {
	unsigned written = track->requests_written;
	if (written - track->requests_read == TRACK_REQUESTS) {
		return false;
	}
	const struct frame_ring *lead = track->stems[0];
	uint64_t ahead = (uint64_t)frame_ring_state(lead).rate * TRACK_AHEAD_MS / 1000;
	track->requests[written % TRACK_REQUESTS] =
		(struct request){kind, frame_ring_consumed(lead) + ahead, value};
	track->requests_written = written + 1;
	return true;
}

void music_source_set_loop(struct source *source) {
	struct music_source *music = source->music;
	music->loop_changed = true;
	music->loop_unsent = !track_request(music->track, REQUEST_LOOP, source->controls.now.loop);
}

static void move_anchor(struct music_source *music, const struct cue *cue) {
	music->last_anchor = music->anchor;
	music->anchor.frame = cue->frame;
	music->anchor.position_ms = cue->position_ms;
	music->anchor.loops += cue->kind == CUE_LOOPED;
	music->anchor.done = cue->kind == CUE_END;
}

static void hear_cue(struct mixer *mixer, struct source *source, const struct cue *cue,
		     uint64_t frame) {
	struct music_source *music = source->music;
	if (cue->kind != CUE_BEAT && cue->kind != CUE_MARKER) {
		move_anchor(music, cue);
	}
	if (source->slot == MIX_ANY || cue->kind == CUE_POSITION) {
		return;
	}
	if (cue->kind != CUE_END) {
		outbox_hold(&mixer->outbox,
			    &(struct mix_notice){NOTICE_CUE, frame, source->command, *cue});
	}
	if (cue->kind == CUE_BEAT) {
		music_channels_hear_cue(mixer, music->channel, cue->beat == 0 ? ON_BAR : ON_BEAT,
					frame);
	} else if (cue->kind != CUE_MARKER) {
		music_channels_hear_cue(mixer, music->channel, ON_END, frame);
	}
}

static void read_cues(struct mixer *mixer, struct source *source, unsigned frames) {
	struct track_buffer *track = source->music->track;
	for (unsigned read = track->cues_read; read != track->cues_written; read++) {
		const struct cue *cue = &track->cues[read % TRACK_CUES];
		uint64_t until = playhead_frames_until(&source->inputs[0].head, source->block_pitch,
						       cue->frame);
		if (until > frames) {
			return;
		}
		hear_cue(mixer, source, cue, mixer->clock + until);
		track->cues_read = read + 1;
	}
}

bool music_source_enter_block(struct mixer *mixer, struct source *source, unsigned first) {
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
	struct music_source *music = source->music;
	unsigned period = mixer->config.rate / POSITIONS_PER_SECOND;
	music->next_position_at +=
		(mixer->horizon - music->next_position_at) / period * period + period;
	struct anchor place = place_at(music, frame);
	if (source->slot != MIX_ANY && !place.done) {
		struct cue cue = {CUE_POSITION, frame, place.position_ms};
		outbox_hold(&mixer->outbox, &(struct mix_notice){NOTICE_POSITION, mixer->horizon,
								 source->command, cue});
	}
}

void music_source_leave_block(struct mixer *mixer, struct source *source) {
	struct music_source *music = source->music;
	double frame = playhead_position(&source->inputs[0].head);
	if (!source->stopping) {
		leave_at(music, frame);
	}
	if (mixer->horizon >= music->next_position_at) {
		tell_position(mixer, source, frame);
	}
	if (music->loop_unsent) {
		music_source_set_loop(source);
	}
	struct frame_ring_state lead = frame_ring_state(music->track->stems[0]);
	if (!lead.ended &&
	    lead.published - lead.played < (uint64_t)music->rate * REFILL_BELOW_MS / 1000) {
		ask_for_more(music->track);
	}
}
