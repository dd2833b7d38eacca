// A routed device's ring, between two simulated clocks that differ and whose wake-ups jitter.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/util.h"
#include "dsp/isa.h"
#include "output/route_ring.h"
#include "unit.h"

#define RATE 48000
#define PERIOD_MAX 2048
#define LEVEL 0.5
#define CYCLE 256 // frames, of the tone
#define TURN (2 * M_PI / CYCLE)
// A step of 0.001 in the tone, or one frame lost or repeated (up to 0.012), is far above this.
#define KINK_MAX 1e-4

struct device {
	unsigned period;
	double ppm;
	double next_s, late_s; // when its next cycle begins, and how long after that it is run
};

struct bench {
	struct route_ring *ring;
	struct device writer, reader;
	uint64_t random, written;
	unsigned spare;
	float tone[CYCLE / MIX_BLOCK][SPEAKER_COUNT][MIX_BLOCK];
	float last[2];
	double kink, step, peak;
	uint64_t turns; // of the tone, as heard
};

static double chance(struct bench *bench) {
	bench->random = bench->random * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (double)(bench->random >> 11) * 0x1p-53;
}

// Gives the cycle's time stamp, which is wrong by up to 0.1 ms.
static int64_t take_cycle(struct bench *bench, struct device *device) {
	double stamp = device->next_s + (chance(bench) - 0.5) * 2e-4;
	double seconds = device->period / (RATE * (1 + device->ppm * 1e-6));
	device->next_s += seconds;
	device->late_s = 0.9 * seconds * chance(bench);
	return (int64_t)(stamp * NS_PER_SECOND);
}

static void write_cycle(struct bench *bench) {
	unsigned period = bench->writer.period;
	for (; bench->spare < period; bench->spare += MIX_BLOCK, bench->written += MIX_BLOCK) {
		route_ring_write(
			bench->ring,
			(const float(*)[MIX_BLOCK])bench->tone[bench->written % CYCLE / MIX_BLOCK]);
	}
	bench->spare -= period;
	route_ring_end_cycle(bench->ring, take_cycle(bench, &bench->writer), bench->spare, period);
}

// Each sample of a steady tone follows from the two before it. `kink` is the worst miss.
static void read_cycle(struct bench *bench) {
	float out[PERIOD_MAX];
	unsigned period = bench->reader.period;
	memset(out, 0, period * sizeof(*out));
	route_ring_read(
		bench->ring,
		&(struct driver_request){{out}, period, period, take_cycle(bench, &bench->reader)});
	const float factor = (float)(2 * cos(TURN));
	float older = bench->last[0], old = bench->last[1], kink = 0, step = 0, peak = 0;
	for (unsigned i = 0; i < period; i++) {
		float miss = fabsf(out[i] - factor * old + older), move = fabsf(out[i] - old);
		kink = miss > kink ? miss : kink;
		step = move > step ? move : step;
		peak = out[i] > peak ? out[i] : peak;
		bench->turns += old < 0 && out[i] >= 0;
		older = old;
		old = out[i];
	}
	bench->last[0] = older;
	bench->last[1] = old;
	bench->kink = fmax(bench->kink, kink);
	bench->step = fmax(bench->step, step);
	bench->peak = fmax(bench->peak, peak);
}

// Measures afresh.
static void run(struct bench *bench, double seconds) {
	bench->kink = bench->step = bench->peak = 0;
	bench->turns = 0;
	for (double end = bench->reader.next_s + seconds; bench->reader.next_s < end;) {
		if (bench->writer.next_s + bench->writer.late_s <
		    bench->reader.next_s + bench->reader.late_s) {
			write_cycle(bench);
		} else {
			read_cycle(bench);
		}
	}
}

static struct bench *bench_create(unsigned writer_period, unsigned reader_period, double ppm) {
	ck_assert(isa_choose(NULL, &(struct fault){0}));
	struct bench *bench = malloc(sizeof(*bench));
	*bench = (struct bench){route_ring_create(RATE, writer_period),
				{writer_period, 0, 1000},
				{reader_period, ppm, 1000.001}};
	for (unsigned i = 0; i < CYCLE; i++) {
		bench->tone[i / MIX_BLOCK][SPEAKER_FL][i % MIX_BLOCK] =
			(float)(LEVEL * sin(TURN * i));
	}
	run(bench, 0.5);
	return bench;
}

static void bench_destroy(struct bench *bench) {
	free(bench->ring);
	free(bench);
}

static const struct {
	unsigned writer_period, reader_period;
	double ppm, seconds;
} cases[] = {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	{256, 256, 200, 120},
#else
	{256, 256, 200, 3600}, // an uncorrected reader would be 0.72 s ahead by then
#endif
	{256, 1024, -1000, 60},
	{2048, 64, 1000, 60},
	{139, 441, -50, 60},
};

START_TEST(test_a_tone_crosses_without_a_click_or_drift) {
	struct bench *bench =
		bench_create(cases[_i].writer_period, cases[_i].reader_period, cases[_i].ppm);
	run(bench, cases[_i].seconds);
	ck_assert_double_lt(bench->kink, KINK_MAX);
	ck_assert_double_eq_tol(bench->peak, LEVEL, 1e-3);
	// As many turns were heard as the writer's clock made, but for the reader's last period.
	ck_assert_double_eq_tol((double)bench->turns, cases[_i].seconds * RATE / CYCLE,
				1.5 + (double)cases[_i].reader_period / CYCLE);
	ck_assert_double_eq_tol(route_ring_status(bench->ring).drift_ppm, cases[_i].ppm, 10);
	ck_assert_uint_eq(route_ring_status(bench->ring).dropouts, 0);
	bench_destroy(bench);
}
END_TEST

// As when the main device is unplugged, or the routed one misses cycles.
START_TEST(test_a_stall_on_either_side_is_faded_over) {
	struct bench *bench = bench_create(256, 256, 100);
	(_i ? &bench->reader : &bench->writer)->next_s += 0.3;
	run(bench, 0.5);
	ck_assert_double_lt(bench->step, 1.2 * LEVEL * TURN);
	ck_assert_uint_eq(route_ring_status(bench->ring).dropouts, 1);
	run(bench, 10);
	ck_assert_double_lt(bench->kink, KINK_MAX);
	ck_assert_double_eq_tol(bench->peak, LEVEL, 1e-3);
	bench_destroy(bench);
}
END_TEST

// One lost cycle is made up by the pitch, which is then as far off as it ever gets.
START_TEST(test_a_lost_cycle_bends_the_pitch_by_under_three_cents) {
	struct bench *bench = bench_create(2048, 2048, 0);
	(_i ? &bench->reader : &bench->writer)->next_s += 2048.0 / RATE;
	run(bench, 1);
	run(bench, 20.48);
	double cents = 1200 * log2((double)bench->turns / (20.48 * RATE / CYCLE));
	ck_assert_double_gt(_i ? cents : -cents, 1);
	ck_assert_double_lt(fabs(cents), 3);
	ck_assert_double_lt(bench->kink, KINK_MAX);
	bench_destroy(bench);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_a_tone_crosses_without_a_click_or_drift, 0,
			    COUNT_OF(cases));
	tcase_add_loop_test(tests, test_a_stall_on_either_side_is_faded_over, 0, 2);
	tcase_add_loop_test(tests, test_a_lost_cycle_bends_the_pitch_by_under_three_cents, 0, 2);
}
