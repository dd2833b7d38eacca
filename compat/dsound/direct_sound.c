#include "compat/dsound/direct_sound.h"

#include <stdlib.h>

#include "compat/dsound/client.h"
#include "compat/dsound/sound_buffer.h"

#define HARDWARE_BYTES (64 << 20)
#define NOT_FOR_PRIMARY (DSBCAPS_CTRLFX | DSBCAPS_CTRLPOSITIONNOTIFY | DSBCAPS_LOCDEFER)

typedef IDirectSound8 Self;

// As on Windows, IUnknown is counted apart.
struct direct_sound {
	IDirectSound8 self;
	IUnknown unknown;
	ULONG references, unknown_references;
	bool is_version8, is_open;
};

static unsigned open_objects;

static struct direct_sound *object_of(Self *self) {
	return CONTAINER_OF(self, struct direct_sound, self);
}

static HRESULT WINAPI query(Self *self, REFIID iid, void **found) {
	struct direct_sound *object = object_of(self);
	if (!found || !iid) {
		return DSERR_INVALIDPARAM;
	}
	*found = IsEqualGUID(iid, &IID_IUnknown) ? &object->unknown : NULL;
	if (IsEqualGUID(iid, &IID_IDirectSound) ||
	    (object->is_version8 && IsEqualGUID(iid, &IID_IDirectSound8))) {
		*found = self;
	}
	if (!*found) {
		return E_NOINTERFACE;
	}
	IUnknown_AddRef((IUnknown *)*found);
	return DS_OK;
}

static ULONG count_references(struct direct_sound *object, ULONG *count, int change) {
	HOLD_LOCK;
	ULONG references = *count += change;
	if (!object->references && !object->unknown_references) {
		device_release_buffers(object);
		if (object->is_open && !--open_objects) {
			device_reset();
		}
		free(object);
	}
	return references;
}

static ULONG WINAPI add_reference(Self *self) {
	return count_references(object_of(self), &object_of(self)->references, 1);
}

static ULONG WINAPI release(Self *self) {
	return count_references(object_of(self), &object_of(self)->references, -1);
}

// A game may have saved the GUID of another driver's device, so any but a microphone's will do.
static HRESULT WINAPI initialize(Self *self, const GUID *guid) {
	HOLD_LOCK;
	if (object_of(self)->is_open) {
		return DSERR_ALREADYINITIALIZED;
	}
	if (guid && (IsEqualGUID(guid, &DSDEVID_DefaultCapture) ||
		     IsEqualGUID(guid, &DSDEVID_DefaultVoiceCapture))) {
		return DSERR_NODRIVER;
	}
	if (!client_open(&playback_hooks)) {
		return DSERR_OUTOFMEMORY;
	}
	if (!open_objects++) {
		device_reset();
	}
	object_of(self)->is_open = true;
	return DS_OK;
}

static HRESULT check(Self *self, bool is_valid) {
	if (!object_of(self)->is_open) {
		return DSERR_UNINITIALIZED;
	}
	return is_valid ? DS_OK : DSERR_INVALIDPARAM;
}

static bool is_valid(const DSBUFFERDESC *description) {
	if (!description || (description->dwSize != sizeof(DSBUFFERDESC) &&
			     description->dwSize != sizeof(DSBUFFERDESC1))) {
		return false;
	}
	DWORD flags = description->dwFlags, size = description->dwBufferBytes;
	if (__builtin_popcount(flags & (DSBCAPS_LOCATIONS | DSBCAPS_LOCDEFER)) > 1) {
		return false;
	}
	if (flags & DSBCAPS_PRIMARYBUFFER) {
		return !description->lpwfxFormat && !(flags & NOT_FOR_PRIMARY);
	}
	return size >= DSBSIZE_MIN && size <= DSBSIZE_MAX;
}

static HRESULT create_secondary(const struct direct_sound *object, const DSBUFFERDESC *description,
				struct sound_buffer **buffer) {
	struct wave_format format;
	HRESULT result = wave_format_read(&format, description->lpwfxFormat);
	if (FAILED(result)) {
		return result;
	}
	DWORD flags = description->dwFlags;
	if (object->is_version8 && (flags & DSBCAPS_CTRL3D) &&
	    (format.given.Format.nChannels > 1 || (flags & DSBCAPS_CTRLPAN))) {
		return DSERR_INVALIDPARAM;
	}
	return sound_buffer_create(object, flags,
				   samples_create(&format, description->dwBufferBytes), buffer);
}

static void give(struct sound_buffer *buffer, IDirectSoundBuffer **given) {
	if (given) {
		*given =
			buffer ? (IDirectSoundBuffer *)&buffer->interfaces[INTERFACE_BUFFER] : NULL;
	}
}

static HRESULT WINAPI create_buffer(Self *self, const DSBUFFERDESC *description,
				    IDirectSoundBuffer **created, IUnknown *outer) {
	HOLD_LOCK;
	struct sound_buffer *buffer = NULL;
	HRESULT result =
		outer ? DSERR_NOAGGREGATION : check(self, created && is_valid(description));
	if (SUCCEEDED(result)) {
		result = description->dwFlags & DSBCAPS_PRIMARYBUFFER
				 ? sound_buffer_open_primary(description->dwFlags, &buffer)
				 : create_secondary(object_of(self), description, &buffer);
	}
	give(buffer, created);
	return result;
}

static HRESULT duplicate(const struct direct_sound *object, struct sound_buffer *original,
			 struct sound_buffer **copy) {
	if (is_primary(original) || (original->flags & DSBCAPS_CTRLFX)) {
		return DSERR_INVALIDCALL;
	}
	HRESULT result = sound_buffer_create(object, original->given_flags,
					     samples_share(original->playback.samples), copy);
	if (SUCCEEDED(result)) {
		struct controls *controls = &(*copy)->playback.controls;
		*controls = original->playback.controls;
		(*copy)->space = controls->space;
		(*copy)->eax = controls->eax;
	}
	return result;
}

static HRESULT WINAPI duplicate_buffer(Self *self, IDirectSoundBuffer *original,
				       IDirectSoundBuffer **created) {
	HOLD_LOCK;
	struct sound_buffer *buffer = NULL;
	HRESULT result = check(self, created && original &&
					     (const void *)original->lpVtbl == &buffer_methods);
	if (SUCCEEDED(result)) {
		result = duplicate(object_of(self), buffer_of(original), &buffer);
	}
	give(buffer, created);
	return result;
}

// Those of a sound card with hardware 3D, which is what makes a game use it.
static HRESULT WINAPI get_caps(Self *self, DSCAPS *caps) {
	HOLD_LOCK;
	HRESULT result = check(self, caps && caps->dwSize >= sizeof(*caps));
	if (FAILED(result)) {
		return result;
	}
	DWORD spare = HARDWARE_BUFFERS - device_count_hardware_buffers();
	*caps = (DSCAPS){
		.dwSize = caps->dwSize,
		.dwFlags = DSCAPS_PRIMARYMONO | DSCAPS_PRIMARYSTEREO | DSCAPS_PRIMARY8BIT |
			   DSCAPS_PRIMARY16BIT | DSCAPS_CONTINUOUSRATE | DSCAPS_CERTIFIED |
			   DSCAPS_SECONDARYMONO | DSCAPS_SECONDARYSTEREO | DSCAPS_SECONDARY8BIT |
			   DSCAPS_SECONDARY16BIT,
		.dwMinSecondarySampleRate = DSBFREQUENCY_MIN,
		.dwMaxSecondarySampleRate = DSBFREQUENCY_MAX,
		.dwPrimaryBuffers = 1,
		.dwMaxHwMixingAllBuffers = HARDWARE_BUFFERS,
		.dwMaxHwMixingStaticBuffers = HARDWARE_BUFFERS,
		.dwMaxHwMixingStreamingBuffers = HARDWARE_BUFFERS,
		.dwFreeHwMixingAllBuffers = spare,
		.dwFreeHwMixingStaticBuffers = spare,
		.dwFreeHwMixingStreamingBuffers = spare,
		.dwMaxHw3DAllBuffers = HARDWARE_BUFFERS,
		.dwMaxHw3DStaticBuffers = HARDWARE_BUFFERS,
		.dwMaxHw3DStreamingBuffers = HARDWARE_BUFFERS,
		.dwFreeHw3DAllBuffers = spare,
		.dwFreeHw3DStaticBuffers = spare,
		.dwFreeHw3DStreamingBuffers = spare,
		.dwTotalHwMemBytes = HARDWARE_BYTES,
		.dwFreeHwMemBytes = HARDWARE_BYTES,
		.dwMaxContigFreeHwMemBytes = HARDWARE_BYTES,
	};
	return DS_OK;
}

static HRESULT WINAPI set_cooperative_level(Self *self, HWND window, DWORD level) {
	(void)window;
	HOLD_LOCK;
	HRESULT result = check(self, level >= DSSCL_NORMAL && level <= DSSCL_WRITEPRIMARY);
	if (SUCCEEDED(result)) {
		device.cooperative_level = level;
	}
	return result;
}

static HRESULT WINAPI compact(Self *self) {
	HOLD_LOCK;
	HRESULT result = check(self, true);
	return SUCCEEDED(result) && device.cooperative_level == DSSCL_NORMAL ? DSERR_PRIOLEVELNEEDED
									     : result;
}

static HRESULT WINAPI get_speakers(Self *self, DWORD *speakers) {
	HOLD_LOCK;
	HRESULT result = check(self, speakers);
	if (SUCCEEDED(result)) {
		*speakers = client.speakers;
	}
	return result;
}

// The speakers are the operator's to choose, as they are on Windows since Vista.
static HRESULT WINAPI set_speakers(Self *self, DWORD speakers) {
	return check(self, DSSPEAKER_CONFIG(speakers) <= DSSPEAKER_5POINT1_SURROUND);
}

static HRESULT WINAPI verify_certification(Self *self, DWORD *certified) {
	HRESULT result = check(self, certified);
	if (SUCCEEDED(result)) {
		*certified = DS_CERTIFIED;
	}
	return result;
}

static const IDirectSound8Vtbl methods = {
	.QueryInterface = query,
	.AddRef = add_reference,
	.Release = release,
	.CreateSoundBuffer = create_buffer,
	.GetCaps = get_caps,
	.DuplicateSoundBuffer = duplicate_buffer,
	.SetCooperativeLevel = set_cooperative_level,
	.Compact = compact,
	.GetSpeakerConfig = get_speakers,
	.SetSpeakerConfig = set_speakers,
	.Initialize = initialize,
	.VerifyCertification = verify_certification,
};

static struct direct_sound *object_of_unknown(IUnknown *unknown) {
	return CONTAINER_OF(unknown, struct direct_sound, unknown);
}

static HRESULT WINAPI unknown_query(IUnknown *unknown, REFIID iid, void **found) {
	return query(&object_of_unknown(unknown)->self, iid, found);
}

static ULONG WINAPI unknown_add_reference(IUnknown *unknown) {
	struct direct_sound *object = object_of_unknown(unknown);
	return count_references(object, &object->unknown_references, 1);
}

static ULONG WINAPI unknown_release(IUnknown *unknown) {
	struct direct_sound *object = object_of_unknown(unknown);
	return count_references(object, &object->unknown_references, -1);
}

static const IUnknownVtbl unknown_methods = {unknown_query, unknown_add_reference, unknown_release};

HRESULT direct_sound_create(bool is_version8, const GUID *iid, void **created) {
	*created = NULL;
	struct direct_sound *object = malloc(sizeof(*object));
	if (!object) {
		return DSERR_OUTOFMEMORY;
	}
	*object = (struct direct_sound){{&methods}, {&unknown_methods}, .is_version8 = is_version8};
	HRESULT result = query(&object->self, iid, created);
	if (FAILED(result)) {
		free(object);
	}
	return result;
}
