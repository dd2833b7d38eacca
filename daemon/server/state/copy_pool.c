#include "server/state/copy_pool.h"

#include <sys/param.h>

#include "server/state/banks.h"
#include "server/state/command.h"

// Up to this size the cache holds all that the sounds can fill, outside the budget. So a few sounds
// can be played at many pitches, and a full budget leaves room for the pages being read.
#define FLOOR_PAGES ((8 << 20) / sizeof(struct copy_page))
#define SLACK_PAGES 128

// A loop reads all its pages again and again. Of other sounds, few are played often.
static size_t share_of(const struct mix_voice_play *play) {
	size_t widest = sample_pages(play->sample).widest;
	bool loops = play->params.named & VOICE_LOOP
			     ? play->params.loop
			     : play->loop_count || sample_shape(play->sample)->loop.end;
	return loops ? widest : 2 * widest / 3;
}

void copy_pool_provide(struct sound *sound, const struct mix_voice_play *play) {
	struct engine *engine = sound->engine;
	size_t share = play->sample ? share_of(play) : 0;
	if (share && !sound->is_in_copy_pool) {
		sound->is_in_copy_pool = true;
		engine->copy_pool.fillable += sample_pages(sound->sample).all;
	}
	if (share > sound->copy_pages) {
		size_t more = share - sound->copy_pages, bytes = more * sizeof(struct copy_page);
		if (banks_reserve(engine, bytes, &(struct fault){0})) {
			sound->reserved += bytes;
			sound->copy_pages = share;
			engine->copy_pool.shares += more;
		}
	}
	// Now, so that however many voices start together, each finds room.
	copy_pool_resize(engine);
}

static void finish_shrinking(struct command *mark) {
	struct engine *engine = mark->engine;
	engine->copy_pool.is_shrinking = false;
	if (engine->out.mixer) {
		copy_cache_trim(mixer_copy_cache(engine->out.mixer));
	}
}

bool copy_pool_resize(struct engine *engine) {
	struct copy_pool *pool = &engine->copy_pool;
	if (!engine->out.mixer) {
		return false;
	}
	struct copy_cache *cache = mixer_copy_cache(engine->out.mixer);
	size_t pages = MAX(pool->shares, MIN(pool->fillable, FLOOR_PAGES));
	if (copy_cache_grow(cache, pages)) {
		return true;
	}
	// With some slack, so that a sound that comes and goes does not resize it each time.
	if (pool->is_shrinking || !copy_cache_shrink(cache, pages + pages / 8 + SLACK_PAGES)) {
		return false;
	}
	static const struct command_hooks hooks = {finish_shrinking};
	pool->is_shrinking = true;
	command_send_mark(engine, &hooks, NULL);
	return true;
}
