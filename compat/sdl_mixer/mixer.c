#include "compat/sdl_mixer/mixer.h"

#include <signal.h>

#include "common/clock.h"
#include "common/util.h"

struct mixer mixer = {PTHREAD_MUTEX_INITIALIZER};

#if IS_SDL2 // where SDL_LockAudio() is for another device than the real mixer's
static pthread_mutex_t audio_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
#endif
static int64_t suspended_since_ns, suspended_ns;

bool mixer_lock_state(void) {
	pthread_mutex_lock(&mixer.state_lock);
	return true;
}

void mixer_unlock_state(void) {
	pthread_mutex_unlock(&mixer.state_lock);
}

bool mixer_lock_audio(void) {
#if IS_SDL2
	pthread_mutex_lock(&audio_lock);
#else
	SDL_LockAudio();
#endif
	return mixer_lock_state();
}

void mixer_unlock_audio(void) {
	mixer_unlock_state();
#if IS_SDL2
	pthread_mutex_unlock(&audio_lock);
#else
	SDL_UnlockAudio();
#endif
}

void mixer_end_state_hold(const bool *hold) {
	(void)hold;
	mixer_unlock_state();
}

void mixer_end_audio_hold(const bool *hold) {
	(void)hold;
	mixer_unlock_audio();
}

struct ffsnd *mixer_command(void) {
	if (mixer.session) {
		session_send(mixer.session);
	}
	return mixer.ffsnd;
}

double mixer_now(void) {
	int64_t time_ns = suspended_since_ns ? suspended_since_ns : now_ns();
	return (double)(time_ns - suspended_ns) / NS_PER_SECOND;
}

void mixer_suspend(bool is_suspended) {
	if (is_suspended == mixer_is_suspended()) {
		return;
	}
	suspended_ns += is_suspended ? 0 : now_ns() - suspended_since_ns;
	suspended_since_ns = is_suspended ? now_ns() : 0;
	ffsnd_bus_set(mixer_command(), FFSND_BUS_MASTER,
		      OPTIONS(bus, .paused = ffsnd_bool(is_suspended)));
}

bool mixer_is_suspended(void) {
	return suspended_since_ns != 0;
}

bool mixer_is_open(void) {
	return mixer.opened || mixer_fail(false, "Audio device hasn't been opened");
}

int mixer_fail(int result, const char *why) {
	SDL_SetError("%s", why);
	return result;
}

bool mixer_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
	// Not all: a runtime such as Mono needs others to reach a thread that runs its callbacks.
	static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGPIPE,   SIGALRM,
				      SIGTERM, SIGCHLD, SIGWINCH, SIGVTALRM, SIGPROF};
	sigset_t blocked, usual;
	sigemptyset(&blocked);
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		sigaddset(&blocked, signals[i]);
	}
	pthread_sigmask(SIG_BLOCK, &blocked, &usual);
	int error = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return !error || mixer_fail(false, "Couldn't create audio thread");
}
