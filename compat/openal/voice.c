#include "compat/openal/voice.h"

#include <math.h>

#include "common/directions.h"
#include "compat/common/log.h"
#include "compat/openal/buffer.h"
#include "compat/openal/reverb.h"

// The daemon's ranges.
#define SPACE_MAX 9e11F
#define DISTANCE_MIN 1.1e-6F
#define DISTANCE_MAX 1e15F
#define ROLLOFF_MAX 1e6F
#define PITCH_MAX 16.0F
#define MAX_GAIN_MAX 256.0F

#define FULL_CIRCLE 360
#define AIR_DB_PER_METRE 0.05F
#define LF_REFERENCE_HZ 250
#define FILTER_GAIN_MIN 0.001F

#define GIVEN(value) \
	{ value, true }

const struct ffsnd_voice_options voice_defaults_assumed = {
	.gain = GIVEN(1),
	.pitch = GIVEN(1),
	.paused = GIVEN(false),
	.velocity = {0, 0, 0, true},
	.relative = GIVEN(false),
	.min_distance = GIVEN(1),
	.cone_inner = GIVEN(FULL_CIRCLE),
	.obstruction = GIVEN(0),
	.reverb = GIVEN(0),
	.distance_model = FFSND_DISTANCE_INVERSE_CLAMPED,
	.rolloff = GIVEN(1),
	.min_gain = GIVEN(0),
	.doppler = GIVEN(1),
	.direct = GIVEN(1),
	.exclusion = GIVEN(0),
	.air_absorption = GIVEN(0),
	.highpass_hz = GIVEN(0),
};

static float clamp(float value, float least, float most) {
	return value > most ? most : value > least ? value : least;
}

static struct ffsnd_optional_float within(float value, float least, float most) {
	return ffsnd_float(clamp(value, least, most));
}

static struct ffsnd_optional_vector point(const float xyz[3]) {
	return ffsnd_vector(clamp(xyz[0], -SPACE_MAX, SPACE_MAX),
			    clamp(xyz[1], -SPACE_MAX, SPACE_MAX),
			    clamp(xyz[2], -SPACE_MAX, SPACE_MAX));
}

// Not given if it has no length.
static struct ffsnd_optional_vector direction(const float xyz[3]) {
	float size = 0;
	for (int i = 0; i < 3; i++) {
		size = fabsf(xyz[i]) > size ? fabsf(xyz[i]) : size;
	}
	return size > 0 ? ffsnd_vector(xyz[0] / size, xyz[1] / size, xyz[2] / size)
			: (struct ffsnd_optional_vector){0};
}

// False if the source is not attenuated at all, which is also so where the formula has no value.
static bool describe_distance(const struct listener *listener, const struct source *source,
			      struct ffsnd_voice_options *options) {
	static const enum ffsnd_distance_model models[] = {
		FFSND_DISTANCE_INVERSE,  FFSND_DISTANCE_INVERSE_CLAMPED,
		FFSND_DISTANCE_LINEAR,   FFSND_DISTANCE_LINEAR_CLAMPED,
		FFSND_DISTANCE_EXPONENT, FFSND_DISTANCE_EXPONENT_CLAMPED,
	};
	ALenum model = listener->sources_have_models ? (ALenum)source->distance_model
						     : listener->distance_model;
	if (model == AL_NONE) {
		return false;
	}
	options->distance_model = models[model - AL_INVERSE_DISTANCE];
	options->min_distance = within(source->reference_distance, DISTANCE_MIN, DISTANCE_MAX);
	options->max_distance = within(source->max_distance, DISTANCE_MIN, DISTANCE_MAX);
	bool is_clamped = options->distance_model < FFSND_DISTANCE_INVERSE;
	bool is_linear = model == AL_LINEAR_DISTANCE || model == AL_LINEAR_DISTANCE_CLAMPED;
	return !(is_clamped && source->max_distance < source->reference_distance) &&
	       (is_linear || source->reference_distance > 0);
}

static void describe_cone(const struct source *source, struct ffsnd_voice_options *options) {
	options->direction = direction(source->direction);
	options->cone_inner =
		ffsnd_float(options->direction.given ? source->cone_inner : FULL_CIRCLE);
	if (options->cone_inner.value < FULL_CIRCLE) {
		options->cone_outer = ffsnd_float(source->cone_outer);
		options->cone_gain = ffsnd_float(source->cone_gain);
		options->cone_loss = ffsnd_float(
			source->direct_hf_auto != 0 ? loss_of_gain(source->cone_gain_hf) : 0);
	} else {
		options->direction.given = false;
	}
}

// With EFX's automatic send, the reverb falls with distance as its own decay does with time.
static void describe_send_distance(const struct source *source, bool attenuates,
				   struct ffsnd_voice_options *options) {
	const struct effect *effect = &source->slot->effect;
	bool is_auto = source->slot->send_auto != 0;
	float rolloff = is_auto ? source->room_rolloff + effect->room_rolloff : source->rolloff;
	options->reverb_rolloff = within(attenuates ? rolloff : 0, 0, ROLLOFF_MAX);
	options->reverb_absorption =
		ffsnd_float(is_auto && source->send_gain_auto != 0
				    ? 60 / (effect->decay_time * EFX_SPEED_OF_SOUND)
				    : 0);
}

// Gives the gain that is left for `direct` and the send, since a voice's own is at most 16.
static float describe_point(const struct listener *listener, const struct source *source,
			    struct ffsnd_voice_options *options) {
	bool attenuates = describe_distance(listener, source, options);
	options->position = point(source->position);
	options->velocity = point(source->velocity);
	options->relative = ffsnd_bool(source->relative != 0);
	options->rolloff = within(attenuates ? source->rolloff : 0, 0, ROLLOFF_MAX);
	options->doppler = ffsnd_float(source->doppler);
	options->radius = within(source->radius, 0, DISTANCE_MAX);
	options->air_absorption = ffsnd_float(source->air_absorption * AIR_DB_PER_METRE);
	describe_cone(source, options);
	if (options->reverb_unit.given) {
		describe_send_distance(source, attenuates, options);
	}
	float excess = clamp(source->gain / GAIN_LIMIT, 1, GAIN_LIMIT);
	options->gain = within(source->gain, 0, GAIN_LIMIT);
	options->min_gain = within(source->min_gain / excess, 0, GAIN_LIMIT);
	options->max_gain = within(source->max_gain / excess, 0, MAX_GAIN_MAX);
	return excess;
}

// Channels go to their own speakers, and a mono sound is straight ahead.
static void describe_unplaced(const struct source *source, const struct buffer *model,
			      struct ffsnd_voice_options *options) {
	float gain = source->gain > source->min_gain ? source->gain : source->min_gain;
	options->gain = within(gain < source->max_gain ? gain : source->max_gain, 0, GAIN_LIMIT);
	if (model->pcm.channels > 1) {
		options->pan = ffsnd_float(0);
		return;
	}
	options->position = options->velocity = ffsnd_vector(0, 0, 0);
	options->relative = ffsnd_bool(true);
	options->rolloff = options->reverb_rolloff = options->radius = options->min_gain =
		ffsnd_float(0);
	options->max_gain = ffsnd_float(MAX_GAIN_MAX);
}

// The cutoff at which a Butterworth high-pass has that gain at EFX's low reference.
static float highpass_hz(float gain) {
	gain = clamp(gain, FILTER_GAIN_MIN, 1);
	return gain < 1 ? LF_REFERENCE_HZ * sqrtf(sqrtf(1 / (gain * gain) - 1)) : 0;
}

bool voice_is_held(const struct source *source) {
	return source->state == AL_PAUSED || source->pitch == 0;
}

void voice_describe(struct context *context, const struct source *source,
		    struct ffsnd_voice_options *options) {
	const struct buffer *model = source->queue.model;
	int unit = reverb_unit_of(context, source->slot);
	*options = (struct ffsnd_voice_options){
		.pitch = within(source->pitch *
					((float)model->rate / (float)buffer_daemon_rate(model)),
				1 / PITCH_MAX, PITCH_MAX),
		.paused = ffsnd_bool(voice_is_held(source)),
		.loop = ffsnd_bool(source->looping != 0),
		.reverb_unit = {unit, unit >= 0},
		.obstruction = ffsnd_float(loss_of_gain(source->direct.gain_hf)),
		.exclusion = ffsnd_float(unit >= 0 ? loss_of_gain(source->send.gain_hf) : 0),
		.highpass_hz = ffsnd_float(highpass_hz(source->direct.gain_lf)),
	};
	if (unit >= 0 && source->send.gain_lf != source->direct.gain_lf) {
		log_once("OpenAL: a send has the high-pass of the direct filter, not its own");
	}
	float excess = 1;
	if (source->spatialize == AL_AUTO_SOFT ? model->pcm.channels == 1
					       : source->spatialize != 0) {
		excess = describe_point(&context->listener, source, options);
	} else {
		describe_unplaced(source, model, options);
	}
	options->direct = within(excess * source->direct.gain, 0, GAIN_LIMIT);
	options->reverb = within(unit >= 0 ? excess * source->send.gain : 0, 0, GAIN_LIMIT);
}

#define TAKE(member, differs) \
	if (wanted->member.given && (!sent->member.given || (differs))) { \
		changes->member = sent->member = wanted->member; \
		any = true; \
	}
#define TAKE_VALUE(member) TAKE(member, wanted->member.value != sent->member.value)
#define TAKE_VECTOR(member) \
	TAKE(member, wanted->member.x != sent->member.x || wanted->member.y != sent->member.y || \
			     wanted->member.z != sent->member.z)
// clang-format off
#define VALUES(X) \
	X(gain) X(pitch) X(paused) X(loop) X(pan) X(relative) X(min_distance) X(max_distance) \
	X(cone_inner) X(cone_outer) X(cone_gain) X(cone_loss) X(obstruction) X(exclusion) X(reverb) \
	X(reverb_unit) X(rolloff) X(min_gain) X(max_gain) X(radius) X(doppler) X(direct) \
	X(air_absorption) X(reverb_rolloff) X(reverb_absorption) X(highpass_hz)
// clang-format on

bool voice_take_changes(struct ffsnd_voice_options *sent, const struct ffsnd_voice_options *wanted,
			struct ffsnd_voice_options *changes) {
	bool any = false;
	*changes = (struct ffsnd_voice_options){sizeof(*changes)};
	// The last named of the two places the voice.
	sent->pan.given &= wanted->pan.given;
	sent->position.given &= wanted->position.given;
	VALUES(TAKE_VALUE)
	TAKE_VECTOR(position)
	TAKE_VECTOR(velocity)
	TAKE_VECTOR(direction)
	if (wanted->distance_model && wanted->distance_model != sent->distance_model) {
		changes->distance_model = sent->distance_model = wanted->distance_model;
		any = true;
	}
	return any;
}

struct ffsnd_listener_options voice_describe_listener(const struct listener *listener) {
	// OpenAL's speed of sound is in the game's units, and its Doppler factor has no limit.
	float metres = clamp(listener->metres_per_unit, DISTANCE_MIN, 1e6F);
	float speed = listener->speed_of_sound * listener->doppler_velocity * metres;
	bool has_doppler = listener->doppler_factor > 0 && speed > 0;
	struct ffsnd_optional_vector forward = direction(listener->orientation);
	struct ffsnd_optional_vector up = direction(listener->orientation + 3);
	up = up.given ? up : ffsnd_vector(0, 1, 0);
	// The daemon would refuse the whole command, so the listener faces as it did.
	if (directions_are_parallel((float[]){forward.x, forward.y, forward.z},
				    (float[]){up.x, up.y, up.z})) {
		forward.given = up.given = false;
	}
	return (struct ffsnd_listener_options){
		.size = sizeof(struct ffsnd_listener_options),
		.position = point(listener->position),
		.velocity = point(listener->velocity),
		.forward = forward,
		.up = up,
		.doppler = ffsnd_float(has_doppler),
		.metres_per_unit = ffsnd_float(metres),
		.right_handed = ffsnd_bool(true),
		.speed_of_sound = within(has_doppler ? speed / listener->doppler_factor : 1,
					 DISTANCE_MIN, DISTANCE_MAX),
		.cardioid = ffsnd_bool(true),
	};
}
