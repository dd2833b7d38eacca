#include "mixer/playback/pages.h"

#include <string.h>
#include <sys/param.h>

#include "dsp/convert.h"

struct page_run pages_run(const struct pages *pages, uint64_t frame, size_t count) {
	uint64_t number = frame >> pages->shift, offset = frame - (number << pages->shift);
	uint8_t *page =
		number < pages->first_page ? NULL : pages->table[number - pages->first_page];
	return (struct page_run){page ? page + offset * pages->frame_size : NULL,
				 MIN(count, ((size_t)1 << pages->shift) - offset)};
}

void pages_fetch(const struct pages *pages, unsigned channel, uint64_t frame, float *out,
		 size_t count) {
	for (size_t done = 0; done < count;) {
		struct page_run run = pages_run(pages, frame + done, count - done);
		if (run.bytes) {
			convert_to_floats(pages->format,
					  run.bytes + (size_t)channel * pages->sample_size,
					  pages->frame_size, out + done, run.frames);
		} else {
			memset(out + done, 0, run.frames * sizeof(*out));
		}
		done += run.frames;
	}
}
