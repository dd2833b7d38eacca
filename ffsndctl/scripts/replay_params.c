// What differs between a recorded call and its replay: frames, voice ids and places to resume from.
#include "ffsndctl/scripts/replay.h"

struct rewriting {
	struct pack *pack;
	const json_t *voices, *offsets_ms;
	size_t offsets_used;
};

static void rewrite_members(struct rewriting *rewriting, struct span map, bool takes_calls);

static void rewrite_calls(struct rewriting *rewriting, struct wire calls) {
	union wire_value list, pair;
	pack_list(rewriting->pack, "calls");
	for (uint32_t left = wire_read(&calls, &list) == WIRE_LIST ? list.count : 0; left > 0;
	     left--) {
		struct span call = wire_skip(&calls);
		struct wire parts = wire_over(call);
		if (wire_read(&parts, &pair) != WIRE_LIST || pair.count != 2) {
			pack_encoded(rewriting->pack, NULL, call);
			continue;
		}
		pack_list(rewriting->pack, NULL);
		pack_encoded(rewriting->pack, NULL, wire_skip(&parts));
		pack_map(rewriting->pack, NULL);
		rewrite_members(rewriting, wire_skip(&parts), false);
		pack_end(rewriting->pack);
		pack_end(rewriting->pack);
	}
	pack_end(rewriting->pack);
}

static void rewrite_member(struct rewriting *rewriting, const char *key, struct span value) {
	struct wire wire = wire_over(value);
	union wire_value read;
	enum wire_type type = wire_read(&wire, &read);
	const json_t *stand_in = NULL;
	if (text_is(key, "voice") && type == WIRE_INTEGER) {
		stand_in = json_object_get(rewriting->voices,
					   label_format("%lld", (long long)read.integer).text);
	} else if (text_is(key, "resume") && type == WIRE_BOOLEAN && read.boolean) {
		stand_in = json_array_get(rewriting->offsets_ms, rewriting->offsets_used++);
	}
	if (!stand_in) {
		pack_encoded(rewriting->pack, key, value);
	} else if (type == WIRE_INTEGER) {
		pack_integer(rewriting->pack, key, json_integer_value(stand_in));
	} else {
		pack_number(rewriting->pack, "offset_ms", json_number_value(stand_in));
	}
}

static void rewrite_members(struct rewriting *rewriting, struct span map, bool takes_calls) {
	struct wire wire = wire_over(map);
	union wire_value head, name;
	for (uint32_t left = wire_read(&wire, &head) == WIRE_MAP ? head.count : 0; left > 0;
	     left--) {
		struct wire key_wire = wire_over(wire_skip(&wire));
		struct span value = wire_skip(&wire);
		if (wire_read(&key_wire, &name) != WIRE_TEXT) {
			continue;
		}
		struct label key = label_format("%.*s", (int)name.span.size, name.span.bytes);
		if (takes_calls && text_is(key.text, "calls")) {
			rewrite_calls(rewriting, wire_over(value));
		} else if (!text_is(key.text, "at")) {
			rewrite_member(rewriting, key.text, value);
		}
	}
}

void replay_rewrite(struct pack *pack, const struct trace_call *call, const json_t *voices,
		    int64_t at) {
	struct rewriting rewriting = {pack, voices, call->offsets_ms};
	pack_map(pack, NULL);
	rewrite_members(&rewriting, call->params, true);
	if (at) {
		pack_integer(pack, "at", at);
	}
	pack_end(pack);
}
