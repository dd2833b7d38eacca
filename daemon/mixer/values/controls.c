#include "mixer/values/controls.h"

#include <math.h>
#include <stddef.h>

#define VOICE_SPACE (VOICE_POSITION | VOICE_VELOCITY | VOICE_DIRECTION)
#define VOICE_SWITCHES \
	(VOICE_PAUSED | VOICE_LOOP | VOICE_PAN_LAW | VOICE_RELATIVE | VOICE_MUTE_AT_MAX | \
	 VOICE_REVERB_UNIT | VOICE_PLACEMENT)

// Where a field lies in its struct, in floats. The tables are in the order of the fields' bits.
struct span {
	uint8_t first, count;
};

enum {
	FLOAT_SIZE = sizeof(float)
};
#define SPAN(type, member) \
	{ offsetof(type, member) / FLOAT_SIZE, sizeof(((type *)0)->member) / FLOAT_SIZE }
#define VOICE(member) SPAN(struct voice_params, member)
#define LISTENER(member) SPAN(struct listener_params, member)

static const struct span voice_spans[] = {
	VOICE(gain),         VOICE(pitch),           VOICE(pan),        VOICE(position),
	VOICE(velocity),     VOICE(direction),       VOICE(speakers),   VOICE(min_distance),
	VOICE(max_distance), VOICE(cone_inner),      VOICE(cone_outer), VOICE(cone_gain),
	VOICE(occlusion),    VOICE(obstruction),     VOICE(reverb),     VOICE(level),
	VOICE(balance),      [24] = VOICE(stems[0]), VOICE(stems[1]),   VOICE(stems[2]),
	VOICE(stems[3]),     VOICE(stems[4]),        VOICE(stems[5]),   VOICE(stems[6]),
	VOICE(stems[7]),
};

static const struct span listener_spans[] = {
	LISTENER(position), LISTENER(velocity), LISTENER(forward),         LISTENER(up),
	LISTENER(rolloff),  LISTENER(doppler),  LISTENER(metres_per_unit),
};

static const struct voice_params voice_defaults = {
	.gain = 1,
	.pitch = 1,
	.direction = {0, 0, 1},
	.min_distance = 1,
	.max_distance = 1e9F,
	.cone_inner = 360,
	.cone_outer = 360,
	.cone_gain = 1,
	.level = CURVE_STEPS - 1,
	.balance = CURVE_STEPS / 2.0F,
	.stems = {1, 1, 1, 1, 1, 1, 1, 1},
};

// A struct of parameters seen as floats, with their ramps.
struct fields {
	const struct span *spans;
	float *values;
	struct ramp *ramps;
	uint32_t *moving;
};

#define FIELDS(controls, spans) \
	((struct fields){spans, (void *)&(controls)->now, (controls)->ramps, &(controls)->moving})

static inline void jump(const struct span *spans, float *values, const float *goals,
			uint32_t named) {
	for (; named; named &= named - 1) {
		struct span span = spans[__builtin_ctz(named)];
		for (unsigned i = span.first; i < span.first + span.count; i++) {
			values[i] = goals[i];
		}
	}
}

static inline void move(struct fields fields, const float *goals, uint32_t named,
			const struct change *change) {
	if (!change->frames) {
		jump(fields.spans, fields.values, goals, named);
		*fields.moving &= ~named;
		return;
	}
	for (uint32_t left = named; left; left &= left - 1) {
		unsigned field = __builtin_ctz(left);
		struct span span = fields.spans[field];
		for (unsigned i = span.first; i < span.first + span.count; i++) {
			if (!(*fields.moving >> field & 1)) {
				fields.ramps[i] = ramp_steady(fields.values[i]);
			}
			ramp_to(&fields.ramps[i], goals[i], change->start, change->frames);
		}
	}
	*fields.moving |= named;
}

static inline void evaluate(struct fields fields, uint64_t frame, uint64_t clock) {
	for (uint32_t left = *fields.moving; left; left &= left - 1) {
		unsigned field = __builtin_ctz(left);
		struct span span = fields.spans[field];
		for (unsigned i = span.first; i < span.first + span.count; i++) {
			fields.values[i] = ramp_at(&fields.ramps[i], frame);
		}
		if (fields.ramps[span.first].end <= clock) {
			*fields.moving &= ~(UINT32_C(1) << field);
		}
	}
}

// Gives true if one that shapes the sound's gains was changed.
static bool merge_switches(struct voice_params *params, const struct voice_params *changes) {
	bool changed = false;
#define MERGE(field, member) \
	if (changes->named & (field)) { \
		changed |= params->member != changes->member; \
		params->member = changes->member; \
	}
	MERGE(VOICE_PLACEMENT, placement)
	MERGE(VOICE_PAN_LAW, pan_law)
	MERGE(VOICE_RELATIVE, relative)
	MERGE(VOICE_MUTE_AT_MAX, mute_at_max)
	MERGE(VOICE_REVERB_UNIT, reverb_unit)
#undef MERGE
	if (changes->named & VOICE_PAUSED) {
		params->paused = changes->paused;
	}
	if (changes->named & VOICE_LOOP) {
		params->loop = changes->loop;
	}
	params->named |= changes->named;
	return changed;
}

void voice_params_merge(struct voice_params *params, const struct voice_params *changes) {
	jump(voice_spans, (void *)params, (const void *)changes, changes->named & ~VOICE_SWITCHES);
	merge_switches(params, changes);
}

void controls_init(struct controls *controls, const struct voice_params *initial) {
	controls->levels = controls->space = (struct motion){0};
	controls->moving = 0;
	controls->now = voice_defaults;
	voice_params_merge(&controls->now, initial);
}

void controls_set(struct controls *controls, const struct voice_params *changes,
		  const struct change *change) {
	uint32_t numbers = changes->named & ~VOICE_SWITCHES;
	move(FIELDS(controls, voice_spans), (const void *)changes, numbers, change);
	if (numbers & VOICE_SPACE) {
		motion_note(&controls->space, change);
	}
	if (numbers & ~VOICE_SPACE) {
		motion_note(&controls->levels, change);
	}
	if (merge_switches(&controls->now, changes)) {
		motion_note(&controls->levels,
			    &(struct change){change->start, 0, change->smoothing});
	}
}

void controls_evaluate(struct controls *controls, uint64_t frame, uint64_t clock) {
	evaluate(FIELDS(controls, voice_spans), frame, clock);
}

float controls_top_pitch(const struct controls *controls) {
	const struct ramp *ramp = &controls->ramps[voice_spans[__builtin_ctz(VOICE_PITCH)].first];
	return controls->moving & VOICE_PITCH ? fmaxf(ramp->from, ramp->to) : controls->now.pitch;
}

void listener_controls_init(struct listener_controls *controls) {
	*controls = (struct listener_controls){
		.now = {.forward = {0, 0, 1},
			.up = {0, 1, 0},
			.rolloff = 1,
			.doppler = 1,
			.metres_per_unit = 1},
	};
}

void listener_controls_set(struct listener_controls *controls,
			   const struct listener_params *changes, const struct change *change) {
	struct listener_params *now = &controls->now;
	if (changes->named & LISTENER_RIGHT_HANDED && changes->right_handed != now->right_handed) {
		now->right_handed = changes->right_handed;
		// A listener that was never turned keeps +x on its right.
		if (!(now->named & LISTENER_FORWARD)) {
			now->forward[2] = -now->forward[2];
		}
		motion_note(&controls->motion,
			    &(struct change){change->start, 0, change->smoothing});
	}
	move(FIELDS(controls, listener_spans), (const void *)changes,
	     changes->named & ~LISTENER_RIGHT_HANDED, change);
	motion_note(&controls->motion, change);
	now->named |= changes->named;
}

void listener_controls_evaluate(struct listener_controls *controls, uint64_t frame,
				uint64_t clock) {
	evaluate(FIELDS(controls, listener_spans), frame, clock);
}
