#include <endian.h>
#include <math.h>
#include <string.h>

#include "formats/audio/decoder.h"

size_t pcm_sample_size(enum pcm_format format) {
	static const size_t sizes[] = {[PCM_U8] = 1, [PCM_S16] = 2, [PCM_F32] = 4};
	return sizes[format];
}

static float read_f32(const uint8_t *bytes) {
	union {
		uint32_t bits;
		float value;
	} sample;
	memcpy(&sample.bits, bytes, sizeof(sample.bits));
	sample.bits = le32toh(sample.bits);
	return isfinite(sample.value) ? sample.value : 0;
}

void pcm_to_float(enum pcm_format format, const uint8_t *bytes, size_t count, float *samples) {
	for (size_t i = 0; i < count; i++) {
		if (format == PCM_U8) {
			samples[i] = (float)(bytes[i] - 128) / 128;
		} else if (format == PCM_S16) {
			samples[i] = (float)(int16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8) / 32768;
		} else {
			samples[i] = read_f32(bytes + 4 * i);
		}
	}
}
