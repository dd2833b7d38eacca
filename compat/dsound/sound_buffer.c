#include "compat/dsound/sound_buffer.h"

#include <stdlib.h>

#include "compat/dsound/client.h"

#define PRIMARY_BYTES 32768

struct device device = {.secondaries = {&device.secondaries, &device.secondaries}};

static void offer_interfaces(struct sound_buffer *buffer) {
	struct buffer_interface *all = buffer->interfaces;
	all[INTERFACE_BUFFER] = (struct buffer_interface){&buffer_methods, &IID_IDirectSoundBuffer};
	all[INTERFACE_3D] =
		is_primary(buffer)
			? (struct buffer_interface){&listener_methods, &IID_IDirectSound3DListener}
			: (struct buffer_interface){&buffer3d_methods, &IID_IDirectSound3DBuffer};
	all[INTERFACE_NOTIFY] = (struct buffer_interface){&notify_methods, &IID_IDirectSoundNotify};
	all[INTERFACE_PROPERTIES] =
		(struct buffer_interface){&property_methods, &IID_IKsPropertySet};
	if (!is_primary(buffer) && !(buffer->flags & DSBCAPS_CTRL3D)) {
		all[INTERFACE_3D].methods = NULL;
	}
	if (!(buffer->flags & DSBCAPS_CTRLPOSITIONNOTIFY)) {
		all[INTERFACE_NOTIFY].methods = NULL;
	}
	for (int i = 0; i < INTERFACES; i++) {
		all[i].buffer = buffer;
	}
}

static bool is_referenced(const struct sound_buffer *buffer) {
	ULONG references = 0;
	for (int i = 0; i < INTERFACES; i++) {
		references |= buffer->interfaces[i].references;
	}
	return references;
}

static void destroy(struct sound_buffer *buffer) {
	list_remove(&buffer->link);
	playback_finish(&buffer->playback);
	effects_finish(&buffer->effects);
	free(buffer);
}

void device_reset(void) {
	if (device.primary.playback.samples) {
		playback_finish(&device.primary.playback);
	}
	device.primary = (struct sound_buffer){0};
	offer_interfaces(&device.primary);
	device.cooperative_level = DSSCL_NORMAL;
	struct scene *scene = playback_change_scene();
	scene_init(scene);
	device.listener = scene->listener;
	device.eax = scene->eax;
}

void device_release_buffers(const void *owner) {
	list_for_each(link, &device.secondaries) {
		struct sound_buffer *buffer = CONTAINER_OF(link, struct sound_buffer, link);
		if (buffer->owner == owner) {
			destroy(buffer);
		}
	}
}

DWORD device_count_hardware_buffers(void) {
	DWORD count = 0;
	list_for_each(link, &device.secondaries) {
		DWORD flags = CONTAINER_OF(link, struct sound_buffer, link)->flags;
		count += (flags & DSBCAPS_LOCHARDWARE) && !(flags & DSBCAPS_LOCDEFER);
	}
	return count;
}

HRESULT sound_buffer_set_primary_format(const WAVEFORMATEX *given) {
	struct wave_format format;
	HRESULT result = wave_format_read(&format, given);
	// The format only matters to a game that writes the primary buffer, so any tag will do.
	if (result == DSERR_BADFORMAT && device.cooperative_level != DSSCL_WRITEPRIMARY) {
		WAVEFORMATEX plain = format.given.Format;
		plain.wFormatTag = WAVE_FORMAT_PCM;
		result = wave_format_read(&format, &plain);
		format.given.Format.wFormatTag = given->wFormatTag;
	}
	if (FAILED(result)) {
		return result;
	}
	struct samples *samples = samples_create(&format, PRIMARY_BYTES);
	if (!samples) {
		return DSERR_OUTOFMEMORY;
	}
	struct playback *playback = &device.primary.playback;
	bool was_playing = playback->samples && playback_is_playing(playback);
	if (playback->samples) {
		playback_finish(playback);
	}
	playback_init(playback, samples, 0);
	playback->is_silent = true;
	if (was_playing) {
		playback_start(playback, true);
	}
	return DS_OK;
}

HRESULT sound_buffer_open_primary(DWORD flags, struct sound_buffer **buffer) {
	static const WAVEFORMATEX first_format = {WAVE_FORMAT_PCM, 2, 22050, 44100, 2, 8};
	struct sound_buffer *primary = &device.primary;
	HRESULT result =
		primary->playback.samples ? DS_OK : sound_buffer_set_primary_format(&first_format);
	if (SUCCEEDED(result)) {
		primary->flags = is_referenced(primary) ? primary->flags : 0;
		primary->flags |= (flags & ~DSBCAPS_LOCATIONS) | DSBCAPS_LOCHARDWARE;
		primary->interfaces[INTERFACE_BUFFER].references++;
		*buffer = primary;
	}
	return result;
}

// Every buffer is the same kind of voice. A game, though, trusts 3D and EAX only on one that is
// said to be in hardware, so those are kept for the 3D buffers.
static HRESULT choose_location(DWORD *flags) {
	if (*flags & (DSBCAPS_LOCDEFER | DSBCAPS_LOCSOFTWARE)) {
		return DS_OK;
	}
	bool is_full = device_count_hardware_buffers() == HARDWARE_BUFFERS;
	if (*flags & DSBCAPS_LOCHARDWARE) {
		return is_full ? DSERR_ALLOCATED : DS_OK;
	}
	*flags |= (*flags & DSBCAPS_CTRL3D) && !is_full ? DSBCAPS_LOCHARDWARE : DSBCAPS_LOCSOFTWARE;
	return DS_OK;
}

HRESULT sound_buffer_create(const void *owner, DWORD flags, struct samples *samples,
			    struct sound_buffer **buffer) {
	DWORD given_flags = flags;
	HRESULT result = choose_location(&flags);
	struct sound_buffer *made = SUCCEEDED(result) && samples ? malloc(sizeof(*made)) : NULL;
	if (!made) {
		samples_release(samples);
		return FAILED(result) ? result : DSERR_OUTOFMEMORY;
	}
	*made = (struct sound_buffer){.owner = owner, .flags = flags, .given_flags = given_flags};
	offer_interfaces(made);
	made->interfaces[INTERFACE_BUFFER].references = 1;
	playback_init(&made->playback, samples, flags);
	made->space = made->playback.controls.space;
	made->eax = made->playback.controls.eax;
	list_append(&device.secondaries, &made->link);
	*buffer = made;
	return DS_OK;
}

HRESULT WINAPI sound_buffer_query(void *self, REFIID iid, void **object) {
	if (!object || !iid) {
		return DSERR_INVALIDPARAM;
	}
	struct sound_buffer *buffer = buffer_of(self);
	bool is_alias = IsEqualGUID(iid, &IID_IUnknown) ||
			(IsEqualGUID(iid, &IID_IDirectSoundBuffer8) && !is_primary(buffer));
	const GUID *wanted = is_alias ? &IID_IDirectSoundBuffer : iid;
	*object = NULL;
	for (int i = 0; i < INTERFACES; i++) {
		if (buffer->interfaces[i].methods &&
		    IsEqualGUID(wanted, buffer->interfaces[i].iid)) {
			sound_buffer_add_reference(*object = &buffer->interfaces[i]);
			return DS_OK;
		}
	}
	return E_NOINTERFACE;
}

ULONG WINAPI sound_buffer_add_reference(void *self) {
	HOLD_LOCK;
	return ++((struct buffer_interface *)self)->references;
}

// Games release the primary buffer more often than they got it.
ULONG WINAPI sound_buffer_release(void *self) {
	HOLD_LOCK;
	struct buffer_interface *released = self;
	ULONG references = released->references -= released->references > 0;
	struct sound_buffer *buffer = released->buffer;
	if (is_referenced(buffer)) {
		return references;
	}
	if (!is_primary(buffer)) {
		destroy(buffer);
	} else if (buffer->playback.samples) { // it has none once the last device has gone
		playback_stop(&buffer->playback);
	}
	return references;
}
