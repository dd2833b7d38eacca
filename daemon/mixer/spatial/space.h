// The model of DirectSound3D and OpenAL: a point's direction, distance attenuation, cone, Doppler
// shift and air absorption, relative to a listener.
#ifndef FFSND_SPACE_H
#define FFSND_SPACE_H

#include "mixer/values/controls.h"

// Doubles, so that no square can overflow or vanish.
struct vector {
	double x, y, z;
};

struct listener {
	struct vector right, up, forward; // unit axes, as of `oriented_at`
	uint64_t oriented_at;
	bool has_velocity, stale;
	float destination[3]; // the last position that it was given
	double path_length;   // of the ramp there
	float least_rolloff;  // all along its last ramp
	struct listener_controls controls;
};

// A point as its listener hears it.
struct location {
	float position[3]; // in the listener's axes
	float gain, pitch;
	double distance;
	float cone;   // the part of `gain` that is not due to distance
	float loss;   // dB at 5 kHz
	float inside; // from 0 at its radius to 1 on the listener
	float spread; // the share of the power that goes to all speakers alike
};

// What a change of the listener can do to the distance gains of its points.
struct listener_move {
	double distance; // at most, from where it was
	bool lowers_rolloff;
};

void listener_init(struct listener *listener);
struct listener_move listener_change(struct listener *listener,
				     const struct listener_params *changes,
				     const struct change *change);
// With the listener as it is at `frame`; see controls_evaluate() for `clock`.
void listener_locate(struct listener *listener, const struct voice_params *point, uint64_t frame,
		     uint64_t clock, struct location *location);
// How far the listener can move, from `frame` on, before a point comes within earshot. It is 0 or
// less unless distance has silenced the point, reverb send included.
double listener_margin(const struct listener *listener, const struct voice_params *point,
		       uint64_t frame);

static inline bool send_has_own_rolloff(const struct voice_params *point) {
	return point->reverb_rolloff != point->rolloff || point->reverb_absorption != 0;
}

// What takes the place of the location's `gain` for such a point's reverb send.
float listener_send_gain(const struct listener *listener, const struct voice_params *point,
			 const struct location *location);

#endif
