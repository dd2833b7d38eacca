// What OpenAL Soft 1.19 exports without declaring it. Later headers declare some of it.
#ifndef FFSND_OPENAL_UNSUPPORTED_H
#define FFSND_OPENAL_UNSUPPORTED_H

#include "compat/openal/state.h"

AL_API const ALCchar *alsoft_get_version(void);
AL_API ALint64SOFT alGetInteger64SOFT(ALenum param);
AL_API void alGetInteger64vSOFT(ALenum param, ALint64SOFT *values);
AL_API void alSourceQueueBufferLayersSOFT(ALuint source, ALsizei count, const ALuint *buffers);
AL_API void alBufferStorageSOFT(ALuint buffer, ALenum format, const void *data, ALsizei size,
				ALsizei rate, unsigned flags);
AL_API void *alMapBufferSOFT(ALuint buffer, ALsizei offset, ALsizei length, unsigned access);
AL_API void alUnmapBufferSOFT(ALuint buffer);
AL_API void alFlushMappedBufferSOFT(ALuint buffer, ALsizei offset, ALsizei length);

#ifndef AL_SOFT_events
typedef void (*ALEVENTPROCSOFT)(ALenum, ALuint, ALuint, ALsizei, const ALchar *, void *);
AL_API void alEventControlSOFT(ALsizei count, const ALenum *types, ALboolean enable);
AL_API void alEventCallbackSOFT(ALEVENTPROCSOFT callback, void *userParam);
AL_API void *alGetPointerSOFT(ALenum pname);
AL_API void alGetPointervSOFT(ALenum pname, void **values);
#endif

#endif
