#include "mixer/spatial/space.h"

#include <math.h>

#include "common/util.h"

#define DISTANCE_GAIN_MAX 1e6 // for the models that are not clamped
#define LOSS_MAX 100.0        // dB
#define DOPPLER_MAX 16.0
#define FULL_CIRCLE 360.0F
#define PARALLEL 1e-12 // the squared sine below which two unit vectors span no plane

static struct vector vector_of(const float values[3]) {
	return (struct vector){values[0], values[1], values[2]};
}

static bool is_zero(const float values[3]) {
	return fabsf(values[0]) + fabsf(values[1]) + fabsf(values[2]) == 0;
}

static double dot(struct vector a, struct vector b) {
	return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct vector cross(struct vector a, struct vector b) {
	return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static struct vector scaled(struct vector vector, double factor) {
	return (struct vector){vector.x * factor, vector.y * factor, vector.z * factor};
}

static struct vector unit_or(struct vector vector, struct vector otherwise) {
	double square = dot(vector, vector);
	return square > 0 ? scaled(vector, 1 / sqrt(square)) : otherwise;
}

static double clamp(double value, double low, double high) {
	value = value < high ? value : high;
	return value > low ? value : low;
}

void listener_init(struct listener *listener) {
	listener_controls_init(&listener->controls);
	listener->least_rolloff = listener->controls.now.rolloff;
	listener->stale = true;
}

static double distance_between(const float a[3], const float b[3]) {
	struct vector offset = {(double)a[0] - b[0], (double)a[1] - b[1], (double)a[2] - b[2]};
	return sqrt(dot(offset, offset));
}

struct listener_move listener_change(struct listener *listener,
				     const struct listener_params *changes,
				     const struct change *change) {
	const struct listener_params *now = &listener->controls.now;
	struct listener_move move = {0};
	listener_controls_evaluate(&listener->controls, change->start, 0);
	if (changes->named & LISTENER_POSITION) {
		move.distance = distance_between(now->position, changes->position);
		listener->path_length = change->frames ? move.distance : 0;
		memcpy(listener->destination, changes->position, sizeof(listener->destination));
	}
	if (changes->named & LISTENER_ROLLOFF) {
		float least =
			change->frames ? fminf(now->rolloff, changes->rolloff) : changes->rolloff;
		move.lowers_rolloff = least < listener->least_rolloff;
		listener->least_rolloff = least;
	}
	listener_controls_set(&listener->controls, changes, change);
	listener->stale = true;
	return move;
}

static NOINLINE void update_axes(struct listener *listener, uint64_t frame, uint64_t clock) {
	static const struct vector x = {1, 0, 0}, y = {0, 1, 0}, z = {0, 0, 1};
	listener_controls_evaluate(&listener->controls, frame, clock);
	const struct listener_params *now = &listener->controls.now;
	struct vector forward = unit_or(vector_of(now->forward), z);
	struct vector right = cross(unit_or(vector_of(now->up), y), forward);
	if (dot(right, right) < PARALLEL) {
		right = cross(y, forward);
	}
	right = unit_or(right, x);
	listener->forward = forward;
	listener->up = cross(forward, right);
	listener->right = now->right_handed ? scaled(right, -1) : right;
	listener->has_velocity = !is_zero(now->velocity);
	listener->oriented_at = frame;
	listener->stale = false;
}

static double held_distance(const struct voice_params *point, double distance) {
	return point->distance_model < DISTANCE_INVERSE
		       ? clamp(distance, point->min_distance, point->max_distance)
		       : distance;
}

static inline double distance_gain(const struct voice_params *point, double distance,
				   double rolloff) {
	if (point->mute_at_max && distance > point->max_distance) {
		return 0;
	}
	double near = point->min_distance, held = held_distance(point, distance);
	double beyond = rolloff * (held - near);
	switch (point->distance_model) {
	case DISTANCE_LINEAR_CLAMPED:
	case DISTANCE_LINEAR:
		return point->max_distance != near
			       ? clamp(1 - beyond / (point->max_distance - near), 0,
				       DISTANCE_GAIN_MAX)
			       : 1;
	case DISTANCE_EXPONENT_CLAMPED:
	case DISTANCE_EXPONENT:
		return held > 0 ? clamp(pow(held / near, -rolloff), 0, DISTANCE_GAIN_MAX) : 1;
	default:
		return near + beyond > 0 ? clamp(near / (near + beyond), 0, DISTANCE_GAIN_MAX) : 1;
	}
}

// The way that absorption acts over. As in EFX, it grows with the direct sound's rolloff.
static double metres_beyond(const struct listener_params *listener,
			    const struct voice_params *point, double distance) {
	return fmax(held_distance(point, distance) - point->min_distance, 0) * listener->rolloff *
	       point->rolloff * listener->metres_per_unit;
}

// From 0 inside the inner cone to 1 outside the outer. `outward` is the unit vector from the
// listener to the point.
static double cone_part(const struct voice_params *point, struct vector outward) {
	struct vector facing = unit_or(vector_of(point->direction), scaled(outward, -1));
	double width = acos(clamp(-dot(facing, outward), -1, 1)) * (FULL_CIRCLE / M_PI);
	if (width <= point->cone_inner) {
		return 0;
	}
	if (width >= point->cone_outer) {
		return 1;
	}
	return (width - point->cone_inner) / (point->cone_outer - point->cone_inner);
}

static double doppler_pitch(const struct listener_params *listener, double factor, double closing,
			    double receding) {
	// The default speed counts as the exact number, not as the float next to it.
	double speed = SPEED_OF_SOUND * (listener->speed_of_sound / (float)SPEED_OF_SOUND);
	double mach = factor * listener->doppler * listener->metres_per_unit / speed;
	// At the speed of sound either term would reach zero.
	double heard = clamp(1 + mach * closing, 1 / DOPPLER_MAX, DOPPLER_MAX);
	double sent = clamp(1 + mach * receding, 1 / DOPPLER_MAX, DOPPLER_MAX);
	return heard / sent;
}

static struct vector in_own_axes(const struct listener *listener, struct vector offset,
				 bool relative) {
	if (relative) {
		offset.z = listener->controls.now.right_handed ? -offset.z : offset.z;
		return offset;
	}
	return (struct vector){dot(offset, listener->right), dot(offset, listener->up),
			       dot(offset, listener->forward)};
}

// Both shares of the power are squared, so that the gains, their square roots, start smoothly.
static void set_spread(struct location *location, double square, double near, double height) {
	double depth = square < near * near ? 1 - square / (near * near) : 0;
	double steepness = height * height / square;
	location->inside = depth * depth;
	location->spread = clamp(1 - (1 - depth * depth) * (1 - steepness * steepness), 0, 1);
}

// Few points need this, so it is kept out of the hot path.
static NOINLINE void apply_cone_and_doppler(const struct listener_params *listener,
					    const struct voice_params *point, struct vector outward,
					    struct location *location) {
	if (point->cone_inner < FULL_CIRCLE) {
		// The cone fades out near the listener, or passing through would make the gain
		// jump.
		double part = cone_part(point, outward);
		double cone = part < 1 ? 1 + (point->cone_gain - 1) * part : point->cone_gain;
		cone += (1 - cone) * location->inside;
		location->gain *= cone;
		location->cone = cone;
		if (point->cone_loss > 0) {
			double high = pow(10, point->cone_loss / -20);
			location->loss =
				-20 * log10(1 + (high - 1) * part * (1 - location->inside));
		}
	}
	double closing = point->relative ? 0 : dot(vector_of(listener->velocity), outward);
	double receding = dot(vector_of(point->velocity), outward);
	if (closing != receding) {
		location->pitch = doppler_pitch(listener, point->doppler, closing, receding);
	}
}

void listener_locate(struct listener *listener, const struct voice_params *point, uint64_t frame,
		     uint64_t clock, struct location *location) {
	if (listener->stale || (listener->controls.moving && listener->oriented_at != frame)) {
		update_axes(listener, frame, clock);
	}
	const struct listener_params *now = &listener->controls.now;
	struct vector offset = vector_of(point->position);
	if (!point->relative) {
		offset.x -= now->position[0];
		offset.y -= now->position[1];
		offset.z -= now->position[2];
	}
	struct vector own = in_own_axes(listener, offset, point->relative);
	double square = dot(offset, offset), distance = sqrt(square);
	double radius = point->radius < 0 ? point->min_distance : point->radius;
	*location = (struct location){
		.position = {own.x, own.y, own.z},
		.gain = distance_gain(point, distance, (double)now->rolloff * point->rolloff),
		.pitch = 1,
		.distance = distance,
		.cone = 1,
	};
	if (square == 0) {
		// With no radius to spread in, it is straight ahead.
		location->inside = location->spread = radius > 0;
		location->position[2] = radius == 0;
		return;
	}
	if (distance < radius || own.y != 0) {
		set_spread(location, square, radius, own.y);
	}
	if (point->cone_inner < FULL_CIRCLE || listener->has_velocity ||
	    !is_zero(point->velocity)) {
		apply_cone_and_doppler(now, point, scaled(offset, 1 / distance), location);
	}
	if (point->air_absorption > 0) {
		double loss = point->air_absorption * metres_beyond(now, point, distance);
		location->loss = fmin(location->loss + loss, LOSS_MAX);
	}
}

static bool is_silent_beyond_max(const struct listener *listener,
				 const struct voice_params *point) {
	bool is_linear = point->distance_model == DISTANCE_LINEAR ||
			 point->distance_model == DISTANCE_LINEAR_CLAMPED;
	double rolloff =
		point->reverb > 0 ? fminf(point->rolloff, point->reverb_rolloff) : point->rolloff;
	return point->min_gain == 0 &&
	       (point->mute_at_max || (is_linear && point->max_distance > point->min_distance &&
				       rolloff * listener->least_rolloff >= 1));
}

double listener_margin(const struct listener *listener, const struct voice_params *point,
		       uint64_t frame) {
	static const float origin[3];
	if (!is_silent_beyond_max(listener, point)) {
		return 0;
	}
	if (point->relative) {
		return distance_between(point->position, origin) - point->max_distance;
	}
	double path = listener->controls.motion.ramp_until > frame ? listener->path_length : 0;
	return distance_between(point->position, listener->destination) - path -
	       point->max_distance;
}

float listener_send_gain(const struct listener *listener, const struct voice_params *point,
			 const struct location *location) {
	const struct listener_params *now = &listener->controls.now;
	double rolloff = (double)now->rolloff * point->reverb_rolloff;
	double db = point->reverb_absorption * metres_beyond(now, point, location->distance);
	return (float)(distance_gain(point, location->distance, rolloff) * location->cone *
		       exp(db * (-M_LN10 / 20)));
}
