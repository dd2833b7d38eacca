#include "mixer/state/buses.h"

static bus_set pass_down(const struct buses *buses, bus_set own) {
	bus_set reached = 0;
	for (enum bus bus = 0; bus < buses->count; bus++) {
		reached |= buses->lineages[bus] & own ? BUS_BIT(bus) : 0;
	}
	return reached;
}

static void update_switches(struct buses *buses) {
	buses->paused = pass_down(buses, buses->own_paused);
	buses->mono = pass_down(buses, buses->own_mono);
	buses->blocked = pass_down(buses, buses->own_blocked);
}

void buses_add(struct buses *buses, enum bus parent) {
	enum bus bus = buses->count++;
	buses->parents[bus] = parent;
	buses->standard[bus] = bus < BUS_COUNT ? bus : buses->standard[parent];
	buses->lineages[bus] = BUS_BIT(bus) | buses->lineages[parent];
	buses->routing.outputs[bus] = buses->routing.wanted[bus];
	buses->targets[bus] = buses_inherited_target(buses, bus);
	buses->gains[bus] = ramp_steady(1);
	update_switches(buses);
}

void buses_init(struct buses *buses) {
	*buses = (struct buses){.routing.fade = ramp_steady(1)};
	while (buses->count < BUS_COUNT) {
		buses_add(buses, BUS_MASTER);
	}
}

static void set_switch(bus_set *set, enum bus bus, bool on) {
	*set = on ? *set | BUS_BIT(bus) : *set & ~BUS_BIT(bus);
}

void buses_set(struct buses *buses, enum bus bus, const struct bus_params *params,
	       const struct change *change) {
	if (params->named & BUS_GAIN) {
		ramp_to(&buses->gains[bus], params->gain, change->start, change->frames);
		motion_note(&buses->motion, change);
	}
	if (params->named & BUS_MONO) {
		set_switch(&buses->own_mono, bus, params->mono);
		motion_note(&buses->motion, &(struct change){change->start, 0, change->smoothing});
	}
	if (params->named & BUS_PAUSED) {
		set_switch(&buses->own_paused, bus, params->paused);
	}
	if (params->named & BUS_BLOCKED) {
		set_switch(&buses->own_blocked, bus, params->blocked);
	}
	update_switches(buses);
}

void buses_release(struct buses *buses) {
	buses->own_paused = buses->own_blocked = 0;
	update_switches(buses);
}

// True if a bus is below `side`, and not below a nearer `other`. So where one of a ducking's two
// buses is below the other, no sound both causes it and is lowered by it.
static bool is_on_side(const struct buses *buses, enum bus bus, enum bus side, enum bus other) {
	return buses_is_below(buses, bus, side) &&
	       (side > other || !buses_is_below(buses, bus, other));
}

static bool is_triggered(const struct buses *buses, const struct ducking *ducking) {
	for (enum bus bus = 0; bus < buses->count; bus++) {
		if (buses->playing[bus] && is_on_side(buses, bus, ducking->under, ducking->bus)) {
			return true;
		}
	}
	return false;
}

static bool update_ducking(struct buses *buses, struct ducking *ducking,
			   const struct change *change) {
	float goal = is_triggered(buses, ducking) ? ducking->gain : 1;
	if (goal == ducking->level.to) {
		return false;
	}
	struct change move = *change;
	move.frames = goal == 1 ? ducking->release_frames : ducking->attack_frames;
	ramp_to(&ducking->level, goal, move.start, move.frames);
	motion_note(&buses->motion, &move);
	return true;
}

void buses_duck(struct buses *buses, const struct ducking *ducking, const struct change *change) {
	struct ducking *own = buses->duckings, *end = own + buses->ducking_count;
	while (own < end && (own->bus != ducking->bus || own->under != ducking->under)) {
		own++;
	}
	struct ramp level = own < end ? own->level : ramp_steady(1);
	buses->ducking_count += own == end;
	*own = *ducking;
	own->level = level;
	update_ducking(buses, own, change);
	// A ducking that is switched off and fully released is removed.
	if (own->gain == 1 && own->level.from == 1 && own->level.to == 1) {
		*own = buses->duckings[--buses->ducking_count];
	}
}

bool buses_count_playing(struct buses *buses, enum bus bus, bool playing,
			 const struct change *change) {
	buses->playing[bus] += playing ? 1 : -1;
	if (buses->playing[bus] != (playing ? 1 : 0)) {
		return false;
	}
	bool moved = false;
	for (unsigned i = 0; i < buses->ducking_count; i++) {
		moved |= update_ducking(buses, &buses->duckings[i], change);
	}
	return moved;
}

float buses_ducking(const struct buses *buses, enum bus bus, uint64_t frame) {
	// The deepest ducking wins.
	float deepest = 1, highest = 1;
	for (unsigned i = 0; i < buses->ducking_count; i++) {
		const struct ducking *ducking = &buses->duckings[i];
		if (is_on_side(buses, bus, ducking->bus, ducking->under)) {
			float level = ramp_at(&ducking->level, frame);
			deepest = level < deepest ? level : deepest;
			highest = level > highest ? level : highest;
		}
	}
	return deepest * highest;
}
