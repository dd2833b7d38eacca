#include "formats/score/curve.h"

#include <math.h>

#define FLAG_FROM_PRESENT 2
#define STEP_TICKS 8 // 5 ms at 120 beats a minute
#define STEPS_MAX 512

enum curve_shape {
	SHAPE_LINEAR,
	SHAPE_INSTANT,
	SHAPE_EXPONENTIAL,
	SHAPE_LOGARITHMIC,
	SHAPE_SINE,
};

struct curve curve_read(struct reader item) {
	struct curve curve = {.tick = (int32_t)reader_le32(&item)};
	curve.length = (int32_t)reader_le32(&item);
	reader_skip(&item, 4); // when to reset, which is only for playing that is interrupted
	curve.pchannel = reader_le32(&item);
	curve.tick += (int16_t)reader_le16(&item);
	curve.first = (int16_t)reader_le16(&item);
	curve.last = (int16_t)reader_le16(&item);
	reader_skip(&item, 2); // the value to reset to
	curve.type = reader_u8(&item);
	curve.shape = reader_u8(&item);
	curve.number = reader_u8(&item) & MIDI_MAX;
	curve.from_present = reader_u8(&item) & FLAG_FROM_PRESENT;
	if (curve.type == CURVE_RPN) {
		curve.number = reader_left(&item) >= 2 ? reader_le16(&item) : 0;
	}
	return curve;
}

static double apply_shape(enum curve_shape shape, double x) {
	switch (shape) {
	case SHAPE_EXPONENTIAL:
		return x * x;
	case SHAPE_LOGARITHMIC:
		return sqrt(x);
	case SHAPE_SINE:
		return (1 - cos(M_PI * x)) / 2;
	default:
		return x;
	}
}

static unsigned value_at(const struct curve *curve, double x) {
	bool wide = curve->type == CURVE_BEND || curve->type == CURVE_RPN;
	double value = curve->first + (curve->last - curve->first) * apply_shape(curve->shape, x);
	return (unsigned)lround(fmin(fmax(value, 0), wide ? MIDI_WIDE_MAX : MIDI_MAX));
}

static void add_step(const struct curve *curve, unsigned channel, double tick, unsigned value,
		     struct score_builder *builder) {
	switch (curve->type) {
	case CURVE_BEND:
		builder_add_message(builder, RANK_PLAIN, tick, channel, MIDI_BEND, value,
				    value >> 7);
		break;
	case CURVE_CONTROL:
		builder_add_message(builder, RANK_PLAIN, tick, channel, MIDI_CONTROL, curve->number,
				    value);
		break;
	case CURVE_PRESSURE:
		builder_add_message(builder, RANK_PLAIN, tick, channel, MIDI_PRESSURE, value, 0);
		break;
	case CURVE_KEY_PRESSURE:
		builder_add_message(builder, RANK_PLAIN, tick, channel, MIDI_KEY_PRESSURE,
				    curve->number, value);
		break;
	case CURVE_RPN:
		builder_add_parameter(builder, RANK_PLAIN, tick, channel, curve->number, value);
		break;
	default:
		break;
	}
}

void curve_expand(const struct curve *curve, unsigned channel, struct score_builder *builder) {
	if (curve->shape == SHAPE_INSTANT || curve->length <= 0) {
		add_step(curve, channel, curve->tick, value_at(curve, 1), builder);
		return;
	}
	// More steps than values would only repeat themselves.
	double span = fabs((double)value_at(curve, 1) - value_at(curve, 0));
	unsigned steps =
		(unsigned)fmin(ceil(curve->length / STEP_TICKS), fmin(4 * span + 1, STEPS_MAX));
	unsigned last = 0;
	for (unsigned i = 0; i <= steps; i++) {
		unsigned value = value_at(curve, (double)i / steps);
		if (i == 0 || value != last) {
			add_step(curve, channel, curve->tick + curve->length * i / steps, value,
				 builder);
		}
		last = value;
	}
}
