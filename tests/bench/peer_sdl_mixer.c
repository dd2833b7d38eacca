// peer_sdl_mixer FILE: loads it from memory 2,000 times for a 48 kHz stereo device, as game_calls
// does, and prints the nanoseconds that took.
#include <SDL.h>
#include <SDL_mixer.h>
#include <err.h>
#include <stdio.h>

#define LOADS 2000

int main(int argc, char **argv) {
	if (argc != 2) {
		errx(2, "expected a sound");
	}
	size_t size = 0;
	void *bytes = SDL_LoadFile(argv[1], &size);
	SDL_setenv("SDL_AUDIODRIVER", "dummy", 1);
	if (!bytes || Mix_OpenAudioDevice(48000, AUDIO_S16SYS, 2, 256, NULL, 0) < 0) {
		errx(EXIT_FAILURE, "%s", SDL_GetError());
	}
	Uint64 start = SDL_GetPerformanceCounter();
	for (int i = 0; i < LOADS; i++) {
		if (!Mix_LoadWAV_RW(SDL_RWFromConstMem(bytes, (int)size), 1)) {
			errx(EXIT_FAILURE, "%s", SDL_GetError());
		}
	}
	double ticks = (double)(SDL_GetPerformanceCounter() - start);
	printf("%.0f\n", 1e9 * ticks / (double)SDL_GetPerformanceFrequency());
	Mix_CloseAudio();
	return EXIT_SUCCESS;
}
