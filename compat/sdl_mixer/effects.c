#include "compat/sdl_mixer/effects.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "compat/sdl_mixer/samples.h"

#define BLOCK_FRAMES 256

static const struct position neutral = {{1, 1, 1, 1, 1, 1, 1, 1}, 1};

bool effects_add(struct effects *effects, struct effect effect) {
	struct effect *grown = reallocarray(effects->chain, effects->count + 1, sizeof(*grown));
	if (!grown) {
		return mixer_fail(false, "Out of memory");
	}
	grown[effects->count++] = effect;
	effects->chain = grown;
	return true;
}

bool effects_remove(struct effects *effects, int channel, Mix_EffectFunc_t run) {
	for (int i = 0; i < effects->count; i++) {
		struct effect effect = effects->chain[i];
		if (effect.run == run) {
			effects->count--;
			memmove(&effects->chain[i], &effects->chain[i + 1],
				(effects->count - i) * sizeof(effect));
			if (effect.done) {
				CALL_GAME(effect.done(channel, effect.user));
			}
			return true;
		}
	}
	return mixer_fail(false, "No such effect registered");
}

static bool is_neutral(const struct position *position) {
	for (int i = 0; i < mixer.spec.channels; i++) {
		if (position->gains[i] != 1) {
			return false;
		}
	}
	return position->nearness == 1;
}

bool effects_set_position(struct effects *effects, const struct position *position) {
	bool is_needed = !is_neutral(position);
	if (is_needed != effects->has_position &&
	    !(is_needed ? effects_add(effects, (struct effect){0})
			: effects_remove(effects, 0, NULL))) {
		return false;
	}
	effects->has_position = is_needed;
	effects->position = *position;
	return true;
}

void effects_clear(struct effects *effects, int channel) {
	struct effects old = *effects;
	*effects = (struct effects){0};
	for (const struct effect *effect = old.chain; old.count-- > 0; effect++) {
		if (effect->done) {
			CALL_GAME(effect->done(channel, effect->user));
		}
	}
	free(old.chain);
}

struct position effects_position(const struct effects *effects) {
	return effects->has_position ? effects->position : neutral;
}

bool effects_need_samples(const struct effects *effects) {
	return effects->count > effects->has_position;
}

static void run_position(const struct position *position, Uint8 *samples, size_t size) {
	size_t channels = mixer.spec.channels;
	for (size_t done = 0; done < size; done += BLOCK_FRAMES * mixer.frame_size) {
		float block[BLOCK_FRAMES * FFSND_SPEAKERS];
		size_t count = MIN(BLOCK_FRAMES, (size - done) / mixer.frame_size) * channels;
		samples_to_float(block, samples + done, mixer.spec.format, count);
		for (size_t channel = 0; channel < channels; channel++) {
			for (size_t i = channel; i < count; i += channels) {
				block[i] *= position->gains[channel] * position->nearness;
			}
		}
		samples_from_float(samples + done, block, mixer.spec.format, count);
	}
}

void effects_run(struct effects *effects, int channel, Uint8 *samples, size_t size) {
	for (int i = 0; i < effects->count; i++) {
		struct effect effect = effects->chain[i];
		if (effect.run) {
			CALL_GAME(effect.run(channel, samples, (int)size, effect.user));
		} else {
			run_position(&effects->position, samples, size);
		}
	}
}
