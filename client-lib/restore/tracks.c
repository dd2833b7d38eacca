#include "client-lib/restore/tracks.h"

#include <math.h>

#include "client-lib/base/value.h"
#include "client-lib/restore/buses.h"

#define AKAO_SONG_OFFSET 4
#define RESUME_POINTS_MAX 256 // as in the daemon
// A restored track that took longer than this to open is sought to where it should be.
#define LATENESS_MAX_NS (60 * NS_PER_MS)
// The estimate of a new daemon's clock improves with each report, so the lag is measured again.
#define LAG_CHECKS 8
// A greater difference is not lag: the track has gone round its loop.
#define LAG_MAX_MS 250

static struct object *newest_on(struct restore_state *state, int64_t channel) {
	struct object *oldest = object_find(state, KIND_TRACK, name_of_number(state, channel));
	return oldest ? item_previous(&oldest->item) : NULL;
}

// The channel that a crossfade fades out: the last one started, unless only the other is heard.
static int64_t channel_crossed_from(struct restore_state *state) {
	int64_t channel = state->last_channel;
	const struct object *last = newest_on(state, channel);
	bool is_silent = !last || (last->at == NEVER && rules[last->call.method].restored_as);
	return is_silent && newest_on(state, !channel) ? !channel : channel;
}

int64_t track_channel_of(struct restore_state *state, const struct call *call) {
	struct ffsnd_value named = call_outcome(call, "channel");
	if (named.size) {
		return ffsnd_value_int(named) != 0;
	}
	if (rules[call->method].restored_as) {
		return channel_crossed_from(state) ^ !track_plays_on(state, call);
	}
	bool is_ff8 = call->method == METHOD_FF8_MUSIC_PLAY || call->method == METHOD_FF8_CONCERT;
	return is_ff8 ? 0 : state->last_channel;
}

struct ffsnd_optional_int track_song_of(const struct call *start) {
	struct ffsnd_value song = call_outcome(start, "song");
	struct ffsnd_value akao = value_binary(ffsnd_value_get(start->params, "akao"));
	return akao.size > AKAO_SONG_OFFSET
		       ? ffsnd_int(((const uint8_t *)akao.data)[AKAO_SONG_OFFSET] - 1)
		       : (struct ffsnd_optional_int){ffsnd_value_int(song), song.size > 0};
}

bool track_plays_on(struct restore_state *state, const struct call *start) {
	const struct object *track = newest_on(state, start->method == METHOD_FF8_MUSIC_CROSS
							      ? channel_crossed_from(state)
							      : map_int(start->params, "channel"));
	struct ffsnd_optional_int song = track_song_of(start);
	return track && song.given && track->song.given && track->song.value == song.value;
}

double track_position(const struct object *track, int64_t time_ns) {
	const struct playhead *head = &track->playhead;
	int64_t elapsed_ns = time_ns > head->time_ns ? time_ns - head->time_ns : 0;
	return head->position_ms + head->speed * (double)elapsed_ns / NS_PER_MS;
}

void playhead_retime(struct restore_state *state, struct object *sound, int64_t time_ns) {
	if (time_ns > sound->playhead.time_ns) {
		sound->playhead.position_ms = track_position(sound, time_ns);
		sound->playhead.time_ns = time_ns;
	}
	struct ffsnd_value pitch = object_get(sound, "pitch");
	bool holds = sound->at || ffsnd_value_int(object_get(sound, "paused")) ||
		     buses_pause(state, sound);
	sound->playhead.speed = holds ? 0 : pitch.size ? ffsnd_value_float(pitch) : 1;
}

void tracks_retime(struct restore_state *state, int64_t time_ns) {
	list_for_each(link, &state->objects[KIND_TRACK].items) {
		playhead_retime(state, (struct object *)link, time_ns);
	}
}

void track_begin(struct restore_state *state, struct object *track, int64_t time_ns) {
	track->playhead = (struct playhead){
		.position_ms = ffsnd_value_float(object_get(track, "offset_ms")),
		.time_ns = time_ns,
		.is_unknown = ffsnd_value_int(object_get(track, "resume")),
	};
	tracks_retime(state, time_ns);
}

void track_restored(struct object *track, int64_t lateness_ns) {
	track->playhead.lag_checks = track->playhead.is_unknown ? 0 : LAG_CHECKS;
	track->playhead.is_behind = track->playhead.lag_checks && lateness_ns > LATENESS_MAX_NS;
}

void track_seek(struct object *track, const struct call *seek) {
	struct playhead *head = &track->playhead;
	if (track->at || !map_has(seek->params, "position_ms")) {
		return;
	}
	if (seek->origin == ORIGIN_LIBRARY) {
		head->is_behind = head->is_catching_up = false;
		return;
	}
	if (seek->origin == ORIGIN_GAME) {
		*head = (struct playhead){.speed = head->speed};
	}
	head->position_ms = map_float(seek->params, "position_ms");
	head->time_ns = seek->time_ns;
}

// A restored track plays a little late. Its playhead keeps the place that it should have, so that
// the next restore makes up for that, and delays do not add up.
void track_report(struct object *track, const struct call *event) {
	struct playhead *head = &track->playhead;
	struct ffsnd_value key = ffsnd_value_get(event->params, "resume_key");
	track->resume_key = (struct ffsnd_optional_int){ffsnd_value_int(key), key.size > 0};
	if (map_has(event->params, "loop_count")) {
		fields_set_int(&track->call.params, "loop_count",
			       map_int(event->params, "loop_count"));
	}
	if (head->is_behind) {
		return;
	}
	double reported_ms = map_float(event->params, "position_ms");
	double lag_ms = head->position_ms - reported_ms +
			head->speed * (double)(event->time_ns - head->time_ns) / NS_PER_MS;
	if (head->lag_checks) {
		head->lag_checks--;
		head->lag_ms = fabs(lag_ms) < LAG_MAX_MS ? lag_ms : head->lag_ms;
	}
	head->position_ms = reported_ms + head->lag_ms;
	head->time_ns = event->time_ns;
	head->is_unknown = false;
}

void track_leave_resume_point(struct restore_state *state, int64_t key, double position_ms) {
	struct table *points = &state->objects[KIND_RESUME_POINT];
	struct ffsnd_value name = name_of_number(state, key);
	object_delete(state, table_find(points, name));
	if (!(position_ms > 0)) {
		return;
	}
	if (points->count >= RESUME_POINTS_MAX) {
		object_delete(state, table_oldest(points));
	}
	struct object *point =
		object_add(state, KIND_RESUME_POINT, name, &(struct call){METHOD_MUSIC_RESUME_SET});
	if (point) {
		fields_set_numbers(&point->call.params, "position_ms", &position_ms, 1);
	}
}

static bool awaits_seek(const struct object *track) {
	return track->playhead.is_behind && !track->playhead.is_catching_up;
}

bool tracks_are_behind(const struct restore_state *state) {
	list_for_each(link, &state->objects[KIND_TRACK].items) {
		if (awaits_seek((struct object *)link)) {
			return true;
		}
	}
	return false;
}

void tracks_catch_up(struct restore_state *state, const struct call_sink *sink) {
	list_for_each(link, &state->objects[KIND_TRACK].items) {
		struct object *track = (struct object *)link;
		if (awaits_seek(track)) {
			track->playhead.is_catching_up = true;
			track_send_seek(state, track, ORIGIN_LIBRARY, now_ns(), sink);
		}
	}
}

void track_send_seek(struct restore_state *state, const struct object *track, enum origin origin,
		     int64_t time_ns, const struct call_sink *sink) {
	buffer_clear(&state->scratch);
	struct container params = map_begin(&state->scratch);
	pack_int(map_add(&params, "channel"), object_number(track));
	pack_double(map_add(&params, "position_ms"), track_position(track, time_ns));
	sink->send(sink->user, &(struct call){METHOD_MUSIC_SEEK, origin,
					      .params = buffer_value(&state->scratch)});
}
