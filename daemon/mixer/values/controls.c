#include "mixer/values/controls.h"

#include <math.h>
#include <stddef.h>

#include "protocol/schema.h"

#define IF_TREATED(wanted, bit, treatment) | ((treatment) == (wanted) ? (uint64_t)(bit) : 0)
#define IF_SPATIAL(name, bit, type, treatment, ...) \
	IF_TREATED(TREAT_SPATIAL, bit, TREAT_##treatment)
#define IF_SWITCH(name, bit, type, treatment, ...) IF_TREATED(TREAT_SWITCH, bit, TREAT_##treatment)
#define IF_TRANSPORT(name, bit, type, treatment, ...) \
	IF_TREATED(TREAT_TRANSPORT, bit, TREAT_##treatment)

#define VOICE_SPACE (0 VOICE_ROWS(IF_SPATIAL))
#define VOICE_SWITCHES (0 VOICE_ROWS(IF_SWITCH) VOICE_ROWS(IF_TRANSPORT))
#define LISTENER_SWITCHES (0 LISTENER_PARAMS(IF_SWITCH) LISTENER_PARAMS(IF_TRANSPORT))

#define CHECK_RAMPED(name, bit, type, treatment, ...) \
	static_assert(TREAT_##treatment >= TREAT_SWITCH || PARAM_##type == PARAM_NUMBER || \
			      PARAM_##type == PARAM_VECTOR || PARAM_##type == PARAM_SPEAKER_MAP, \
		      #name " ramps, so it must be made of floats");
VOICE_ROWS(CHECK_RAMPED)
LISTENER_PARAMS(CHECK_RAMPED)

// A struct of parameters seen as floats, with their ramps.
struct fields {
	const struct param_member *members;
	float *values;
	struct ramp *ramps;
	uint64_t *moving;
};

#define FIELDS(controls) \
	((struct fields){PARAMS_TYPE(&(controls)->now)->members, (void *)&(controls)->now, \
			 (controls)->ramps, &(controls)->moving})

// The floats of one member.
struct float_range {
	unsigned first, end;
};

static inline struct float_range range_of(struct fields fields, unsigned field) {
	const struct param_member *member = &fields.members[field];
	return (struct float_range){member->offset / sizeof(float),
				    (member->offset + member->size) / sizeof(float)};
}

static inline void move(struct fields fields, const float *goals, uint64_t named,
			const struct change *change) {
	for (uint64_t left = named; left; left &= left - 1) {
		unsigned field = __builtin_ctzll(left);
		struct float_range range = range_of(fields, field);
		for (unsigned i = range.first; i < range.end; i++) {
			if (!change->frames) {
				fields.values[i] = goals[i];
				continue;
			}
			if (!(*fields.moving >> field & 1)) {
				fields.ramps[i] = ramp_steady(fields.values[i]);
			}
			ramp_to(&fields.ramps[i], goals[i], change->start, change->frames);
		}
	}
	*fields.moving = change->frames ? *fields.moving | named : *fields.moving & ~named;
}

static inline void evaluate(struct fields fields, uint64_t frame, uint64_t clock) {
	for (uint64_t left = *fields.moving; left; left &= left - 1) {
		unsigned field = __builtin_ctzll(left);
		struct float_range range = range_of(fields, field);
		for (unsigned i = range.first; i < range.end; i++) {
			fields.values[i] = ramp_at(&fields.ramps[i], frame);
		}
		if (fields.ramps[range.first].end <= clock) {
			*fields.moving &= ~(UINT64_C(1) << field);
		}
	}
}

// Copies the members in `switches`, and gives the bits of those that changed.
static inline uint64_t set_switches(struct fields fields, const void *changes, uint64_t switches) {
	uint64_t changed = 0;
	for (; switches; switches &= switches - 1) {
		const struct param_member *member = &fields.members[__builtin_ctzll(switches)];
		uint8_t *now = (uint8_t *)fields.values + member->offset;
		const uint8_t *goal = (const uint8_t *)changes + member->offset;
		for (unsigned i = 0; i < member->size; i++) {
			changed |= now[i] != goal[i] ? switches & -switches : 0;
			now[i] = goal[i];
		}
	}
	return changed;
}

void controls_init(struct controls *controls, const struct voice_params *initial) {
	controls->levels = controls->space = (struct motion){0};
	controls->moving = 0;
	controls->now = voice_defaults;
	params_merge(&controls->now, initial);
}

#define RAMP_OF(controls, name) \
	(&(controls)->ramps[offsetof(struct voice_params, name) / sizeof(float)])

struct cutoffs controls_cutoffs(const struct controls *controls, uint64_t frame) {
	struct cutoffs cutoffs = {{controls->now.lowpass_hz, controls->now.highpass_hz}};
	if (controls->moving & VOICE_LOWPASS) {
		cutoffs.hz[LOWPASS] = cutoff_at(RAMP_OF(controls, lowpass_hz), LOWPASS, frame);
	}
	if (controls->moving & VOICE_HIGHPASS) {
		cutoffs.hz[HIGHPASS] = cutoff_at(RAMP_OF(controls, highpass_hz), HIGHPASS, frame);
	}
	return cutoffs;
}

// Cutoffs are the only values that do not move in a straight line.
static void evaluate_cutoffs(struct controls *controls, uint64_t frame) {
	struct cutoffs cutoffs = controls_cutoffs(controls, frame);
	controls->now.lowpass_hz = cutoffs.hz[LOWPASS];
	controls->now.highpass_hz = cutoffs.hz[HIGHPASS];
}

void controls_set(struct controls *controls, const struct voice_params *changes,
		  const struct change *change) {
	uint64_t numbers = changes->named & ~VOICE_SWITCHES;
	if (numbers & controls->moving & VOICE_CUTOFFS) {
		evaluate_cutoffs(controls, change->start);
		controls->moving &= ~(numbers & VOICE_CUTOFFS);
	}
	move(FIELDS(controls), (const void *)changes, numbers, change);
	if (numbers & VOICE_SPACE) {
		motion_note(&controls->space, change);
	}
	if (numbers & ~VOICE_SPACE) {
		motion_note(&controls->levels, change);
	}
	controls->now.named |= changes->named;
	uint64_t changed = set_switches(FIELDS(controls), changes, changes->named & VOICE_SWITCHES);
	if (changed & (0 VOICE_ROWS(IF_SWITCH))) {
		motion_note(&controls->levels,
			    &(struct change){change->start, 0, change->smoothing});
	}
}

void controls_evaluate(struct controls *controls, uint64_t frame, uint64_t clock) {
	evaluate(FIELDS(controls), frame, clock);
	if (controls->moving & VOICE_CUTOFFS) {
		evaluate_cutoffs(controls, frame);
	}
}

float controls_top_pitch(const struct controls *controls) {
	const struct ramp *ramp = RAMP_OF(controls, pitch);
	return controls->moving & VOICE_PITCH ? fmaxf(ramp->from, ramp->to) : controls->now.pitch;
}

void listener_controls_init(struct listener_controls *controls) {
	*controls = (struct listener_controls){.now = listener_defaults};
}

void listener_controls_set(struct listener_controls *controls,
			   const struct listener_params *changes, const struct change *change) {
	struct listener_params *now = &controls->now;
	uint64_t changed =
		set_switches(FIELDS(controls), changes, changes->named & LISTENER_SWITCHES);
	// A listener that was never turned keeps +x on its right.
	if (changed & LISTENER_RIGHT_HANDED && !(now->named & LISTENER_FORWARD)) {
		now->forward[2] = -now->forward[2];
	}
	if (changed) {
		motion_note(&controls->motion,
			    &(struct change){change->start, 0, change->smoothing});
	}
	move(FIELDS(controls), (const void *)changes, changes->named & ~LISTENER_SWITCHES, change);
	motion_note(&controls->motion, change);
	now->named |= changes->named;
}

void listener_controls_evaluate(struct listener_controls *controls, uint64_t frame,
				uint64_t clock) {
	evaluate(FIELDS(controls), frame, clock);
}
