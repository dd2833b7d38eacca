#include "client-lib/peek/notes.h"

#include "client-lib/base/names.h"
#include "client-lib/base/value.h"
#include "common/clock.h"

#define NO_SLOT (-1)
#define BUS_DEPTH_MAX 64
// Times come from the game, so they are kept to where sums cannot overflow.
#define FAR 0x1p60
#define PITCH_MAX 16

// The parameters that matter here. Sets come by the thousand, so a map is read only once.
struct params {
	struct ffsnd_value voice, sound, group, bus, slot, slots, all, at, on, channel, track;
	struct ffsnd_value paused, loop, loop_count, pitch, gain, stem, ramp_ms, fade_ms;
	struct ffsnd_value offset_ms, offset_frames, position_ms, frame;
};

static struct ffsnd_value *param_named(struct params *params, struct ffsnd_value key) {
#define TRY(name) \
	if (value_equal(key, (struct ffsnd_value){#name, sizeof(#name) - 1})) { \
		return &params->name; \
	}
	// clang-format off
	TRY(voice) TRY(gain) TRY(pitch) TRY(sound) TRY(group) TRY(bus) TRY(slot) TRY(slots) TRY(all)
	TRY(at) TRY(on) TRY(channel) TRY(track) TRY(paused) TRY(loop) TRY(loop_count) TRY(stem)
	TRY(ramp_ms) TRY(fade_ms) TRY(offset_ms) TRY(offset_frames) TRY(position_ms) TRY(frame)
	return NULL;
	// clang-format on
#undef TRY
}

static void read_params(struct params *params, struct ffsnd_value map) {
	*params = (struct params){0};
	for (struct cursor cursor = cursor_open(map); cursor.left;) {
		struct ffsnd_value *param = param_named(params, value_string(cursor_next(&cursor)));
		struct ffsnd_value value = cursor_next(&cursor);
		if (param && !value_is_nil(value)) {
			*param = value;
		}
	}
}

static int64_t due_ns_of(const struct note *note, struct ffsnd_value at) {
	const struct plays *plays = note->plays;
	if (!at.size || !(plays->frames_per_ns > 0)) {
		return note->due_ns;
	}
	int64_t due_ns = (plays->is_manual ? 0 : note->epoch_ns) +
			 (int64_t)bounded(ffsnd_value_float(at) / plays->frames_per_ns, FAR);
	return due_ns > plays_time_ns(plays) ? due_ns : 0;
}

// Whether `bus` or one above it is `ancestor`, or with 0 for that, is paused.
static bool bus_is_under(const struct plays *plays, uint64_t bus, uint64_t ancestor) {
	uint64_t master = hash_of_text(text_bytes("master"));
	for (int depth = 0; bus && depth < BUS_DEPTH_MAX; depth++) {
		const struct bus_state *state = id_table_find(&plays->buses, bus);
		if (ancestor ? bus == ancestor : state && state->is_paused) {
			return true;
		}
		bus = state && state->parent ? state->parent : bus == master ? 0 : master;
	}
	return false;
}

static void take_values(struct play *play, const struct params *params) {
	if (params->pitch.size) {
		play->pitch = (float)bounded(ffsnd_value_float(params->pitch), PITCH_MAX);
	}
	if (params->loop.size) {
		play->loop = ffsnd_bool(ffsnd_value_int(params->loop));
	}
	if (params->paused.size) {
		play->is_paused = ffsnd_value_int(params->paused);
	}
}

static void move(struct play *play, struct ffsnd_value ms, struct ffsnd_value frames) {
	play->in_ms =
		!frames.size && play->key <= UINT32_MAX; // music's own unit is the millisecond
	play->position = bounded(ffsnd_value_float(frames.size ? frames : ms), POSITION_MAX);
	play->since = -1;
	play->still_until_ns = 0;
}

static void start(const struct note *note, struct play *play, const struct params *params,
		  const char *default_bus) {
	struct plays *plays = note->plays;
	*play = (struct play){
		.key = play->key,
		.message = note->message,
		.count = play->count,
		.batch = plays->open_batch,
		.passes = (uint32_t)ffsnd_value_int(params->loop_count),
		.pitch = 1,
		.slot = (int32_t)value_int_or(params->slot, NO_SLOT),
		.sound = hash_of(params->sound),
		.group = hash_of(params->group),
		.bus = params->bus.size ? hash_of(params->bus)
					: hash_of_text(text_bytes(default_bus)),
		.time_ns = note->due_ns ? note->due_ns : plays_time_ns(plays),
	};
	play->bus_is_paused = plays->buses.count && bus_is_under(plays, play->bus, 0);
	take_values(play, params);
	move(play, params->offset_ms, params->offset_frames);
}

static void start_voice(const struct note *note, const struct params *params, bool is_new) {
	uint64_t key = (uint64_t)ffsnd_value_int(params->voice);
	struct play *play = key <= UINT32_MAX ? id_table_add(&note->plays->voices, key) : NULL;
	if (play) {
		play->count += is_new || !play->count;
		start(note, play, params, "sfx");
	}
}

static void touch(const struct note *note, struct play *play) {
	play_catch_up(note->plays, play);
	play->message = note->message;
}

// What is scheduled, and the end of a fade, are left for the daemon to tell.
static void change(const struct note *note, struct play *play, enum method method,
		   const struct params *params) {
	if (note->due_ns || params->on.size) {
		return;
	}
	if (method_stops(method)) {
		if (!(ffsnd_value_float(params->fade_ms) > 0)) {
			touch(note, play);
			play->is_over = true;
			play->is_done = false;
		}
	} else if (params->position_ms.size || params->frame.size) {
		touch(note, play);
		if (!play->is_over) {
			move(play, params->position_ms, params->frame);
		}
	} else {
		// Another handle may have paused it, so even the same value is news.
		if (params->paused.size) {
			touch(note, play);
		} else if (!note->plays->table && (params->pitch.size || params->loop.size)) {
			play_catch_up(note->plays, play);
		}
		take_values(play, params);
	}
}

static bool is_target(const struct plays *plays, const struct play *play,
		      const struct params *params) {
	for (struct cursor slots = cursor_open(params->slots); slots.left;) {
		if (ffsnd_value_int(cursor_next(&slots)) == play->slot) {
			return true;
		}
	}
	return ffsnd_value_int(params->all) ||
	       (params->group.size && hash_of(params->group) == play->group) ||
	       (params->bus.size && bus_is_under(plays, play->bus, hash_of(params->bus)));
}

static void change_voices(const struct note *note, enum method method,
			  const struct params *params) {
	struct plays *plays = note->plays;
	if (method == METHOD_VOICE_SET && !params->paused.size && !params->pitch.size &&
	    !params->loop.size) {
		return;
	}
	struct play *play = NULL;
	if (params->voice.size) {
		play = id_table_find(&plays->voices, (uint64_t)ffsnd_value_int(params->voice));
		if (play) {
			change(note, play, method, params);
		}
		return;
	}
	while ((play = id_table_next(&plays->voices, play))) {
		if (params->slots.size && play->slot == NO_SLOT) {
			plays_read(plays, play->key, play); // the table has its slot
		}
		if (method == METHOD_RESET || is_target(plays, play, params)) {
			change(note, play, method, params);
		}
	}
}

static void change_music(const struct note *note, enum method method, const struct params *params) {
	struct plays *plays = note->plays;
	for (int i = 0; i < PLAY_CHANNELS; i++) {
		struct channel *channel = &plays->channels[i];
		int64_t named = value_int_or(params->channel,
					     method_stops(method) ? i : plays->last_channel);
		if (note->due_ns || params->on.size ||
		    (params->track.size ? ffsnd_value_int(params->track) != channel->track
					: named != i)) {
			continue;
		}
		change(note, &channel->play, method, params);
		channel->is_stopped |= method_stops(method);
		channel->awaited = method == METHOD_MUSIC_SEEK ? note->id : channel->awaited;
		if (params->gain.size && !params->stem.size &&
		    !(ffsnd_value_float(params->ramp_ms) > 0)) {
			channel->gain = (float)ffsnd_value_float(params->gain);
			channel->gain_message = note->message;
		}
	}
}

static void keep_path(const struct note *note, struct ffsnd_value params) {
	struct plays *plays = note->plays;
	struct ffsnd_value path = ffsnd_value_get(params, "path");
	unsigned place = plays->path_count++ % PLAY_PATHS;
	plays->paths[place].message = note->message;
	value_terminated(path.size ? path : ffsnd_value_item(ffsnd_value_get(params, "stems"), 0),
			 &plays->paths[place].text);
}

static void start_music(const struct note *note, const struct call *call,
			const struct params *params) {
	struct plays *plays = note->plays;
	bool crosses =
		call->method == METHOD_MUSIC_CROSSFADE || call->method == METHOD_FF8_MUSIC_CROSS;
	int index = call->method == METHOD_MUSIC_PLAY ? plays->last_channel : 0;
	index = crosses ? !plays->last_channel : value_int_or(params->channel, index) != 0;
	struct channel *channel = &plays->channels[plays->last_channel = index];
	keep_path(note, call->params);
	channel->awaited = note->id;
	channel->is_stopped = false;
	play_catch_up(plays, &channel->play);
	if ((note->due_ns || params->on.size) && !channel->play.is_over) {
		channel->next_track = ffsnd_value_int(params->track);
		return; // what is there plays on for now
	}
	start(note, &channel->play, params, "music");
	channel->play.batch = 0;
	channel->play.rate = MS_PER_SECOND;
	channel->gain = params->gain.size ? (float)ffsnd_value_float(params->gain) : 1;
	channel->track = ffsnd_value_int(params->track);
	channel->start_message = note->message;
	if (call->method == METHOD_MUSIC_CROSSFADE && !params->on.size) {
		change(note, &plays->channels[!index].play, METHOD_MUSIC_STOP, params);
	}
}

static void review_pause(const struct note *note, struct play *play) {
	bool is_paused = bus_is_under(note->plays, play->bus, 0);
	if (is_paused != play->bus_is_paused) {
		touch(note, play);
		play->bus_is_paused = is_paused;
	}
}

static void pause_bus(const struct note *note, const struct params *params) {
	struct plays *plays = note->plays;
	uint64_t name =
		hash_of_text(params->bus.size ? value_string(params->bus) : text_bytes("master"));
	struct bus_state *bus = id_table_add(&plays->buses, name);
	if (!bus) {
		return;
	}
	bus->is_paused = ffsnd_value_int(params->paused);
	for (struct play *play = NULL; (play = id_table_next(&plays->voices, play));) {
		review_pause(note, play);
	}
	for (int i = 0; i < PLAY_CHANNELS; i++) {
		review_pause(note, &plays->channels[i].play);
	}
}

static void take_one(void *user, const struct call *call) {
	struct params params;
	read_params(&params, call->params);
	struct note note = *(const struct note *)user;
	struct plays *plays = note.plays;
	note.due_ns = due_ns_of(&note, params.at);
	switch (call->method) {
	case METHOD_VOICE_PLAY:
	case METHOD_FF8_SFX_PLAY:
		start_voice(&note, &params, call->origin == ORIGIN_GAME && !plays->open_batch);
		break;
	case METHOD_VOICE_SET:
	case METHOD_VOICE_SEEK:
	case METHOD_VOICE_STOP:
		change_voices(&note, call->method, &params);
		break;
	case METHOD_MUSIC_SET:
	case METHOD_MUSIC_SEEK:
	case METHOD_MUSIC_STOP:
		change_music(&note, call->method, &params);
		break;
	case METHOD_RESET:
		change_voices(&note, call->method, &params);
		change_music(&note, call->method, &params);
		for (struct bus_state *bus = NULL; (bus = id_table_next(&plays->buses, bus));) {
			bus->is_paused = false;
		}
		break;
	case METHOD_BUS_SET:
		if (params.paused.size && !note.due_ns) {
			pause_bus(&note, &params);
		}
		break;
	case METHOD_BUS_CREATE: {
		struct ffsnd_value parent = ffsnd_value_get(call->params, "parent");
		struct bus_state *bus = id_table_add(&plays->buses, hash_of(params.bus));
		if (bus) {
			bus->parent = hash_of_text(parent.size ? value_string(parent)
							       : text_bytes("sfx"));
		}
		break;
	}
	default:
		if (method_starts_music(call->method)) {
			start_music(&note, call, &params);
		} else {
			sounds_take_call(&plays->sounds, call);
		}
	}
}

// Most calls only move a voice. Looking for three words among the bytes is several times as fast as
// reading the map.
static bool may_change_motion(struct ffsnd_value params) {
	for (const char *next = params.data; params.size >= 4; next++, params.size--) {
		if (!memcmp(next, "paus", 4) || !memcmp(next, "pitc", 4) ||
		    !memcmp(next, "loop", 4)) {
			return true;
		}
	}
	return false;
}

void notes_take_call(struct note note, const struct call *call) {
	if (call->method == METHOD_VOICE_SET && !may_change_motion(call->params)) {
		return;
	}
	if (call->method == METHOD_BATCH) {
		note.due_ns = due_ns_of(&note, ffsnd_value_get(call->params, "at"));
	}
	call_visit(call, take_one, &note);
}

void notes_begin_batch(struct plays *plays) {
	plays->open_batch = plays->batch_count = plays->batch_count % UINT32_MAX + 1;
}

void notes_take_batched(struct plays *plays, const struct call *call) {
	if (method_starts_voice(call->method)) {
		struct params params;
		read_params(&params, call->params);
		start_voice(&(struct note){plays, .due_ns = (int64_t)FAR}, &params, true);
	}
}

void notes_end_batch(struct plays *plays) {
	plays->open_batch = 0;
}

static void answer_music(const struct note *note, const struct call *call, bool failed) {
	struct plays *plays = note->plays;
	for (int i = 0; i < PLAY_CHANNELS; i++) {
		struct channel *channel = &plays->channels[i];
		if (channel->awaited != note->id) {
			continue;
		}
		channel->awaited = 0;
		if (!method_starts_music(call->method)) {
			continue;
		}
		// If an older track plays on there, its next report says so.
		channel->play.is_over |= failed;
		if (map_has(call->result, "track")) {
			channel->track = map_int(call->result, "track");
		}
		if (map_has(call->result, "channel") && !plays->channels[!i].awaited) {
			plays->last_channel = map_int(call->result, "channel") != 0;
		}
	}
}

void notes_take_answer(struct note note, const struct call *call, bool failed, bool is_awaited) {
	if (call->method == METHOD_VOICE_SET) {
		return;
	}
	answer_music(&note, call, failed);
	if (failed) {
		if (is_awaited && method_starts_voice(call->method)) {
			notes_take_ending(note.plays, FFSND_EVENT_VOICE_ENDED,
					  map_int(call->params, "voice"), 0, FFSND_REASON_FAILED);
		}
		return;
	}
	sounds_take_answer(&note.plays->sounds, call);
	if (method_starts_voice(call->method) && !map_has(call->params, "voice")) {
		struct params params;
		read_params(&params, call->params);
		params.voice = ffsnd_value_get(call->result, "voice");
		note.due_ns = due_ns_of(&note, params.at);
		start_voice(&note, &params, true);
	}
}

void notes_see_frame(struct plays *plays, int64_t frame) {
	if (plays->is_manual && plays->frames_per_ns > 0) {
		plays->manual_ns = (int64_t)bounded((double)frame / plays->frames_per_ns, FAR);
	}
}

static void end_music(struct plays *plays, struct channel *channel, int64_t track,
		      enum ffsnd_reason reason) {
	for (int i = 0; i < PLAY_CHANNELS; i++) {
		plays->channels[i].next_track *= plays->channels[i].next_track != track;
	}
	if (!plays->table &&
	    (track ? track == channel->track : !channel->awaited || reason == FFSND_REASON_LOST)) {
		play_catch_up(plays, &channel->play);
		channel->play.is_over = true;
		channel->play.is_done = reason == FFSND_REASON_FINISHED;
	}
}

void notes_take_ending(struct plays *plays, enum ffsnd_event_type type, int64_t subject,
		       int64_t track, enum ffsnd_reason reason) {
	if (type == FFSND_EVENT_MUSIC_ENDED) {
		end_music(plays, &plays->channels[subject != 0], track, reason);
		return;
	}
	struct play *play = id_table_find(&plays->voices, (uint64_t)subject);
	if (play && --play->count == 0) {
		id_table_remove(&plays->voices, play);
	}
}

static void take_report(struct plays *plays, enum ffsnd_event_type type,
			struct ffsnd_value fields) {
	struct channel *channel = &plays->channels[map_int(fields, "channel") != 0];
	struct play *play = &channel->play;
	if (!plays->table && !channel->awaited && !channel->is_stopped) {
		play_catch_up(plays, play);
		channel->track = map_int(fields, "track");
		play->is_over = false;
		play->loops += type == FFSND_EVENT_MUSIC_LOOPED;
		move(play, ffsnd_value_get(fields, "position_ms"), NO_VALUE);
		play->time_ns = plays_time_ns(plays);
	}
}

void notes_take_event(struct plays *plays, enum ffsnd_event_type type, struct ffsnd_value fields) {
	if (type == FFSND_EVENT_VOICE_ENDED) {
		notes_take_ending(plays, type, map_int(fields, "voice"), 0, FFSND_REASON_OTHER);
	} else if (type == FFSND_EVENT_MUSIC_ENDED) {
		notes_see_frame(plays, map_int(fields, "frame"));
		notes_take_ending(
			plays, type, map_int(fields, "channel"), map_int(fields, "track"),
			FFSND_REASON_FINISHED +
				value_choice(ffsnd_value_get(fields, "reason"), reason_names));
	} else if (type == FFSND_EVENT_MUSIC_LOOPED || type == FFSND_EVENT_MUSIC_POSITION) {
		notes_see_frame(plays, map_int(fields, "frame"));
		take_report(plays, type, fields);
	}
}
