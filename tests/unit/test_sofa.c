// Loads the SOFA file that comes with libmysofa, whole and altered.
#include <math.h>
#include <mysofa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sounds/sofa.h"
#include "unit.h"

#define RATE 44100 // the file's own
#define FILE_BYTES_MAX (4 << 20)
#define LAG_MAX 48

static double phase_at(const float *samples, unsigned frames, double hz) {
	double real = 0, imaginary = 0;
	for (unsigned i = 0; i < frames; i++) {
		real += samples[i] * cos(2 * M_PI * hz * i / RATE);
		imaginary -= samples[i] * sin(2 * M_PI * hz * i / RATE);
	}
	return atan2(imaginary, real);
}

// The whole frames by which the left ear is later, from 300 Hz to 1.5 kHz.
static int left_lag(const float *left, const float *right, unsigned frames, int left_delay) {
	double correlation[2 * LAG_MAX + 1] = {0};
	for (unsigned hz = 300; hz <= 1500; hz += 100) {
		double phase = phase_at(left, frames, hz) - phase_at(right, frames, hz);
		for (int lag = -LAG_MAX; lag <= LAG_MAX; lag++) {
			correlation[lag + LAG_MAX] +=
				cos(phase + 2 * M_PI * hz * (lag - left_delay) / RATE);
		}
	}
	int best = 0;
	for (int i = 0; i <= 2 * LAG_MAX; i++) {
		best = correlation[i] > correlation[best] ? i : best;
	}
	return best - LAG_MAX;
}

START_TEST(test_the_default_set_keeps_its_measured_delay_between_the_ears) {
	int error;
	struct MYSOFA_HRTF *file = mysofa_load(sofa_default_path(), &error);
	struct hrtf *hrtf = sofa_load(NULL, RATE, &(struct fault){0});
	ck_assert(file && hrtf);
	mysofa_tocartesian(file);
	int longest = 0;
	for (size_t i = 0; i < file->M; i += 3) {
		const float *at = file->SourcePosition.values + 3 * i;
		const float *pair = file->DataIR.values + i * HRTF_EARS * file->N;
		float distance = hypotf(hypotf(at[0], at[1]), at[2]);
		struct hrtf_filter filter;
		hrtf_interpolate(hrtf,
				 (float[]){-at[1] / distance, at[2] / distance, at[0] / distance},
				 &filter);
		int measured = left_lag(pair, pair + file->N, file->N, 0);
		int heard =
			left_lag(filter.taps[0], filter.taps[1], hrtf->taps + HRTF_FRACTION_TAPS,
				 (int)filter.delay[0] - (int)filter.delay[1]);
		ck_assert_int_le(abs(heard - measured), 1);
		longest = measured > longest ? measured : longest;
	}
	ck_assert_int_ge(longest, 28);
	hrtf_destroy(hrtf);
	mysofa_free(file);
}
END_TEST

static char bytes[FILE_BYTES_MAX];

static void replace(size_t size, const void *old, const void *new, size_t length) {
	char *at = memmem(bytes, size, old, length);
	ck_assert_ptr_nonnull(at);
	memcpy(at, new, length);
}

static size_t read_default_file(void) {
	FILE *file = fopen(sofa_default_path(), "rb");
	ck_assert_ptr_nonnull(file);
	size_t size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	return size;
}

// Loads a file of `size` bytes, of which the first `written` are from `bytes`.
static struct fault fail_to_load(size_t written, size_t size) {
	char path[] = P_tmpdir "/ffsnd-sofa-XXXXXX";
	int fd = mkstemp(path);
	ck_assert_int_eq(write(fd, bytes, written), written);
	ck_assert_int_eq(ftruncate(fd, (off_t)size), 0);
	close(fd);
	struct fault fault = {0};
	struct hrtf *hrtf = sofa_load(path, RATE, &fault);
	unlink(path);
	ck_assert_ptr_null(hrtf);
	return fault;
}

START_TEST(test_a_set_that_unpacks_to_too_much_is_over_a_limit) {
	size_t size = read_default_file();
	unsigned directions = _i ? 7100000 : 71000;
	// Their count is in the dimension's label, and in the shape of the responses.
	char label[32];
	snprintf(label, sizeof(label), "variable.%10u", directions);
	replace(size, "variable.       710", label, strlen(label));
	uint64_t shape[] = {710, HRTF_EARS, 512}, larger[] = {directions, HRTF_EARS, 512};
	replace(size, shape, larger, sizeof(shape));
	struct fault fault = fail_to_load(size, size);
	ck_assert_int_eq(fault.code, FAULT_LIMIT);
	ck_assert_ptr_nonnull(strstr(fault.message, _i ? "55469 MiB" : "555 MiB"));
}
END_TEST

START_TEST(test_a_file_that_is_too_long_is_over_a_limit) {
	ck_assert_int_eq(fail_to_load(read_default_file(), 257 << 20).code, FAULT_LIMIT);
}
END_TEST

START_TEST(test_a_file_that_is_cut_short_anywhere_is_refused) {
	size_t whole = read_default_file();
	for (size_t size = 0; size < whole; size += 1 + size / 8) {
		struct fault fault = fail_to_load(size, size);
		ck_assert_msg(fault.code == FAULT_CORRUPT || fault.code == FAULT_UNSUPPORTED,
			      "%zu bytes: %s", size, fault.message);
	}
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_test(tests, test_the_default_set_keeps_its_measured_delay_between_the_ears);
	tcase_add_loop_test(tests, test_a_set_that_unpacks_to_too_much_is_over_a_limit, 0, 2);
	tcase_add_test(tests, test_a_file_that_is_too_long_is_over_a_limit);
	tcase_add_test(tests, test_a_file_that_is_cut_short_anywhere_is_refused);
}
