// A buffer as a voice of the daemon. Its cursor follows that voice, or the clock while there is no
// daemon, so that a game goes on streaming and is heard again from where it has got to. The caller
// holds the lock.
#ifndef FFSND_DSOUND_PLAYBACK_H
#define FFSND_DSOUND_PLAYBACK_H

#include "compat/dsound/client.h"
#include "compat/dsound/notifications.h"
#include "compat/dsound/samples.h"
#include "compat/dsound/scene.h"

struct playback {
	struct samples *samples;
	struct controls controls; // change them through playback_change()
	struct notifications notifications;
	bool is_silent; // only its cursor moves, as a primary buffer's does

	struct list link; // among those that play
	int64_t voice;    // or 0
	double frame;     // of the play cursor
	int64_t frame_ns; // when it was there
	bool is_changed;
	bool loop_has_changed; // since the voice began; the mixer may have passed the end by then
	struct ffsnd_voice_options sent;
};

// Offsets in bytes.
struct cursors {
	DWORD play, write;
};

extern const struct client_hooks playback_hooks;

// Takes the samples. `flags` are DSBCAPS_*.
void playback_init(struct playback *playback, struct samples *samples, DWORD flags);
void playback_finish(struct playback *playback);

void playback_start(struct playback *playback, bool loops);
void playback_stop(struct playback *playback);
void playback_seek(struct playback *playback, DWORD offset);
// Neither asks the daemon.
bool playback_is_playing(struct playback *playback);
struct cursors playback_cursors(struct playback *playback);

// What the caller writes through these is sent soon.
struct controls *playback_change(struct playback *playback);
struct scene *playback_change_scene(void);
const struct scene *playback_scene(void);
// Sends the changes now. They take effect on one frame.
void playback_send(void);

#endif
