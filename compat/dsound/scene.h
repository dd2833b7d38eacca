// What a game has set for a buffer and for all of them, and the same in the daemon's terms.
#ifndef FFSND_DSOUND_SCENE_H
#define FFSND_DSOUND_SCENE_H

#include "compat/dsound/eax.h"

struct balance {
	LONG volume, pan;
};

// DirectSound has one listener for a process.
struct scene {
	struct balance balance; // the primary buffer's
	DS3DLISTENER listener;
	struct eax_listener eax;
};

struct controls {
	struct balance balance;
	DWORD frequency;
	bool is_looping, is_3d, mutes_at_max;
	DS3DBUFFER space;
	struct eax_buffer eax;
};

void scene_init(struct scene *scene);
void controls_init(struct controls *controls, DWORD frequency, DWORD flags);

struct ffsnd_listener_options scene_describe_listener(const struct scene *scene);
// `rate` is that of the daemon's sound.
struct ffsnd_voice_options scene_describe_voice(const struct scene *scene,
						const struct controls *controls, int rate);
// Takes out of `options` what `earlier` says already. False if that leaves nothing.
bool scene_drop_unchanged(struct ffsnd_voice_options *options,
			  const struct ffsnd_voice_options *earlier);

#endif
