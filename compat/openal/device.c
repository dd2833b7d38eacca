// What ALC tells of the device.
#include "compat/openal/context.h"

#define DEVICE_NAME "ffsnd"
#define REFRESH_HZ 50 // nominal: changes are not held for a period
#define ATTRIBUTES_SIZE (2 * COUNT_OF(attributes) + 1)

static const ALCenum attributes[] = {
	ALC_MAJOR_VERSION,
	ALC_MINOR_VERSION,
	ALC_EFX_MAJOR_VERSION,
	ALC_EFX_MINOR_VERSION,
	ALC_FREQUENCY,
	ALC_REFRESH,
	ALC_SYNC,
	ALC_MONO_SOURCES,
	ALC_STEREO_SOURCES,
	ALC_MAX_AUXILIARY_SENDS,
	ALC_HRTF_SOFT,
	ALC_HRTF_STATUS_SOFT,
};

static int hrtf_status(const struct device *device) {
	if (device->has_hrtf) {
		return device->refuses_hrtf ? ALC_HRTF_REQUIRED_SOFT : ALC_HRTF_ENABLED_SOFT;
	}
	return device->setup.wants_hrtf ? ALC_HRTF_DENIED_SOFT : ALC_HRTF_DISABLED_SOFT;
}

// Negative for a name that is not an integer of a device's.
static int integer_of(const struct device *device, ALCenum name) {
	switch (name) {
	case ALC_MAJOR_VERSION:
	case ALC_MINOR_VERSION:
	case ALC_EFX_MAJOR_VERSION:
	case ALC_NUM_HRTF_SPECIFIERS_SOFT:
	case ALC_CONNECTED: // a daemon that is away will be back
		return 1;
	case ALC_EFX_MINOR_VERSION:
	case ALC_SYNC:
		return 0;
	case ALC_ATTRIBUTES_SIZE:
		return ATTRIBUTES_SIZE;
	case ALC_FREQUENCY:
		return device->rate;
	case ALC_REFRESH:
		return REFRESH_HZ;
	case ALC_MONO_SOURCES:
		return device->setup.voices - device->stereo_sources;
	case ALC_STEREO_SOURCES:
		return device->stereo_sources;
	case ALC_MAX_AUXILIARY_SENDS:
		return device->sends;
	case ALC_HRTF_SOFT:
		return device->has_hrtf;
	case ALC_HRTF_STATUS_SOFT:
		return hrtf_status(device);
	default:
		return -1;
	}
}

static ALCenum get_integers(const struct device *device, ALCenum name, ALCsizei size,
			    struct values values) {
	if (size <= 0 || !values.data) {
		return ALC_INVALID_VALUE;
	}
	int value = integer_of(device ? device : &(struct device){0}, name);
	if (value < 0 && name != ALC_ALL_ATTRIBUTES) {
		return name == ALC_CAPTURE_SAMPLES && !device ? ALC_INVALID_DEVICE
							      : ALC_INVALID_ENUM;
	}
	if (!device && name != ALC_MAJOR_VERSION && name != ALC_MINOR_VERSION) {
		return ALC_INVALID_DEVICE;
	}
	if (name != ALC_ALL_ATTRIBUTES) {
		value_write(values, value);
		return ALC_NO_ERROR;
	}
	if ((size_t)size < ATTRIBUTES_SIZE) {
		return ALC_INVALID_VALUE;
	}
	double list[ATTRIBUTES_SIZE] = {0};
	for (size_t i = 0; i < COUNT_OF(attributes); i++) {
		list[2 * i] = attributes[i];
		list[2 * i + 1] = integer_of(device, attributes[i]);
	}
	values_write(values, ATTRIBUTES_SIZE, list);
	return ALC_NO_ERROR;
}

static void get(const ALCdevice *pointer, ALCenum name, ALCsizei size, struct values values) {
	pthread_mutex_lock(&state_mutex);
	struct device *device = device_find(pointer);
	ALCenum error = get_integers(device, name, size, values);
	if (error) {
		device_fail(device, error);
	}
	pthread_mutex_unlock(&state_mutex);
}

void alcGetIntegerv(ALCdevice *device, ALCenum param, ALCsizei size, ALCint *values) {
	get(device, param, size, (struct values){values, VALUE_INT});
}

void alcGetInteger64vSOFT(ALCdevice *device, ALCenum pname, ALsizei size, ALCint64SOFT *values) {
	get(device, pname, size, (struct values){values, VALUE_INT64});
}

static const char *string_of(const struct device *device, ALCenum name) {
	switch (name) {
	case ALC_NO_ERROR:
		return "No Error";
	case ALC_INVALID_DEVICE:
		return "Invalid Device";
	case ALC_INVALID_CONTEXT:
		return "Invalid Context";
	case ALC_INVALID_ENUM:
		return "Invalid Enum";
	case ALC_INVALID_VALUE:
		return "Invalid Value";
	case ALC_OUT_OF_MEMORY:
		return "Out of Memory";
	// Without a device some of these are lists, which end with an empty name.
	case ALC_DEVICE_SPECIFIER:
	case ALC_ALL_DEVICES_SPECIFIER:
	case ALC_DEFAULT_DEVICE_SPECIFIER:
	case ALC_DEFAULT_ALL_DEVICES_SPECIFIER:
		return DEVICE_NAME "\0";
	case ALC_CAPTURE_DEVICE_SPECIFIER:
	case ALC_CAPTURE_DEFAULT_DEVICE_SPECIFIER:
		return "\0";
	case ALC_EXTENSIONS:
		return "ALC_ENUMERATE_ALL_EXT ALC_ENUMERATION_EXT ALC_EXT_disconnect ALC_EXT_EFX "
		       "ALC_EXT_thread_local_context ALC_SOFT_HRTF ALC_SOFT_pause_device";
	case ALC_HRTF_SPECIFIER_SOFT:
		return !device ? NULL : device->has_hrtf ? DEVICE_NAME : "";
	default:
		return NULL;
	}
}

const ALCchar *alcGetString(ALCdevice *device, ALCenum param) {
	pthread_mutex_lock(&state_mutex);
	struct device *own = device_find(device);
	const char *text = string_of(own, param);
	if (!text) {
		device_fail(own, param == ALC_HRTF_SPECIFIER_SOFT ? ALC_INVALID_DEVICE
								  : ALC_INVALID_ENUM);
	}
	pthread_mutex_unlock(&state_mutex);
	return text;
}

const ALCchar *alcGetStringiSOFT(ALCdevice *device, ALCenum paramName, ALCsizei index) {
	pthread_mutex_lock(&state_mutex);
	struct device *own = device_find(device);
	ALCenum error = !own                                   ? ALC_INVALID_DEVICE
			: paramName != ALC_HRTF_SPECIFIER_SOFT ? ALC_INVALID_ENUM
			: index                                ? ALC_INVALID_VALUE
							       : ALC_NO_ERROR;
	if (error) {
		device_fail(own, error);
	}
	pthread_mutex_unlock(&state_mutex);
	return error ? NULL : DEVICE_NAME;
}
