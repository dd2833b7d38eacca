// HRTF design and rendering, on generated sets of measurements.
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "common/util.h"
#include "dsp/isa.h"
#include "mixer/spatial/binaural.h"
#include "unit.h"

#define MEASURED_RATE 44100
#define MEASURED_FRAMES 128
#define HEARD_FRAMES (8 * MIX_BLOCK)
#define LAG_IN_RESPONSE 13 // frames of the far ear's delay
#define LAG_STATED 9

static const float directions[][3] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
				      {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};

// A head whose only effect is to make the far ear late and 12 dB quieter.
static struct hrtf *design_simple_head(unsigned rate) {
	float responses[COUNT_OF(directions)][HRTF_EARS][MEASURED_FRAMES] = {0};
	float delays[COUNT_OF(directions)][HRTF_EARS] = {0};
	for (unsigned i = 0; i < COUNT_OF(directions); i++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			bool far = directions[i][0] == (ear ? -1.0F : 1.0F);
			responses[i][ear][40 + far * LAG_IN_RESPONSE] = far ? 0.25F : 1;
			delays[i][ear] = far ? LAG_STATED : 0;
		}
	}
	struct hrtf_measurements measured = {
		.count = COUNT_OF(directions),
		.frames = MEASURED_FRAMES,
		.rate = MEASURED_RATE,
		.directions = directions,
		.delays = (const float(*)[HRTF_EARS])delays,
		.responses = responses[0][0],
	};
	return hrtf_design(&measured, rate);
}

// A response at low frequencies.
struct heard {
	float gain, delay;
};

static void render_click(const struct hrtf *hrtf, const float direction[3], float spread,
			 float out[HRTF_EARS][HEARD_FRAMES]) {
	struct binaural binaural = {0};
	struct binaural_mix mix = {0};
	float click[MIX_BLOCK] = {[MIX_BLOCK - 1] = 1};
	binaural_render(&binaural, hrtf, click, direction, spread, &mix, out[0], out[1]);
	binaural_drain(&mix, out[0], out[1]);
	for (int i = 0; i < MIX_BLOCK - 1; i++) {
		ck_assert(out[0][i] == 0 && out[1][i] == 0);
	}
	for (int i = MIX_BLOCK; binaural_flush(&binaural, out[0] + i, out[1] + i); i += MIX_BLOCK) {
		ck_assert_int_lt(i + MIX_BLOCK, HEARD_FRAMES);
	}
}

static void listen(const struct hrtf *hrtf, const float direction[3], float spread,
		   struct heard ears[HRTF_EARS]) {
	float out[HRTF_EARS][HEARD_FRAMES] = {0};
	render_click(hrtf, direction, spread, out);
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		float sum = 0, moment = 0;
		for (int i = 0; i < HEARD_FRAMES; i++) {
			sum += out[ear][i];
			moment += out[ear][i] * (float)i;
		}
		ears[ear] = (struct heard){sum, moment / sum};
	}
}

static const unsigned rates[] = {22050, 48000, 192000};

START_TEST(test_a_set_keeps_its_delays_and_levels_at_any_rate) {
	struct hrtf *hrtf = design_simple_head(rates[_i]);
	struct heard ears[HRTF_EARS];
	listen(hrtf, (float[]){3e30F, 0, 0}, 0, ears);
	float lag = (float)(LAG_IN_RESPONSE + LAG_STATED) * (float)rates[_i] / MEASURED_RATE;
	ck_assert_float_eq_tol(ears[0].delay - ears[1].delay, lag, 0.05F);
	ck_assert_float_eq_tol(ears[0].gain / ears[1].gain, 0.25F, 0.005F);

	// Ahead, spread out, and with no direction at all, it is as loud as a centred pan.
	static const struct {
		float direction[3], spread;
	} centred[] = {{{0, 0, 1}, 0}, {{1, 0, 0}, 1}, {{0, 0, 0}, 0}};
	for (size_t i = 0; i < COUNT_OF(centred); i++) {
		listen(hrtf, centred[i].direction, centred[i].spread, ears);
		ck_assert_float_eq_tol(ears[0].gain, M_SQRT1_2, 0.005F);
		ck_assert_float_eq_tol(ears[1].gain, M_SQRT1_2, 0.005F);
		ck_assert_float_eq_tol(ears[0].delay, ears[1].delay, 0.01F);
	}
	hrtf_destroy(hrtf);
}
END_TEST

#define SET_FRAMES 1024
#define RING_STEPS 24 // directions round the head
#define TONE_HZ 600.0

// What makes the delay hard to find in measured sets.
static const struct flaws {
	double rate, arrival; // frames before the sound
	double pre_ringing;   // of the measuring chain, as a share of the peak
	double leak;          // of the near ear's sound into the far ear's response
	double noise;
} flawed_sets[] = {
	{48000, 60, 0, 0, 0},     {48000, 100, 0.05, 0, 0},       {48000, 60, 0, 0.03, 0},
	{44100, 700, 0, 0, 5e-4}, {96000, 200, 0.03, 0.01, 2e-4},
};

// Woodworth's spherical head: 34 frames of 48 kHz at the side.
static double head_delay_seconds(double sideways) {
	return 34.0 / 48000 * (asin(sideways) + sideways) / (M_PI_2 + 1);
}

// A band-limited pulse of area 1, which stays symmetric, and so keeps its delay, as it is widened.
static double pulse(double seconds, double width) {
	return exp(-seconds * seconds / (2 * width * width)) / (width * sqrt(2 * M_PI));
}

// The head makes the far ear late, quiet and dull.
static void measure_ear(const struct flaws *flaws, double away, unsigned *seed, float *response) {
	const double sharp = 30e-6, early = 600e-6;
	for (unsigned i = 0; i < SET_FRAMES; i++) {
		double time = (i - flaws->arrival) / flaws->rate,
		       late = time - head_delay_seconds(away);
		double sound = (1 - 0.5 * away) * pulse(late, sharp * (1 + 3 * away));
		// Both ears have the chain's ringing at 2.5 kHz, where the head is not what
		// decides.
		double ringing = flaws->pre_ringing * pulse(0, sharp) *
				 cos(2 * M_PI * 2500 * time) * exp(-time * time / (early * early));
		double noise = flaws->noise * (2.0 * rand_r(seed) / RAND_MAX - 1);
		response[i] =
			(float)((sound + ringing + flaws->leak * pulse(time, sharp)) / flaws->rate +
				noise);
	}
}

static double complex response_at(const float *samples, unsigned frames, double cycles_per_frame) {
	double complex sum = 0;
	for (unsigned i = 0; i < frames; i++) {
		sum += samples[i] * cexp(-2 * M_PI * I * cycles_per_frame * i);
	}
	return sum;
}

// Frames by which a low tone is later in the left ear.
static double heard_left_lag(const struct hrtf *hrtf, const float direction[3]) {
	float out[HRTF_EARS][HEARD_FRAMES] = {0};
	render_click(hrtf, direction, 0, out);
	double cycles = TONE_HZ / 48000;
	return carg(response_at(out[1], HEARD_FRAMES, cycles) /
		    response_at(out[0], HEARD_FRAMES, cycles)) /
	       (2 * M_PI * cycles);
}

START_TEST(test_the_delay_between_the_ears_survives_a_flawed_measurement) {
	static float responses[RING_STEPS][HRTF_EARS][SET_FRAMES];
	static const float delays[RING_STEPS][HRTF_EARS];
	float ring[RING_STEPS][3] = {0};
	unsigned seed = 1;
	for (unsigned i = 0; i < RING_STEPS; i++) {
		ring[i][0] = (float)sin(2 * M_PI * i / RING_STEPS);
		ring[i][2] = (float)cos(2 * M_PI * i / RING_STEPS);
		measure_ear(&flawed_sets[_i], fmaxf(ring[i][0], 0), &seed, responses[i][0]);
		measure_ear(&flawed_sets[_i], fmaxf(-ring[i][0], 0), &seed, responses[i][1]);
	}
	struct hrtf *hrtf = hrtf_design(
		&(struct hrtf_measurements){RING_STEPS, SET_FRAMES, (float)flawed_sets[_i].rate,
					    (const float(*)[3])ring, delays, responses[0][0]},
		48000);
	for (unsigned i = 0; i < RING_STEPS; i++) {
		ck_assert_double_eq_tol(heard_left_lag(hrtf, ring[i]),
					48000 * head_delay_seconds(ring[i][0]), 1.5);
	}
	hrtf_destroy(hrtf);
}
END_TEST

static float noise(unsigned *seed) {
	return (float)rand_r(seed) / (float)RAND_MAX - 0.5F;
}

// Every node has responses and delays of its own, up to the longest that there may be.
static struct hrtf *make_noisy_set(unsigned count, unsigned *seed) {
	size_t floats = HRTF_NODES * HRTF_EARS * (count - HRTF_FRACTION_TAPS);
	struct hrtf *hrtf = malloc(sizeof(*hrtf) + floats * sizeof(float));
	hrtf->taps = count - HRTF_FRACTION_TAPS;
	hrtf->longest = HRTF_DELAY_MAX - 1 + count;
	for (size_t i = 0; i < floats; i++) {
		hrtf->responses[i] = noise(seed);
	}
	for (size_t node = 0; node < HRTF_NODES; node++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			hrtf->delays[node][ear] =
				(HRTF_DELAY_MAX - 1) * fminf(fmaxf(0.5F + 3 * noise(seed), 0), 1);
		}
	}
	return hrtf;
}

#define PLAYED_BLOCKS 40
#define TAIL_BLOCKS (BINAURAL_HISTORY / MIX_BLOCK)

static void convolve_directly(double out[HRTF_EARS][MIX_BLOCK], const float *block,
			      const struct hrtf_filter *filter, int count, double from, double to) {
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		const float *in = block - filter->delay[ear];
		for (int i = 0; i < MIX_BLOCK; i++) {
			double gain = from + (to - from) * (i + 1) / MIX_BLOCK;
			for (int tap = 0; tap < count; tap++) {
				out[ear][i] += gain * in[i - tap] * filter->taps[ear][tap];
			}
		}
	}
}

struct voice {
	struct binaural binaural;
	struct hrtf_filter filter;
	float direction[3];
	float samples[BINAURAL_HISTORY + (PLAYED_BLOCKS + TAIL_BLOCKS) * MIX_BLOCK];
};

// One voice jumps in every block and one in every third, and then both end.
static void compare_with_direct_convolution(unsigned count) {
	unsigned seed = count;
	struct hrtf *hrtf = make_noisy_set(count, &seed);
	struct voice voices[2] = {0};
	struct binaural_mix mix = {0};
	for (unsigned block = 0; block < PLAYED_BLOCKS + TAIL_BLOCKS; block++) {
		float out[HRTF_EARS][MIX_BLOCK] = {0};
		double expected[HRTF_EARS][MIX_BLOCK] = {0};
		for (unsigned v = 0; v < COUNT_OF(voices); v++) {
			struct voice *voice = &voices[v];
			float *mono = voice->samples + BINAURAL_HISTORY + block * MIX_BLOCK;
			struct hrtf_filter old = voice->filter;
			if (block < PLAYED_BLOCKS && block % (1 + 2 * v) == 0) {
				memset(voice->direction, 0, sizeof(voice->direction));
				voice->direction[rand_r(&seed) % 3] = rand_r(&seed) % 2 ? 1 : -1;
				hrtf_interpolate(hrtf, voice->direction, &voice->filter);
			}
			if (block < PLAYED_BLOCKS) {
				for (unsigned i = 0; i < MIX_BLOCK; i++) {
					mono[i] = noise(&seed);
				}
				binaural_render(&voice->binaural, hrtf, mono, voice->direction, 0,
						&mix, out[0], out[1]);
			} else {
				binaural_flush(&voice->binaural, out[0], out[1]);
			}
			convolve_directly(expected, mono, block ? &old : &voice->filter, count, 1,
					  0);
			convolve_directly(expected, mono, &voice->filter, count, 0, 1);
		}
		binaural_drain(&mix, out[0], out[1]);
		for (unsigned i = 0; i < MIX_BLOCK; i++) {
			ck_assert_double_eq_tol(out[0][i], expected[0][i], 1e-5);
			ck_assert_double_eq_tol(out[1][i], expected[1][i], 1e-5);
		}
	}
	hrtf_destroy(hrtf);
}

START_TEST(test_each_instruction_set_convolves_as_defined) {
	isa_current = isa_available(_i) ? (enum isa)_i : ISA_SCALAR;
	for (unsigned count = HRTF_TAP_GROUP; count <= HRTF_TAPS_MAX; count += HRTF_TAP_GROUP) {
		compare_with_direct_convolution(count);
	}
}
END_TEST

// Here a node's delays are its column and its row, so a filter's delays say where it was taken.
START_TEST(test_a_direction_finds_its_place_on_the_grid) {
	unsigned seed = 1;
	struct hrtf *hrtf = make_noisy_set(HRTF_TAP_GROUP, &seed);
	memset(hrtf->responses, 0, HRTF_NODES * HRTF_EARS * hrtf->taps * sizeof(float));
	for (size_t node = 0; node < HRTF_NODES; node++) {
		div_t place = div((int)node, HRTF_AZIMUTHS);
		hrtf->delays[node][0] = (float)place.rem;
		hrtf->delays[node][1] = (float)place.quot;
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			hrtf->responses[(node * HRTF_EARS + ear) * hrtf->taps] = 1;
		}
	}
	for (unsigned trial = 0; trial < 2000; trial++) {
		double column = (HRTF_AZIMUTHS - 1) * (0.5 + noise(&seed));
		double row = (HRTF_ELEVATIONS - 1) * (0.5 + noise(&seed));
		double azimuth = 2 * M_PI * column / HRTF_AZIMUTHS;
		double elevation = M_PI * (row / (HRTF_ELEVATIONS - 1) - 0.5);
		struct hrtf_filter filter;
		hrtf_interpolate(hrtf,
				 (float[]){cos(elevation) * sin(azimuth), sin(elevation),
					   cos(elevation) * cos(azimuth)},
				 &filter);
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			double delay = filter.delay[ear];
			for (int tap = 0; tap < HRTF_TAP_GROUP; tap++) {
				delay += (tap - 1.0) * filter.taps[ear][tap];
			}
			ck_assert_double_eq_tol(delay, ear ? row : column, 1e-4);
		}
	}
	hrtf_destroy(hrtf);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_a_set_keeps_its_delays_and_levels_at_any_rate, 0,
			    COUNT_OF(rates));
	tcase_add_loop_test(tests, test_the_delay_between_the_ears_survives_a_flawed_measurement, 0,
			    COUNT_OF(flawed_sets));
	tcase_add_loop_test(tests, test_each_instruction_set_convolves_as_defined, 0, ISA_COUNT);
	tcase_add_test(tests, test_a_direction_finds_its_place_on_the_grid);
}
