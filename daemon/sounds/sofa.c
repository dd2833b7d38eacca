#include "sounds/sofa.h"

#include <inttypes.h>
#include <math.h>
#include <mysofa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/audio.h"
#include "formats/input.h"

#ifndef SOFA_DEFAULT_PATH // a distribution may keep it elsewhere
#define SOFA_DEFAULT_PATH "/usr/share/libmysofa/default.sofa"
#endif

#define SOFA_BYTES_MAX ((size_t)256 << 20)
// Whether libmysofa reads a larger set than this depends on how its file is laid out.
#define READABLE_BYTES ((size_t)32 << 20)
#define HEAD_BYTES 65536
#define SAMPLE_MAX 1e9F

const char *sofa_default_path(void) {
	return SOFA_DEFAULT_PATH;
}

static bool explain(int error, struct fault *fault) {
	if (error == MYSOFA_NO_MEMORY) {
		return fault_no_memory(fault);
	}
	if (error > MYSOFA_READ_ERROR || error == MYSOFA_UNSUPPORTED_FORMAT) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "expected a SOFA file of the SimpleFreeFieldHRIR convention "
				 "(libmysofa error %d)",
				 error);
	}
	return fault_set(fault, FAULT_CORRUPT,
			 "not a SOFA file, or one that is damaged or that libmysofa cannot read");
}

// The bytes of a set's responses as doubles. netCDF writes the length of each dimension as text,
// near the start of the file; the two longest are the directions and the frames of a response.
static double unpacked_size(const struct input *input) {
	static const char label[] = "This is a netCDF dimension but not a netCDF variable.";
	char head[HEAD_BYTES + 1] = {0};
	input_read(input, 0, head, HEAD_BYTES, &(struct fault){0});
	double largest = 0, second = 0;
	const char *at = head;
	while ((at = memmem(at, HEAD_BYTES - (size_t)(at - head), label, strlen(label)))) {
		at += strlen(label);
		double length = (double)strtoul(at, NULL, 10);
		second = fmax(second, fmin(largest, length));
		largest = fmax(largest, length);
	}
	return largest * second * HRTF_EARS * sizeof(double);
}

// libmysofa has several limits of size, and reports each as a fault of the format.
static bool explain_failed_load(int error, const struct input *input, struct fault *fault) {
	double unpacked = unpacked_size(input), mib = 1 << 20;
	if (error == MYSOFA_NO_MEMORY || unpacked <= (double)READABLE_BYTES) {
		return explain(error, fault);
	}
	return fault_set(
		fault, FAULT_LIMIT,
		"its responses unpack to %.0f MiB, more than libmysofa could read; use a set "
		"with fewer directions or shorter responses, of up to %.0f MiB",
		unpacked / mib, (double)READABLE_BYTES / mib);
}

static bool is_sane(const struct MYSOFA_ARRAY *array, size_t elements) {
	if (!array->values || array->elements < elements) {
		return false;
	}
	for (size_t i = 0; i < array->elements; i++) {
		if (!(fabsf(array->values[i]) < SAMPLE_MAX)) {
			return false;
		}
	}
	return true;
}

static bool check(struct MYSOFA_HRTF *file, struct fault *fault) {
	int error = mysofa_check(file);
	if (error != MYSOFA_OK) {
		return explain(error, fault);
	}
	size_t count = file->M;
	if (!count || !file->N || !is_sane(&file->SourcePosition, 3 * count) ||
	    !is_sane(&file->DataIR, count * HRTF_EARS * file->N) ||
	    !is_sane(&file->DataSamplingRate, 1) ||
	    (file->DataDelay.values && !is_sane(&file->DataDelay, HRTF_EARS))) {
		return fault_set(fault, FAULT_CORRUPT, "measurements are missing or not finite");
	}
	float rate = file->DataSamplingRate.values[0];
	if (rate < RATE_MIN || rate > RATE_MAX) {
		return fault_set(fault, FAULT_UNSUPPORTED, "expected a rate of %d to %d Hz, not %g",
				 RATE_MIN, RATE_MAX, rate);
	}
	return true;
}

// SOFA has +x forward, +y left and +z up.
static void take_direction(float direction[3], const float position[3]) {
	float length = hypotf(hypotf(position[0], position[1]), position[2]);
	length = length > 0 ? length : 1;
	direction[0] = -position[1] / length;
	direction[1] = position[2] / length;
	direction[2] = position[0] / length;
}

// A file has no delays, one pair for all measurements, or a pair for each.
static float delay_of(const struct MYSOFA_HRTF *file, size_t index, unsigned ear) {
	const struct MYSOFA_ARRAY *delays = &file->DataDelay;
	size_t own = index * HRTF_EARS + ear;
	return delays->values ? delays->values[own < delays->elements ? own : ear] : 0;
}

static struct hrtf *design(struct MYSOFA_HRTF *file, unsigned rate, struct fault *fault) {
	float(*directions)[3] = calloc(file->M, sizeof(*directions));
	float(*delays)[HRTF_EARS] = calloc(file->M, sizeof(*delays));
	struct hrtf *hrtf = NULL;
	if (directions && delays) {
		mysofa_tocartesian(file);
		for (size_t i = 0; i < file->M; i++) {
			take_direction(directions[i], file->SourcePosition.values + 3 * i);
			delays[i][0] = delay_of(file, i, 0);
			delays[i][1] = delay_of(file, i, 1);
		}
		struct hrtf_measurements measured = {
			.count = file->M,
			.frames = file->N,
			.rate = file->DataSamplingRate.values[0],
			.directions = (const float(*)[3])directions,
			.delays = (const float(*)[HRTF_EARS])delays,
			.responses = file->DataIR.values,
		};
		hrtf = hrtf_design(&measured, rate);
	}
	if (!hrtf) {
		fault_no_memory(fault);
	}
	free(directions);
	free(delays);
	return hrtf;
}

static struct hrtf *read_input(const struct input *input, unsigned rate, struct fault *fault) {
	if (input->size > SOFA_BYTES_MAX) {
		fault_set(fault, FAULT_LIMIT, "has %" PRIu64 " bytes, expected at most %zu",
			  input->size, SOFA_BYTES_MAX);
		return NULL;
	}
	// Not mysofa_load_data(): in libmysofa 1.3.1 it overruns its buffers on a truncated file.
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", input->file);
	int error = MYSOFA_OK;
	struct MYSOFA_HRTF *file = mysofa_load(path, &error);
	struct hrtf *hrtf = NULL;
	if (!file || error != MYSOFA_OK) {
		explain_failed_load(error, input, fault);
	} else if (check(file, fault)) {
		hrtf = design(file, rate, fault);
	}
	mysofa_free(file);
	return hrtf;
}

struct hrtf *sofa_load(const char *path, unsigned rate, struct fault *fault) {
	path = path && *path ? path : sofa_default_path();
	struct input input;
	if (!input_open(&input, path, fault)) {
		return NULL;
	}
	struct hrtf *hrtf = read_input(&input, rate, fault);
	input_close(&input);
	if (!hrtf) {
		fault_prefix(fault, "%s", path);
	}
	return hrtf;
}
