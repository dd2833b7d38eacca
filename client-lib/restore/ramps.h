// Parameters that are on their way to a value. The fields hold that value, and a ramp says where
// the parameter set out from and when, so that a restore can take it up in the middle.
#ifndef FFSND_RAMPS_H
#define FFSND_RAMPS_H

#include "client-lib/restore/fields.h"

// A parameter that a method takes. Lists of them end with a NULL name.
struct ramp_param {
	const char *name;
	unsigned count; // of its numbers; 0 if it does not ramp
	float open_hz;  // for a cutoff, which moves in octaves: what 0 stands for
	bool is_integer;
	unsigned flags;
	double initial[FIELD_NUMBERS_MAX];
};

extern const struct ramp_param voice_ramp_params[], listener_ramp_params[], bus_ramp_params[],
	ff8_ramp_params[];

struct ramp {
	struct ramp *next;
	const struct ramp_param *param;
	double from[FIELD_NUMBERS_MAX];
	int64_t start_ns, end_ns;
};

// NULL unless a parameter of that name ramps. `params` may be NULL.
const struct ramp_param *ramp_param_find(const struct ramp_param *params, struct ffsnd_value name);
// Call it before the new value is stored. Ends the parameter's ramp, and unless the two times are
// equal gives a new one, from where that had got to.
struct ramp *ramps_start(struct ramp **ramps, const struct fields *fields,
			 const struct ramp_param *param, int64_t start_ns, int64_t end_ns);
// Replaces the value that the ramp leads to by the one that it has at that time.
void ramp_store_value(const struct ramp *ramp, struct fields *fields, int64_t time_ns);
void ramps_clear(struct ramp **ramps);

#endif
