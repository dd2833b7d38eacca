// A DirectMusic curve: a controller, a bend or a pressure that moves over time.
#ifndef FFSND_CURVE_H
#define FFSND_CURVE_H

#include "formats/score/score_builder.h"

#define CURVE_SIZE_MIN 28

enum curve_type {
	CURVE_BEND = 3,
	CURVE_CONTROL,
	CURVE_PRESSURE,
	CURVE_KEY_PRESSURE,
	CURVE_RPN,
};

struct curve {
	double tick, length;
	uint32_t pchannel;
	int first, last;
	unsigned type, shape;
	unsigned number;   // of the controller, the key or the parameter
	bool from_present; // `first` is to be replaced by the value that is in force
};

struct curve curve_read(struct reader item);
// Adds the series of messages that approximates the curve.
void curve_expand(const struct curve *curve, unsigned channel, struct score_builder *builder);

#endif
