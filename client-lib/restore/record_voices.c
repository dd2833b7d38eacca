// The record of voices: each one from its play to its ending, with its latest parameters.
#include <inttypes.h>
#include <stdio.h>

#include "client-lib/restore/record.h"
#include "client-lib/src/value.h"

// No daemon has more slots, so there is no use in keeping more loops for the next one.
#define OFFLINE_VOICES_MAX 1024
#define NO_SLOT (-1)
#define FF8_MASK_BITS 28
#define FF8_ROTATING_FIRST 24

struct voice {
	struct item item;  // its fields are those of voice.play, or for an FF8 effect of voice.set
	struct fields ff8; // those of ff8.sfx_play, if that started it
	int64_t id;
	int64_t slot;
	int64_t start_ns;
	unsigned endings_due;   // its own, and those of the voices whose id it took
	enum ffsnd_reason fate; // why it is about to end, if the game has seen to that
};

static const char *const passing_keys[] = {"voice", "at", "ramp_ms", "fade_ms", "offset_ms", NULL};
static const char *const target_keys[] = {"voice", "slots", "group", "all", "at", "ramp_ms", NULL};
static const char *const ff8_passing_keys[] = {"voice", "mask", "all", "steps", "at", NULL};
static const char *const placing_keys[] = {"pan", "speakers", "position", NULL};

static struct voice *voice_find(const struct record *record, int64_t id) {
	return table_find(&record->voices, (struct ffsnd_value){&id, sizeof(id)});
}

static void voice_remove(struct record *record, struct voice *voice) {
	fields_clear(&voice->ff8);
	table_remove(&record->voices, voice);
}

static struct ffsnd_value voice_sound(const struct voice *voice) {
	return value_string(fields_get(&voice->item.fields, "sound"));
}

static bool voice_loops(const struct record *record, const struct voice *voice) {
	const struct fields *fields = &voice->item.fields;
	struct ffsnd_value loop = fields_get(fields, "loop");
	if (fields_get(fields, "loop_count").size) {
		return false;
	}
	return loop.size ? ffsnd_value_int(loop) : loops_known(record, voice_sound(voice));
}

// With no daemon to end it, the library does, unless it is to be restored.
static void voice_review(struct record *record, struct voice *voice) {
	if (!record->offline) {
		return;
	}
	for (; voice->endings_due > 1; voice->endings_due--) {
		events_add_ending(record->events, FFSND_EVENT_VOICE_ENDED, voice->id,
				  FFSND_REASON_REPLACED);
	}
	if (voice->fate || !voice_loops(record, voice)) {
		events_add_ending(record->events, FFSND_EVENT_VOICE_ENDED, voice->id,
				  voice->fate ? voice->fate : FFSND_REASON_LOST);
		voice_remove(record, voice);
	}
}

static void voice_doom(struct record *record, struct voice *voice, enum ffsnd_reason fate) {
	voice->fate = fate;
	voice_review(record, voice);
}

// Of pan, speakers and position only the last named counts, so only that one is kept.
static void voice_merge(struct voice *voice, struct ffsnd_value params, const char *const *except) {
	struct fields *fields = &voice->item.fields;
	for (struct cursor cursor = cursor_open(params); cursor.left;) {
		struct ffsnd_value key = cursor_next(&cursor);
		struct ffsnd_value value = cursor_next(&cursor);
		if (value_is_nil(value) || value_choice(key, except) >= 0) {
			continue;
		}
		int placing = value_choice(key, placing_keys);
		for (int i = 0; placing >= 0 && placing_keys[i]; i++) {
			if (i != placing) {
				fields_remove(fields, placing_keys[i]);
			}
		}
		fields_set(fields, value_string(key), value);
	}
}

// Bit 0 of a mask is channel 1.
static int64_t lowest_channel(int64_t mask) {
	return (uint32_t)mask ? ffs((int)mask) : NO_SLOT;
}

static int64_t channel_mask(int64_t channel) {
	return channel >= 1 && channel <= FF8_MASK_BITS ? INT64_C(1) << (channel - 1) : 0;
}

static int64_t slot_of(const struct call *play) {
	if (play->method == METHOD_VOICE_PLAY) {
		return value_int_or(ffsnd_value_get(play->params, "slot"), NO_SLOT);
	}
	return value_int_or(ffsnd_value_get(play->result, "channel"),
			    lowest_channel(map_int(play->params, "mask")));
}

static void keep_ff8_play(struct record *record, struct voice *voice, const struct call *play) {
	fields_merge(&voice->ff8, play->params, ff8_passing_keys);
	struct ffsnd_value sound = ffsnd_value_get(play->result, "sound");
	if (!sound.size && map_has(play->params, "id")) {
		char name[32];
		snprintf(name, sizeof(name), "ff8/%" PRId64, map_int(play->params, "id"));
		buffer_clear(&record->scratch);
		pack_text(&record->scratch, name);
		sound = buffer_value(&record->scratch);
	}
	if (sound.size) {
		fields_set(&voice->item.fields, text_bytes("sound"), sound);
	}
}

static void note_play(struct record *record, const struct call *call) {
	int64_t id = ffsnd_value_int(call_outcome(call, "voice")), slot = slot_of(call);
	int64_t start_ns = record_due_time(record, call);
	if (slot != NO_SLOT) {
		list_for_each(link, &record->voices.items) {
			if (((struct voice *)link)->slot == slot) {
				voice_doom(record, (struct voice *)link, FFSND_REASON_REPLACED);
			}
		}
	}
	struct voice *voice =
		id ? table_obtain(&record->voices, (struct ffsnd_value){&id, sizeof(id)},
				  sizeof(*voice))
		   : NULL;
	if (!voice) {
		return;
	}
	fields_clear(&voice->item.fields);
	fields_clear(&voice->ff8);
	*voice = (struct voice){voice->item, .id = id, .slot = slot, .start_ns = start_ns,
				.endings_due = voice->endings_due + 1};
	if (call->method == METHOD_VOICE_PLAY) {
		voice_merge(voice, call->params, passing_keys);
	} else {
		keep_ff8_play(record, voice, call);
	}
	if (!map_has(call->params, "loop")) {
		loops_want(record, voice_sound(voice));
	}
	voice_review(record, voice);
	if (record->offline && record->voices.count > OFFLINE_VOICES_MAX) {
		voice_doom(record, (struct voice *)record->voices.items.next, FFSND_REASON_LOST);
	}
}

struct slots {
	int64_t first, last;
};

static struct slots group_slots(const struct record *record, struct ffsnd_value name) {
	const struct fields *group =
		name.size ? setup_find(record, SHELF_GROUPS, value_string(name)) : NULL;
	return group ? (struct slots){fields_int(group, "first"), fields_int(group, "last")}
		     : (struct slots){NO_SLOT, NO_SLOT};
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
static bool is_target(const struct record *record, const struct voice *voice,
		      const struct call *call) {
	if (call->method == METHOD_RESET) {
		return true;
	}
	if (call->method == METHOD_FF8_SFX_SET || call->method == METHOD_FF8_SFX_STOP) {
		int64_t mask = map_int(call->params, "mask");
		if (!voice->ff8.bytes.size || map_int(call->params, "all")) {
			return voice->ff8.bytes.size;
		}
		mask = call->method == METHOD_FF8_SFX_SET ? channel_mask(lowest_channel(mask))
							  : mask;
		return mask & channel_mask(voice->slot);
	}
	if (map_int(call->params, "all")) {
		return true;
	}
	struct slots own = {voice->slot, voice->slot};
	if (voice->slot == NO_SLOT) {
		own = group_slots(record, fields_get(&voice->item.fields, "group"));
	}
	if (own.first < 0) {
		return false;
	}
	struct slots group = group_slots(record, ffsnd_value_get(call->params, "group"));
	struct ffsnd_value listed = ffsnd_value_get(call->params, "slots");
	while (own.first <= own.last && list_holds(listed, own.first)) {
		own.first++;
	}
	return own.first > own.last || (own.first >= group.first && own.last <= group.last);
}

static void voice_apply(struct record *record, struct voice *voice, const struct call *call) {
	if (call->method == METHOD_VOICE_SET) {
		voice_merge(voice, call->params, target_keys);
		voice_review(record, voice);
	} else if (call->method == METHOD_FF8_SFX_SET) {
		fields_merge(&voice->ff8, call->params, ff8_passing_keys);
	} else {
		voice_doom(record, voice, FFSND_REASON_STOPPED);
	}
}

static void note_change(struct record *record, const struct call *call) {
	struct ffsnd_value id = ffsnd_value_get(call->params, "voice");
	if (id.size) {
		struct voice *voice = voice_find(record, ffsnd_value_int(id));
		if (voice) {
			voice_apply(record, voice, call);
		}
		return;
	}
	list_for_each(link, &record->voices.items) {
		if (is_target(record, (struct voice *)link, call)) {
			voice_apply(record, (struct voice *)link, call);
		}
	}
}

void voices_note(struct record *record, const struct call *call) {
	if (method_starts_voice(call->method)) {
		note_play(record, call);
	} else if (call->method == METHOD_VOICE_ENDED) {
		struct voice *voice = voice_find(record, map_int(call->params, "voice"));
		if (voice && !--voice->endings_due) {
			voice_remove(record, voice);
		}
	} else if (call->method == METHOD_RESET ||
		   (call->method >= METHOD_VOICE_SET && call->method <= METHOD_FF8_SFX_STOP)) {
		note_change(record, call);
	}
}

void voices_go_offline(struct record *record, bool all) {
	list_for_each(link, &record->voices.items) {
		struct voice *voice = (struct voice *)link;
		// The daemon's own ids cannot be asked for again.
		if (!voice->fate && (all || voice->id > INT32_MAX)) {
			voice->fate = FFSND_REASON_LOST;
		}
		voice_review(record, voice);
	}
}

// No mask names the last of the channels that are taken in turn, so an effect that was there comes
// back on one of the others that is free.
static int64_t restoring_mask(const struct record *record, const struct voice *voice) {
	if (voice->slot <= FF8_MASK_BITS) {
		return channel_mask(voice->slot);
	}
	int64_t taken = 0, channel = FF8_MASK_BITS;
	list_for_each(link, &record->voices.items) {
		taken |= channel_mask(((struct voice *)link)->slot);
	}
	while (channel > FF8_ROTATING_FIRST && taken & channel_mask(channel)) {
		channel--;
	}
	return channel_mask(channel);
}

static void restore(struct record *record, const struct outlet *outlet, const struct voice *voice) {
	bool is_ff8 = voice->ff8.bytes.size;
	struct container params = record_begin(record);
	pack_int(map_add(&params, "voice"), voice->id);
	record_put_time(record, &params, voice->start_ns);
	fields_pack(is_ff8 ? &voice->ff8 : &voice->item.fields, &params, "");
	if (is_ff8) {
		pack_int(map_add(&params, "mask"), restoring_mask(record, voice));
	}
	record_send(
		record, outlet,
		(struct call){is_ff8 ? METHOD_FF8_SFX_PLAY : METHOD_VOICE_PLAY, ORIGIN_RESTORE});
	if (is_ff8) {
		params = record_begin(record);
		pack_int(map_add(&params, "voice"), voice->id);
		fields_pack(&voice->item.fields, &params, "sound");
		record_send(record, outlet, (struct call){METHOD_VOICE_SET, ORIGIN_RESTORE});
	}
}

void voices_restore(struct record *record, const struct outlet *outlet) {
	list_for_each(link, &record->voices.items) {
		restore(record, outlet, (struct voice *)link);
	}
	voices_clear(record);
}

void voices_clear(struct record *record) {
	list_for_each(link, &record->voices.items) {
		voice_remove(record, (struct voice *)link);
	}
}
