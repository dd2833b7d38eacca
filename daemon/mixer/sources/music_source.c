#include "mixer/sources/music_source.h"

#include "mixer/sources/cued_starts.h"
#include "mixer/sources/followers.h"
#include "mixer/sources/inputs.h"
#include "mixer/sources/midi_source.h"

#define POSITIONS_PER_SECOND 4
#define REFILL_BELOW_MS 190

void music_source_open(struct mixer *mixer, struct source *source, unsigned channel) {
	*source->music = (struct music_source){.source = source, .channel = channel};
	list_append(&mixer->music_sources, &source->music->link);
}

void music_source_attach(struct mixer *mixer, struct source *source, struct track_buffer *track) {
	struct music_source *music = source->music;
	music->track = track;
	music->rate = frame_ring_state(track->stems[0]).rate;
	music->anchor.position_ms = track->left_at_ms;
	music->last_anchor = music->anchor;
	music->next_position_at = mixer->clock + mixer->config.rate / POSITIONS_PER_SECOND;
	for (unsigned i = 0; i < track->stem_count; i++) {
		source_add_ring(mixer, source, track->stems[i], false);
	}
	midi_source_attach(mixer, source);
	if (music->loop_changed) {
		music_source_set_loop(source);
	}
}

static struct anchor anchor_at(const struct music_source *music, double frame) {
	struct anchor anchor = frame < music->anchor.frame ? music->last_anchor : music->anchor;
	if (!anchor.done) {
		anchor.position_ms += fmax(frame - anchor.frame, 0) * 1000 / music->rate;
	}
	return anchor;
}

void music_source_report(const struct mixer *mixer, struct source *source,
			 struct music_report *report) {
	struct anchor anchor = anchor_at(source->music, source_position(mixer, source));
	controls_evaluate(&source->controls, mixer->clock, mixer->clock);
	enum play_state state = source->paused ? PLAY_PAUSED : PLAY_PLAYING;
	*report = (struct music_report){
		.start = anchor.done ? NULL : source->command,
		.state = anchor.done ? PLAY_DONE : state,
		.position_ms = anchor.position_ms,
		.loops = anchor.loops,
		.passes_left = anchor.passes_left,
		.owner = source->client,
		.id = source->music->id,
		.params = source->controls.now,
	};
}

// Music that is over resumes from the top.
static void store_resume_point(const struct music_source *music, double frame) {
	struct anchor anchor = anchor_at(music, frame);
	atomic_store_explicit(&music->track->left_at_ms, anchor.done ? 0 : anchor.position_ms,
			      memory_order_relaxed);
}

void music_source_note_resume_point(const struct mixer *mixer, const struct source *source) {
	if (source->music->track) {
		store_resume_point(source->music, source_position(mixer, source));
	}
}

void music_source_close(struct mixer *mixer, struct source *source) {
	struct music_source *music = source->music;
	list_remove(&music->link);
	if (!music->track) {
		return;
	}
	midi_source_close(mixer, source);
	if (source->ending == MIX_FINISHED && music->track->failed) {
		source->ending = MIX_FAILED;
	}
	if (source->slot != MIX_ANY && source->ending == MIX_FINISHED && !source->client->leave) {
		struct music_channel *channel = &source->partition->channels[source->slot];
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

// False when the track has too many requests waiting.
static bool send_request(struct track_buffer *track, enum request_kind kind, int value) {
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
	music->loop_unsent = music->track &&
			     !send_request(music->track, REQUEST_LOOP, source->controls.now.loop);
}

void music_source_branch(struct source *source, unsigned branch) {
	if (source->music->track) {
		send_request(source->music->track, REQUEST_BRANCH, (int)branch);
	}
}

static void move_anchor(struct music_source *music, const struct cue *cue) {
	music->last_anchor = music->anchor;
	music->anchor.frame = cue->frame;
	music->anchor.position_ms = cue->position_ms;
	music->anchor.loops += cue->kind == CUE_LOOPED;
	music->anchor.passes_left = cue->passes_left;
	music->anchor.done = cue->kind == CUE_END;
}

// ON_NOW if no command can wait for it.
static enum mix_cue point_of(const struct cue *cue) {
	if (cue->kind == CUE_BEAT) {
		return cue->beat == 0 ? ON_BAR : ON_BEAT;
	}
	return cue->kind == CUE_LOOPED || cue->kind == CUE_END ? ON_END : ON_NOW;
}

static void pass_cue(struct mixer *mixer, struct source *source, const struct cue *cue,
		     uint64_t frame) {
	struct music_source *music = source->music;
	if (cue->kind != CUE_BEAT && cue->kind != CUE_MARKER) {
		move_anchor(music, cue);
	}
	enum mix_cue reached = point_of(cue);
	if (reached) {
		followers_trigger(mixer, source, reached, frame);
	}
	if (source->slot == MIX_ANY || cue->kind == CUE_POSITION) {
		return;
	}
	if (cue->kind != CUE_END) {
		outbox_hold(&mixer->outbox,
			    &(struct mix_notice){NOTICE_CUE, frame, source->command, *cue});
	}
	if (reached) {
		cued_starts_trigger(mixer, source, reached, frame);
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
		pass_cue(mixer, source, cue, mixer->clock + until);
		track->cues_read = read + 1;
	}
}

bool music_source_enter_block(struct mixer *mixer, struct source *source, unsigned first) {
	bool is_starved = !has_block(source, source->block_pitch);
	mixer->underruns += is_starved && !source->starved;
	source->starved = is_starved;
	bool waits = is_starved || midi_source_must_wait(source);
	midi_source_enter_block(mixer, source, waits);
	if (!waits) {
		read_cues(mixer, source, MIX_BLOCK - first);
	}
	return !waits;
}

static void report_position(struct mixer *mixer, struct source *source, double frame) {
	struct music_source *music = source->music;
	unsigned period = mixer->config.rate / POSITIONS_PER_SECOND;
	music->next_position_at +=
		(mixer->horizon - music->next_position_at) / period * period + period;
	struct anchor anchor = anchor_at(music, frame);
	if (source->slot != MIX_ANY && !anchor.done) {
		struct cue cue = {CUE_POSITION, frame, anchor.position_ms,
				  .passes_left = anchor.passes_left};
		outbox_hold(&mixer->outbox, &(struct mix_notice){NOTICE_POSITION, mixer->horizon,
								 source->command, cue});
	}
}

void music_source_leave_block(struct mixer *mixer, struct source *source) {
	struct music_source *music = source->music;
	double frame = playhead_position(&source->inputs[0].head);
	if (!source->stopping) {
		store_resume_point(music, frame);
	}
	if (mixer->horizon >= music->next_position_at) {
		report_position(mixer, source, frame);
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
