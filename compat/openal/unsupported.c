// Functions of extensions that are not advertised. They exist so that a program which imports them
// still loads. Each fails, and says so in the log.
#include "compat/openal/unsupported.h"

#include "compat/common/log.h"
#include "compat/openal/context.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

static void refuse(const char *function) {
	log_once("OpenAL: %s() is not supported", function);
	struct context *context = context_enter();
	if (context) {
		context_leave(context, AL_INVALID_OPERATION);
	}
}

static void fail(ALCdevice *device, ALCenum error) {
	pthread_mutex_lock(&state_mutex);
	device_fail(device_find(device), error);
	pthread_mutex_unlock(&state_mutex);
}

ALCdevice *alcCaptureOpenDevice(const ALCchar *devicename, ALCuint frequency, ALCenum format,
				ALCsizei buffersize) {
	log_once("OpenAL: capture is not supported, so the game finds no microphone");
	fail(NULL, ALC_INVALID_VALUE);
	return NULL;
}

ALCboolean alcCaptureCloseDevice(ALCdevice *device) {
	fail(device, ALC_INVALID_DEVICE);
	return ALC_FALSE;
}

void alcCaptureStart(ALCdevice *device) {
	fail(device, ALC_INVALID_DEVICE);
}

void alcCaptureStop(ALCdevice *device) {
	fail(device, ALC_INVALID_DEVICE);
}

void alcCaptureSamples(ALCdevice *device, ALCvoid *buffer, ALCsizei samples) {
	fail(device, ALC_INVALID_DEVICE);
}

ALCdevice *alcLoopbackOpenDeviceSOFT(const ALCchar *deviceName) {
	log_once("OpenAL: a loopback device is not supported");
	fail(NULL, ALC_INVALID_VALUE);
	return NULL;
}

ALCboolean alcIsRenderFormatSupportedSOFT(ALCdevice *device, ALCsizei freq, ALCenum channels,
					  ALCenum type) {
	fail(device, ALC_INVALID_DEVICE);
	return ALC_FALSE;
}

void alcRenderSamplesSOFT(ALCdevice *device, ALCvoid *buffer, ALCsizei samples) {
	fail(device, ALC_INVALID_DEVICE);
}

void alBufferSamplesSOFT(ALuint buffer, ALuint samplerate, ALenum internalformat, ALsizei samples,
			 ALenum channels, ALenum type, const ALvoid *data) {
	refuse(__func__);
}

void alBufferSubSamplesSOFT(ALuint buffer, ALsizei offset, ALsizei samples, ALenum channels,
			    ALenum type, const ALvoid *data) {
	refuse(__func__);
}

void alGetBufferSamplesSOFT(ALuint buffer, ALsizei offset, ALsizei samples, ALenum channels,
			    ALenum type, ALvoid *data) {
	refuse(__func__);
}

ALboolean alIsBufferFormatSupportedSOFT(ALenum format) {
	refuse(__func__);
	return AL_FALSE;
}

void alBufferSubDataSOFT(ALuint buffer, ALenum format, const ALvoid *data, ALsizei offset,
			 ALsizei length) {
	refuse(__func__);
}

void alBufferStorageSOFT(ALuint buffer, ALenum format, const void *data, ALsizei size, ALsizei rate,
			 unsigned flags) {
	if (flags) {
		refuse(__func__);
	} else {
		alBufferData(buffer, format, data, size, rate);
	}
}

void *alMapBufferSOFT(ALuint buffer, ALsizei offset, ALsizei length, unsigned access) {
	refuse(__func__);
	return NULL;
}

void alUnmapBufferSOFT(ALuint buffer) {
	refuse(__func__);
}

void alFlushMappedBufferSOFT(ALuint buffer, ALsizei offset, ALsizei length) {
	refuse(__func__);
}

void alSourceQueueBufferLayersSOFT(ALuint source, ALsizei count, const ALuint *buffers) {
	refuse(__func__);
}

void alEventControlSOFT(ALsizei count, const ALenum *types, ALboolean enable) {
	refuse(__func__);
}

void alEventCallbackSOFT(ALEVENTPROCSOFT callback, void *userParam) {
	refuse(__func__);
}

void *alGetPointerSOFT(ALenum pname) {
	refuse(__func__);
	return NULL;
}

void alGetPointervSOFT(ALenum pname, void **values) {
	refuse(__func__);
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
