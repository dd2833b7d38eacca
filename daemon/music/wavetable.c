#include "music/wavetable.h"

#include <stdlib.h>
#include <string.h>

#include "music/installed.h"
#include "music/instruments.h"

#define FALLBACK_RATE 48000

struct wavetable {
	struct synthesiser base;
	struct instruments instruments;
	struct synth *synth;
};

#define wavetable_of(pointer) CONTAINER_OF(pointer, struct wavetable, base)

static bool wavetable_takes_bank(const struct input *bank) {
	char id[4] = {0};
	input_read(bank, 0, id, sizeof(id), &(struct fault){0});
	return memcmp(id, "RIFF", sizeof(id)) == 0;
}

static bool wavetable_ready(struct file_cache *cache, struct instrument_sources sources,
			    struct warning *warning, struct fault *fault) {
	struct instruments instruments;
	bool ok = instruments_acquire(&instruments, cache, sources, warning, fault);
	instruments_release(&instruments);
	return ok;
}

static void wavetable_close(struct synthesiser *synth) {
	struct wavetable *wavetable = wavetable_of(synth);
	if (wavetable->synth) {
		wavetable->instruments.module->destroy(wavetable->synth);
	}
	instruments_release(&wavetable->instruments);
	free(wavetable);
}

static struct synthesiser *wavetable_open(struct file_cache *cache,
					  struct instrument_sources sources, unsigned output_rate,
					  struct warning *warning, struct fault *fault) {
	struct wavetable *wavetable = calloc(1, sizeof(*wavetable));
	if (!wavetable) {
		fault_no_memory(fault);
		return NULL;
	}
	bool rate_serves = output_rate >= SYNTH_RATE_MIN && output_rate <= SYNTH_RATE_MAX;
	wavetable->base = (struct synthesiser){
		.class = &wavetable_class,
		.rate = rate_serves ? output_rate : FALLBACK_RATE,
		.bytes = sizeof(*wavetable) + SYNTH_BYTES,
	};
	if (instruments_acquire(&wavetable->instruments, cache, sources, warning, fault)) {
		wavetable->synth = wavetable->instruments.module->create((struct synth_config){
			.rate = wavetable->base.rate,
			.channels = sources.score->channel_count,
			.has_effects = instruments_have_effects(&wavetable->instruments),
			.has_tunings = sources.score->has_tunings,
		});
		if (wavetable->synth) {
			return &wavetable->base;
		}
		fault_no_memory(fault);
	}
	wavetable_close(&wavetable->base);
	return NULL;
}

static void wavetable_select(struct synthesiser *synth, unsigned channel, struct patch patch,
			     bool xg) {
	struct wavetable *wavetable = wavetable_of(synth);
	wavetable->instruments.module->select(wavetable->synth, channel,
					      instruments_find(&wavetable->instruments, patch, xg));
}

static void wavetable_send(struct synthesiser *synth, unsigned channel, unsigned status,
			   unsigned first, unsigned second) {
	struct wavetable *wavetable = wavetable_of(synth);
	wavetable->instruments.module->send(wavetable->synth, channel, status, first, second);
}

static void wavetable_send_sysex(struct synthesiser *synth, const uint8_t *bytes, size_t size) {
	struct wavetable *wavetable = wavetable_of(synth);
	wavetable->instruments.module->send_sysex(wavetable->synth, bytes, size);
}

static void wavetable_render(struct synthesiser *synth, float stereo[2 * SYNTH_BLOCK]) {
	struct wavetable *wavetable = wavetable_of(synth);
	wavetable->instruments.module->render(wavetable->synth, stereo);
}

const struct synthesiser_class wavetable_class = {
	.takes_bank = wavetable_takes_bank,
	.default_bank = music_default_instruments,
	.ready = wavetable_ready,
	.open = wavetable_open,
	.close = wavetable_close,
	.select = wavetable_select,
	.send = wavetable_send,
	.send_sysex = wavetable_send_sysex,
	.render = wavetable_render,
};
