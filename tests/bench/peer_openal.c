// OpenAL Soft on a loopback device, with its limiter off. Float output is never dithered.
#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

#define BLOCK 256

const bool peer_is_planar = false;

static ALCdevice *device;
static ALuint sources[PEER_VOICES_MAX];

static void open_device(const struct peer_setup *setup) {
	static const ALCint formats[] = {
		[2] = ALC_STEREO_SOFT, [4] = ALC_QUAD_SOFT, [6] = ALC_5POINT1_SOFT};
	const ALCint attributes[][2] = {
		{ALC_FREQUENCY, PEER_RATE},
		{ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT},
		{ALC_FORMAT_CHANNELS_SOFT, formats[setup->channels]},
		{ALC_HRTF_SOFT, setup->hrtf},
		{ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE},
		{ALC_MONO_SOURCES, PEER_VOICES_MAX},
		{0},
	};
	setenv("ALSOFT_DRIVERS", "null", 1); // never probe a sound server or a card
	device = alcLoopbackOpenDeviceSOFT(NULL);
	ALCcontext *context = device ? alcCreateContext(device, (const ALCint *)attributes) : NULL;
	if (!context || !alcMakeContextCurrent(context)) {
		errx(EXIT_FAILURE, "no loopback device");
	}
	ALCint hrtf = 0;
	alcGetIntegerv(device, ALC_HRTF_SOFT, 1, &hrtf);
	if (hrtf != setup->hrtf) {
		errx(EXIT_FAILURE, "the HRTF is not as it was asked for");
	}
}

static ALint find_resampler(const char *name) {
	for (ALint i = 0; i < alGetInteger(AL_NUM_RESAMPLERS_SOFT); i++) {
		if (strcmp(name, alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, i)) == 0) {
			return i;
		}
	}
	errx(EXIT_FAILURE, "%s has no resampler \"%s\"", alGetString(AL_VERSION), name);
}

static ALint add_reverb(void) {
	ALuint effect, slot;
	alGenEffects(1, &effect);
	alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
	alGenAuxiliaryEffectSlots(1, &slot);
	alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, (ALint)effect);
	return (ALint)slot;
}

unsigned peer_open(const struct peer_setup *setup) {
	open_device(setup);
	ALint resampler = find_resampler(setup->resampler);
	ALint reverb = setup->reverb ? add_reverb() : AL_EFFECTSLOT_NULL;
	alGenSources((ALsizei)setup->voices, sources);
	for (unsigned voice = 0; voice < setup->voices; voice++) {
		ALuint buffer, source = sources[voice];
		alGenBuffers(1, &buffer);
		alBufferData(buffer, AL_FORMAT_MONO16, setup->sound,
			     (ALsizei)(setup->frames * sizeof(*setup->sound)),
			     (ALsizei)setup->rate);
		alSourcei(source, AL_BUFFER, (ALint)buffer);
		alSourcei(source, AL_LOOPING, AL_TRUE);
		alSourcei(source, AL_SOURCE_RESAMPLER_SOFT, resampler);
		alSourcef(source, AL_PITCH, setup->pitches[voice]);
		alSourcef(source, AL_GAIN, PEER_GAIN);
		alSource3i(source, AL_AUXILIARY_SEND_FILTER, reverb, 0, AL_FILTER_NULL);
		alSourcePlay(source);
	}
	return BLOCK;
}

void peer_print_name(void) {
	printf("OpenAL Soft%s\n", strrchr(alGetString(AL_VERSION), ' '));
}

void peer_move(unsigned voice, float right, float ahead) {
	alSource3f(sources[voice], AL_POSITION, right, 0, -ahead);
}

void peer_render(float *out) {
	alcRenderSamplesSOFT(device, out, BLOCK);
}

void peer_check_playing(unsigned voice) {
	ALint state;
	alGetSourcei(sources[voice], AL_SOURCE_STATE, &state);
	if (alGetError() != AL_NO_ERROR || state != AL_PLAYING) {
		errx(EXIT_FAILURE, "voice %u is not playing", voice);
	}
}
