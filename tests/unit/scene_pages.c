#include "scene_pages.h"

#include <stdlib.h>
#include <sys/param.h>

#include "dsp/sinc.h"
#include "mixer/playback/sample.h"
#include "random.h"

#define NOISE_BYTES 8192
#define PAGE_SHIFT 5

// The table is no longer than it must be, so that AddressSanitizer sees a read outside it.
static void make_table(struct scene_pages *sound, uint64_t *random) {
	struct pages *pages = &sound->newest;
	pages->first_page = (pages->first - MIN(pages->first, SINC_TAPS_MAX / 2)) >> PAGE_SHIFT;
	size_t count = howmany(pages->end, 1U << PAGE_SHIFT) - pages->first_page;
	pages->table = count ? malloc(count * sizeof(*pages->table)) : NULL;
	for (size_t i = 0; i < count; i++) {
		unsigned offset = random_below(random, NOISE_BYTES / 2);
		pages->table[i] = offset % 8 ? sound->noise + offset : NULL;
	}
}

void scene_pages_init(struct scene_pages *sound, uint64_t *random, bool is_queue,
		      unsigned output_rate) {
	const unsigned rates[] = {output_rate, 22050, 192000};
	unsigned channels = 1 + random_below(random, 3);
	bool is_u8 = random_below(random, 2);
	unsigned sample_size = is_u8 ? 1 : 2;
	*sound = (struct scene_pages){
		.newest = {is_u8 ? PCM_U8 : PCM_S16, sample_size, sample_size * channels,
			   PAGE_SHIFT},
		.is_queue = is_queue,
		.noise = malloc(NOISE_BYTES),
	};
	for (size_t i = 0; i < NOISE_BYTES; i++) {
		sound->noise[i] = (uint8_t)random_below(random, 256);
	}
	sound->newest.end = random_below(random, 3000);
	make_table(sound, random);
	struct audio_shape shape = {rates[random_below(random, COUNT_OF(rates))],
				    channel_map_default(channels),
				    is_queue ? 0 : sound->newest.end};
	sound->first_table = sound->newest.table;
	sound->sample = sample_create_paged(&shape, &sound->newest, is_queue, output_rate);
}

struct mix_pages scene_pages_change(struct scene_pages *sound, uint64_t *random) {
	struct pages *pages = &sound->newest;
	if (sound->is_queue) {
		pages->end += random_below(random, random_below(random, 2) ? 3 : 3000);
		uint64_t removed = random_below(random, 2) ? random_below(random, 3000) : 0;
		pages->first = MIN(pages->first + removed, pages->end);
	}
	make_table(sound, random);
	return (struct mix_pages){sound->sample, *pages};
}

void scene_pages_finish(struct scene_pages *sound) {
	sample_destroy(sound->sample);
	free(sound->first_table);
	free(sound->noise);
}
