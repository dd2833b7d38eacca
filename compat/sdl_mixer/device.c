#include "compat/sdl_mixer/device.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compat/common/log.h"

static void (*on_tick)(void);
static pthread_t thread;
static pid_t thread_pid; // a child of fork() lacks the thread
static atomic_bool is_closing, is_paused;

static void tick(void) {
	HOLD_AUDIO;
	if (mixer.opened && !mixer_is_suspended()) {
		on_tick();
	}
}

#if IS_SDL2

static bool has_sdl_audio;

static bool is_running(void) {
	return !has_sdl_audio || SDL_WasInit(SDL_INIT_AUDIO);
}

static bool is_listed(const char *name) {
	for (int i = SDL_GetNumAudioDevices(false); i-- > 0;) {
		const char *listed = SDL_GetAudioDeviceName(i, false);
		if (listed && strcmp(name, listed) == 0) {
			return true;
		}
	}
	return false;
}

// Games count on the mixer to start SDL's audio. The daemon can play even if that fails.
static bool open_sdl(const SDL_AudioSpec *spec, const char *name) {
	(void)spec;
	has_sdl_audio = SDL_WasInit(SDL_INIT_AUDIO) || SDL_InitSubSystem(SDL_INIT_AUDIO) == 0;
	if (name && !is_listed(name)) {
		return mixer_fail(false, "No such device.");
	}
	if (name) {
		log_once("SDL_mixer: playing on ffsnd's output, not on the device \"%s\"", name);
	}
	return true;
}

static void close_sdl(void) {
}

#else

#define DRIVER_VARIABLE "SDL_AUDIODRIVER"

static bool is_running(void) {
	return SDL_GetAudioStatus() == SDL_AUDIO_PLAYING;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is SDL's
static void on_sdl_audio(void *user, Uint8 *samples, int size) {
	(void)user, (void)samples, (void)size;
	tick();
}

// SDL_LockAudio(), SDL_PauseAudio() and SDL_MixAudio() work only with SDL's one device open, so it
// is opened on the dummy driver, and its thread runs the ticks. Only the variable can select that.
static bool open_sdl(const SDL_AudioSpec *spec, const char *name) {
	(void)name;
	if (SDL_GetAudioStatus() != SDL_AUDIO_STOPPED) {
		return mixer_fail(false, "Audio device is already opened");
	}
	SDL_AudioSpec wanted = *spec, obtained;
	wanted.callback = on_sdl_audio;
	for (wanted.samples = 16; wanted.samples * 1000 < spec->freq * (DEVICE_TICK_MS - 2);) {
		wanted.samples *= 2;
	}
	const char *driver = getenv(DRIVER_VARIABLE);
	char *usual = driver ? strdup(driver) : NULL;
	setenv(DRIVER_VARIABLE, "dummy", true);
	SDL_QuitSubSystem(SDL_INIT_AUDIO);
	bool opened =
		SDL_InitSubSystem(SDL_INIT_AUDIO) == 0 && SDL_OpenAudio(&wanted, &obtained) == 0;
	if (usual) {
		setenv(DRIVER_VARIABLE, usual, true);
	} else {
		unsetenv(DRIVER_VARIABLE);
	}
	free(usual);
	SDL_PauseAudio(false);
	return opened;
}

static void close_sdl(void) {
	SDL_CloseAudio();
}

#endif

// SDL does not say when the game pauses or quits its audio, so this looks.
static void *run(void *unused) {
	pthread_setname_np(pthread_self(), "ffsnd-mixer");
	while (!is_closing) {
		bool is_suspended = is_paused || !is_running();
		mixer_lock_state();
		mixer_suspend(is_suspended);
		mixer_unlock_state();
		if (IS_SDL2 && !is_suspended) {
			tick();
		}
		usleep((IS_SDL2 ? 1 : 3) * DEVICE_TICK_MS * 1000);
	}
	return unused;
}

bool device_open(const SDL_AudioSpec *spec, const char *name, void (*each_tick)(void)) {
	on_tick = each_tick;
	is_closing = is_paused = false;
	thread_pid = getpid();
	if (!open_sdl(spec, name)) {
		return false;
	}
	bool started = mixer_start_thread(&thread, run, NULL);
	if (!started) {
		close_sdl();
	}
	return started;
}

void device_close(void) {
	is_closing = true;
	if (thread_pid == getpid()) {
		pthread_join(thread, NULL);
	}
	close_sdl();
	HOLD_STATE;
	mixer_suspend(false);
}

void device_pause(bool paused) {
	HOLD_AUDIO;
	is_paused = paused;
	mixer_suspend(paused);
}
