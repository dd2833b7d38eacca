// The music that is playing: a track of the daemon, or samples in the game's process while a
// callback changes the whole mix. What can end it expects the audio lock too.
#ifndef FFSND_SDL_MIXER_MUSIC_H
#define FFSND_SDL_MIXER_MUSIC_H

#include "compat/sdl_mixer/music_file.h"

// What the game's callbacks do with the whole mix.
enum mix_use {
	MIX_UNUSED,
	MIX_ON_TRIAL, // they have seen only silence, so new sounds are kept from the daemon
	MIX_WATCHED,
	MIX_CHANGED,
};

struct music_file *music_playing(void); // or NULL
// `passes` is 0 for ever. Each of these three gives false with SDL's error set.
bool music_play(struct music_file *file, int passes, int fade_ms, double seconds);
bool music_seek(double seconds);
// From the top of the song that its file has now selected.
bool music_restart(void);
bool music_jump_to_order(int order);
double music_position(void);
void music_halt(bool calls_back);
void music_set_callback(void (*on_finished)(void));

void music_fade_out(int ms);
Mix_Fading music_fading(void);
// How long a fade-out has to go; 0 if there is none, or if it stands still.
float music_fade_out_left_ms(void);
void music_pause(bool is_paused);
bool music_is_paused(void);
// Gives the one before, and below 0 changes nothing.
int music_set_volume(int wanted);
int music_faded_volume(void);

// The music stands still while the game's hook plays in its place.
void music_route(enum mix_use use, bool is_hooked);
void music_tick(void);
void music_track_ended(int64_t track);
// Adds a block.
void music_mix(float *mix);

#endif
