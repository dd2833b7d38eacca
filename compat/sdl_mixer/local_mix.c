#include "compat/sdl_mixer/local_mix.h"

#include <stdlib.h>
#include <string.h>

#include "compat/sdl_mixer/channels.h"
#include "compat/sdl_mixer/music.h"
#include "compat/sdl_mixer/samples.h"
#include "compat/sdl_mixer/stream.h"

typedef void mix_callback(void *user, Uint8 *samples, int size);

static struct hook {
	mix_callback *run;
	void *user;
} music_hook, post_mix;

static struct effects post_effects;

// Many a post-mix only looks, to draw a meter or, as pygame's does, to keep time. Until one is seen
// to change a block, the daemon's own voices and music are heard, and it gets a copy.
static struct {
	mix_callback *of;
	enum mix_use use;
} verdict;

// Each holds a block.
static float *streamed, *whole, *floats;
static Uint8 *samples, *scratch;

static size_t block_count(void) {
	return (size_t)mixer.spec.samples * mixer.spec.channels;
}

bool local_mix_open(void) {
	streamed = calloc(block_count(), sizeof(float));
	whole = calloc(block_count(), sizeof(float));
	floats = calloc(block_count(), sizeof(float));
	samples = malloc(mixer.spec.size);
	scratch = malloc(mixer.spec.size);
	return (streamed && whole && floats && samples && scratch) ||
	       mixer_fail(false, "Out of memory");
}

void local_mix_close(void) {
	free(streamed);
	free(whole);
	free(floats);
	free(samples);
	free(scratch);
}

struct effects *local_mix_effects(void) {
	return &post_effects;
}

static enum mix_use use_of_mix(void) {
	return post_effects.count ? MIX_CHANGED : post_mix.run ? verdict.use : MIX_UNUSED;
}

void local_mix_route(void) {
	enum mix_use use = use_of_mix();
	channels_set_streaming(use == MIX_ON_TRIAL || use == MIX_CHANGED, use == MIX_CHANGED);
	music_route(use, music_hook.run);
}

static bool is_silent(const float *block) {
	for (size_t i = 0; i < block_count(); i++) {
		if (block[i] != 0) {
			return false;
		}
	}
	return true;
}

// Judges the post-mix, and puts its result in `streamed` if that is what must be heard.
static void mix_whole(void) {
	memcpy(whole, streamed, block_count() * sizeof(float));
	music_mix(whole);
	channels_mix(false, whole, scratch, floats);
	samples_from_float(samples, whole, mixer.spec.format, block_count());
	effects_run(&post_effects, MIX_CHANNEL_POST, samples, mixer.spec.size);

	struct hook hook = post_mix;
	enum mix_use before = use_of_mix();
	if (hook.run) {
		memcpy(scratch, samples, mixer.spec.size);
		CALL_GAME(hook.run(hook.user, samples, (int)mixer.spec.size));
	}
	if (hook.run && hook.run == verdict.of && verdict.use != MIX_CHANGED) {
		if (memcmp(scratch, samples, mixer.spec.size) != 0) {
			verdict.use = MIX_CHANGED;
		} else if (verdict.use == MIX_ON_TRIAL) {
			samples_to_float(floats, samples, mixer.spec.format, block_count());
			verdict.use = is_silent(floats) ? MIX_ON_TRIAL : MIX_WATCHED;
		}
	}
	if (use_of_mix() != before) {
		local_mix_route();
	}
	if (before == MIX_CHANGED || use_of_mix() == MIX_CHANGED) {
		samples_to_float(streamed, samples, mixer.spec.format, block_count());
	}
}

static void mix_block(void) {
	memset(streamed, 0, block_count() * sizeof(float));
	struct hook hook = music_hook;
	if (hook.run) {
		samples_from_float(samples, streamed, mixer.spec.format, block_count());
		CALL_GAME(hook.run(hook.user, samples, (int)mixer.spec.size));
		samples_to_float(streamed, samples, mixer.spec.format, block_count());
	}
	bool is_heard = channels_mix(true, streamed, scratch, floats) || hook.run;
	if (use_of_mix() != MIX_UNUSED) {
		mix_whole();
	}
	bool is_whole = use_of_mix() == MIX_CHANGED;
	stream_write(is_heard || is_whole ? streamed : NULL,
		     hook.run && !is_whole ? FFSND_BUS_MUSIC : FFSND_BUS_SFX);
}

void local_mix_tick(void) {
	bool is_wanted = music_hook.run || use_of_mix() != MIX_UNUSED || channels_any_streamed();
	for (int blocks = stream_advance(is_wanted); blocks > 0; blocks--) {
		mix_block();
	}
}

void Mix_SetPostMix(mix_callback *mix_func, void *arg) {
	HOLD_AUDIO;
	post_mix = (struct hook){mix_func, arg};
	if (mix_func && mix_func != verdict.of) {
		verdict.of = mix_func;
		verdict.use = MIX_ON_TRIAL;
	}
	local_mix_route();
}

void Mix_HookMusic(mix_callback *mix_func, void *arg) {
	HOLD_AUDIO;
	music_hook = (struct hook){mix_func, mix_func ? arg : NULL};
	local_mix_route();
}

void *Mix_GetMusicHookData(void) {
	HOLD_STATE;
	return music_hook.user;
}
