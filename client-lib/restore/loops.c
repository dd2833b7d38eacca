#include "client-lib/restore/loops.h"

#include <stdlib.h>

#include "client-lib/base/value.h"

#define SOUNDS_MAX 65536

struct sound {
	struct item item;
	bool loops;
};

static void forget(struct restore_state *state, struct item *sound) {
	if (sound) {
		table_remove(&state->loops, sound);
		free(sound);
	}
}

static void learn(struct restore_state *state, struct ffsnd_value name, bool loops) {
	forget(state, table_find(&state->loops, name));
	if (state->loops.count >= SOUNDS_MAX) {
		forget(state, table_oldest(&state->loops));
	}
	struct sound *sound = table_add(&state->loops, name, sizeof(*sound));
	if (sound) {
		sound->loops = loops;
	}
}

void loops_forget_bank(struct restore_state *state, struct ffsnd_value bank) {
	list_for_each(link, &state->loops.items) {
		struct ffsnd_value name = ((struct item *)link)->key;
		if (!bank.size ||
		    (name.size > bank.size && ((const char *)name.data)[bank.size] == '/' &&
		     !memcmp(name.data, bank.data, bank.size))) {
			forget(state, (struct item *)link);
		}
	}
}

void loops_note(struct restore_state *state, const struct call *call) {
	enum kind kind = rules[call->method].kind;
	// A restored load brings the same file again, so what was known of it still holds.
	bool changes_file = call->origin == ORIGIN_GAME;
	if (kind == KIND_SOUND_SETTINGS && changes_file && map_has(call->params, "variants")) {
		forget(state, table_find(&state->loops,
					 value_string(ffsnd_value_get(call->params, "sound"))));
	} else if (kind == KIND_SOUND || call->method == METHOD_SOUND_INFO) {
		struct ffsnd_value name = value_string(ffsnd_value_get(call->params, "sound"));
		bool loops = call_outcome(call, "loop_start").size ||
			     call_outcome(call, "loop_end").size;
		if (loops || (call->result.size && rules[call->method].action != ACTION_DELETE)) {
			learn(state, name, loops);
		} else if (call->origin != ORIGIN_RESTORE) {
			forget(state, table_find(&state->loops, name));
		}
	} else if (kind == KIND_BANK && changes_file && map_has(call->params, "bank")) {
		loops_forget_bank(state, value_string(ffsnd_value_get(call->params, "bank")));
	} else if (kind == KIND_FF8_GAME && changes_file) {
		loops_forget_bank(state, text_bytes("ff8"));
	}
}

void loops_want(struct restore_state *state, struct ffsnd_value sound) {
	if (sound.size && !state->offline && !table_find(&state->loops, sound)) {
		learn(state, sound, false);
		struct container params = map_begin(&state->unasked);
		pack_string(map_add(&params, "sound"), sound);
	}
}

void loops_ask(struct restore_state *state, const struct call_sink *sink) {
	struct ffsnd_value left = buffer_value(&state->unasked);
	for (size_t size; left.size && (size = value_measure(left.data, left.size));) {
		sink->send(sink->user, &(struct call){METHOD_SOUND_INFO, ORIGIN_LIBRARY,
						      .params = {left.data, size}});
		left = (struct ffsnd_value){(const char *)left.data + size, left.size - size};
	}
	buffer_clear(&state->unasked);
}

bool loops_known(const struct restore_state *state, struct ffsnd_value sound) {
	const struct sound *found = table_find(&state->loops, sound);
	return found && found->loops;
}
