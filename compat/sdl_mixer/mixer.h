// What all parts of the drop-in share: the device's format, the session, the clock and two locks.
//
// The audio lock is held around the game's callbacks, as in the real library. In SDL 1.2 it is that
// of SDL_LockAudio(). The state lock comes after it, guards all of this folder's variables and the
// libffsnd handle, and is never held during a callback. A call that the real library serves without
// its lock takes only the state lock, since a callback may be waiting for its caller: pygame's wait
// for the interpreter's lock. Functions other than Mix_* expect the state lock, unless they say so.
#ifndef FFSND_SDL_MIXER_MIXER_H
#define FFSND_SDL_MIXER_MIXER_H

#include <SDL.h>
#include <SDL_mixer.h>
#include <pthread.h>

#include "compat/common/session.h"

#define IS_SDL2 (SDL_MAJOR_VERSION >= 2)

// Options of libffsnd, with their size.
#define OPTIONS(kind, ...) \
	(&(struct ffsnd_##kind##_options){sizeof(struct ffsnd_##kind##_options), __VA_ARGS__})

extern struct mixer {
	pthread_mutex_t state_lock; // also the session's
	int opened;                 // how many times
	SDL_AudioSpec spec;
	size_t frame_size;
	int daemon_rate;
	struct session *session;
	struct ffsnd *ffsnd; // NULL while closed; commands go through mixer_command()
} mixer;

bool mixer_lock_state(void);
void mixer_unlock_state(void);
bool mixer_lock_audio(void); // and the state
void mixer_unlock_audio(void);
void mixer_end_state_hold(const bool *hold);
void mixer_end_audio_hold(const bool *hold);

// Each holds its lock to the end of the block.
#define HOLD_STATE \
	__attribute__((cleanup(mixer_end_state_hold), unused)) bool hold = mixer_lock_state()
#define HOLD_AUDIO \
	__attribute__((cleanup(mixer_end_audio_hold), unused)) bool hold = mixer_lock_audio()
// Any variable may have changed afterwards.
#define CALL_GAME(call) (mixer_unlock_state(), (call), mixer_lock_state())

// The handle, for a command that is then sent within a millisecond.
struct ffsnd *mixer_command(void);

// In seconds. It stands still while the game has paused or closed SDL's audio.
double mixer_now(void);
void mixer_suspend(bool is_suspended);
bool mixer_is_suspended(void);

// Sets SDL's error if it is not.
bool mixer_is_open(void);
// Sets SDL's error and gives `result`. No lock is needed.
int mixer_fail(int result, const char *why);
// Starts a thread that leaves the process's signals to the game's own. No lock is needed.
bool mixer_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
