#include "compat/dsound/scene.h"

#include <float.h>

// The daemon's ranges, which are narrower than DirectSound's.
#define COORDINATE_MAX 1e11F
#define DISTANCE_MIN 2e-6F
#define UNIT_MAX 1e6F
#define PITCH_MAX 16.0F
#define PARALLEL_BELOW 1e-10 // the squared sine of the angle between two directions

void scene_init(struct scene *scene) {
	*scene = (struct scene){.listener = {
					.dwSize = sizeof(DS3DLISTENER),
					.vOrientFront.z = 1,
					.vOrientTop.y = 1,
					.flDistanceFactor = DS3D_DEFAULTDISTANCEFACTOR,
					.flRolloffFactor = DS3D_DEFAULTROLLOFFFACTOR,
					.flDopplerFactor = DS3D_DEFAULTDOPPLERFACTOR,
				}};
	eax_listener_init(&scene->eax);
}

void controls_init(struct controls *controls, DWORD frequency, DWORD flags) {
	*controls = (struct controls){
		.frequency = frequency,
		.is_3d = flags & DSBCAPS_CTRL3D,
		.mutes_at_max = flags & DSBCAPS_MUTE3DATMAXDISTANCE,
		.space = {.dwSize = sizeof(DS3DBUFFER),
			  .dwInsideConeAngle = DS3D_DEFAULTCONEANGLE,
			  .dwOutsideConeAngle = DS3D_DEFAULTCONEANGLE,
			  .vConeOrientation.z = 1,
			  .flMinDistance = DS3D_DEFAULTMINDISTANCE,
			  .flMaxDistance = DS3D_DEFAULTMAXDISTANCE},
	};
	eax_buffer_init(&controls->eax);
}

static struct ffsnd_optional_vector vector(D3DVECTOR given) {
	return ffsnd_vector(clamp(given.x, -COORDINATE_MAX, COORDINATE_MAX),
			    clamp(given.y, -COORDINATE_MAX, COORDINATE_MAX),
			    clamp(given.z, -COORDINATE_MAX, COORDINATE_MAX));
}

static double dot(struct ffsnd_optional_vector a, struct ffsnd_optional_vector b) {
	return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

// An orientation that spans no plane leaves the last one in force.
struct ffsnd_listener_options scene_describe_listener(const struct scene *scene) {
	const DS3DLISTENER *listener = &scene->listener;
	struct ffsnd_optional_vector forward = vector(listener->vOrientFront);
	struct ffsnd_optional_vector up = vector(listener->vOrientTop);
	double lengths = dot(forward, forward) * dot(up, up), along = dot(forward, up);
	forward.given = up.given = lengths - along * along > PARALLEL_BELOW * lengths;
	return (struct ffsnd_listener_options){
		.size = sizeof(struct ffsnd_listener_options),
		.position = vector(listener->vPosition),
		.velocity = vector(listener->vVelocity),
		.forward = forward,
		.up = up,
		.doppler = ffsnd_float(listener->flDopplerFactor),
		.metres_per_unit =
			ffsnd_float(clamp(listener->flDistanceFactor, DISTANCE_MIN, UNIT_MAX)),
	};
}

// A pan lowers one side and leaves the other, and the primary buffer's acts on top.
static void describe_pan(const struct scene *scene, const struct controls *controls,
			 struct ffsnd_voice_options *options) {
	LONG left = -max(controls->balance.pan, 0) - max(scene->balance.pan, 0);
	LONG right = min(controls->balance.pan, 0) + min(scene->balance.pan, 0);
	float lost = 1 - gain_of_level((float)-labs(right - left));
	options->gain.value *= gain_of_level((float)max(left, right));
	options->pan = ffsnd_float(right > left ? lost : -lost);
}

// The listener's rolloff goes with the voice, since the daemon's would also scale the reverb's.
static void describe_point(const struct scene *scene, const struct controls *controls,
			   struct ffsnd_voice_options *options) {
	const DS3DBUFFER *space = &controls->space;
	options->position = vector(space->vPosition);
	options->velocity = vector(space->vVelocity);
	options->relative = ffsnd_bool(space->dwMode == DS3DMODE_HEADRELATIVE);
	options->rolloff = ffsnd_float(scene->listener.flRolloffFactor);
	options->min_distance = ffsnd_float(clamp(space->flMinDistance, DISTANCE_MIN, FLT_MAX));
	options->max_distance =
		ffsnd_float(clamp(space->flMaxDistance, options->min_distance.value, FLT_MAX));
	options->mute_at_max = ffsnd_bool(controls->mutes_at_max);
	options->direction = vector(space->vConeOrientation);
	options->direction.given = dot(options->direction, options->direction) > 0;
	options->cone_inner = ffsnd_float((float)space->dwInsideConeAngle);
	options->cone_outer = ffsnd_float((float)space->dwOutsideConeAngle);
	options->cone_gain = ffsnd_float(gain_of_level((float)space->lConeOutsideVolume));
}

struct ffsnd_voice_options scene_describe_voice(const struct scene *scene,
						const struct controls *controls, int rate) {
	float pitch = (float)controls->frequency / (float)rate;
	struct ffsnd_voice_options options = {
		.size = sizeof(options),
		.gain = ffsnd_float(
			gain_of_level((float)(controls->balance.volume + scene->balance.volume))),
		.pitch = ffsnd_float(clamp(pitch, 1 / PITCH_MAX, PITCH_MAX)),
		.loop = ffsnd_bool(controls->is_looping),
	};
	if (controls->is_3d && controls->space.dwMode != DS3DMODE_DISABLE) {
		describe_point(scene, controls, &options);
	} else {
		describe_pan(scene, controls, &options);
	}
	if (controls->is_3d) {
		eax_describe_voice(&scene->eax, &controls->eax, &options);
	}
	return options;
}

static bool keep_if_changed(bool *given, bool was_given, bool is_equal) {
	return *given = *given && !(was_given && is_equal);
}

#define KEEP(name, is_equal) keep_if_changed(&options->name.given, earlier->name.given, is_equal)
#define SAME(name, part) (options->name.part == earlier->name.part)
#define SCALAR(name) KEEP(name, SAME(name, value))
#define VECTOR(name) KEEP(name, SAME(name, x) && SAME(name, y) && SAME(name, z))

bool scene_drop_unchanged(struct ffsnd_voice_options *options,
			  const struct ffsnd_voice_options *earlier) {
	return SCALAR(gain) + SCALAR(pitch) + SCALAR(loop) + SCALAR(pan) + VECTOR(position) +
	       VECTOR(velocity) + SCALAR(relative) + SCALAR(rolloff) + SCALAR(min_distance) +
	       SCALAR(max_distance) + SCALAR(mute_at_max) + VECTOR(direction) + SCALAR(cone_inner) +
	       SCALAR(cone_outer) + SCALAR(cone_gain) + SCALAR(direct) + SCALAR(reverb) +
	       SCALAR(occlusion) + SCALAR(obstruction) + SCALAR(exclusion) + SCALAR(cone_loss) +
	       SCALAR(air_absorption) + SCALAR(reverb_rolloff) + SCALAR(reverb_absorption);
}
