// FAudio with F3DAudio's panning. Its engine is called directly, beside SDL's dummy device.
#include <F3DAudio.h>
#include <FAudio.h>
#include <err.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"

#define BLOCK 480 // FAudio's own, and fixed

const bool peer_is_planar = false;

static FAudio *audio;
static FAudioMasteringVoice *master;
static FAudioSourceVoice *sources[PEER_VOICES_MAX];
static F3DAUDIO_HANDLE panner;
static unsigned channels;
static _Atomic(FAudioEngineCallEXT) engine;

// NOLINTNEXTLINE(readability-non-const-parameter): the type is FAudio's
static void take_engine(FAudioEngineCallEXT call, FAudio *owner, float *output, void *user) {
	(void)owner, (void)output, (void)user;
	engine = call;
}

static void add_voice(const struct peer_setup *setup, unsigned voice) {
	FAudioWaveFormatEx format = {FAUDIO_FORMAT_PCM, 1, setup->rate, setup->rate * 2, 2, 16, 0};
	size_t size = setup->frames * sizeof(*setup->sound);
	FAudioBuffer buffer = {
		.AudioBytes = size,
		.pAudioData = memcpy(malloc(size), setup->sound, size),
		.LoopCount = FAUDIO_LOOP_INFINITE,
	};
	FAudioSourceVoice **source = &sources[voice];
	if (FAudio_CreateSourceVoice(audio, source, &format, 0, 2, NULL, NULL, NULL) ||
	    FAudioSourceVoice_SubmitSourceBuffer(*source, &buffer, NULL)) {
		errx(EXIT_FAILURE, "no voice %u", voice);
	}
	FAudioSourceVoice_SetFrequencyRatio(*source, setup->pitches[voice], FAUDIO_COMMIT_NOW);
	FAudioVoice_SetVolume(*source, PEER_GAIN, FAUDIO_COMMIT_NOW);
	FAudioSourceVoice_Start(*source, 0, FAUDIO_COMMIT_NOW);
}

unsigned peer_open(const struct peer_setup *setup) {
	static const uint32_t masks[] = {
		[2] = SPEAKER_STEREO, [4] = SPEAKER_QUAD, [6] = SPEAKER_5POINT1};
	channels = setup->channels;
	setenv("SDL_AUDIODRIVER", "dummy", 1);
	if (FAudioCreate(&audio, 0, FAUDIO_DEFAULT_PROCESSOR)) {
		errx(EXIT_FAILURE, "no engine");
	}
	FAudio_SetEngineProcedureEXT(audio, take_engine, NULL);
	if (FAudio_CreateMasteringVoice(audio, &master, channels, PEER_RATE, 0, 0, NULL)) {
		errx(EXIT_FAILURE, "no device");
	}
	while (!engine) {
		usleep(1000);
	}
	F3DAudioInitialize(masks[channels], 343.3F, panner);
	for (unsigned voice = 0; voice < setup->voices; voice++) {
		add_voice(setup, voice);
	}
	return BLOCK;
}

void peer_print_name(void) {
	unsigned version = FAudioLinkedVersion();
	printf("FAudio %u.%02u\n", version / 10000 % 100, version / 100 % 100);
}

void peer_move(unsigned voice, float right, float ahead) {
	static const F3DAUDIO_LISTENER listener = {.OrientFront.z = 1, .OrientTop.y = 1};
	F3DAUDIO_EMITTER emitter = {
		.OrientFront.z = 1,
		.OrientTop.y = 1,
		.Position = {right, 0, ahead},
		.ChannelCount = 1,
		.CurveDistanceScaler = 1,
	};
	float matrix[8];
	F3DAUDIO_DSP_SETTINGS result = {matrix, NULL, 1, channels};
	F3DAudioCalculate(panner, &listener, &emitter, F3DAUDIO_CALCULATE_MATRIX, &result);
	FAudioVoice_SetOutputMatrix(sources[voice], master, 1, channels, matrix, FAUDIO_COMMIT_NOW);
}

void peer_render(float *out) {
	FAudioEngineCallEXT render = engine;
	memset(out, 0, BLOCK * channels * sizeof(*out));
	render(audio, out);
}

void peer_check_playing(unsigned voice) {
	FAudioVoiceState state;
	FAudioSourceVoice_GetState(sources[voice], &state, 0);
	if (state.BuffersQueued == 0 || state.SamplesPlayed == 0) {
		errx(EXIT_FAILURE, "voice %u is not playing", voice);
	}
}
