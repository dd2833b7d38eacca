// The channels. One plays as a voice of the daemon until the game needs its samples, and from then
// to its end through the stream. Its state follows the clock here and never waits for the daemon.
// What can end a sound expects the audio lock too.
#ifndef FFSND_SDL_MIXER_CHANNELS_H
#define FFSND_SDL_MIXER_CHANNELS_H

#include "compat/sdl_mixer/effects.h"
#include "compat/sdl_mixer/fade.h"

// It keeps its address for ever, since any callback may change how many there are.
struct channel {
	int index, volume, tag;
	struct effects effects;
	Mix_Chunk *chunk; // the last that it played
	bool is_playing, is_paused;
	bool is_halting; // its callback is running
	struct fade fade;
	int next_volume; // as set during the fade, for a sound that cuts it short
	double expiry;   // 0 for none
	uint64_t serial; // of its start

	const Uint8 *samples;
	int64_t frames, total_frames; // of one pass, and of all
	double start, paused_at;      // the start moves on by each pause
	int64_t cursor;               // how many frames have been mixed here

	struct sound *sound; // NULL if it is streamed
	int64_t voice;
	float gains[FFSND_SPEAKERS]; // as the voice has them
	double next_check;           // of its samples
	double start_frame;          // `start` on the daemon's clock; 0 if it is not known
	double follow_frame;         // during its callback: where its last sound ends, or 0
};

int channels_count(void);
struct channel *channel_at(int index); // NULL if there is none
bool channels_resize(int count);
void channels_close(void);
enum ffsnd_speaker channels_speaker(int device_channel);
int channels_set_master_volume(int volume);

// `loops` counts repeats; below 0 it is endless.
void channel_play(struct channel *channel, Mix_Chunk *chunk, int loops, int fade_ms);
void channel_halt(struct channel *channel);
void channel_pause(struct channel *channel, bool is_paused);
void channel_fade_out(struct channel *channel, int ms);
void channels_drop_chunk(const Mix_Chunk *chunk);
void channels_set_callback(void (*on_finished)(int channel));

// Call after a change of volume or effects.
void channel_update(struct channel *channel);
void channels_update(void);
// Streams the sounds that start from now on, and with `at_once` those that are playing.
void channels_set_streaming(bool is_streaming, bool at_once);

void channels_tick(void);
void channels_restart_voices(void);
void channels_voice_failed(int64_t voice);

bool channels_any_streamed(void);
// Adds a block of the channels that are streamed, or of those that are voices, to `mix`. `scratch`
// and `floats` have room for a block. Gives whether any is playing.
bool channels_mix(bool streamed, float *mix, Uint8 *scratch, float *floats);

#endif
