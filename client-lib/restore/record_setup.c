// The record of what has no lifetime of its own: loads, groups, the listener and the mix.
#include <stdio.h>

#include "client-lib/restore/record.h"
#include "client-lib/src/value.h"

// As much as a daemon would take by default, so only a game that has none can reach these.
#define SHELF_ITEMS_MAX 65536
#define SHELVED_BYTES_MAX ((size_t)1 << 30)

enum effect {
	EFFECT_NONE,
	EFFECT_REPLACE,
	EFFECT_MERGE,
	EFFECT_FORGET,
};

static const struct rule {
	enum effect effect;
	enum shelf shelf;
	const char *name_key; // the parameter that tells one on the shelf from another
} rules[METHOD_COUNT] = {
	[METHOD_SUBSCRIBE] = {EFFECT_REPLACE, SHELF_TOPICS},
	[METHOD_SOUND_LOAD] = {EFFECT_REPLACE, SHELF_SOUNDS, "sound"},
	[METHOD_SOUND_UNLOAD] = {EFFECT_FORGET, SHELF_SOUNDS, "sound"},
	[METHOD_STREAM_OPEN] = {EFFECT_REPLACE, SHELF_SOUNDS, "sound"},
	[METHOD_STREAM_CLOSE] = {EFFECT_FORGET, SHELF_SOUNDS, "sound"},
	[METHOD_BANK_LOAD] = {EFFECT_REPLACE, SHELF_BANKS, "bank"},
	[METHOD_BANK_UNLOAD] = {EFFECT_FORGET, SHELF_BANKS, "bank"},
	[METHOD_FF8_OPEN] = {EFFECT_REPLACE, SHELF_FF8},
	[METHOD_FF8_SFX_MASTER] = {EFFECT_REPLACE, SHELF_FF8_MASTER},
	[METHOD_GROUP_SET] = {EFFECT_MERGE, SHELF_GROUPS, "group"},
	[METHOD_LISTENER_SET] = {EFFECT_MERGE, SHELF_LISTENER},
	[METHOD_BUS_SET] = {EFFECT_MERGE, SHELF_BUSES, "bus"},
	[METHOD_BUS_DUCK] = {EFFECT_MERGE, SHELF_DUCKS, "bus"},
	[METHOD_REVERB_SET] = {EFFECT_MERGE, SHELF_REVERBS},
};

static const char *const passing_keys[] = {"at", "ramp_ms", "clear", NULL};

struct setting {
	struct item item;
	enum method method;
	unsigned crashes;
};

// Lasts until the record's scratch is next used.
static struct ffsnd_value name_of(struct record *record, const struct call *call) {
	const char *key = rules[call->method].name_key;
	struct ffsnd_value name = value_string(ffsnd_value_get(call->params, key));
	switch (call->method) {
	case METHOD_BUS_SET:
		return name.size ? name : text_bytes("master");
	case METHOD_BUS_DUCK:
		buffer_clear(&record->scratch);
		pack_string(&record->scratch, name);
		pack_string(&record->scratch, value_string(ffsnd_value_get(call->params, "under")));
		return buffer_value(&record->scratch);
	case METHOD_REVERB_SET:
		return text_bytes(map_int(call->params, "unit") ? "1" : "0");
	default:
		return name;
	}
}

static void forget(struct record *record, struct table *shelf, struct ffsnd_value name) {
	struct setting *setting = table_find(shelf, name);
	if (setting) {
		record->shelved_bytes -= setting->item.fields.bytes.size;
		table_remove(shelf, setting);
	}
}

static bool has_room(const struct record *record, const struct table *shelf,
		     const struct call *call) {
	return !record->offline || (shelf->count < SHELF_ITEMS_MAX &&
				    record->shelved_bytes + call->params.size <= SHELVED_BYTES_MAX);
}

void setup_note(struct record *record, const struct call *call) {
	const struct rule *rule = &rules[call->method];
	if (rule->effect == EFFECT_NONE) {
		return;
	}
	struct table *shelf = &record->shelves[rule->shelf];
	struct ffsnd_value name = name_of(record, call);
	if (rule->effect != EFFECT_MERGE) {
		forget(record, shelf, name);
	}
	if (rule->effect == EFFECT_FORGET) {
		return;
	}
	struct setting *setting = table_find(shelf, name);
	if (!setting && has_room(record, shelf, call)) {
		setting = table_obtain(shelf, name, sizeof(*setting));
	}
	if (!setting) {
		char message[128];
		snprintf(message, sizeof(message), "%s: the library has no room to remember it",
			 method_names[call->method]);
		events_add_error(record->events, method_names[call->method], FFSND_ERROR_LIMIT,
				 message);
		return;
	}
	setting->method = call->method;
	setting->crashes = call->crashes;

	struct fields *fields = &setting->item.fields;
	record->shelved_bytes -= fields->bytes.size;
	if (call->method == METHOD_REVERB_SET && map_has(call->params, "preset")) {
		fields_remove(fields, "decay_ms"); // a preset brings back its own
	}
	fields_merge(fields, call->params, passing_keys);
	record->shelved_bytes += fields->bytes.size;
}

const struct fields *setup_find(const struct record *record, enum shelf shelf,
				struct ffsnd_value name) {
	const struct item *item = table_find(&record->shelves[shelf], name);
	return item ? &item->fields : NULL;
}

void setup_restore(struct record *record, const struct outlet *outlet) {
	for (int i = 0; i < SHELF_COUNT; i++) {
		list_for_each(link, &record->shelves[i].items) {
			const struct setting *setting = (struct setting *)link;
			struct container params = record_begin(record);
			fields_pack(&setting->item.fields, &params, "blocked");
			record_send(
				record, outlet,
				(struct call){setting->method, ORIGIN_RESTORE, setting->crashes});
			if (!fields_int(&setting->item.fields, "blocked")) {
				forget(record, &record->shelves[i], setting->item.key);
			}
		}
	}
}

void setup_restore_blocks(struct record *record, const struct outlet *outlet) {
	struct table *buses = &record->shelves[SHELF_BUSES];
	list_for_each(link, &buses->items) {
		const struct item *bus = (struct item *)link;
		struct container params = record_begin(record);
		pack_string(map_add(&params, "bus"), bus->key);
		pack_bool(map_add(&params, "blocked"), true);
		record_send(record, outlet, (struct call){METHOD_BUS_SET, ORIGIN_RESTORE});
		forget(record, buses, bus->key);
	}
}
