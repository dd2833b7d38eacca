// IDirectSound3DListener.
#include "compat/dsound/client.h"
#include "compat/dsound/members.h"
#include "compat/dsound/sound_buffer.h"

typedef IDirectSound3DListener Self;

#define MEMBER(name) SPAN(DS3DLISTENER, name, name)
#define ALL_MEMBERS SPAN(DS3DLISTENER, vPosition, flDopplerFactor)

static bool is_valid(const DS3DLISTENER *listener) {
	return is_vector(listener->vPosition) && is_vector(listener->vVelocity) &&
	       is_vector(listener->vOrientFront) && is_vector(listener->vOrientTop) &&
	       listener->flDistanceFactor > 0 && listener->flRolloffFactor >= 0 &&
	       listener->flRolloffFactor <= DS3D_MAXROLLOFFFACTOR &&
	       listener->flDopplerFactor >= 0 && listener->flDopplerFactor <= DS3D_MAXDOPPLERFACTOR;
}

static HRESULT get(Self *self, struct span span, void *value) {
	(void)self;
	HOLD_LOCK;
	return span_read(span, &device.listener, value);
}

static HRESULT set(Self *self, struct span span, const void *value, DWORD apply) {
	(void)self;
	HOLD_LOCK;
	DS3DLISTENER listener = device.listener;
	span_write(span, &listener, value);
	if (!is_valid(&listener)) {
		return DSERR_INVALIDPARAM;
	}
	device.listener = listener;
	if (apply == DS3D_IMMEDIATE) {
		span_write(span, &playback_change_scene()->listener, value);
	}
	return DS_OK;
}

static HRESULT WINAPI get_all(Self *self, DS3DLISTENER *all) {
	return all && all->dwSize >= sizeof(*all) ? get(self, ALL_MEMBERS, &all->vPosition)
						  : DSERR_INVALIDPARAM;
}

static HRESULT WINAPI set_all(Self *self, const DS3DLISTENER *all, DWORD apply) {
	return all && all->dwSize >= sizeof(*all) ? set(self, ALL_MEMBERS, &all->vPosition, apply)
						  : DSERR_INVALIDPARAM;
}

static HRESULT WINAPI get_orientation(Self *self, D3DVECTOR *front, D3DVECTOR *top) {
	HRESULT result = get(self, MEMBER(vOrientFront), front);
	return FAILED(result) ? result : get(self, MEMBER(vOrientTop), top);
}

static HRESULT WINAPI set_orientation(Self *self, float front_x, float front_y, float front_z,
				      float top_x, float top_y, float top_z, DWORD apply) {
	return set(self, SPAN(DS3DLISTENER, vOrientFront, vOrientTop),
		   (D3DVECTOR[]){{front_x, front_y, front_z}, {top_x, top_y, top_z}}, apply);
}

ACCESS_VECTOR(position, vPosition)
ACCESS_VECTOR(velocity, vVelocity)
ACCESS_SCALAR(distance_factor, flDistanceFactor, D3DVALUE)
ACCESS_SCALAR(rolloff_factor, flRolloffFactor, D3DVALUE)
ACCESS_SCALAR(doppler_factor, flDopplerFactor, D3DVALUE)

static HRESULT WINAPI commit(Self *self) {
	(void)self;
	HOLD_LOCK;
	playback_change_scene()->listener = device.listener;
	list_for_each(link, &device.secondaries) {
		struct sound_buffer *buffer = CONTAINER_OF(link, struct sound_buffer, link);
		if (buffer->space_is_deferred) {
			playback_change(&buffer->playback)->space = buffer->space;
			buffer->space_is_deferred = false;
		}
	}
	playback_send();
	return DS_OK;
}

const IDirectSound3DListenerVtbl listener_methods = {
	UNKNOWN_METHODS,
	.GetAllParameters = get_all,
	.GetDistanceFactor = get_distance_factor,
	.GetDopplerFactor = get_doppler_factor,
	.GetOrientation = get_orientation,
	.GetPosition = get_position,
	.GetRolloffFactor = get_rolloff_factor,
	.GetVelocity = get_velocity,
	.SetAllParameters = set_all,
	.SetDistanceFactor = set_distance_factor,
	.SetDopplerFactor = set_doppler_factor,
	.SetOrientation = set_orientation,
	.SetPosition = set_position,
	.SetRolloffFactor = set_rolloff_factor,
	.SetVelocity = set_velocity,
	.CommitDeferredSettings = commit,
};
