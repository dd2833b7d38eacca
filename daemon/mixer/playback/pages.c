#include "mixer/playback/pages.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/kernels.h"

struct page_run pages_run(const struct pages *pages, uint64_t frame, size_t count) {
	uint64_t number = frame >> pages->shift, offset = frame - (number << pages->shift);
	uint8_t *page =
		number < pages->first_page ? NULL : pages->table[number - pages->first_page];
	return (struct page_run){page ? page + offset * pages->frame_size : NULL,
				 MIN(count, ((size_t)1 << pages->shift) - offset)};
}

static void convert(const struct pages *pages, const uint8_t *bytes, float *out, size_t count) {
	size_t stride = pages->frame_size;
	if (pages->format == PCM_U8) {
		for (size_t i = 0; i < count; i++) {
			out[i] = (float)(bytes[i * stride] - 128) / 128;
		}
	} else if (pages->format == PCM_S16) {
		for (size_t i = 0; i < count; i++) {
			uint16_t bits;
			memcpy(&bits, bytes + i * stride, sizeof(bits));
			out[i] = (float)(int16_t)le16toh(bits) / 32768;
		}
	} else {
		for (size_t i = 0; i < count; i++) {
			union {
				uint32_t bits;
				float value;
			} sample;
			memcpy(&sample.bits, bytes + i * stride, sizeof(sample.bits));
			sample.bits = le32toh(sample.bits);
			out[i] = isfinite(sample.value) ? kernel_input(sample.value) : 0;
		}
	}
}

void pages_fetch(const struct pages *pages, unsigned channel, uint64_t frame, float *out,
		 size_t count) {
	for (size_t done = 0; done < count;) {
		struct page_run run = pages_run(pages, frame + done, count - done);
		if (run.bytes) {
			convert(pages, run.bytes + (size_t)channel * pages->sample_size, out + done,
				run.frames);
		} else {
			memset(out + done, 0, run.frames * sizeof(*out));
		}
		done += run.frames;
	}
}
