#include "mixer/sources/publish.h"

#include "mixer/sources/inputs.h"
#include "mixer/sources/music_source.h"

#define MS_PER_SECOND 1000

static double position_of(const struct mixer *mixer, struct source *source, uint32_t *loops) {
	if (source->music) {
		struct music_report report;
		music_source_report(mixer, source, &report);
		*loops = report.loops;
		return report.position_ms;
	}
	*loops = (uint32_t)source->inputs[0].head.position.loops_done;
	return playhead_position(&source->inputs[0].head);
}

void publish_note_jump(struct mixer *mixer, struct source *source) {
	bool starts_now = source->is_new && source->born == mixer->clock;
	source->since = starts_now || source->music ? mixer->clock : mixer->horizon;
	source->origin = position_of(mixer, source, &source->origin_loops);
	publish_note_change(mixer, source);
}

static void describe_music(const struct mixer *mixer, struct source *source,
			   struct shared_status *status) {
	struct music_report report;
	music_source_report(mixer, source, &report);
	status->frame = (int64_t)mixer->clock;
	status->position = report.position_ms;
	status->step = (double)source->block_pitch * MS_PER_SECOND / mixer->config.rate;
	status->end = INFINITY;
	status->loops = report.loops;
	status->rate = MS_PER_SECOND;
	status->gain = report.params.gain;
	status->track = report.id;
	status->state = report.state == PLAY_DONE ? SHARED_DONE : status->state;
}

static void describe_voice(const struct mixer *mixer, const struct source *source,
			   struct shared_status *status) {
	const struct playhead *head = &source->inputs[0].head;
	// The last block of a sound stops short, so its end says nothing of the frames before.
	bool is_over = source->state == SOURCE_OVER;
	status->frame = (int64_t)(is_over ? mixer->clock : mixer->horizon);
	status->position = is_over ? source_position(mixer, source) : playhead_position(head);
	status->step = (double)head->step * 0x1p-32;
	if (source->state == SOURCE_CULLED) {
		float pitch =
			fminf(fmaxf(source->pitch.now, PLAYHEAD_PITCH_MIN), PLAYHEAD_PITCH_MAX);
		status->frame = (int64_t)source->culled_until;
		status->step = head->unit_step * pitch;
	}
	status->loop_start = (double)head->loop.start;
	status->loop_end = (double)head->loop.end;
	status->end = (double)head->frames;
	status->loops = (uint32_t)head->position.loops_done;
	status->loops_left = head->position.loops_left == PLAY_POSITION_FAR
				     ? SHARED_ENDLESS
				     : (uint32_t)head->position.loops_left;
	status->rate =
		head->ring ? frame_ring_state(head->ring).rate : sample_shape(head->sample)->rate;
}

struct shared_status publish_status(const struct mixer *mixer, struct source *source) {
	struct shared_status status = {
		.since = (int64_t)source->since,
		.origin = source->origin,
		.origin_loops = source->origin_loops,
		.state = source->paused                ? SHARED_PAUSED
			 : source->slot == MIX_VIRTUAL ? SHARED_VIRTUAL
						       : SHARED_PLAYING,
		.slot = source->slot,
	};
	if (source->music) {
		describe_music(mixer, source, &status);
	} else {
		describe_voice(mixer, source, &status);
	}
	bool stands = source->is_new || source->starved || source->state == SOURCE_RESTING ||
		      status.state == SHARED_DONE;
	if (stands) {
		status.step = 0;
		status.origin = status.position;
		status.origin_loops = status.loops;
	}
	return status;
}

// Whether what was last written will stay true.
static bool is_steady(const struct source *source) {
	if (source->music || source->state != SOURCE_AWAKE) {
		return !source->music;
	}
	const struct playhead *head = &source->inputs[0].head;
	return !source->is_new && !source->paused && !head->ring && !head->is_queue &&
	       source->block_pitch == source->pitch.goal && source->pitch.now == source->pitch.goal;
}

// These lose their place on the way, which nothing else announces.
static bool has_jumped(const struct source *source, const struct shared_status *status) {
	return source->starved || (source->music && (status->loops != source->origin_loops ||
						     status->position < source->origin));
}

static void write_source(struct mixer *mixer, struct source *source) {
	struct shared_status status = {.state = SHARED_ENDED};
	if (!source->command->entry) {
		return;
	}
	if (source->slot != MIX_ANY && source->state == SOURCE_LOADING) {
		status.state = SHARED_WAITING;
	} else if (source->slot != MIX_ANY) {
		status = publish_status(mixer, source);
		if (has_jumped(source, &status)) {
			publish_note_jump(mixer, source);
			status = publish_status(mixer, source);
		}
	}
	shared_write(source->command->entry, &status);
}

void publish_ending(struct mixer *mixer, struct source *source) {
	// A channel goes on telling of the track that finished on it.
	struct mix_command *start = source->command;
	if (start->entry && source->music && source->music->track && source->slot != MIX_ANY &&
	    source->ending == MIX_FINISHED) {
		struct shared_status status = publish_status(mixer, source);
		status.state = SHARED_DONE;
		status.step = 0;
		shared_write(start->entry, &status);
		start->is_done = true;
	}
}

// The receipts go last: whoever sees one also sees what its messages did.
void publish_changes(struct mixer *mixer) {
	list_for_each(link, &mixer->changed_sources) {
		struct source *source = CONTAINER_OF(link, struct source, changed_link);
		write_source(mixer, source);
		if (is_steady(source)) {
			list_remove(link);
		}
	}
	list_for_each(link, &mixer->clients) {
		struct shared_table *table = CONTAINER_OF(link, struct mix_client, link)->table;
		if (table) {
			atomic_store_explicit(&table->clock, (int64_t)mixer->clock,
					      memory_order_release);
		}
	}
	list_for_each(link, &mixer->receipts) {
		const struct mix_receipt *receipt = CONTAINER_OF(link, struct mix_receipt, link);
		atomic_store_explicit(&receipt->shared->voices, receipt->voices,
				      memory_order_release);
		atomic_store_explicit(&receipt->shared->music, receipt->music,
				      memory_order_release);
		atomic_store_explicit(&receipt->shared->moves, receipt->moves,
				      memory_order_release);
	}
	list_init(&mixer->receipts);
}

void publish_timing(struct mixer *mixer, int64_t origin_ns, int64_t time_ns) {
	list_for_each(link, &mixer->clients) {
		struct shared_table *table = CONTAINER_OF(link, struct mix_client, link)->table;
		if (table) {
			atomic_store_explicit(&table->origin_ns, origin_ns, memory_order_release);
			atomic_store_explicit(&table->published_ns, time_ns, memory_order_release);
		}
	}
}
