// One client's buses: their gains and switches, the ducking between them, and where their audio
// goes. Gains are applied to each source, so a bus needs no buffer unless it has an insert.
#ifndef FFSND_BUSES_H
#define FFSND_BUSES_H

#include "mixer/values/ramp.h"

struct submix;

struct ducking {
	enum bus bus, under;
	float gain;
	uint64_t attack_frames, release_frames;
	struct ramp level;
};

// The sets have a bit for each bus.
struct buses {
	struct motion motion;
	unsigned paused, mono, blocked;
	unsigned ducking_count;
	struct ramp gains[BUS_COUNT];
	// The first insert that each bus's audio meets, on it or on its parent; NULL for none.
	struct submix *targets[BUS_COUNT];
	unsigned playing[BUS_COUNT]; // sounds that are not paused
	struct ducking duckings[BUS_COUNT * BUS_COUNT];
};

// A switch on the master bus acts on all of them.
static inline bool buses_include(unsigned set, enum bus bus) {
	return set & (1U << bus | 1U << BUS_MASTER);
}

void buses_init(struct buses *buses);
void buses_set(struct buses *buses, enum bus bus, const struct bus_params *params,
	       const struct change *change);
// Adds or changes a ducking. `ducking->level` is ignored.
void buses_duck(struct buses *buses, const struct ducking *ducking, const struct change *change);
// A sound has begun or ceased to play. Gives true if that moves a ducking.
bool buses_count_playing(struct buses *buses, enum bus bus, bool playing,
			 const struct change *change);
float buses_ducking(const struct buses *buses, enum bus bus, uint64_t frame);

// Sends the audio of a bus, and of the buses below it, to an insert. Set parents first.
void buses_set_target(struct buses *buses, enum bus bus, struct submix *target);

static inline struct submix *buses_target(const struct buses *buses, enum bus bus,
					  struct submix *otherwise) {
	return buses->targets[bus] ? buses->targets[bus] : otherwise;
}

// A bus's whole gain, including the master bus and the duckings.
static inline float buses_gain(const struct buses *buses, enum bus bus, uint64_t frame) {
	float gain = ramp_at(&buses->gains[BUS_MASTER], frame);
	if (bus != BUS_MASTER) {
		gain *= ramp_at(&buses->gains[bus], frame);
	}
	return buses->ducking_count ? gain * buses_ducking(buses, bus, frame) : gain;
}

#endif
