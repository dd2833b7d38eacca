// Which sounds loop when a play does not say. Only the daemon can tell, and it is gone by the time
// that this matters, so the library asks about each sound of a bank when it is first played.
#include "client-lib/restore/record.h"
#include "client-lib/src/value.h"

#define SOUNDS_MAX 65536

enum knowledge {
	LOOP_UNASKED,
	LOOP_UNKNOWN,
	LOOP_ABSENT,
	LOOP_PRESENT,
};

struct sound {
	struct item item;
	enum knowledge loop;
};

static void learn(struct record *record, struct ffsnd_value name, enum knowledge loop) {
	struct table *loops = &record->loops;
	if (loops->count >= SOUNDS_MAX && !table_find(loops, name)) {
		table_remove(loops, loops->items.next);
	}
	struct sound *sound = table_obtain(loops, name, sizeof(*sound));
	if (sound) {
		sound->loop = loop;
	}
}

static void forget_bank(struct record *record, struct ffsnd_value bank) {
	list_for_each(link, &record->loops.items) {
		struct ffsnd_value name = ((struct item *)link)->key;
		if (name.size > bank.size && ((const char *)name.data)[bank.size] == '/' &&
		    value_equal((struct ffsnd_value){name.data, bank.size}, bank)) {
			table_remove(&record->loops, link);
		}
	}
}

static struct ffsnd_value sound_of(const struct call *call) {
	return value_string(ffsnd_value_get(call->params, "sound"));
}

void loops_note(struct record *record, const struct call *call) {
	// A restored load brings the same file again, so what was known of it still holds.
	bool changes_file = call->origin == ORIGIN_GAME;
	switch (call->method) {
	case METHOD_SOUND_LOAD:
	case METHOD_SOUND_INFO:
		if (call_outcome(call, "loop_start").size || call_outcome(call, "loop_end").size) {
			learn(record, sound_of(call), LOOP_PRESENT);
		} else if (call->result.size) {
			learn(record, sound_of(call), LOOP_ABSENT);
		} else if (call->origin != ORIGIN_RESTORE) {
			table_remove(&record->loops, table_find(&record->loops, sound_of(call)));
		}
		break;
	case METHOD_STREAM_OPEN:
		learn(record, sound_of(call), LOOP_ABSENT);
		break;
	case METHOD_SOUND_UNLOAD:
	case METHOD_STREAM_CLOSE:
		table_remove(&record->loops, table_find(&record->loops, sound_of(call)));
		break;
	case METHOD_BANK_LOAD:
	case METHOD_BANK_UNLOAD:
		if (changes_file) {
			forget_bank(record, value_string(ffsnd_value_get(call->params, "bank")));
		}
		break;
	case METHOD_FF8_OPEN:
		if (changes_file) {
			forget_bank(record, text_bytes("ff8"));
		}
		break;
	default:
		break;
	}
}

void loops_want(struct record *record, struct ffsnd_value sound) {
	if (sound.size && !record->offline && !table_find(&record->loops, sound)) {
		learn(record, sound, LOOP_UNASKED);
		record->loops_unasked = true;
	}
}

void loops_ask(struct record *record, const struct outlet *outlet) {
	if (!record->loops_unasked) {
		return;
	}
	record->loops_unasked = false;
	list_for_each(link, &record->loops.items) {
		struct sound *sound = (struct sound *)link;
		if (sound->loop == LOOP_UNASKED) {
			sound->loop = LOOP_UNKNOWN;
			struct container params = record_begin(record);
			pack_string(map_add(&params, "sound"), sound->item.key);
			record_send(record, outlet,
				    (struct call){METHOD_SOUND_INFO, ORIGIN_LIBRARY});
		}
	}
}

bool loops_known(const struct record *record, struct ffsnd_value sound) {
	const struct sound *found = table_find(&record->loops, sound);
	return found && found->loop == LOOP_PRESENT;
}
