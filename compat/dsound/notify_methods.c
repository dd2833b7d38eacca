// IDirectSoundNotify.
#include "compat/dsound/client.h"
#include "compat/dsound/sound_buffer.h"

static HRESULT WINAPI set_positions(IDirectSoundNotify *self, DWORD count,
				    const DSBPOSITIONNOTIFY *positions) {
	HOLD_LOCK;
	struct playback *playback = &buffer_of(self)->playback;
	if (playback_is_playing(playback)) {
		return DSERR_INVALIDCALL;
	}
	return notifications_replace(&playback->notifications, positions, count,
				     playback->samples->size);
}

const IDirectSoundNotifyVtbl notify_methods = {
	UNKNOWN_METHODS,
	.SetNotificationPositions = set_positions,
};
