#include "client-lib/restore/replay.h"

#include "client-lib/base/value.h"
#include "client-lib/restore/contents.h"
#include "client-lib/restore/restore_state.h"
#include "client-lib/restore/tracks.h"
#include "client-lib/restore/voices.h"

// Parameters that said when or whom a call was for, and are no part of an object's state.
static const char *const transient_keys[] = {"at", "from", "clear", "slots", "all", NULL};
// Parameters of a start that are spent once it has begun.
static const char *const spent_keys[] = {"fade_ms", "steps", "on", "offset_ms", NULL};

struct replay {
	struct restore_state *state;
	const struct call_sink *sink;
	struct daemon_clock old_clock;
	int64_t frame; // of the new daemon
	// Calls that must follow the starts, each as its method and its parameters.
	struct buffer deferred;
};

static void remove_keys(struct fields *params, const char *const *keys) {
	for (; *keys; keys++) {
		fields_remove(params, *keys);
	}
}

// Adds the parameters by which a method names the object.
static void put_name(struct fields *params, enum method method, const struct object *object) {
	// The default bank has a name only here.
	struct ffsnd_value name = method == METHOD_MUSIC_PRELOAD ? NO_VALUE : object->item.key;
	for (int i = 0; i < NAME_KEYS_MAX && rules[method].name_keys[i] && name.size; i++) {
		size_t size = value_measure(name.data, name.size);
		fields_set(params, text_bytes(rules[method].name_keys[i]),
			   (struct ffsnd_value){name.data, size});
		name = (struct ffsnd_value){(const char *)name.data + size, name.size - size};
	}
	if (method == METHOD_FF8_SFX_SET) {
		fields_set_int(params, "mask", ff8_channel_mask(object->slot));
	} else if (method == METHOD_FF8_SFX_PLAY && object->slot != NO_SLOT) {
		fields_set_int(params, "channel", object->slot);
	}
}

// Has the setter give one parameter of a kept call its value, after the starts.
static void defer(struct replay *replay, const struct object *object, const struct kept_call *kept,
		  const char *key, int64_t ramp_ns) {
	enum method setter = rule_setter(kept->method);
	struct fields params = {0};
	put_name(&params, setter, object);
	fields_set(&params, text_bytes(key), fields_get(&kept->params, key));
	if (kept->stem != NO_STEM) {
		fields_set_int(&params, "stem", kept->stem);
	}
	if (rules[setter].step_ms) {
		fields_set_int(&params, "steps", ramp_ns / (rules[setter].step_ms * NS_PER_MS));
	} else if (ramp_ns) {
		fields_set_int(&params, "ramp_ms", ramp_ns / NS_PER_MS);
	}
	pack_int(&replay->deferred, setter);
	fields_pack(&params, &replay->deferred);
	fields_clear(&params);
}

static void send_deferred(struct replay *replay) {
	struct ffsnd_value left = buffer_value(&replay->deferred);
	while (left.size) {
		const char *next = left.data;
		struct ffsnd_value params = {next + 1, value_measure(next + 1, left.size - 1)};
		replay->sink->send(
			replay->sink->user,
			&(struct call){(uint8_t)*next, ORIGIN_RESTORE, .params = params});
		left = (struct ffsnd_value){next + 1 + params.size, left.size - 1 - params.size};
	}
	buffer_free(&replay->deferred);
}

// Makes a kept call's parameters those that restore it.
static void prepare(struct replay *replay, const struct object *object, struct kept_call *kept) {
	struct fields *params = &kept->params;
	int64_t time_ns = replay->state->restored_ns;
	remove_keys(params, transient_keys);
	put_name(params, kept->method, object);
	if (kept->method == METHOD_FF8_SFX_PLAY) {
		remove_keys(params, (const char *[]){"sound", "mask", NULL});
	} else if (rules[kept->method].restored_as) {
		fields_remove(params, "channel"); // a crossfade chooses its own
	}
	if (object->at) {
		return;
	}
	remove_keys(params, spent_keys);
	// No mask can take up a ramp on the last FF8 channel.
	bool has_setter = kept->method != METHOD_FF8_SFX_PLAY || ff8_channel_mask(object->slot);
	for (const struct ramp *ramp = kept->ramps; ramp && has_setter; ramp = ramp->next) {
		if (ramp->end_ns > time_ns && fields_get(params, ramp->param->name).size) {
			defer(replay, object, kept, ramp->param->name, ramp->end_ns - time_ns);
			ramp_store_value(ramp, params, time_ns);
		}
	}
	// A blocked bus would drop the sounds that are being restored.
	if (object->kind == KIND_BUS && fields_int(params, "blocked")) {
		defer(replay, object, kept, "blocked", 0);
		fields_remove(params, "blocked");
	}
}

// The new daemon's frame for a frame of the old one. Calls keep their distance to the frame.
static int64_t new_frame(const struct replay *replay, int64_t at) {
	const struct restore_state *state = replay->state;
	double ahead = (double)(at - clock_frame_at(replay->old_clock, state->restored_ns));
	double frame = (double)replay->frame +
		       ahead * ((double)state->clock.rate / (double)replay->old_clock.rate);
	return frame > 0 && frame < 0x1p62 ? (int64_t)frame : 0;
}

static void send_object(struct replay *replay, struct object *object) {
	struct restore_state *state = replay->state;
	// The concert takes no offset, so it is sought.
	bool has_position = (object->kind == KIND_TRACK || object->has_place) && !object->at &&
			    !object->playhead.is_unknown;
	bool needs_seek = has_position && object->call.method == METHOD_FF8_CONCERT;
	for (struct kept_call *kept = &object->call; kept; kept = kept->next) {
		if (object->kind != KIND_SCHEDULED) {
			prepare(replay, object, kept);
		}
		if (kept == &object->call && object->at && object->at != NEVER) {
			fields_set_int(&kept->params, "at", new_frame(replay, object->at));
			fields_remove(&kept->params, "on"); // only a batch can have both
		} else if (kept == &object->call && has_position && !needs_seek) {
			double position_ms = track_position(object, state->restored_ns);
			fields_set_numbers(&kept->params, "offset_ms", &position_ms, 1);
			fields_remove(&kept->params, "resume");
		}
		buffer_clear(&state->scratch);
		fields_pack(&kept->params, &state->scratch);
		replay->sink->send(replay->sink->user,
				   &(struct call){kept->method, ORIGIN_RESTORE, object->suspicion,
						  buffer_value(&state->scratch)});
	}
	if (object->contents) {
		contents_send(state, object, replay->sink);
	}
	if (needs_seek) {
		track_send_seek(state, object, ORIGIN_RESTORE, state->restored_ns, replay->sink);
	}
	object_delete(state, object);
}

static void send_load(struct replay *replay, enum kind kind, struct ffsnd_value name) {
	struct object *load = object_find(replay->state, kind, name_of_text(replay->state, name));
	if (load) {
		send_object(replay, load);
	}
}

static void send_sound(struct replay *replay, struct ffsnd_value sound) {
	const char *slash = memchr(sound.data, '/', sound.size);
	if (slash) {
		send_load(replay, KIND_BANK,
			  (struct ffsnd_value){sound.data, slash - (const char *)sound.data});
	}
	send_load(replay, KIND_SOUND, sound);
}

static void send_settings(struct replay *replay, struct ffsnd_value sound, bool starts_now) {
	struct object *settings =
		object_find(replay->state, KIND_SOUND_SETTINGS, name_of_text(replay->state, sound));
	if (!settings) {
		return;
	}
	for (struct cursor cursor = cursor_open(object_get(settings, "variants")); cursor.left;) {
		struct ffsnd_value variant = value_string(cursor_next(&cursor));
		if (variant.size) {
			send_sound(replay, variant);
		}
	}
	// Restored voices start together, and the gap would drop all but the first.
	if (starts_now && object_get(settings, "min_gap_ms").size) {
		defer(replay, settings, &settings->call, "min_gap_ms", 0);
		fields_remove(&settings->call.params, "min_gap_ms");
	}
	send_object(replay, settings);
}

// A voice's sound goes before it, out of its turn.
static void send_with_sound(struct replay *replay, struct object *object) {
	struct ffsnd_value sound = value_string(object_get(object, "sound"));
	if (object->kind == KIND_VOICE && sound.size) {
		send_sound(replay, sound);
		send_settings(replay, sound, !object->at);
	}
	send_object(replay, object);
}

// Sends the objects of these kinds, but for those that wait.
static void send_kinds(struct replay *replay, enum kind first, enum kind last) {
	for (enum kind kind = first; kind <= last; kind++) {
		list_for_each(link, &replay->state->objects[kind].items) {
			if (!((struct object *)link)->at) {
				send_with_sound(replay, (struct object *)link);
			}
		}
	}
}

void replay_audible(struct restore_state *state, struct ffsnd_value hello,
		    const struct call_sink *sink) {
	struct replay replay = {state, sink, state->clock, map_int(hello, "frame")};
	state->restored_ns = now_ns();
	restore_state_advance(state, state->restored_ns);
	state->offline = false;
	state->clock.rate = map_int(hello, "rate");
	restore_state_see_frame(state, replay.frame, state->restored_ns, state->restored_ns);

	send_kinds(&replay, 0, KIND_VOICE);
	send_deferred(&replay);
	// In the order that they were made, which decides the starts that a set or a stop reaches.
	list_for_each(link, &state->waiting) {
		send_with_sound(&replay, CONTAINER_OF(link, struct object, waiting));
	}
}

void replay_loads(struct restore_state *state, const struct call_sink *sink) {
	send_kinds(&(struct replay){state, sink}, KIND_BANK, KIND_SOUND_SETTINGS);
	buffer_free(&state->scratch);
}
