// Strings, and finding extensions, functions and constants by name.
#include <dlfcn.h>
#include <string.h>
#include <strings.h>

#include "compat/openal/context.h"
#include "compat/openal/enums.h"
#include "compat/openal/unsupported.h"

static const char extensions[] =
	"AL_EXT_ALAW AL_EXT_DOUBLE AL_EXT_EXPONENT_DISTANCE AL_EXT_FLOAT32 AL_EXT_LINEAR_DISTANCE "
	"AL_EXT_MCFORMATS AL_EXT_MULAW AL_EXT_MULAW_MCFORMATS AL_EXT_OFFSET "
	"AL_EXT_source_distance_model AL_EXT_SOURCE_RADIUS AL_LOKI_quadriphonic "
	"AL_SOFT_deferred_updates AL_SOFT_direct_channels AL_SOFT_gain_clamp_ex "
	"AL_SOFT_loop_points "
	"AL_SOFT_source_latency AL_SOFT_source_length AL_SOFT_source_resampler "
	"AL_SOFT_source_spatialize";

const ALCchar *alsoft_get_version(void) {
	return FFSND_VERSION;
}

static const char *string_of(ALenum name) {
	switch (name) {
	case AL_VENDOR:
	case AL_RENDERER:
		return "ffsnd";
	case AL_VERSION:
		return "1.1 ffsnd " FFSND_VERSION;
	case AL_EXTENSIONS:
		return extensions;
	case AL_NO_ERROR:
		return "No Error";
	case AL_INVALID_NAME:
		return "Invalid Name";
	case AL_INVALID_ENUM:
		return "Invalid Enum";
	case AL_INVALID_VALUE:
		return "Invalid Value";
	case AL_INVALID_OPERATION:
		return "Invalid Operation";
	case AL_OUT_OF_MEMORY:
		return "Out of Memory";
	default:
		return NULL;
	}
}

// Gives the text, if there is a context. No text is the context's error.
static const char *answer(const char *text) {
	struct context *context = context_enter();
	if (context) {
		context_leave(context, text ? AL_NO_ERROR : AL_INVALID_VALUE);
	}
	return context ? text : NULL;
}

const ALchar *alGetString(ALenum param) {
	return answer(string_of(param));
}

const ALchar *alGetStringiSOFT(ALenum pname, ALsizei index) {
	return answer(pname == AL_RESAMPLER_NAME_SOFT && index == 0 ? "ffsnd" : NULL);
}

static bool is_listed(const char *list, const char *name) {
	while (*list) {
		size_t length = strcspn(list, " ");
		if (strncasecmp(list, name, length) == 0 && !name[length]) {
			return true;
		}
		list += length + (list[length] == ' ');
	}
	return false;
}

// The library's own table of symbols is the list of its functions.
static void *find_function(const char *name) {
	Dl_info own, found;
	void *library =
		dladdr(extensions, &own) ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	if (!library) {
		return NULL;
	}
	void *function = dlsym(library, name);
	dlclose(library);
	return function && dladdr(function, &found) && found.dli_fbase == own.dli_fbase ? function
											: NULL;
}

ALboolean alIsExtensionPresent(const ALchar *extname) {
	return (ALboolean)(answer(extname) && is_listed(extensions, extname));
}

void *alGetProcAddress(const ALchar *fname) {
	return fname ? find_function(fname) : NULL;
}

ALenum alGetEnumValue(const ALchar *ename) {
	return ename ? enum_value(ename) : 0;
}

static bool check_name(const ALCdevice *device, const char *name) {
	if (!name) {
		pthread_mutex_lock(&state_mutex);
		device_fail(device_find(device), ALC_INVALID_VALUE);
		pthread_mutex_unlock(&state_mutex);
	}
	return name;
}

ALCboolean alcIsExtensionPresent(ALCdevice *device, const ALCchar *extname) {
	return (ALCboolean)(check_name(device, extname) &&
			    is_listed(alcGetString(device, ALC_EXTENSIONS), extname));
}

void *alcGetProcAddress(ALCdevice *device, const ALCchar *funcname) {
	return check_name(device, funcname) ? find_function(funcname) : NULL;
}

ALCenum alcGetEnumValue(ALCdevice *device, const ALCchar *enumname) {
	return check_name(device, enumname) ? enum_value(enumname) : 0;
}
