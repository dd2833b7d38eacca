#include "client-lib/peek/plays.h"

#include <math.h>

#include "client-lib/base/value.h"
#include "common/clock.h"

#define RESERVED_VOICES 128
// The daemon writes an entry within nanoseconds, unless it is preempted.
#define READ_TRIES 8
// A change of pitch can make the position seem to step back, by less than the output's latency.
#define STEP_BACK_SECONDS_MAX 0.1
// An estimate leaves it to the daemon to tell of an ending, unless that is this long overdue.
#define OVERDUE_NS NS_PER_SECOND
// A foreign clock may gain one part in this many.
#define DRIFT_DIVISOR 2000

bool plays_init(struct plays *plays) {
	*plays = (struct plays){.voices = {sizeof(struct play)},
				.sounds = {sizeof(struct sound_shape)},
				.buses = {sizeof(struct bus_state)}};
	for (int i = 0; i < PLAY_CHANNELS; i++) {
		plays->channels[i].play = (struct play){SHARED_MUSIC_KEY(i), .is_over = true};
	}
	return id_table_reserve(&plays->voices, RESERVED_VOICES);
}

void plays_finish(struct plays *plays) {
	id_table_free(&plays->voices);
	sounds_free(&plays->sounds);
	id_table_free(&plays->buses);
	for (int i = 0; i < PLAY_PATHS; i++) {
		buffer_free(&plays->paths[i].text);
	}
}

int64_t plays_time_ns(const struct plays *plays) {
	return plays->is_manual ? plays->manual_ns : now_ns();
}

// The daemon's time is no earlier than what it last published, so the offset is the greatest
// difference seen. It decays, to follow a clock that gains.
static int64_t daemon_time_ns(struct plays *plays) {
	if (!plays->has_foreign_clock) {
		return now_ns();
	}
	int64_t published_ns = plays->table->published_ns, time_ns = now_ns();
	int64_t decay_ns = (time_ns - plays->offset_taken_ns) / DRIFT_DIVISOR;
	if (published_ns - time_ns > plays->offset_ns - decay_ns) {
		plays->offset_ns = published_ns - time_ns;
		plays->offset_taken_ns = time_ns;
		return published_ns;
	}
	return time_ns + plays->offset_ns - decay_ns;
}

int64_t plays_heard_frame(struct plays *plays) {
	int64_t frame = plays->table->clock;
	if (!plays->is_manual) {
		frame = shared_heard_frame(frame, plays->table->origin_ns, daemon_time_ns(plays),
					   plays->frames_per_ns);
	}
	return plays->heard = frame > plays->heard ? frame : plays->heard;
}

int64_t plays_mixed_ahead_ns(struct plays *plays) {
	if (!plays->table) {
		return 0;
	}
	int64_t mixed = plays->table->clock, frames = mixed - plays_heard_frame(plays);
	return frames > 0 ? (int64_t)((double)frames / plays->frames_per_ns) : 0;
}

// Finds the newest start that has not ended; but one that waits for its time comes after the one
// that it will replace. False if the table changed meanwhile.
static bool walk(const struct shared_table *table, uint64_t key, struct shared_status *status,
		 uint64_t *message) {
	uint32_t reuses = table->reuses, index = table->buckets[shared_bucket(key)];
	uint64_t timed_message = 0;
	bool is_found = false, has_later = false;
	for (unsigned steps = 0; index && steps < SHARED_ENTRIES && !is_found; steps++) {
		const struct shared_entry *entry = &table->entries[index % SHARED_ENTRIES];
		index = entry->next;
		if (entry->key != key) {
			continue;
		}
		if (!shared_read(entry, status)) {
			return false;
		}
		*message = entry->message;
		if (status->state == SHARED_WAITING && entry->is_timed) {
			timed_message = *message;
		} else {
			is_found = status->state != SHARED_ENDED &&
				   !(status->state == SHARED_DONE && has_later);
		}
		has_later = true;
	}
	if (!is_found) {
		status->state = timed_message ? SHARED_WAITING : SHARED_ENDED;
		*message = timed_message;
	}
	return reuses == table->reuses;
}

static struct reading estimate(struct plays *plays, const struct play *play, bool moves) {
	static const struct sound_shape unknown;
	const struct sound_shape *shape = id_table_find(&plays->sounds, play->sound);
	shape = shape ? shape : &unknown;
	uint32_t rate = play->rate ? play->rate : shape->rate;
	struct reading reading = {play->is_virtual ? SHARED_VIRTUAL : SHARED_PLAYING,
				  play->position, rate, play->in_ms, play->loops};
	if (play->in_ms && rate) {
		reading.position = (double)(int64_t)(play->position * rate / MS_PER_SECOND + 0.5);
		reading.in_ms = false;
	}
	if (!reading.in_ms && reading.position < shape->first) {
		reading.position = shape->first;
	}
	if (play->is_over) {
		reading.state = play->is_done ? SHARED_DONE : SHARED_ENDED;
		return reading;
	}
	int64_t time_ns = plays_time_ns(plays);
	if (time_ns < play->time_ns || play->is_paused || play->bus_is_paused) {
		reading.state = time_ns < play->time_ns ? SHARED_WAITING : SHARED_PAUSED;
		return reading;
	}
	if (!moves || time_ns < play->still_until_ns) {
		return reading;
	}
	bool loops = play->loop.given ? play->loop.value : shape->loop_end > 0 || play->passes;
	uint32_t counted = play->passes > play->loops ? play->passes - play->loops - 1 : 0;
	struct shared_status status = {
		.frame =
			play->time_ns > play->still_until_ns ? play->time_ns : play->still_until_ns,
		.position = reading.position,
		.step = (double)play->pitch * (reading.in_ms ? MS_PER_SECOND : rate) /
			NS_PER_SECOND,
		.since = INT64_MIN,
		.loop_start = shape->first + shape->loop_start,
		.loop_end = shape->loop_end > 0 ? shape->loop_end : shape->frames,
		.end = INFINITY,
		.loops = play->loops,
		.origin_loops = play->loops,
		.loops_left = !loops         ? 0
			      : play->passes ? counted
					     : SHARED_ENDLESS,
	};
	struct shared_position now = shared_position_at(&status, time_ns);
	// The nanoseconds of a manual clock are rounded.
	reading.position = now.position + status.step * 2 * plays->is_manual;
	reading.loops = now.loops;
	if (shape->frames > 0 && reading.position >= shape->frames) {
		double margin = plays->is_manual ? 0 : status.step * OVERDUE_NS;
		reading.state =
			reading.position >= shape->frames + margin ? SHARED_ENDED : reading.state;
		reading.position = shape->frames;
	}
	return reading;
}

static bool steps_back(const struct play *play, const struct shared_status *status,
		       struct shared_position now) {
	if (play->since != status->since) {
		return false;
	}
	double back = play->position - now.position;
	return now.loops == play->loops ? back > 0 && back < STEP_BACK_SECONDS_MAX * status->rate
					: now.loops + 1 == play->loops;
}

static bool is_confirmed(const struct plays *plays, uint64_t key, const struct play *play) {
	return !play || ((key > UINT32_MAX ? plays->receipt->music : plays->receipt->voices) >=
				 play->message &&
			 (!plays->open_batch || play->batch != plays->open_batch));
}

struct reading plays_read(struct plays *plays, uint64_t key, struct play *play) {
	struct shared_status status;
	uint64_t message = 0;
	bool is_read = false;
	if (plays->table && is_confirmed(plays, key, play)) {
		for (int i = 0; i < READ_TRIES && !is_read; i++) {
			is_read = walk(plays->table, key, &status, &message);
		}
		if (!is_read && !play) {
			return (struct reading){SHARED_PLAYING};
		}
	}
	if (!is_read || (status.state == SHARED_ENDED && plays->table->unlisted)) {
		return play ? estimate(plays, play, !plays->table) : (struct reading){SHARED_ENDED};
	}
	if (status.state == SHARED_ENDED) {
		if (play) {
			play->is_over = true;
			play->is_done = false;
		}
		return (struct reading){SHARED_ENDED};
	}
	if (status.state == SHARED_WAITING) {
		// Only the calls tell where it will begin, and whether paused.
		struct reading reading = {SHARED_WAITING};
		if (play) {
			play->is_over = false;
			reading = estimate(plays, play, false);
			reading.state =
				reading.state == SHARED_PAUSED ? SHARED_PAUSED : SHARED_WAITING;
		}
		return reading;
	}
	struct shared_position now = shared_position_at(&status, plays_heard_frame(plays));
	if (play) {
		if (steps_back(play, &status, now)) {
			now = (struct shared_position){play->position, play->loops};
		}
		play->is_over = play->is_done = status.state == SHARED_DONE;
		play->is_virtual = status.state == SHARED_VIRTUAL;
		play->in_ms = false;
		play->slot = status.slot;
		play->position = now.position;
		play->time_ns = 0;
		play->rate = status.rate;
		play->loops = now.loops;
		play->since = status.since;
	}
	return (struct reading){status.state, now.position, status.rate, false,
				now.loops,    message,      status.gain, status.track};
}

void play_catch_up(struct plays *plays, struct play *play) {
	struct reading reading = plays_read(plays, play->key, play);
	int64_t time_ns = plays_time_ns(plays);
	play->position = reading.position;
	play->in_ms = reading.in_ms;
	play->loops = reading.loops;
	play->time_ns = time_ns > play->time_ns ? time_ns : play->time_ns;
}

void play_correct(struct plays *plays, struct play *play, struct ffsnd_value status) {
	struct ffsnd_value state = ffsnd_value_get(status, "state");
	if (!map_has(status, "frame") || value_is(state, "ended")) {
		return; // its event follows
	}
	struct reading guess = plays_read(plays, play->key, play);
	int64_t time_ns = plays_time_ns(plays);
	if (value_is(state, "waiting")) {
		int64_t soonest_ns = time_ns + !plays->is_manual * (2 * QUESTION_INTERVAL_NS);
		play->time_ns = play->time_ns > soonest_ns ? play->time_ns : soonest_ns;
		return;
	}
	bool is_paused = value_is(state, "paused");
	play->is_paused = is_paused && (play->is_paused || !play->bus_is_paused);
	play->bus_is_paused &= is_paused;
	play->is_virtual = value_is(state, "virtual");
	play->position = bounded(map_float(status, "frame"), POSITION_MAX);
	play->in_ms = false;
	play->loops = guess.loops;
	play->time_ns = time_ns;
	play->still_until_ns = 0;
	double speed = (double)guess.rate * play->pitch;
	double ahead = speed > 0 && !guess.in_ms ? (guess.position - play->position) / speed : 0;
	if (!is_paused && !plays->is_manual && ahead > 0 && ahead < STEP_BACK_SECONDS_MAX) {
		play->position = guess.position;
		play->still_until_ns = time_ns + (int64_t)(ahead * NS_PER_SECOND);
	}
}

// The clock or the table is about to change, so each play goes on from where it is.
static void change_source(struct plays *plays, bool is_manual, int64_t manual_ns) {
	int64_t shift_ns = (is_manual ? manual_ns : now_ns()) - plays_time_ns(plays);
	struct play *play = id_table_next(&plays->voices, NULL);
	for (int channel = 0; play || channel < PLAY_CHANNELS;) {
		struct play *each = play ? play : &plays->channels[channel++].play;
		play = play ? id_table_next(&plays->voices, play) : NULL;
		play_catch_up(plays, each);
		each->time_ns += shift_ns;
		each->message = 0;
		each->still_until_ns = 0;
		each->since = -1;
	}
	plays->is_manual = is_manual;
	plays->manual_ns = manual_ns;
}

void plays_connect(struct plays *plays, struct ffsnd_value hello, const struct shared_table *table,
		   bool has_foreign_clock) {
	struct ffsnd_value shared = ffsnd_value_get(hello, "shared");
	change_source(plays, map_int(shared, "manual_clock"), 0);
	plays->frames_per_ns = map_float(hello, "rate") / NS_PER_SECOND;
	plays->table = table;
	plays->receipt =
		table ? &table->receipts[(uint64_t)map_int(shared, "receipt") % SHARED_RECEIPTS]
		      : NULL;
	plays->heard = 0;
	plays->has_foreign_clock = has_foreign_clock;
	plays->offset_ns = SHARED_LONG_AGO;
	plays->offset_taken_ns = now_ns();
	for (int i = 0; i < PLAY_PATHS; i++) {
		plays->paths[i].message = 0;
	}
}

void plays_disconnect(struct plays *plays) {
	change_source(plays, false, 0);
	plays->table = NULL;
}
