// The calls that tell which formats can be played. The daemon has the decoders, so none is loaded.
#include <stdatomic.h>
#include <strings.h>

#include "common/util.h"
#include "compat/sdl_mixer/mixer.h"

#define COMMON_FLAGS (MIX_INIT_FLAC | MIX_INIT_MOD | MIX_INIT_MP3 | MIX_INIT_OGG)

// Games look for the real library's names.
#if IS_SDL2
#define KNOWN_FLAGS (COMMON_FLAGS | MIX_INIT_MID | MIX_INIT_OPUS)
static const char *const chunk_decoders[] = {"WAVE", "AIFF", "VOC",  "FLAC", "MOD",
					     "MP3",  "OGG",  "OPUS", "MID"};
static const char *const music_decoders[] = {"WAVE", "FLAC", "MODPLUG", "MOD",        "MPG123",
					     "MP3",  "OGG",  "OPUS",    "FLUIDSYNTH", "MIDI"};
#else
#define KNOWN_FLAGS (COMMON_FLAGS | MIX_INIT_FLUIDSYNTH)
static const char *const chunk_decoders[] = {"WAVE", "AIFF", "VOC", "OGG", "FLAC"};
static const char *const music_decoders[] = {"WAVE", "MIKMOD", "FLUIDSYNTH", "OGG", "FLAC", "MP3"};
#endif

static atomic_int initialised;

const SDL_version *Mix_Linked_Version(void) {
	static const SDL_version version = {SDL_MIXER_MAJOR_VERSION, SDL_MIXER_MINOR_VERSION,
					    SDL_MIXER_PATCHLEVEL};
	return &version;
}

int Mix_Init(int flags) {
	atomic_fetch_or(&initialised, flags & KNOWN_FLAGS);
	return IS_SDL2 ? atomic_load(&initialised) : flags & KNOWN_FLAGS;
}

void Mix_Quit(void) {
	initialised = 0;
}

static int count_if_open(size_t count) {
	HOLD_STATE;
	return mixer.opened ? (int)count : 0;
}

int Mix_GetNumChunkDecoders(void) {
	return count_if_open(COUNT_OF(chunk_decoders));
}

int Mix_GetNumMusicDecoders(void) {
	return count_if_open(COUNT_OF(music_decoders));
}

const char *Mix_GetChunkDecoder(int index) {
	return index >= 0 && index < Mix_GetNumChunkDecoders() ? chunk_decoders[index] : NULL;
}

const char *Mix_GetMusicDecoder(int index) {
	return index >= 0 && index < Mix_GetNumMusicDecoders() ? music_decoders[index] : NULL;
}

#if IS_SDL2

static SDL_bool is_among(const char *name, const char *const *names, int count) {
	for (int i = 0; name && i < count; i++) {
		if (strcasecmp(name, names[i]) == 0) {
			return SDL_TRUE;
		}
	}
	return SDL_FALSE;
}

SDL_bool Mix_HasChunkDecoder(const char *name) {
	return is_among(name, chunk_decoders, Mix_GetNumChunkDecoders());
}

SDL_bool Mix_HasMusicDecoder(const char *name) {
	return is_among(name, music_decoders, Mix_GetNumMusicDecoders());
}

#else

static int init_one(void) {
	return 0;
}

// The real library exports the parts of Mix_Init() and Mix_Quit(), though its header lacks them.
DECLSPEC __attribute__((alias("init_one"))) extern __typeof__(init_one) Mix_InitFLAC,
	Mix_InitFluidSynth, Mix_InitMOD, Mix_InitOgg;
DECLSPEC __attribute__((alias("Mix_Quit"))) extern __typeof__(Mix_Quit) Mix_QuitFLAC,
	Mix_QuitFluidSynth, Mix_QuitMOD, Mix_QuitOgg;

#endif
