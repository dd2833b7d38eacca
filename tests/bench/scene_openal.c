// The scene on OpenAL. The game's own thread decodes the music into each track's queue of buffers.
#define AL_ALEXT_PROTOTYPES
#define OV_EXCLUDE_STATIC_CALLBACKS
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/efx.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vorbis/vorbisfile.h>

#include "scene_game.h"

#define QUEUED_BUFFERS 4
#define BUFFER_FRAMES 4096

static ALCdevice *device;
static ALCcontext *context;
static ALuint reverb, voices[SCENE_VOICES];
static struct track {
	ALuint source;
	OggVorbis_File file;
} tracks[SCENE_TRACKS];

static void queue_buffer(struct track *track, ALuint buffer) {
	char bytes[BUFFER_FRAMES * sizeof(int16_t[2])];
	for (size_t size = 0; size < sizeof(bytes);) {
		long got = ov_read(&track->file, bytes + size, (int)(sizeof(bytes) - size), 0,
				   sizeof(int16_t), 1, NULL);
		if (got < 0 || (got == 0 && ov_raw_seek(&track->file, 0) != 0)) {
			errx(EXIT_FAILURE, "cannot decode the music");
		}
		size += (size_t)got;
	}
	alBufferData(buffer, AL_FORMAT_STEREO16, bytes, sizeof(bytes),
		     (ALsizei)ov_info(&track->file, -1)->rate);
	alSourceQueueBuffers(track->source, 1, &buffer);
}

static void start_track(struct track *track, const char *music) {
	if (ov_fopen(music, &track->file) != 0) {
		errx(EXIT_FAILURE, "cannot open %s", music);
	}
	alGenSources(1, &track->source);
	alSourcef(track->source, AL_GAIN, SCENE_MUSIC_GAIN);
	for (unsigned i = 0; i < QUEUED_BUFFERS; i++) {
		ALuint buffer;
		alGenBuffers(1, &buffer);
		queue_buffer(track, buffer);
	}
	alSourcePlay(track->source);
}

void scene_open(const char *music) {
	device = alcOpenDevice(NULL);
	context = device ? alcCreateContext(device, NULL) : NULL;
	if (!context || !alcMakeContextCurrent(context)) {
		errx(EXIT_FAILURE, "no device");
	}
	ALuint effect;
	alGenEffects(1, &effect);
	alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
	alGenAuxiliaryEffectSlots(1, &reverb);
	alAuxiliaryEffectSloti(reverb, AL_EFFECTSLOT_EFFECT, (ALint)effect);
	for (unsigned i = 0; i < SCENE_TRACKS; i++) {
		start_track(&tracks[i], music);
	}
	printf("OpenAL Soft%s\n", strrchr(alGetString(AL_VERSION), ' '));
}

void scene_play(unsigned voice, const int16_t *sound, size_t size, float pitch) {
	ALuint buffer;
	alGenBuffers(1, &buffer);
	alBufferData(buffer, AL_FORMAT_MONO16, sound, (ALsizei)size, SCENE_SOUND_RATE);
	alGenSources(1, &voices[voice]);
	alSourcei(voices[voice], AL_BUFFER, (ALint)buffer);
	alSourcei(voices[voice], AL_LOOPING, AL_TRUE);
	alSourcef(voices[voice], AL_PITCH, pitch);
	alSourcef(voices[voice], AL_GAIN, SCENE_VOICE_GAIN);
	alSource3i(voices[voice], AL_AUXILIARY_SEND_FILTER, (ALint)reverb, 0, AL_FILTER_NULL);
	alSourcePlay(voices[voice]);
}

void scene_move(unsigned voice, float right, float ahead) {
	alSource3f(voices[voice], AL_POSITION, right, 0, -ahead);
}

void scene_end_frame(void) {
	for (unsigned i = 0; i < SCENE_TRACKS; i++) {
		ALint played = 0;
		alGetSourcei(tracks[i].source, AL_BUFFERS_PROCESSED, &played);
		for (; played > 0; played--) {
			ALuint buffer;
			alSourceUnqueueBuffers(tracks[i].source, 1, &buffer);
			queue_buffer(&tracks[i], buffer);
		}
	}
}

static void check_playing(ALuint source) {
	ALint state = 0;
	alGetSourcei(source, AL_SOURCE_STATE, &state);
	if (alGetError() != AL_NO_ERROR || state != AL_PLAYING) {
		errx(EXIT_FAILURE, "source %u is not playing", source);
	}
}

void scene_close(void) {
	for (unsigned voice = 0; voice < SCENE_VOICES; voice++) {
		check_playing(voices[voice]);
	}
	for (unsigned i = 0; i < SCENE_TRACKS; i++) {
		check_playing(tracks[i].source);
		ov_clear(&tracks[i].file);
	}
	alcMakeContextCurrent(NULL);
	alcDestroyContext(context);
	alcCloseDevice(device);
}
