// The COM object that is a buffer, primary or secondary. Its interfaces are counted apart, as on
// Windows, and it lasts until all are released.
#ifndef FFSND_DSOUND_SOUND_BUFFER_H
#define FFSND_DSOUND_SOUND_BUFFER_H

#include "compat/dsound/effects.h"
#include "compat/dsound/playback.h"

#define HARDWARE_BUFFERS 128
#define DSBCAPS_LOCATIONS (DSBCAPS_LOCHARDWARE | DSBCAPS_LOCSOFTWARE)

// What an interface pointer points at.
struct buffer_interface {
	const void *methods; // NULL if the buffer lacks this interface
	const GUID *iid;
	ULONG references;
	struct sound_buffer *buffer;
};

enum {
	INTERFACE_BUFFER,
	INTERFACE_3D, // the primary buffer's is the listener
	INTERFACE_NOTIFY,
	INTERFACE_PROPERTIES,
	INTERFACES,
};

struct sound_buffer {
	struct buffer_interface interfaces[INTERFACES];
	struct list link;  // among the secondary buffers
	const void *owner; // the DirectSound object that made it
	DWORD flags;       // DSBCAPS_*
	DWORD given_flags; // the same, before a location was chosen
	bool is_locked;
	struct playback playback;
	struct effects effects;

	// As last set. What is deferred has not yet reached `playback`.
	DS3DBUFFER space;
	struct eax_buffer eax;
	bool space_is_deferred, eax_is_deferred;
};

// What all DirectSound objects of a process share.
extern struct device {
	DWORD cooperative_level;
	struct sound_buffer primary;
	struct list secondaries;
	// As last set, like a buffer's.
	DS3DLISTENER listener;
	struct eax_listener eax;
} device;

// The rest, up to the methods, need the lock.

// Brings back the state of a process that has not used DirectSound.
void device_reset(void);
// Releases what this DirectSound object made, whatever the game still holds.
void device_release_buffers(const void *owner);
DWORD device_count_hardware_buffers(void);

// Each gives a buffer whose IDirectSoundBuffer has gained a reference.
HRESULT sound_buffer_open_primary(DWORD flags, struct sound_buffer **buffer);
// Takes the samples, also when it fails.
HRESULT sound_buffer_create(const void *owner, DWORD flags, struct samples *samples,
			    struct sound_buffer **buffer);
HRESULT sound_buffer_set_primary_format(const WAVEFORMATEX *given);

static inline struct sound_buffer *buffer_of(void *self) {
	return ((struct buffer_interface *)self)->buffer;
}

static inline bool is_primary(const struct sound_buffer *buffer) {
	return buffer == &device.primary;
}

// IUnknown's methods, for any of the interfaces.
HRESULT WINAPI sound_buffer_query(void *self, REFIID iid, void **object);
ULONG WINAPI sound_buffer_add_reference(void *self);
ULONG WINAPI sound_buffer_release(void *self);

#define UNKNOWN_METHODS \
	.QueryInterface = (void *)sound_buffer_query, \
	.AddRef = (void *)sound_buffer_add_reference, .Release = (void *)sound_buffer_release

// Each is in the file of its name.
extern const IDirectSoundBuffer8Vtbl buffer_methods;
extern const IDirectSound3DBufferVtbl buffer3d_methods;
extern const IDirectSound3DListenerVtbl listener_methods;
extern const IDirectSoundNotifyVtbl notify_methods;
extern const IKsPropertySetVtbl property_methods;

#endif
