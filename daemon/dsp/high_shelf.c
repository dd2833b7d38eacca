#include "dsp/high_shelf.h"

#include <math.h>

struct quadratic {
	double z0, z1, z2;
};

// The bilinear transform of (ks)^2 + sqrt(2) ks + 1.
static struct quadratic butterworth(double k) {
	return (struct quadratic){k * k + M_SQRT2 * k + 1, 2 - 2 * k * k, k * k - M_SQRT2 * k + 1};
}

// With w the frequency over the corner's, the power is (1 + top w^4) / (1 + w^4 / top). Setting
// that to what is wanted at the reference gives a quadratic in `top`, the gain at the very top.
void high_shelf_tune(struct high_shelves *bank, unsigned index, struct high_shelf_shape shape) {
	double corner = tan(M_PI * shape.corner);
	double w4 = pow(tan(M_PI * shape.reference) / corner, 4);
	double power = (double)shape.high_gain * shape.high_gain;
	double top = 2 * power * w4 /
		     (1 - power + sqrt((1 - power) * (1 - power) + 4 * power * w4 * w4));
	double split = pow(top, 0.25);
	struct quadratic zeros = butterworth(split / corner);
	struct quadratic poles = butterworth(1 / (split * corner));
	bank->b0[index] = (float)(shape.gain * zeros.z0 / poles.z0);
	bank->b1[index] = (float)(shape.gain * zeros.z1 / poles.z0);
	bank->b2[index] = (float)(shape.gain * zeros.z2 / poles.z0);
	bank->a1[index] = (float)(-poles.z1 / poles.z0);
	bank->a2[index] = (float)(-poles.z2 / poles.z0);
}
