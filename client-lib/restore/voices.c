#include "client-lib/restore/voices.h"

#include <inttypes.h>
#include <stdio.h>

#include "client-lib/base/value.h"
#include "client-lib/restore/buses.h"
#include "client-lib/restore/loops.h"
#include "client-lib/restore/tracks.h"

#define FF8_MASK_BITS 28

struct slot_range {
	int64_t first, last;
};

// Bit 0 of a mask is channel 1.
static int64_t lowest_channel(int64_t mask) {
	return (uint32_t)mask ? ffs((int)mask) : NO_SLOT;
}

int64_t ff8_channel_mask(int64_t channel) {
	return channel >= 1 && channel <= FF8_MASK_BITS ? INT64_C(1) << (channel - 1) : 0;
}

void voice_init(struct restore_state *state, struct object *voice, const struct call *play) {
	struct fields *params = &voice->call.params;
	if (play->method == METHOD_VOICE_PLAY) {
		voice->slot = value_int_or(fields_get(params, "slot"), NO_SLOT);
	} else {
		voice->slot = value_int_or(call_outcome(play, "channel"),
					   lowest_channel(fields_int(params, "mask")));
		struct ffsnd_value sound = ffsnd_value_get(play->result, "sound");
		if (!sound.size && map_has(play->params, "id")) {
			char name[32];
			snprintf(name, sizeof(name), "ff8/%" PRId64, map_int(play->params, "id"));
			sound = name_of_text(state, text_bytes(name));
		}
		if (sound.size) {
			fields_set(params, text_bytes("sound"), sound);
		}
	}
	if (!fields_get(params, "loop").size) {
		loops_want(state, value_string(fields_get(params, "sound")));
	}
}

void voice_begin(struct restore_state *state, struct object *voice, int64_t time_ns) {
	voice->has_place = object_get(voice, "offset_frames").size;
	if (voice->has_place) {
		voice->playhead = (struct playhead){
			ffsnd_value_float(object_get(voice, "offset_ms")), .time_ns = time_ns};
		playhead_retime(state, voice, time_ns);
	}
}

void voice_seek(struct restore_state *state, struct object *voice, const struct call *seek) {
	double position_ms = map_float(seek->params, "position_ms");
	if (voice->call.method == METHOD_VOICE_PLAY) {
		fields_set_int(&voice->call.params, "offset_frames",
			       map_int(seek->params, "frame"));
		fields_set_numbers(&voice->call.params, "offset_ms", &position_ms, 1);
		voice_begin(state, voice, seek->time_ns);
	}
}

void voices_retime(struct restore_state *state, int64_t time_ns) {
	list_for_each(link, &state->objects[KIND_VOICE].items) {
		if (((struct object *)link)->has_place) {
			playhead_retime(state, (struct object *)link, time_ns);
		}
	}
}

static struct slot_range group_slots(struct restore_state *state, struct ffsnd_value name) {
	const struct object *group =
		name.size ? object_find(state, KIND_GROUP, name_of_text(state, value_string(name)))
			  : NULL;
	return (struct slot_range){value_int_or(object_get(group, "first"), NO_SLOT),
				   value_int_or(object_get(group, "last"), NO_SLOT)};
}

static bool list_holds(struct ffsnd_value list, int64_t number) {
	for (struct cursor cursor = cursor_open(list); cursor.left;) {
		if (ffsnd_value_int(cursor_next(&cursor)) == number) {
			return true;
		}
	}
	return false;
}

// The daemon does not say which slot it gave a voice, so a target counts as reaching one only if
// it holds every slot that the voice can be in.
bool voice_is_target(struct restore_state *state, const struct object *voice,
		     const struct call *call) {
	bool all = map_int(call->params, "all");
	if (call->method == METHOD_FF8_SFX_SET || call->method == METHOD_FF8_SFX_STOP) {
		int64_t mask = map_int(call->params, "mask");
		if (call->method == METHOD_FF8_SFX_SET) {
			mask = ff8_channel_mask(lowest_channel(mask));
		}
		return voice->call.method == METHOD_FF8_SFX_PLAY &&
		       (all || mask & ff8_channel_mask(voice->slot));
	}
	if (map_has(call->params, "bus")) {
		return buses_hold(state, value_string(ffsnd_value_get(call->params, "bus")), voice);
	}
	struct slot_range own = {voice->slot, voice->slot};
	if (!all && voice->slot == NO_SLOT) {
		own = group_slots(state, object_get(voice, "group"));
	}
	if (all || own.first < 0) {
		return all;
	}
	struct slot_range group = group_slots(state, ffsnd_value_get(call->params, "group"));
	struct ffsnd_value listed = ffsnd_value_get(call->params, "slots");
	while (own.first < own.last && list_holds(listed, own.first)) {
		own.first++;
	}
	return list_holds(listed, own.first) ||
	       (own.first >= group.first && own.last <= group.last);
}

bool voice_is_restorable(const struct restore_state *state, const struct object *voice) {
	// The daemon's own ids cannot be asked for again.
	if (object_number(voice) > INT32_MAX) {
		return false;
	}
	struct ffsnd_value loop = object_get(voice, "loop");
	bool loops = loop.size ? ffsnd_value_int(loop)
			       : loops_known(state, value_string(object_get(voice, "sound")));
	return voice->at || (loops && !object_get(voice, "loop_count").size);
}
