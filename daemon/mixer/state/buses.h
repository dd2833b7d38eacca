// One client's tree of buses: their gains and switches, the ducking between them, and where their
// audio goes. Gains are applied to each source, so a bus needs no buffer unless it has an insert.
#ifndef FFSND_BUSES_H
#define FFSND_BUSES_H

#include <stddef.h>

#include "mixer/values/ramp.h"

struct insert;
struct submix;

typedef uint64_t bus_set;
#define BUS_BIT(bus) (UINT64_C(1) << (bus))
static_assert(BUSES_MAX <= 64, "a set has a bit for each bus");

struct ducking {
	enum bus bus, under;
	float gain;
	uint64_t attack_frames, release_frames;
	struct ramp level;
};

// Which output each bus plays on. See commands/routes.h.
struct routing {
	bus_set moving; // those that `fade` applies to
	uint8_t outputs[BUSES_MAX], wanted[BUSES_MAX];
	struct ramp fade;
	uint64_t next_step; // frame
};

struct buses {
	struct motion motion;
	struct routing routing;
	bus_set paused, mono, blocked; // by their own switch or by an ancestor's
	unsigned count, ducking_count;
	uint8_t parents[BUSES_MAX];
	uint8_t standard[BUSES_MAX]; // the nearest standard bus, whose volume it takes
	struct ramp gains[BUSES_MAX];
	// The first insert that each bus's audio meets, on it or on an ancestor with the same
	// output; NULL for none.
	struct submix *targets[BUSES_MAX];
	bus_set lineages[BUSES_MAX]; // each bus with its ancestors
	bus_set own_paused, own_mono, own_blocked;
	bus_set inserted;                  // those whose insert is in use
	struct insert *inserts[BUSES_MAX]; // see mix_client_prepare_insert()
	unsigned playing[BUSES_MAX];       // sounds that are not paused
	struct ducking duckings[DUCKINGS_MAX];
};

static inline bool buses_include(bus_set set, enum bus bus) {
	return set >> bus & 1;
}

// True for the bus itself too.
static inline bool buses_is_below(const struct buses *buses, enum bus bus, enum bus ancestor) {
	return buses_include(buses->lineages[bus], ancestor);
}

void buses_init(struct buses *buses);
// The new bus's number is the next one.
void buses_add(struct buses *buses, enum bus parent);
void buses_set(struct buses *buses, enum bus bus, const struct bus_params *params,
	       const struct change *change);
// Unpauses and unblocks them all.
void buses_release(struct buses *buses);
// Adds or changes a ducking. `ducking->level` is ignored.
void buses_duck(struct buses *buses, const struct ducking *ducking, const struct change *change);
// A sound has begun or ceased to play. Gives true if that moves a ducking.
bool buses_count_playing(struct buses *buses, enum bus bus, bool playing,
			 const struct change *change);
float buses_ducking(const struct buses *buses, enum bus bus, uint64_t frame);

static inline struct submix *buses_target(const struct buses *buses, enum bus bus,
					  struct submix *otherwise) {
	return buses->targets[bus] ? buses->targets[bus] : otherwise;
}

static inline struct submix *buses_inherited_target(const struct buses *buses, enum bus bus) {
	enum bus parent = buses->parents[bus];
	return bus != BUS_MASTER && buses->routing.outputs[bus] == buses->routing.outputs[parent]
		       ? buses->targets[parent]
		       : NULL;
}

// A bus's whole gain, including its ancestors and the duckings.
static inline float buses_gain(const struct buses *buses, enum bus bus, uint64_t frame) {
	float gain = ramp_at(&buses->gains[BUS_MASTER], frame);
	for (enum bus each = bus; each != BUS_MASTER; each = buses->parents[each]) {
		gain *= ramp_at(&buses->gains[each], frame);
	}
	if (buses_include(buses->routing.moving, bus)) {
		gain *= ramp_at(&buses->routing.fade, frame);
	}
	return buses->ducking_count ? gain * buses_ducking(buses, bus, frame) : gain;
}

#endif
