#include "mixer/commands/inserts.h"

#include "mixer/state/schedule.h"

static struct mix_client *owner_of(const struct mixer *mixer, const struct insert *insert) {
	return client_of(mixer, insert->command);
}

static enum bus bus_of(const struct insert *insert) {
	return insert->command->insert.bus;
}

// Links the client's inserts into chains, and points its sources at the first of each.
static void route(struct mixer *mixer, struct mix_client *client) {
	struct buses *buses = &client->buses;
	memset(buses->targets, 0, sizeof(buses->targets));
	const struct list *inserts = &mixer->mix.inserts;
	for (struct list *link = inserts->previous; link != inserts; link = link->previous) {
		struct insert *insert = insert_of(link);
		if (owner_of(mixer, insert) == client) {
			insert->output = buses_target(buses, bus_of(insert), &mixer->mix.target);
			buses_set_target(buses, bus_of(insert), &insert->input);
		}
	}
	list_for_each(link, &mixer->sources) {
		struct source *source = source_of(link);
		for (unsigned i = 0; source->client == client && i < source->input_count; i++) {
			struct source_input *input = &source->inputs[i];
			for (unsigned channel = 0; channel < input->map.count; channel++) {
				gain_ramp_retarget(&input->gain_ramps[channel],
						   source_target(mixer, source)->planes);
			}
		}
	}
}

static bool carries_audio(const struct mixer *mixer, const struct mix_client *client,
			  enum bus bus) {
	list_for_each(link, &mixer->sources) {
		const struct source *source = source_of(link);
		if (source->client == client && buses_include(1U << bus, source->bus) &&
		    source->state == SOURCE_AWAKE && !source->is_new) {
			return true;
		}
	}
	list_for_each(link, &mixer->mix.inserts) {
		const struct insert *insert = insert_of(link);
		if (owner_of(mixer, insert) == client && buses_include(1U << bus, bus_of(insert)) &&
		    insert_holds_audio(insert)) {
			return true;
		}
	}
	return false;
}

// On a silent bus there is no crossfade, so that a sound that starts now has the new effect whole.
static void fade_wet(struct mixer *mixer, struct insert *insert, float wet) {
	bool crossfades = carries_audio(mixer, owner_of(mixer, insert), bus_of(insert));
	insert_fade(insert, wet, mixer->horizon, crossfades ? mixer->smoothing : 0);
}

static struct insert *find(const struct mixer *mixer, const struct mix_command *command,
			   enum effect_kind kind) {
	list_for_each(link, &mixer->mix.inserts) {
		struct insert *insert = insert_of(link);
		if (insert->command->client == command->client && insert->kind == kind &&
		    bus_of(insert) == command->insert.bus && !insert_is_being_removed(insert)) {
			return insert;
		}
	}
	return NULL;
}

// Master buses come last, since the others feed them.
static void enlist(struct mixer *mixer, struct insert *insert) {
	struct list *inserts = &mixer->mix.inserts, *next = inserts;
	while (bus_of(insert) != BUS_MASTER && next->previous != inserts &&
	       bus_of(insert_of(next->previous)) == BUS_MASTER) {
		next = next->previous;
	}
	list_append(next, &insert->link);
}

void inserts_add(struct mixer *mixer, struct mix_command *command) {
	struct insert *insert = command->insert.added;
	struct insert *replaced = find(mixer, command, insert->kind);
	if (replaced) {
		fade_wet(mixer, replaced, 0);
	}
	insert->command = command;
	insert->input.planes[PLANE_HRTF] = mixer->mix.hrtf_input;
	struct change change = mixer_change(mixer, command->ramp_frames);
	effect_set(insert->effect, &command->insert.params, &change);
	fade_wet(mixer, insert, 1);
	enlist(mixer, insert);
	route(mixer, client_of(mixer, command));
}

void inserts_change(struct mixer *mixer, const struct mix_command *command) {
	struct insert *insert = find(mixer, command, command->insert.kind);
	struct change change = mixer_change(mixer, command->ramp_frames);
	if (insert && command->op == MIX_INSERT_SET) {
		effect_set(insert->effect, &command->insert.params, &change);
	} else if (insert) {
		fade_wet(mixer, insert, 0);
	}
}

void inserts_fade_out(struct mixer *mixer, const struct mix_client *client, uint64_t fade_frames) {
	uint64_t silent_at =
		grid_ceiling(mixer->horizon + (fade_frames ? fade_frames : mixer->smoothing));
	list_for_each(link, &mixer->mix.inserts) {
		if (owner_of(mixer, insert_of(link)) == client) {
			ramp_to(&insert_of(link)->level, 0, silent_at, mixer->smoothing);
		}
	}
}

void inserts_retire(struct mixer *mixer, bool all) {
	list_for_each(link, &mixer->mix.inserts) {
		struct insert *insert = insert_of(link);
		if (!all && !insert_has_finished(insert, mixer->horizon)) {
			continue;
		}
		if (ramp_at(&insert->level, mixer->horizon) > 0) {
			submix_pass_hrtf_tails(&insert->input, insert->output);
		}
		list_remove(link);
		route(mixer, owner_of(mixer, insert));
		schedule_hand_back(mixer, insert->command, MIX_FINISHED);
	}
}
