#include "mixer/state/buses.h"

void buses_init(struct buses *buses) {
	*buses = (struct buses){0};
	for (unsigned bus = 0; bus < BUS_COUNT; bus++) {
		buses->gains[bus] = ramp_steady(1);
	}
}

static void set_switch(unsigned *set, enum bus bus, bool on) {
	*set = (*set & ~(1U << bus)) | (unsigned)on << bus;
}

void buses_set(struct buses *buses, enum bus bus, const struct bus_params *params,
	       const struct change *change) {
	if (params->named & BUS_GAIN) {
		ramp_to(&buses->gains[bus], params->gain, change->start, change->frames);
		motion_note(&buses->motion, change);
	}
	if (params->named & BUS_MONO) {
		set_switch(&buses->mono, bus, params->mono);
		motion_note(&buses->motion, &(struct change){change->start, 0, change->smoothing});
	}
	if (params->named & BUS_PAUSED) {
		set_switch(&buses->paused, bus, params->paused);
	}
	if (params->named & BUS_BLOCKED) {
		set_switch(&buses->blocked, bus, params->blocked);
	}
}

void buses_set_target(struct buses *buses, enum bus bus, struct submix *target) {
	for (unsigned below = 0; below < BUS_COUNT; below++) {
		if (buses_include(1U << bus, below)) {
			buses->targets[below] = target;
		}
	}
}

static bool is_triggered(const struct buses *buses, const struct ducking *ducking) {
	for (unsigned bus = 0; bus < BUS_COUNT; bus++) {
		bool causes_ducking = bus == ducking->under ||
				      (ducking->under == BUS_MASTER && bus != ducking->bus);
		if (causes_ducking && buses->playing[bus]) {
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
	bool moved = false;
	for (unsigned i = 0; i < buses->ducking_count; i++) {
		moved |= update_ducking(buses, &buses->duckings[i], change);
	}
	return moved;
}

float buses_ducking(const struct buses *buses, enum bus bus, uint64_t frame) {
	// The deepest ducking wins, and none lowers the bus that causes it.
	float deepest = 1, highest = 1;
	for (unsigned i = 0; i < buses->ducking_count; i++) {
		const struct ducking *ducking = &buses->duckings[i];
		if (buses_include(1U << ducking->bus, bus) && ducking->under != bus) {
			float level = ramp_at(&ducking->level, frame);
			deepest = level < deepest ? level : deepest;
			highest = level > highest ? level : highest;
		}
	}
	return deepest * highest;
}
