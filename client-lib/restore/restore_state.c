#include "client-lib/restore/restore_state.h"

#include <stdlib.h>

#include "client-lib/base/value.h"
#include "client-lib/restore/contents.h"
#include "client-lib/restore/loops.h"
#include "client-lib/restore/tracks.h"
#include "client-lib/restore/voices.h"

// No daemon has more slots, so there is no use in keeping more loops for the next one.
#define OFFLINE_VOICES_MAX 1024
#define EVERY_SERIAL UINT64_MAX

void restore_state_init(struct restore_state *state, struct events *events) {
	*state = (struct restore_state){.events = events, .offline = true};
	for (int kind = 0; kind < KIND_COUNT; kind++) {
		table_init(&state->objects[kind]);
		table_init(&state->ending[kind]);
	}
	table_init(&state->loops);
	list_init(&state->waiting);
	list_init(&state->queue);
}

void restore_state_finish(struct restore_state *state) {
	for (int kind = 0; kind < KIND_COUNT; kind++) {
		objects_clear(state, &state->objects[kind]);
		objects_clear(state, &state->ending[kind]);
	}
	loops_forget_bank(state, NO_VALUE);
	buffer_free(&state->unasked);
	buffer_free(&state->name);
	buffer_free(&state->scratch);
}

static void send_ending(struct restore_state *state, enum kind kind, int64_t number, int64_t track,
			enum ffsnd_reason reason) {
	events_add_ending(state->events,
			  kind == KIND_VOICE ? FFSND_EVENT_VOICE_ENDED : FFSND_EVENT_MUSIC_ENDED,
			  number, track, reason);
}

// Takes a voice or a track out of what is restored. A daemon will send its ending, if there is one.
static void end(struct restore_state *state, struct object *object, enum ffsnd_reason reason,
		int64_t time_ns) {
	if (object->resume_key.given) {
		track_leave_resume_point(state, object->resume_key.value,
					 track_position(object, time_ns));
	}
	object_detach(state, &state->objects[object->kind], object);
	object->reason = reason;
	if (state->offline) {
		send_ending(state, object->kind, object_number(object), object->track, reason);
	}
	if (state->offline || !table_insert(&state->ending[object->kind], &object->item)) {
		free(object);
	}
}

static void end_if_lost(struct restore_state *state, struct object *object) {
	if (state->offline && object->kind == KIND_VOICE && !voice_is_restorable(state, object)) {
		end(state, object, FFSND_REASON_LOST, 0);
	}
}

// Ends what a start takes the place of: what has begun or waits for a cue, under its id, in its
// slot or on its channel. A start that itself waits for a cue replaces only another such.
static void make_way(struct restore_state *state, const struct object *start, int64_t time_ns) {
	bool crosses = rules[start->call.method].restored_as && !start->at;
	if (start->kind == KIND_VOICE && start->slot == NO_SLOT &&
	    item_next(&start->item) == start) {
		return;
	}
	list_for_each(link, &state->objects[start->kind].items) {
		struct object *other = (struct object *)link;
		bool shares = value_equal(other->item.key, start->item.key) ||
			      (start->slot != NO_SLOT && other->slot == start->slot) ||
			      (start->track && other->track == start->track && !other->at);
		bool yields = other->at == NEVER ? other->serial < start->serial
						 : !other->at && !start->at && other != start;
		if (yields && (shares || crosses)) {
			end(state, other, shares ? FFSND_REASON_REPLACED : FFSND_REASON_STOPPED,
			    time_ns);
		}
	}
}

static void set(struct restore_state *state, const struct call *call, struct ffsnd_value name) {
	enum kind kind = rules[call->method].kind;
	struct object *object = object_find(state, kind, name);
	if (object || (object = object_add(state, kind, name, call))) {
		object_set(object, call);
	}
}

// The volume that an FF8 song is started with is its channel's, and outlasts it.
static void set_ff8_volume(struct restore_state *state, int64_t channel, struct ffsnd_value volume,
			   int64_t time_ns) {
	if (volume.size) {
		buffer_clear(&state->scratch);
		struct container params = map_begin(&state->scratch);
		pack_value(map_add(&params, "volume"), volume);
		set(state,
		    &(struct call){METHOD_FF8_MUSIC_VOLUME, .params = buffer_value(&state->scratch),
				   .time_ns = time_ns},
		    name_of_number(state, channel));
	}
}

static void begin(struct restore_state *state, struct object *start, int64_t time_ns) {
	object_wait(state, start, 0);
	make_way(state, start, time_ns);
	object_fade_in(start, time_ns);
	if (start->kind == KIND_TRACK) {
		enum method method = rules[start->call.method].restored_as;
		start->call.method = method ? method : start->call.method;
		set_ff8_volume(state, object_number(start), object_get(start, "volume"), time_ns);
		fields_remove(&start->call.params, "volume");
		track_begin(state, start, time_ns);
	} else {
		voice_begin(state, start, time_ns);
	}
}

// `at` is 0 unless it is yet to come. Gives NULL if the call started nothing that is kept.
static struct object *add_start(struct restore_state *state, const struct call *call, int64_t at) {
	enum kind kind = rules[call->method].kind;
	int64_t number = kind == KIND_TRACK ? track_channel_of(state, call)
					    : ffsnd_value_int(call_outcome(call, "voice"));
	if (kind == KIND_TRACK && track_plays_on(state, call)) {
		set_ff8_volume(state, number, ffsnd_value_get(call->params, "volume"),
			       call->time_ns);
		return NULL;
	}
	if (kind == KIND_VOICE && !number) {
		return NULL; // no daemon gave it an id
	}
	struct object *start = object_add(state, kind, name_of_number(state, number), call);
	if (!start) {
		if (state->offline) {
			send_ending(state, kind, number, map_int(call->params, "track"),
				    FFSND_REASON_LOST);
		}
		return NULL;
	}
	object_set(start, call);
	if (kind == KIND_VOICE) {
		voice_init(state, start, call);
	} else {
		start->track = ffsnd_value_int(call_outcome(call, "track"));
		start->song = track_song_of(call);
		state->last_channel = number;
		at = map_has(call->params, "on") ? NEVER : at;
	}
	object_wait(state, start, at);
	if (at == NEVER) {
		make_way(state, start, call->time_ns);
	} else if (!at) {
		begin(state, start, call->time_ns);
	}
	return start;
}

static void change_one(struct restore_state *state, struct object *object, const struct call *call,
		       uint64_t serial) {
	if (object->at && object->serial > serial) {
		return; // a call does not reach a waiting start that was made after it
	}
	if (rules[call->method].action != ACTION_CHANGE) {
		end(state, object, FFSND_REASON_STOPPED, call->time_ns);
	} else if (call->method == METHOD_MUSIC_SEEK) {
		track_seek(object, call);
	} else if (call->method == METHOD_VOICE_SEEK) {
		voice_seek(state, object, call);
	} else {
		object_set(object, call);
		if (object->has_place) {
			playhead_retime(state, object, call->time_ns);
		}
		end_if_lost(state, object);
	}
}

// Applies a set or a stop to the voices or tracks that it targets.
static void change(struct restore_state *state, const struct call *call, uint64_t serial) {
	const struct rule *rule = &rules[call->method];
	struct ffsnd_value id =
		rule->name_keys[0] ? call_outcome(call, rule->name_keys[0]) : NO_VALUE;
	int64_t track = rule->kind == KIND_TRACK ? map_int(call->params, "track") : 0;
	if (track || (!id.size && (rule->kind == KIND_VOICE || rule->both_channels))) {
		list_for_each(link, &state->objects[rule->kind].items) {
			struct object *object = (struct object *)link;
			if (track ? object->track == track
				  : rule->both_channels || voice_is_target(state, object, call)) {
				change_one(state, object, call, serial);
			}
		}
		return;
	}
	int64_t number = value_int_or(id, state->last_channel);
	struct object *object = object_find(state, rule->kind, name_of_number(state, number));
	const struct object *newest = object ? item_previous(&object->item) : NULL;
	while (object) {
		struct object *next = object == newest ? NULL : item_next(&object->item);
		change_one(state, object, call, serial);
		object = next;
	}
}

// Of the ring of starts under one name, the first to play that has the id, if there is one.
static struct object *first_of(struct object *oldest, int64_t track, bool by_frame) {
	struct object *first = NULL;
	for (struct object *other = oldest; other;) {
		if ((!track || !other->track || other->track == track) &&
		    (!first || (by_frame && other->at < first->at))) {
			first = other;
		}
		other = item_next(&other->item);
		other = other == oldest || (first && !(by_frame && first->at)) ? NULL : other;
	}
	return first;
}

// An event does not say which of the starts under one id it is about. Those that the game has
// stopped or replaced end first, and then the one that is playing.
static struct object *subject_of(struct restore_state *state, const struct call *event) {
	enum kind kind = rules[event->method].kind;
	int64_t track = map_int(event->params, "track");
	struct ffsnd_value name = name_of_call(state, event);
	struct object *ending = first_of(table_find(&state->ending[kind], name), track, false);
	return ending ? ending : first_of(object_find(state, kind, name), track, true);
}

static void note_ending(struct restore_state *state, const struct call *event) {
	struct object *object = subject_of(state, event);
	// A play that failed before its answer was never kept.
	bool was_refused = map_int(event->params, "pending") &&
			   value_equal(value_string(ffsnd_value_get(event->params, "reason")),
				       text_bytes("failed"));
	if (!object || was_refused) {
		return;
	}
	if (object->kind == KIND_TRACK && !object->was_reset &&
	    map_has(event->params, "resume_key")) {
		track_leave_resume_point(state, map_int(event->params, "resume_key"),
					 map_float(event->params, "position_ms"));
	}
	object_detach(state, &(object->reason ? state->ending : state->objects)[object->kind],
		      object);
	free(object);
}

static void note_report(struct restore_state *state, const struct call *event) {
	struct object *track = subject_of(state, event);
	if (track && !track->reason) {
		if (track->at) {
			begin(state, track, event->time_ns); // this is the only news of a cue
		}
		track_report(track, event);
	}
}

static void end_all(struct restore_state *state, enum ffsnd_reason reason, int64_t time_ns) {
	for (enum kind kind = KIND_TRACK; kind <= KIND_VOICE; kind++) {
		list_for_each(link, &state->objects[kind].items) {
			end(state, (struct object *)link, reason, time_ns);
		}
	}
	objects_clear(state, &state->objects[KIND_SCHEDULED]);
	objects_clear(state, &state->objects[KIND_RESUME_POINT]);
	list_for_each(link, &state->ending[KIND_TRACK].items) {
		((struct object *)link)->was_reset = true;
	}
}

static void release_buses(struct restore_state *state) {
	list_for_each(link, &state->objects[KIND_BUS].items) {
		fields_remove(&((struct object *)link)->call.params, "paused");
		fields_remove(&((struct object *)link)->call.params, "blocked");
	}
}

static void create(struct restore_state *state, const struct call *call) {
	const struct rule *rule = &rules[call->method];
	struct ffsnd_value name = name_of_call(state, call);
	object_delete(state, object_find(state, rule->kind, name));
	if (rule->action != ACTION_DELETE) {
		set(state, call, name);
	} else if (call->method == METHOD_SOUND_UNLOAD) {
		object_delete(state, object_find(state, KIND_SOUND_SETTINGS, name));
	}
	struct object *created = object_find(state, rule->kind, name);
	if (created && (call->method == METHOD_SOUND_CREATE || call->method == METHOD_QUEUE_OPEN)) {
		contents_init(created, call);
	}
	if (call->method == METHOD_FF8_OPEN) {
		// It takes the bank's name, and the same id may be another song now.
		object_delete(state, object_find(state, KIND_BANK,
						 name_of_text(state, text_bytes("ff8"))));
		list_for_each(link, &state->objects[KIND_TRACK].items) {
			((struct object *)link)->song.given = false;
		}
	}
}

// For all but starts. `serial` tells when a call that was scheduled was made.
static void apply(struct restore_state *state, const struct call *call, uint64_t serial) {
	const struct rule *rule = &rules[call->method];
	switch (rule->action) {
	case ACTION_CREATE:
	case ACTION_DELETE:
		create(state, call);
		break;
	case ACTION_EDIT:
		contents_edit(state, object_find(state, KIND_SOUND, name_of_call(state, call)),
			      call);
		break;
	case ACTION_CREATE_ONCE:
		if (!object_find(state, rule->kind, name_of_call(state, call))) {
			create(state, call);
		}
		break;
	case ACTION_SET:
		if (!rule->both_channels || map_has(call->params, "channel")) {
			set(state, call, name_of_call(state, call));
			break;
		}
		for (int channel = 0; channel < MUSIC_CHANNELS; channel++) {
			set(state, call, name_of_number(state, channel));
		}
		break;
	case ACTION_CHANGE:
	case ACTION_STOP:
		change(state, call, serial);
		break;
	case ACTION_ENDED:
		note_ending(state, call);
		break;
	case ACTION_REPORT:
		note_report(state, call);
		break;
	case ACTION_RESET:
		end_all(state, FFSND_REASON_STOPPED, call->time_ns);
		release_buses(state);
		break;
	default:
		break;
	}
	if (call->method == METHOD_MUSIC_SET || call->method == METHOD_BUS_SET) {
		tracks_retime(state, call->time_ns);
	}
	if (call->method == METHOD_BUS_SET && map_has(call->params, "paused")) {
		voices_retime(state, call->time_ns);
	}
}

static void schedule(struct restore_state *state, const struct call *call, int64_t at) {
	const struct rule *rule = &rules[call->method];
	// A daemon's own id would mean another voice or track to the next.
	struct object *object = map_int(call->params, "voice") <= INT32_MAX &&
						map_int(call->params, "track") <= INT32_MAX
					? object_add(state, KIND_SCHEDULED, NO_VALUE, call)
					: NULL;
	if (object) {
		fields_merge(&object->call.params, call->params);
		if (rule->kind == KIND_TRACK && !rule->both_channels &&
		    !map_has(call->params, "track")) {
			fields_set_int(&object->call.params, "channel",
				       track_channel_of(state, call));
		}
		object_wait(state, object, at);
	}
}

void restore_state_advance(struct restore_state *state, int64_t time_ns) {
	while (!list_empty(&state->queue)) {
		struct object *object = CONTAINER_OF(state->queue.next, struct object, queue);
		int64_t due_ns = clock_time_of(state->clock, object->at);
		if (object->at == NEVER || due_ns > time_ns) {
			return;
		}
		if (object->kind != KIND_SCHEDULED) {
			begin(state, object, due_ns);
			end_if_lost(state, object);
			continue;
		}
		buffer_clear(&state->scratch);
		fields_pack(&object->call.params, &state->scratch);
		struct call call = {object->call.method, .params = buffer_value(&state->scratch),
				    .time_ns = due_ns};
		uint64_t serial = object->serial;
		object_delete(state, object);
		apply(state, &call, serial);
	}
}

// What the calls of a batch have in common.
struct note {
	struct restore_state *state;
	int64_t at, lateness_ns;
};

static void note_one(void *user, const struct call *call) {
	const struct note *note = user;
	struct restore_state *state = note->state;
	enum action action = rules[call->method].action;
	loops_note(state, call);
	if (action == ACTION_START) {
		struct object *start = add_start(state, call, note->at);
		if (start && start->kind == KIND_TRACK && call->origin == ORIGIN_RESTORE &&
		    !start->at) {
			track_restored(start, note->lateness_ns);
		} else if (start) {
			end_if_lost(state, start);
		}
		struct table *voices = &state->objects[KIND_VOICE];
		if (state->offline && voices->count > OFFLINE_VOICES_MAX) {
			end(state, table_oldest(voices), FFSND_REASON_LOST, call->time_ns);
		}
	} else if (note->at && action != ACTION_NONE) {
		schedule(state, call, note->at);
	} else {
		apply(state, call, EVERY_SERIAL);
	}
}

void restore_state_note(struct restore_state *state, const struct call *call) {
	struct call timed = *call;
	// Restored positions and ramps are those of that moment, however long the answer took.
	timed.time_ns = call->origin == ORIGIN_RESTORE ? state->restored_ns : call->time_ns;
	restore_state_advance(state, timed.time_ns);
	int64_t at = map_int(call->params, "at");
	bool is_ahead = at > 0 && at < NEVER && at > clock_frame_at(state->clock, timed.time_ns);
	call_visit(&timed, note_one,
		   &(struct note){state, is_ahead ? at : 0, call->time_ns - timed.time_ns});
}

void restore_state_go_offline(struct restore_state *state, bool all) {
	restore_state_advance(state, now_ns());
	state->offline = true;
	for (enum kind kind = KIND_TRACK; kind <= KIND_VOICE; kind++) {
		list_for_each(link, &state->ending[kind].items) {
			// A track that was fading out was cut short.
			const struct object *object = (struct object *)link;
			send_ending(state, kind, object_number(object), object->track,
				    kind == KIND_TRACK ? FFSND_REASON_LOST : object->reason);
		}
		objects_clear(state, &state->ending[kind]);
	}
	list_for_each(link, &state->objects[KIND_VOICE].items) {
		end_if_lost(state, (struct object *)link);
	}
	if (all) {
		end_all(state, FFSND_REASON_LOST, now_ns());
	}
}

void restore_state_see_frame(struct restore_state *state, int64_t frame, int64_t earliest_ns,
			     int64_t latest_ns) {
	int64_t expected_ns = clock_time_of(state->clock, frame);
	if (expected_ns < earliest_ns) {
		state->clock.epoch_ns += earliest_ns - expected_ns;
	} else if (expected_ns > latest_ns) {
		state->clock.epoch_ns -= expected_ns - latest_ns;
	}
}
