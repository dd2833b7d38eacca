// Sizes the mixer's cache of resampling copies. A sound adds a share to it when it is first played,
// out of the budget, and takes that away when it is destroyed. The size changes only how often a
// page has to be made again.
#ifndef FFSND_STATE_COPY_POOL_H
#define FFSND_STATE_COPY_POOL_H

#include "server/state/sound.h"

// For a start of that sound, which may not have its sample yet.
void copy_pool_provide(struct sound *sound, const struct mix_voice_play *play);
// Takes the cache one short step toward its size. True if it took one.
bool copy_pool_resize(struct engine *engine);

#endif
