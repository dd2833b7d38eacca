// What scene_game.c asks of an audio library. A failure ends the program.
#ifndef FFSND_SCENE_GAME_H
#define FFSND_SCENE_GAME_H

#include <stddef.h>
#include <stdint.h>

// These agree with mixers.py and live.py.
#define SCENE_VOICES 32
#define SCENE_TRACKS 2
#define SCENE_SOUND_RATE 44100
#define SCENE_VOICE_GAIN 0.05F
#define SCENE_MUSIC_GAIN 0.3F

// Sets up the reverb, loops the Vorbis file on each track, and prints the library's name.
void scene_open(const char *music);
// Loops a copy of the sound, with a full send to the reverb.
void scene_play(unsigned voice, const int16_t *sound, size_t size, float pitch);
void scene_move(unsigned voice, float right, float ahead);
void scene_end_frame(void);
// Fails unless every voice and track is still playing.
void scene_close(void);

#endif
