#include "mixer/commands/inserts.h"

#include "mixer/state/schedule.h"

void inserts_connect(struct mixer *mixer, struct mix_client *client) {
	struct buses *buses = &client->buses;
	for (enum bus bus = 0; bus < buses->count; bus++) {
		buses->targets[bus] = buses_inherited_target(buses, bus);
		if (buses_include(buses->inserted, bus)) {
			buses->inserts[bus]->output =
				partition_target(partition_of(mixer, client), buses, bus);
			buses->targets[bus] = &buses->inserts[bus]->input;
		}
	}
	list_for_each(link, &mixer->sources) {
		struct source *source = source_of(link);
		for (unsigned i = 0; source->client == client && i < source->input_count; i++) {
			struct source_input *input = &source->inputs[i];
			for (unsigned channel = 0; channel < input->map.count; channel++) {
				gain_ramp_retarget(&input->gain_ramps[channel],
						   source_target(source)->planes);
			}
		}
	}
}

static bool carries_audio(const struct mixer *mixer, const struct mix_client *client,
			  enum bus bus) {
	list_for_each(link, &mixer->sources) {
		const struct source *source = source_of(link);
		if (source->client == client && buses_is_below(&client->buses, source->bus, bus) &&
		    source->state == SOURCE_AWAKE && !source->is_new) {
			return true;
		}
	}
	list_for_each(link, &mixer->mix.inserts) {
		const struct insert *insert = insert_of(link);
		if (insert->client == client && buses_is_below(&client->buses, insert->bus, bus) &&
		    insert_holds_audio(insert)) {
			return true;
		}
	}
	return false;
}

// Higher buses come first, since they feed the lower. Among equals the order of the sum must not
// depend on which was set first, which a trace's opening does not say.
static bool comes_before(const struct insert *insert, const struct insert *other) {
	return insert->bus != other->bus ? insert->bus > other->bus : insert->rank < other->rank;
}

static void enlist(struct mixer *mixer, struct insert *insert) {
	struct list *inserts = &mixer->mix.inserts, *next = inserts;
	while (next->previous != inserts && comes_before(insert, insert_of(next->previous))) {
		next = next->previous;
	}
	list_append(next, &insert->link);
	insert->input.planes[PLANE_HRTF] = mixer->mix.hrtf_input;
	insert->client->buses.inserted |= BUS_BIT(insert->bus);
	inserts_connect(mixer, insert->client);
}

void inserts_set(struct mixer *mixer, const struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	struct insert *insert = client->buses.inserts[command->bus.bus];
	struct change change = mixer_change(mixer, command->ramp_frames);
	// On a silent bus there is no smoothing, so that a sound that starts now is filtered whole.
	change.smoothing = carries_audio(mixer, client, insert->bus) ? change.smoothing : 0;
	insert_set(insert, &command->bus.params, &change);
	if (insert->switched_on && !buses_include(client->buses.inserted, insert->bus)) {
		insert->rank = command->bus.rank;
		enlist(mixer, insert);
	}
}

void inserts_fade_out(struct mixer *mixer, const struct mix_client *client, uint64_t fade_frames) {
	uint64_t silent_at =
		grid_ceiling(mixer->horizon + (fade_frames ? fade_frames : mixer->smoothing));
	list_for_each(link, &mixer->mix.inserts) {
		if (insert_of(link)->client == client) {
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
		insert->client->buses.inserted &= ~BUS_BIT(insert->bus);
		inserts_connect(mixer, insert->client);
		schedule_finish_leave(mixer, insert->client);
	}
}
