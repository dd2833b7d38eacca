#include "client-lib/restore/buses.h"

#include "client-lib/base/value.h"
#include "protocol/params.h"

// With no daemon to refuse them, calls can make a cycle.
#define DEPTH_MAX (CREATED_BUSES_MAX + 2)

static struct ffsnd_value text_or(struct ffsnd_value value, const char *otherwise) {
	return value_string(value).size ? value_string(value) : text_bytes(otherwise);
}

static struct ffsnd_value parent_of(struct restore_state *state, struct ffsnd_value name) {
	const struct object *bus = object_find(state, KIND_CREATED_BUS, name_of_text(state, name));
	return text_or(object_get(bus, "parent"), bus ? "sfx" : "master");
}

bool buses_hold(struct restore_state *state, struct ffsnd_value name, const struct object *sound) {
	struct ffsnd_value bus =
		text_or(object_get(sound, "bus"), sound->kind == KIND_TRACK ? "music" : "sfx");
	for (int depth = 0; !value_equal(bus, name); depth++) {
		if (depth == DEPTH_MAX || value_equal(bus, text_bytes("master"))) {
			return false;
		}
		bus = parent_of(state, bus);
	}
	return true;
}

bool buses_pause(struct restore_state *state, const struct object *sound) {
	list_for_each(link, &state->objects[KIND_BUS].items) {
		const struct object *bus = (struct object *)link;
		if (ffsnd_value_int(object_get(bus, "paused")) &&
		    buses_hold(state, value_string(bus->item.key), sound)) {
			return true;
		}
	}
	return false;
}
