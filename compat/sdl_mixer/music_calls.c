// The calls about music.
#include <unistd.h>

#include "compat/common/log.h"
#include "compat/sdl_mixer/music.h"

#define FADE_POLL_MS 10.0F

static struct music_file *file_of(const Mix_Music *music) {
	return (struct music_file *)music;
}

Mix_Music *Mix_LoadMUS(const char *file) {
	return (Mix_Music *)music_file_from_path(file);
}

// The content decides the type. The two versions' headers name the stream differently.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
Mix_Music *Mix_LoadMUSType_RW(SDL_RWops *src, Mix_MusicType type, int freesrc) {
	(void)type;
	return (Mix_Music *)music_file_from_stream(src, freesrc);
}

#if IS_SDL2
Mix_Music *Mix_LoadMUS_RW(SDL_RWops *src, int freesrc) {
	return (Mix_Music *)music_file_from_stream(src, freesrc);
}
#else
Mix_Music *Mix_LoadMUS_RW(SDL_RWops *rw) {
	return (Mix_Music *)music_file_from_stream(rw, false);
}
#endif

// The API promises this wait, and games time their changes of music by it.
static void wait_for_fade_out(void) {
	for (float left_ms; (left_ms = music_fade_out_left_ms()) > 0;) {
		mixer_unlock_audio();
		usleep((useconds_t)(SDL_min(left_ms, FADE_POLL_MS) * 1000) + 1);
		mixer_lock_audio();
	}
	if (music_fading() == MIX_FADING_OUT) {
		music_tick();
	}
}

void Mix_FreeMusic(Mix_Music *music) {
	if (!music) {
		return;
	}
	mixer_lock_audio();
	if (music_playing() == file_of(music)) {
		wait_for_fade_out();
	}
	if (music_playing() == file_of(music)) {
		music_halt(false);
	}
	mixer_unlock_audio();
	music_file_destroy(file_of(music));
}

static bool require_playing(void) {
	return music_playing() || mixer_fail(false, "Music isn't playing");
}

// SDL_mixer 1.2 counts a module's position in its order list.
static bool counts_orders(const struct music_file *file) {
	return !IS_SDL2 && file->info.type == MUS_MOD;
}

static bool jump_to_order(double position) {
	return music_jump_to_order(position > 0 ? (int)SDL_min(position, UINT16_MAX) : 0);
}

int Mix_FadeInMusicPos(Mix_Music *music, int loops, int ms, double position) {
	HOLD_AUDIO;
	if (!mixer_is_open()) {
		return -1;
	}
	if (!music) {
		return mixer_fail(-1, "music parameter was NULL");
	}
	// In the real library, starting the same music again cancels its fade-out.
	if (music_playing() != file_of(music)) {
		wait_for_fade_out();
	}
	// From 2 on, SDL_mixer 1.2 counts repeats.
	int passes = loops < 0 ? 0 : loops <= 1 ? 1 : loops + (!IS_SDL2 && loops < INT32_MAX);
	bool by_order = counts_orders(file_of(music)) && position >= 1;
	if (!music_play(file_of(music), passes, ms, counts_orders(file_of(music)) ? 0 : position)) {
		return -1;
	}
	return !by_order || jump_to_order(position) ? 0 : -1;
}

int Mix_FadeInMusic(Mix_Music *music, int loops, int ms) {
	return Mix_FadeInMusicPos(music, loops, ms, 0);
}

int Mix_PlayMusic(Mix_Music *music, int loops) {
	return Mix_FadeInMusicPos(music, loops, 0, 0);
}

int Mix_SetMusicPosition(double position) {
	HOLD_STATE;
	if (!require_playing()) {
		return -1;
	}
	return (counts_orders(music_playing()) ? jump_to_order : music_seek)(position) ? 0 : -1;
}

void Mix_RewindMusic(void) {
	Mix_SetMusicPosition(0);
}

// SDL_mixer 1.2 calls back only when the music ends by itself or by a fade.
int Mix_HaltMusic(void) {
	HOLD_AUDIO;
	music_halt(IS_SDL2);
	return 0;
}

int Mix_FadeOutMusic(int ms) {
	HOLD_AUDIO;
	if (!mixer_is_open()) {
		return 0;
	}
	if (ms <= 0) {
		music_halt(IS_SDL2);
		return 1;
	}
	if (music_playing()) {
		music_fade_out(ms);
	}
	return music_playing() != NULL;
}

void Mix_HookMusicFinished(void (*music_finished)(void)) {
	HOLD_AUDIO;
	music_set_callback(music_finished);
}

// With the audio lock, so that it never sees the moment before a callback starts the next track.
int Mix_PlayingMusic(void) {
	HOLD_AUDIO;
	return music_playing() != NULL;
}

Mix_Fading Mix_FadingMusic(void) {
	HOLD_STATE;
	return music_fading();
}

void Mix_PauseMusic(void) {
	HOLD_STATE;
	music_pause(true);
}

void Mix_ResumeMusic(void) {
	HOLD_STATE;
	music_pause(false);
}

int Mix_PausedMusic(void) {
	HOLD_STATE;
	return music_is_paused();
}

int Mix_VolumeMusic(int volume) {
	HOLD_STATE;
	return music_set_volume(volume);
}

Mix_MusicType Mix_GetMusicType(const Mix_Music *music) {
	HOLD_STATE;
	const struct music_file *file = music ? file_of(music) : music_playing();
	return file ? file->info.type : MUS_NONE;
}

int Mix_SetMusicCMD(const char *command) {
	Mix_HaltMusic();
	if (command) {
		log_once("SDL_mixer: Mix_SetMusicCMD: ffsnd plays the music, not \"%s\"", command);
		return mixer_fail(-1, "External music commands are not supported");
	}
	return 0;
}

// The real libraries have no such value either.
int Mix_SetSynchroValue(int value) {
	(void)value;
	return -1;
}

int Mix_GetSynchroValue(void) {
	return -1;
}

#if IS_SDL2

int Mix_ModMusicJumpToOrder(int order) {
	HOLD_STATE;
	return require_playing() && music_jump_to_order(order) ? 0 : -1;
}

int Mix_GetMusicVolume(Mix_Music *music) {
	HOLD_STATE;
	return !music || file_of(music) == music_playing() ? music_faded_volume() : MIX_MAX_VOLUME;
}

double Mix_GetMusicPosition(Mix_Music *music) {
	HOLD_STATE;
	if (music && file_of(music) != music_playing()) {
		return file_of(music)->position;
	}
	return require_playing() ? music_position() : -1;
}

// The music, or else what is playing, once the daemon has described it. After that only
// Mix_StartTrack() changes it.
static const struct music_file *described(const Mix_Music *music) {
	mixer_lock_state();
	struct music_file *file = music || !require_playing() ? file_of(music) : music_playing();
	mixer_unlock_state();
	if (file) {
		music_file_learn(file);
	}
	return file;
}

double Mix_MusicDuration(Mix_Music *music) {
	const struct music_file *file = described(music);
	return file && file->info.is_known ? file->info.duration : -1;
}

double Mix_GetMusicLoopStartTime(Mix_Music *music) {
	const struct music_file *file = described(music);
	return file && file->info.loop_end > 0 ? file->info.loop_start : -1;
}

double Mix_GetMusicLoopEndTime(Mix_Music *music) {
	const struct music_file *file = described(music);
	return file && file->info.loop_end > 0 ? file->info.loop_end : -1;
}

double Mix_GetMusicLoopLengthTime(Mix_Music *music) {
	const struct music_file *file = described(music);
	return file && file->info.loop_end > 0 ? file->info.loop_end - file->info.loop_start : -1;
}

static const char *tag_of(const Mix_Music *music, enum music_tag tag) {
	const struct music_file *file = described(music);
	return file ? file->info.tags[tag] : "";
}

const char *Mix_GetMusicTitle(const Mix_Music *music) {
	const struct music_file *file = described(music);
	const char *title = file ? file->info.tags[MUSIC_TITLE] : "";
	return file && !*title ? file->name : title;
}

const char *Mix_GetMusicTitleTag(const Mix_Music *music) {
	return tag_of(music, MUSIC_TITLE);
}

const char *Mix_GetMusicArtistTag(const Mix_Music *music) {
	return tag_of(music, MUSIC_ARTIST);
}

const char *Mix_GetMusicAlbumTag(const Mix_Music *music) {
	return tag_of(music, MUSIC_ALBUM);
}

const char *Mix_GetMusicCopyrightTag(const Mix_Music *music) {
	return tag_of(music, MUSIC_COPYRIGHT);
}

#if !SDL_MIXER_VERSION_ATLEAST(2, 8, 0)
DECLSPEC int Mix_GetNumTracks(Mix_Music *music);
DECLSPEC int Mix_StartTrack(Mix_Music *music, int track);
#endif

// Only game consoles' music files have tracks.
int Mix_GetNumTracks(Mix_Music *music) {
	const struct music_file *file = music ? described(music) : NULL;
	return file && file->info.tracks ? file->info.tracks
					 : mixer_fail(-1, "That operation is not supported");
}

int Mix_StartTrack(Mix_Music *music, int track) {
	int count = Mix_GetNumTracks(music);
	if (count < 0 ||
	    !music_file_select(file_of(music), track >= 0 && track < count ? track : count - 1)) {
		return -1;
	}
	HOLD_STATE;
	return music_playing() != file_of(music) || music_restart() ? 0 : -1;
}

#endif
