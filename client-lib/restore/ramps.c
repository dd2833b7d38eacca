#include "client-lib/restore/ramps.h"

#include <stdlib.h>

#include "client-lib/base/value.h"
#include "protocol/params.h"
#include "protocol/table.h"

#define OPEN_HZ(treatment) \
	((treatment) == TREAT_LOWPASS    ? LOWPASS_OPEN_HZ \
	 : (treatment) == TREAT_HIGHPASS ? HIGHPASS_OPEN_HZ \
					 : 0)
#define AS_RAMP_PARAM(name, bit, type, treatment, initial, ...) \
	{#name, PARAM_##type == PARAM_VECTOR ? 3 : PARAM_##type == PARAM_NUMBER, \
	 OPEN_HZ(TREAT_##treatment), initial},

// clang-format off
const struct ramp_param voice_ramp_params[] = {VOICE_PARAMS(AS_RAMP_PARAM) {0}};
const struct ramp_param listener_ramp_params[] = {LISTENER_PARAMS(AS_RAMP_PARAM) {0}};
const struct ramp_param bus_ramp_params[] = {BUS_PARAMS(AS_RAMP_PARAM) {0}};
// clang-format on
const struct ramp_param ff8_ramp_params[] = {
	{"volume", 1, .is_integer = true, DEFAULT(127)},
	{"pan", 1, .is_integer = true, DEFAULT(64)},
	{"pitch", 1, DEFAULT(100)},
	{0},
};

const struct ramp_param *ramp_param_find(const struct ramp_param *params, struct ffsnd_value name) {
	for (; params && params->name; params++) {
		if (params->count && value_equal(name, text_bytes(params->name))) {
			return params;
		}
	}
	return NULL;
}

// The bits of a positive float grow as its logarithm, to a tenth of an octave. That is close enough
// here, and spares a game from linking libm.
static double part_way_in_octaves(float from, float to, double part) {
	union {
		float number;
		uint32_t bits;
	} first = {from}, last = {to};
	first.bits = (uint32_t)(first.bits + ((double)last.bits - first.bits) * part);
	return first.number;
}

static double part_way(const struct ramp_param *param, double from, double to, double part) {
	if (param->open_hz == 0 || from == to) {
		return from + (to - from) * part;
	}
	return part_way_in_octaves(from > 0 ? (float)from : param->open_hz,
				   to > 0 ? (float)to : param->open_hz, part);
}

// `ramp` may be NULL.
static void evaluate(const struct ramp_param *param, const struct ramp *ramp,
		     const struct fields *fields, int64_t time_ns, double *numbers) {
	struct ffsnd_value goal = fields_get(fields, param->name);
	for (unsigned i = 0; i < param->count; i++) {
		numbers[i] = !goal.size         ? param->initial[i]
			     : param->count > 1 ? ffsnd_value_float(ffsnd_value_item(goal, i))
						: ffsnd_value_float(goal);
		if (ramp && time_ns < ramp->end_ns) {
			double left = (double)(ramp->end_ns - time_ns) /
				      (double)(ramp->end_ns - ramp->start_ns);
			numbers[i] =
				part_way(param, numbers[i], ramp->from[i], left < 1 ? left : 1);
		}
	}
}

struct ramp *ramps_start(struct ramp **ramps, const struct fields *fields,
			 const struct ramp_param *param, int64_t start_ns, int64_t end_ns) {
	while (*ramps && (*ramps)->param != param) {
		ramps = &(*ramps)->next;
	}
	struct ramp *old = *ramps, *ramp = end_ns > start_ns ? malloc(sizeof(*ramp)) : NULL;
	*ramps = old ? old->next : NULL;
	if (ramp) {
		*ramp = (struct ramp){*ramps, param, .start_ns = start_ns, .end_ns = end_ns};
		evaluate(param, old, fields, start_ns, ramp->from);
		*ramps = ramp;
	}
	free(old);
	return ramp;
}

void ramp_store_value(const struct ramp *ramp, struct fields *fields, int64_t time_ns) {
	const struct ramp_param *param = ramp->param;
	double numbers[FIELD_NUMBERS_MAX] = {0};
	evaluate(param, ramp, fields, time_ns, numbers);
	if (!param->is_integer) {
		fields_set_numbers(fields, param->name, numbers, param->count);
	} else if (numbers[0] >= 0 && numbers[0] <= INT32_MAX) {
		fields_set_int(fields, param->name, (int64_t)(2 * numbers[0] + 1) / 2);
	}
}

void ramps_clear(struct ramp **ramps) {
	for (struct ramp *ramp; (ramp = *ramps);) {
		*ramps = ramp->next;
		free(ramp);
	}
}
