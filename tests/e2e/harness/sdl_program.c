// A game for either SDL_mixer, real or drop-in. It plays the scene that its arguments name, with
// the files of its working folder, and prints what it is told. test_sdl_mixer.py listens.
#include <SDL.h>
#include <SDL_mixer.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS_SDL2 (SDL_MAJOR_VERSION >= 2)
#define RATE 44100
#define FRAME 4
#define SHOW(call) printf("%s = %g\n", #call, (double)(call))
#define FAILS(call) (SDL_ClearError(), SHOW(call), printf("  %s\n", SDL_GetError()))

static pthread_t main_thread;
static atomic_int endings;
static Mix_Chunk *next_chunk;

static const char *where(void) {
	return pthread_equal(pthread_self(), main_thread) ? "in the call" : "on the audio thread";
}

static void on_channel(int channel) {
	printf("channel %d ended %s, playing %d\n", channel, where(), Mix_Playing(channel));
	endings++;
}

static void on_music(void) {
	printf("music ended %s, playing %d\n", where(), Mix_PlayingMusic());
	endings++;
}

static void on_effect_done(int channel, void *user) {
	printf("effect %s of %d done %s\n", (const char *)user, channel, where());
}

// Mix_PlayingMusic() takes the audio lock, and so lets the callbacks finish.
static void wait_for_ending(void) {
	while (!endings) {
		SDL_Delay(1);
	}
	Mix_PlayingMusic();
	endings = 0;
}

static Mix_Chunk *load_tone(int hertz) {
	char name[32];
	snprintf(name, sizeof(name), "%d.wav", hertz);
	return Mix_LoadWAV(name);
}

static void halve(void *user, Uint8 *stream, int size) {
	(void)user;
	for (Sint16 *sample = (Sint16 *)stream; sample < (Sint16 *)(stream + size); sample++) {
		*sample /= 2;
	}
}

static void halve_channel(int channel, void *stream, int size, void *user) {
	(void)channel;
	halve(user, stream, size);
}

static void write_sine(Uint8 *stream, int size, int hertz, long first) {
	for (long i = 0; i < size / 2; i++) {
		long frame = first + i / 2;
		((Sint16 *)stream)[i] =
			(Sint16)(2048 * sin(2 * M_PI * hertz * (double)frame / RATE));
	}
}

static void play_sine(void *frames, Uint8 *stream, int size) {
	write_sine(stream, size, 3100, *(long *)frames);
	*(long *)frames += size / FRAME;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is SDL_mixer's
static void keep(void *file, Uint8 *stream, int size) {
	fwrite(stream, 1, size, file);
}

static void open_audio(Uint16 format, int channels) {
	if (Mix_OpenAudio(RATE, format, channels, 512) < 0) {
		printf("cannot open: %s\n", SDL_GetError());
		exit(0);
	}
	SDL_Delay(2); // the real library cannot pause in SDL's first millisecond
}

static void ask_about_channels(Mix_Chunk *beep) {
	SHOW(Mix_AllocateChannels(-1)), SHOW(Mix_AllocateChannels(4)), SHOW(Mix_ReserveChannels(1));
	SHOW(Mix_Volume(1, 200)), SHOW(Mix_Volume(2, 64)), SHOW(Mix_Volume(-1, -1));
	SHOW(Mix_VolumeChunk(beep, 7)), SHOW(Mix_VolumeChunk(beep, -1));
	SHOW(Mix_GroupChannels(2, 3, 5)), SHOW(Mix_GroupCount(5)), SHOW(Mix_GroupCount(-1));
	for (int i = 0; i < 3; i++) {
		SHOW(Mix_PlayChannel(-1, beep, -1)), SHOW(Mix_GroupAvailable(5));
		SDL_Delay(3);
	}
	FAILS(Mix_PlayChannel(-1, beep, 0)), FAILS(Mix_PlayChannel(0, NULL, 0));
	SHOW(Mix_PlayChannel(9, beep, 0)), SHOW(Mix_GroupOldest(5)), SHOW(Mix_GroupNewer(-1));
	SHOW(Mix_GetChunk(1) == beep), SHOW(Mix_GetChunk(0) == NULL);
	Mix_Pause(-1), Mix_Resume(3);
	SHOW(Mix_Paused(-1)), SHOW(Mix_Paused(3)), SHOW(Mix_Playing(2));
	Mix_Resume(-1);
	FAILS(Mix_RegisterEffect(4, halve_channel, NULL, NULL));
	FAILS(Mix_UnregisterEffect(1, halve_channel));
	SHOW(Mix_RegisterEffect(1, halve_channel, on_effect_done, "a"));
	SHOW(Mix_RegisterEffect(3, halve_channel, on_effect_done, "b"));
	SHOW(Mix_PlayChannel(1, beep, -1)), SHOW(Mix_AllocateChannels(3)), SHOW(Mix_HaltGroup(5));
	SHOW(Mix_HaltChannel(-1)), SHOW(Mix_Volume(2, -1));

	endings = 0;
	Mix_RegisterEffect(0, halve_channel, on_effect_done, "c");
	Mix_PlayChannel(0, beep, 0), wait_for_ending();
	Mix_PlayChannelTimed(0, beep, -1, 20), wait_for_ending();
	Mix_FadeInChannel(0, beep, -1, 60000);
	SHOW(Mix_FadingChannel(0)), SHOW(Mix_Volume(0, -1)), Mix_HaltChannel(0), endings = 0;
	Mix_PlayChannel(0, beep, -1);
	int fading = Mix_FadeOutChannel(-1, 20);
	wait_for_ending();
	SHOW(fading), SHOW(Mix_FadingChannel(0)), SHOW(Mix_Volume(0, -1));
	Mix_PlayChannel(0, beep, -1), Mix_FreeChunk(beep), SHOW(Mix_Playing(0));
}

static void ask_about_music(void) {
	FAILS(Mix_LoadMUS("missing") != NULL), FAILS(Mix_PlayMusic(NULL, 0));
	FAILS(Mix_SetMusicPosition(1)), SHOW(Mix_LoadMUS("text") != NULL);
	for (const char *const *name = (const char *[]){"beep.wav", "song.mid", "song.mod", NULL};
	     *name; name++) {
		Mix_Music *music = Mix_LoadMUS(*name);
		SHOW(Mix_GetMusicType(music));
		Mix_FreeMusic(music);
	}
	Mix_Music *music = Mix_LoadMUS("tagged.ogg");
	SHOW(Mix_GetMusicType(NULL)), SHOW(Mix_VolumeMusic(500)), SHOW(Mix_FadeOutMusic(10));
	SHOW(Mix_FadeInMusic(music, -1, 60000)), SHOW(Mix_FadingMusic());
	SHOW(Mix_GetMusicType(NULL)), Mix_PauseMusic();
	SHOW(Mix_PausedMusic()), SHOW(Mix_PlayingMusic()), SHOW(Mix_SetMusicPosition(0.25));
#if IS_SDL2
	printf("%.2f s into %s by %s\n", Mix_GetMusicPosition(music), Mix_GetMusicTitle(NULL),
	       Mix_GetMusicArtistTag(music));
	SHOW(Mix_MusicDuration(music)), SHOW(Mix_GetMusicLoopStartTime(music));
	SHOW(Mix_GetMusicLoopLengthTime(music)), FAILS(Mix_ModMusicJumpToOrder(1));
	SHOW(Mix_MasterVolume(300)), SHOW(Mix_HasMusicDecoder("wave"));
#endif
	SHOW(Mix_PlayMusic(music, -1)), SHOW(Mix_PausedMusic()), SHOW(Mix_HaltMusic());
	endings = 0;
	Mix_PlayMusic(music, -1), Mix_FadeOutMusic(30), wait_for_ending();
	Mix_PlayMusic(music, -1), Mix_FreeMusic(music), SHOW(Mix_PlayingMusic());
	music = Mix_LoadMUS("beep.wav");
	Mix_PlayMusic(music, 0), wait_for_ending(), Mix_FreeMusic(music);
	SHOW(Mix_SetSoundFonts("a:b")), puts(Mix_GetSoundFonts()), SHOW(Mix_SetMusicCMD(NULL));
}

static void ask(char **words) {
	(void)words;
	FAILS(Mix_LoadWAV("beep.wav") != NULL), SHOW(Mix_Init(MIX_INIT_OGG));
	open_audio(AUDIO_S16SYS, 2), open_audio(AUDIO_S16SYS, 2);
	SHOW(Mix_QuerySpec(NULL, NULL, NULL)), Mix_CloseAudio();
	Mix_ChannelFinished(on_channel), Mix_HookMusicFinished(on_music);
	Mix_Chunk *beep = Mix_LoadWAV("beep.wav"), *ogg = Mix_LoadWAV("tagged.ogg");
	SHOW(beep->alen), SHOW(((Sint16 *)beep->abuf)[1001]), SHOW(ogg->alen);
	SHOW(Mix_LoadWAV("text") != NULL);
	ask_about_channels(beep);
	ask_about_music();
	Mix_RegisterEffect(MIX_CHANNEL_POST, halve_channel, on_effect_done, "d");
	Mix_PlayChannel(0, ogg, -1), Mix_CloseAudio(), Mix_FreeChunk(ogg);
	SHOW(Mix_QuerySpec(NULL, NULL, NULL));
}

// Every way to set a level, each on a tone of its own, until the test ends the input.
static void play_tones(char **words) {
	const char *mode = words[0];
	open_audio((Uint16)strtol(words[1], NULL, 0), 2);
	FILE *seen = fopen("seen.raw", "we");
	long frames = 0;
	Mix_Music *music = Mix_LoadMUS("music.wav");
	Mix_Chunk *chunks[7];
	for (int i = 0; i < 7; i++) {
		chunks[i] = load_tone(300 + 400 * i);
	}
	if (!strcmp(mode, "watch") || !strcmp(mode, "halve")) {
		Mix_SetPostMix(*mode == 'w' ? keep : halve, seen);
	}
	Mix_VolumeMusic(96), Mix_PlayMusic(music, -1);
	SDL_Delay(!strcmp(mode, "watch") ? 200 : 0);
	for (int i = 0; i < 7; i++) {
		Mix_PlayChannel(i, chunks[i], -1);
	}
	Mix_Volume(1, 64), Mix_VolumeChunk(chunks[1], 64);
	Mix_SetPanning(2, 255, 51), Mix_SetDistance(2, 51);
	Mix_SetPosition(3, IS_SDL2 ? -60 : -660, 0);
	Mix_SetPanning(4, 255, 102), Mix_SetReverseStereo(4, 1);
	Mix_Pause(6);
	// Games store this byte while the chunk plays, and SDL_mixer gives them no lock for it.
	SDL_Delay(25); // so that the audio thread has read the old volume
	__atomic_store_n(&chunks[5]->volume, 32, __ATOMIC_RELAXED);
	if (!strcmp(mode, "effect")) {
		SDL_Delay(30);
		Mix_RegisterEffect(MIX_CHANNEL_POST, halve_channel, NULL, NULL);
	} else if (!strcmp(mode, "hook")) {
		Mix_HookMusic(play_sine, &frames);
	}
	puts("playing");
	while (getchar() != EOF) {
		Uint32 start = SDL_GetTicks();
		for (int i = 0; i < 200; i++) {
			Mix_PlayChannel(7, chunks[6], 0), Mix_SetPanning(7, 0, 0),
				Mix_HaltChannel(7);
		}
		Mix_PlayMusic(music, -1);
		printf("%d %d %u\n", Mix_Playing(-1), Mix_PlayingMusic(), SDL_GetTicks() - start);
	}
	Mix_CloseAudio(), Mix_FreeMusic(music), fclose(seen);
	for (int i = 0; i < 7; i++) {
		Mix_FreeChunk(chunks[i]);
	}
}

// A channel sounds by the stream. Each line of input says which callbacks there are beside it.
static void switch_callbacks(char **words) {
	(void)words;
	open_audio(AUDIO_S16SYS, 2);
	Mix_Chunk *chunk = load_tone(300);
	long frames = 0;
	Mix_RegisterEffect(0, halve_channel, NULL, NULL), Mix_PlayChannel(0, chunk, -1);
	for (char line[32]; fgets(line, sizeof(line), stdin);) {
		Mix_HookMusic(strstr(line, "hook") ? play_sine : NULL, &frames);
		Mix_SetPostMix(strstr(line, "halve") ? halve : NULL, NULL);
	}
	Mix_CloseAudio(), Mix_FreeChunk(chunk);
}

static void play_next(int channel) {
	Mix_Chunk *chunk = next_chunk;
	next_chunk = NULL;
	if (chunk) {
		Mix_PlayChannel(channel, chunk, 0);
	}
}

static void wait_for_silence(void) {
	while (Mix_PlayingMusic() || Mix_Playing(-1)) {
		SDL_Delay(2);
	}
	SDL_Delay(150);
}

// Counted repeats, a fade, an expiry, and a sound that its callback follows with another.
static void play_lengths(char **words) {
	open_audio(AUDIO_S16SYS, 2);
	Mix_Music *music = Mix_LoadMUS("music.wav");
	Mix_Chunk *chunks[] = {load_tone(300), load_tone(700), load_tone(1100), load_tone(1500)};
	if (words[0]) {
		Mix_RegisterEffect(MIX_CHANNEL_POST, halve_channel, NULL, NULL);
	}
	Mix_PlayMusic(music, 2);
	Mix_PlayChannel(0, chunks[0], 2);
	Mix_PlayChannelTimed(1, chunks[1], -1, 500);
	Mix_PlayChannel(2, chunks[2], -1), Mix_FadeOutChannel(2, 600);
	next_chunk = chunks[3];
	Mix_ChannelFinished(play_next);
	Mix_PlayChannel(3, chunks[3], 0);
	wait_for_silence();
	Mix_CloseAudio(), Mix_FreeMusic(music);
	for (int i = 0; i < 4; i++) {
		Mix_FreeChunk(chunks[i]);
	}
}

static Mix_Music *next_music;

static void play_next_music(void) {
	Mix_Music *music = next_music;
	next_music = NULL;
	if (music) {
		Mix_PlayMusic(music, 1);
	}
}

// Callbacks follow a chunk, and then music, with the same again.
static void play_joins(char **words) {
	(void)words;
	open_audio(AUDIO_S16SYS, 2);
	Mix_Chunk *chunk = next_chunk = Mix_LoadWAV("long.wav");
	Mix_Music *music = next_music = Mix_LoadMUS("long-music.wav");
	Mix_ChannelFinished(play_next), Mix_HookMusicFinished(play_next_music);
	Mix_PlayChannel(0, chunk, 0), Mix_PlayMusic(music, 1), wait_for_silence();
	Mix_CloseAudio(), Mix_FreeMusic(music), Mix_FreeChunk(chunk);
}

static const char *next_step;

// The hook holds the music still, so that the test finds it just where it was put.
static void place_next_music(void) {
	static long frames;
	Mix_HookMusicFinished(NULL);
	if (!strcmp(next_step, "order")) {
		Mix_PlayMusic(next_music, 1);
#if IS_SDL2
		Mix_ModMusicJumpToOrder(3);
#else
		Mix_SetMusicPosition(3);
#endif
		return;
	}
	Mix_HookMusic(play_sine, &frames);
	if (!strcmp(next_step, "seek")) {
		Mix_PlayMusic(next_music, 1), Mix_SetMusicPosition(0.25);
	} else {
		Mix_FadeInMusicPos(next_music, 1, 0, 0.25);
		Mix_RegisterEffect(MIX_CHANNEL_POST, halve_channel, NULL, NULL);
		Mix_UnregisterAllEffects(MIX_CHANNEL_POST);
	}
}

// A callback starts the next music part-way.
static void resume_music(char **words) {
	open_audio(AUDIO_S16SYS, 2);
	Mix_Music *first = Mix_LoadMUS("long-music.wav");
	next_step = words[0], next_music = Mix_LoadMUS(words[1]);
	Mix_HookMusicFinished(place_next_music), Mix_PlayMusic(first, 1);
	while (getchar() != EOF) {
	}
	Mix_FreeMusic(first), Mix_FreeMusic(next_music), Mix_CloseAudio();
}

// Closing removes the effects on the whole mix.
static void reopen(char **words) {
	(void)words;
	open_audio(AUDIO_S16SYS, 2);
	Mix_RegisterEffect(MIX_CHANNEL_POST, halve_channel, NULL, NULL);
	Mix_CloseAudio(), open_audio(AUDIO_S16SYS, 2);
	Mix_Music *music = Mix_LoadMUS("music.wav");
	Mix_Chunk *chunk = load_tone(300);
	Mix_PlayMusic(music, -1), Mix_PlayChannel(0, chunk, -1);
	while (getchar() != EOF) {
	}
	Mix_FreeMusic(music), Mix_FreeChunk(chunk), Mix_CloseAudio();
}

// A game sets the volume for its next sound while the last still fades.
static void reuse_fading_channel(char **words) {
	(void)words;
	open_audio(AUDIO_S16SYS, 2);
	Mix_Chunk *chunk = load_tone(300);
	Mix_PlayChannel(0, chunk, -1), Mix_FadeOutChannel(0, 600000);
	Mix_Volume(0, 64), Mix_PlayChannel(0, chunk, -1);
	printf("%d\n", Mix_Volume(0, -1));
	Mix_FadeOutChannel(0, 600000), Mix_Volume(0, 32), Mix_HaltChannel(0);
	Mix_FadeInChannel(0, chunk, -1, 600000), Mix_PlayChannel(0, chunk, -1);
	printf("%d\n", Mix_Volume(0, -1));
	Mix_FreeChunk(chunk), Mix_CloseAudio();
}

// A chunk of the game's own is played, refilled and played again, and rewritten while it loops.
static void rewrite(char **words) {
	(void)words;
	static Sint16 samples[RATE / 5 * 2];
	Mix_Chunk chunk = {0, (Uint8 *)samples, sizeof(samples), MIX_MAX_VOLUME};
	open_audio(AUDIO_S16SYS, 2);
	for (int hertz = 300; hertz <= 700; hertz += 400) {
		write_sine(chunk.abuf, sizeof(samples), hertz, 0);
		Mix_PlayChannel(0, &chunk, 0), wait_for_silence();
	}
	write_sine(chunk.abuf, sizeof(samples), 1100, 0);
	Mix_PlayChannel(0, &chunk, 3), SDL_Delay(100);
	Mix_Pause(0), Mix_PlayingMusic();
	write_sine(chunk.abuf, sizeof(samples), 1500, 0);
	Mix_Resume(0), wait_for_silence();
	Mix_CloseAudio();
}

// Games write a song to a file, load it and remove it.
static void play_song(char **words) {
	open_audio(AUDIO_S16SYS, 2);
	Mix_Music *music = Mix_LoadMUS(words[0]);
	remove(words[0]);
	Mix_VolumeMusic(64), Mix_PlayMusic(music, 1);
	while (getchar() != EOF) {
	}
	Mix_FreeMusic(music), Mix_CloseAudio();
}

// The calls are SDL_mixer 2.8's, which the drop-in has even where the header is older.
static void play_last_track(char **words) {
	open_audio(AUDIO_S16SYS, 2);
	Mix_Music *music = Mix_LoadMUS(words[0]);
	Mix_PlayMusic(music, -1);
	int (*count_tracks)(Mix_Music *), (*start_track)(Mix_Music *, int);
	*(void **)&count_tracks = dlsym(dlopen(NULL, RTLD_NOW), "Mix_GetNumTracks");
	*(void **)&start_track = dlsym(dlopen(NULL, RTLD_NOW), "Mix_StartTrack");
	if (start_track) {
		SHOW(count_tracks(music));
		SHOW(start_track(music, 2));
	}
	while (getchar() != EOF) {
	}
	Mix_FreeMusic(music), Mix_CloseAudio();
}

static void count_block(void *blocks, Uint8 *stream, int size) {
	memset(stream, 0, size);
	++*(atomic_int *)blocks;
}

// On one line of input a silent hook holds the music at its end. The next rewinds it and lets go.
static void scrub_music(char **words) {
	(void)words;
	static atomic_int blocks;
	open_audio(AUDIO_S16SYS, 2);
	Mix_Music *music = Mix_LoadMUS("long.wav");
	for (int holds = 1; getchar() != EOF; holds = !holds) {
		if (holds) {
			Mix_HookMusic(count_block, &blocks), Mix_PlayMusic(music, 1);
			Mix_SetMusicPosition(0.5);
		} else {
			Mix_RewindMusic(), Mix_HookMusic(NULL, NULL);
		}
	}
	Mix_FreeMusic(music), Mix_CloseAudio();
}

static int runs(const atomic_int *blocks) {
	int before = *blocks;
	for (int ms = 0; ms < 100 && *blocks == before; ms++) {
		SDL_Delay(1);
	}
	return *blocks != before;
}

// SDL's own calls, with which games hold the callbacks off.
static void use_guards(char **words) {
	(void)words;
	static atomic_int blocks;
	open_audio(AUDIO_S16SYS, 2);
	Mix_HookMusic(count_block, &blocks);
	while (!runs(&blocks)) {
	}
#if !IS_SDL2
	SDL_LockAudio(), SHOW(runs(&blocks)), SDL_UnlockAudio();
	SDL_PauseAudio(1), SDL_Delay(100), SHOW(runs(&blocks));
	SDL_PauseAudio(0);
	while (!runs(&blocks)) {
	}
	puts(getenv("SDL_AUDIODRIVER"));
#endif
	SDL_Quit(), SDL_Delay(20), SHOW(runs(&blocks));
}

static void *hammer(void *music) {
	for (int i = 0; i < 100; i++) {
		Mix_Chunk *chunk = Mix_LoadWAV(i % 25 ? "beep.wav" : "tagged.ogg");
		int channel = Mix_FadeInChannel(-1, chunk, i % 3, i % 2);
		Mix_SetPosition(channel, (Sint16)i, 9), Mix_Volume(-1, i), Mix_Pause(i % 8);
		Mix_RegisterEffect(i % 8, halve_channel, NULL, NULL), Mix_Resume(-1);
		Mix_SetPostMix(i % 20 < 10 ? halve : NULL, NULL), Mix_AllocateChannels(4 + i % 9);
		if (i % 10 == 0) {
			Mix_PlayMusic(music, 1), Mix_SetMusicPosition(0.1);
		}
		SDL_Delay(1), Mix_FreeChunk(chunk);
	}
#if IS_SDL2
	SDL_TLSCleanup(); // the text of the last error, which only SDL's own threads free
#endif
	return NULL;
}

static void use_threads(char **words) {
	(void)words;
	open_audio(AUDIO_S16SYS, 2);
	Mix_Music *music = Mix_LoadMUS("tagged.ogg");
	pthread_t threads[3];
	for (int i = 0; i < 3; i++) {
		pthread_create(&threads[i], NULL, hammer, music);
	}
	for (int i = 0; i < 3; i++) {
		pthread_join(threads[i], NULL);
	}
	SHOW(Mix_Playing(-1)), Mix_FreeMusic(music), Mix_CloseAudio();
}

int main(int count, char **words) {
	static const struct {
		const char *name;
		void (*play)(char **words);
	} scenes[] = {{"ask", ask},
		      {"tones", play_tones},
		      {"lengths", play_lengths},
		      {"rewrite", rewrite},
		      {"song", play_song},
		      {"tracks", play_last_track},
		      {"guards", use_guards},
		      {"threads", use_threads},
		      {"joins", play_joins},
		      {"resume", resume_music},
		      {"scrub", scrub_music},
		      {"reopen", reopen},
		      {"reuse", reuse_fading_channel},
		      {"switches", switch_callbacks}};
	setvbuf(stdout, NULL, _IOLBF, 0);
	main_thread = pthread_self();
	for (size_t i = 0; count > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(words[1], scenes[i].name)) {
			scenes[i].play(words + 2);
		}
	}
	SDL_Quit();
	return 0;
}
