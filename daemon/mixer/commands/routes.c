#include "mixer/commands/routes.h"

#include <sys/param.h>

#include "mixer/commands/inserts.h"

static bus_set misplaced(const struct routing *routing, unsigned bus_count) {
	bus_set set = 0;
	for (enum bus bus = 0; bus < bus_count; bus++) {
		set |= routing->outputs[bus] != routing->wanted[bus] ? BUS_BIT(bus) : 0;
	}
	return set;
}

static void move(struct mixer *mixer, struct mix_client *client, bus_set set) {
	struct routing *routing = &client->buses.routing;
	for (enum bus bus = 0; bus < client->buses.count; bus++) {
		if (buses_include(set, bus)) {
			routing->outputs[bus] = routing->wanted[bus];
		}
	}
	inserts_connect(mixer, client);
}

void routes_set(struct mixer *mixer, const struct mix_route *route) {
	struct mix_client *client = route->client;
	memcpy(client->buses.routing.wanted, route->outputs, sizeof(route->outputs));
	for (enum bus bus = 0; bus < BUSES_MAX; bus++) {
		mixer->mix.output_count = MAX(mixer->mix.output_count, route->outputs[bus] + 1U);
	}
	if (client->source_count || client->buses.inserted) {
		mixer->routes_are_changing = true;
	} else {
		move(mixer, client, ~(bus_set)0);
	}
}

// The second half of a step lets filters ring out.
static void begin_fade(const struct mixer *mixer, struct mix_client *client, float to) {
	struct routing *routing = &client->buses.routing;
	struct change change = mixer_change(mixer, 2 * (uint64_t)mixer->smoothing);
	ramp_to(&routing->fade, to, change.start, change.frames);
	motion_note(&client->buses.motion, &change);
	client->changed_at = change.start;
	routing->next_step = change.start + 2 * change.frames;
}

static void take_step(struct mixer *mixer, struct mix_client *client) {
	struct routing *routing = &client->buses.routing;
	if (routing->fade.to == 0) {
		move(mixer, client, routing->moving);
		begin_fade(mixer, client, 1);
	} else if ((routing->moving = misplaced(routing, client->buses.count))) {
		begin_fade(mixer, client, 0);
	}
}

void routes_advance(struct mixer *mixer) {
	mixer->routes_are_changing = false;
	list_for_each(link, &mixer->clients) {
		struct mix_client *client = CONTAINER_OF(link, struct mix_client, link);
		if (mixer->horizon >= client->buses.routing.next_step) {
			take_step(mixer, client);
		}
		mixer->routes_are_changing |= client->buses.routing.moving != 0;
	}
}
