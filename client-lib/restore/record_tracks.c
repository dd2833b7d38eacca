// The record of the two music channels: what each plays, and where it has got to.
#include "client-lib/restore/record.h"
#include "client-lib/src/transport.h"
#include "client-lib/src/value.h"

// A restored track that took longer than this to open is sought to where it should be.
#define LATENESS_MAX_NS (60 * NS_PER_MS)
#define NO_SONG (-1)
#define AKAO_SONG_OFFSET 4

static const char *const passing_keys[] = {"channel", "at",      "on",    "offset_ms", "resume",
					   "fade_ms", "ramp_ms", "steps", "volume",    NULL};
static const char *const stem_passing_keys[] = {"channel", "at", "ramp_ms", "stem", "gain", NULL};

// What music.set changes. For music.play those are parameters of the start too.
static struct fields *track_changes(struct track *track) {
	return track->method == METHOD_MUSIC_PLAY ? &track->start : &track->changes;
}

static void track_forget(struct track *track) {
	fields_clear(&track->start);
	fields_clear(&track->changes);
	*track = (struct track){.ff8_volume = track->ff8_volume, .endings_due = track->endings_due};
}

static double track_position(const struct track *track, int64_t time_ns) {
	int64_t elapsed_ns =
		time_ns > track->time_ns && !track->cued ? time_ns - track->time_ns : 0;
	return track->position_ms + track->speed * (double)elapsed_ns / NS_PER_MS;
}

static bool is_bus_paused(const struct record *record, struct ffsnd_value name) {
	const struct fields *bus = setup_find(record, SHELF_BUSES, name);
	return bus && fields_int(bus, "paused");
}

// Brings the track up to that time, and goes on at the speed that it now has.
static void track_retime(const struct record *record, struct track *track, int64_t time_ns) {
	if (time_ns > track->time_ns) {
		track->position_ms = track_position(track, time_ns);
		track->time_ns = time_ns;
	}
	const struct fields *fields = track_changes(track);
	struct ffsnd_value bus = value_string(fields_get(fields, "bus"));
	struct ffsnd_value pitch = fields_get(fields, "pitch");
	bool paused = fields_int(fields, "paused") || is_bus_paused(record, text_bytes("master")) ||
		      is_bus_paused(record, bus.size ? bus : text_bytes("music"));
	track->speed = paused ? 0 : pitch.size ? ffsnd_value_float(pitch) : 1;
}

// With no daemon to end them, the library ends the tracks that are not to be restored.
static void track_review(struct record *record, int channel, enum ffsnd_reason reason) {
	struct track *track = &record->tracks[channel];
	for (unsigned kept = track->method != METHOD_OTHER;
	     record->offline && track->endings_due > kept; track->endings_due--) {
		events_add_ending(record->events, FFSND_EVENT_MUSIC_ENDED, channel, reason);
	}
}

static void track_stop(struct record *record, int channel) {
	track_forget(&record->tracks[channel]);
	track_review(record, channel, FFSND_REASON_STOPPED);
}

static int channel_of(const struct call *call, int absent) {
	return value_int_or(call_outcome(call, "channel"), absent) != 0;
}

static int64_t song_of(const struct call *call) {
	struct ffsnd_value akao = value_binary(ffsnd_value_get(call->params, "akao"));
	return value_int_or(call_outcome(call, "song"),
			    akao.size > AKAO_SONG_OFFSET
				    ? ((const uint8_t *)akao.data)[AKAO_SONG_OFFSET] - 1
				    : NO_SONG);
}

// An FF8 song that is asked for again is not started again.
static bool plays_on(const struct track *track, const struct call *call) {
	return track->method == METHOD_FF8_MUSIC_PLAY && track->song != NO_SONG &&
	       track->song == song_of(call);
}

static void note_start(struct record *record, const struct call *call, enum method again,
		       int channel) {
	struct track *track = &record->tracks[channel];
	record->last_channel = channel;
	if (map_has(call->params, "volume")) {
		track->ff8_volume = ffsnd_int(map_int(call->params, "volume"));
	}
	if (plays_on(track, call)) {
		return;
	}
	track_forget(track);
	track->method = again;
	track->song = song_of(call);
	track->crashes = call->crashes;
	track->cued = map_has(call->params, "on");
	track->crosses = call->method == METHOD_MUSIC_CROSSFADE;
	track->endings_due++;
	fields_merge(&track->start, call->params, passing_keys);
	track->position_ms = map_float(call->params, "offset_ms");
	track->time_ns = record_due_time(record, call);
	if (call->origin == ORIGIN_RESTORE && !map_has(call->params, "at")) {
		track->time_ns = record->restored_ns;
		track->behind = call->time_ns - record->restored_ns > LATENESS_MAX_NS;
	}
	track_retime(record, track, 0);
	track_review(record, channel, FFSND_REASON_REPLACED);
}

// The channel that the daemon fades out: the last one started, unless only the other is heard.
static int channel_crossed_from(const struct record *record) {
	int channel = record->last_channel;
	const struct track *last = &record->tracks[channel], *other = &record->tracks[!channel];
	bool is_free = last->method == METHOD_OTHER
			       ? other->method != METHOD_OTHER
			       : last->crosses && last->cued && other->endings_due > 0;
	return is_free ? !channel : channel;
}

static void note_cross(struct record *record, const struct call *call, enum method again) {
	int channel = channel_crossed_from(record);
	channel = channel_of(call, plays_on(&record->tracks[channel], call) ? channel : !channel);
	if (!plays_on(&record->tracks[channel], call)) {
		track_stop(record, !channel);
	}
	note_start(record, call, again, channel);
}

static void note_set(struct record *record, struct track *track, const struct call *call) {
	struct ffsnd_value stem = ffsnd_value_get(call->params, "stem");
	if (stem.size && (uint64_t)ffsnd_value_int(stem) < MUSIC_STEMS &&
	    map_has(call->params, "gain")) {
		track->stem_gains[ffsnd_value_int(stem)] =
			ffsnd_float((float)map_float(call->params, "gain"));
	}
	fields_merge(track_changes(track), call->params,
		     stem.size ? stem_passing_keys : passing_keys);
	track_retime(record, track, call->time_ns);
}

// For the calls that reach both channels unless they name one.
static void note_on_channel(struct record *record, const struct call *call, int channel) {
	if (call->method == METHOD_FF8_MUSIC_VOLUME) {
		record->tracks[channel].ff8_volume = ffsnd_int(map_int(call->params, "volume"));
	} else if (call->method == METHOD_FF8_OPEN) {
		record->tracks[channel].song = NO_SONG; // the same id may be another song now
	} else if (call->method == METHOD_BUS_SET) {
		track_retime(record, &record->tracks[channel], call->time_ns);
	} else {
		track_stop(record, channel);
	}
}

static void note_on_track(struct record *record, const struct call *call) {
	struct track *track = &record->tracks[channel_of(call, record->last_channel)];
	if (call->method == METHOD_MUSIC_ENDED) {
		if (track->endings_due && !--track->endings_due) {
			track_forget(track);
		}
	} else if (track->method == METHOD_OTHER) {
		return;
	} else if (call->method == METHOD_MUSIC_SET) {
		note_set(record, track, call);
	} else if (map_has(call->params, "position_ms") &&
		   (call->method == METHOD_MUSIC_SEEK ||
		    (track->endings_due == 1 && !track->behind))) {
		track->cued &= call->method == METHOD_MUSIC_SEEK;
		track->position_ms = map_float(call->params, "position_ms");
		track->time_ns =
			call->origin == ORIGIN_RESTORE ? record->restored_ns : call->time_ns;
	}
}

void tracks_note(struct record *record, const struct call *call) {
	switch (call->method) {
	case METHOD_MUSIC_PLAY:
		note_start(record, call, call->method, channel_of(call, record->last_channel));
		break;
	case METHOD_FF8_MUSIC_PLAY:
	case METHOD_FF8_CONCERT:
		note_start(record, call, call->method, channel_of(call, 0));
		break;
	case METHOD_MUSIC_CROSSFADE:
		note_cross(record, call, METHOD_MUSIC_PLAY);
		break;
	case METHOD_FF8_MUSIC_CROSS:
		note_cross(record, call, METHOD_FF8_MUSIC_PLAY);
		break;
	case METHOD_RESET:
	case METHOD_BUS_SET:
	case METHOD_MUSIC_STOP:
	case METHOD_FF8_OPEN:
	case METHOD_FF8_MUSIC_VOLUME:
		for (int channel = 0; channel < MUSIC_CHANNELS; channel++) {
			if (channel_of(call, channel) == channel) {
				note_on_channel(record, call, channel);
			}
		}
		break;
	case METHOD_MUSIC_SET:
	case METHOD_MUSIC_SEEK:
	case METHOD_MUSIC_ENDED:
	case METHOD_MUSIC_POSITION:
		note_on_track(record, call);
		break;
	default:
		break;
	}
}

void tracks_go_offline(struct record *record, bool all) {
	for (int channel = 0; channel < MUSIC_CHANNELS; channel++) {
		if (all) {
			track_forget(&record->tracks[channel]);
		}
		track_review(record, channel, FFSND_REASON_LOST);
	}
}

static struct container begin_on_channel(struct record *record, int channel) {
	struct container params = record_begin(record);
	pack_int(map_add(&params, "channel"), channel);
	return params;
}

static void send_seek(struct record *record, const struct outlet *outlet, int channel,
		      enum origin origin, int64_t time_ns) {
	struct container params = begin_on_channel(record, channel);
	pack_double(map_add(&params, "position_ms"),
		    track_position(&record->tracks[channel], time_ns));
	record_send(record, outlet, (struct call){METHOD_MUSIC_SEEK, origin});
}

static void restore_start(struct record *record, const struct outlet *outlet, int channel) {
	const struct track *track = &record->tracks[channel];
	// The concert chooses its own channel, and starts only from the top.
	bool is_concert = track->method == METHOD_FF8_CONCERT;
	struct container params =
		is_concert ? record_begin(record) : begin_on_channel(record, channel);
	fields_pack(&track->start, &params, "");
	record_put_time(record, &params, track->time_ns);
	if (!is_concert) {
		pack_double(map_add(&params, "offset_ms"),
			    track_position(track, record->restored_ns));
	}
	record_send(record, outlet, (struct call){track->method, ORIGIN_RESTORE, track->crashes});
	if (is_concert) {
		send_seek(record, outlet, channel, ORIGIN_RESTORE, record->restored_ns);
	}
}

static void restore(struct record *record, const struct outlet *outlet, int channel) {
	const struct track *track = &record->tracks[channel];
	if (track->ff8_volume.given) {
		struct container params = begin_on_channel(record, channel);
		pack_int(map_add(&params, "volume"), track->ff8_volume.value);
		record_send(record, outlet, (struct call){METHOD_FF8_MUSIC_VOLUME, ORIGIN_RESTORE});
	}
	if (track->method == METHOD_OTHER) {
		return;
	}
	restore_start(record, outlet, channel);
	if (track->changes.bytes.size) {
		struct container params = begin_on_channel(record, channel);
		fields_pack(&track->changes, &params, "");
		record_send(record, outlet, (struct call){METHOD_MUSIC_SET, ORIGIN_RESTORE});
	}
	for (int stem = 0; stem < MUSIC_STEMS; stem++) {
		if (track->stem_gains[stem].given) {
			struct container params = begin_on_channel(record, channel);
			pack_int(map_add(&params, "stem"), stem);
			pack_float(map_add(&params, "gain"), track->stem_gains[stem].value);
			record_send(record, outlet,
				    (struct call){METHOD_MUSIC_SET, ORIGIN_RESTORE});
		}
	}
}

void tracks_restore(struct record *record, const struct outlet *outlet) {
	record->restored_ns = now_ns();
	// In this order, the new daemon agrees about which was started last.
	restore(record, outlet, !record->last_channel);
	restore(record, outlet, record->last_channel);
	tracks_clear(record);
}

bool tracks_behind(const struct record *record) {
	return record->tracks[0].behind || record->tracks[1].behind;
}

void tracks_catch_up(struct record *record, const struct outlet *outlet) {
	for (int channel = 0; channel < MUSIC_CHANNELS; channel++) {
		if (record->tracks[channel].behind) {
			send_seek(record, outlet, channel, ORIGIN_LIBRARY, now_ns());
		}
		record->tracks[channel].behind = false;
	}
}

void tracks_clear(struct record *record) {
	for (int channel = 0; channel < MUSIC_CHANNELS; channel++) {
		track_forget(&record->tracks[channel]);
		record->tracks[channel] = (struct track){0};
	}
}
