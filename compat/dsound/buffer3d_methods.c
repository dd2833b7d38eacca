// IDirectSound3DBuffer.
#include "compat/dsound/client.h"
#include "compat/dsound/members.h"
#include "compat/dsound/sound_buffer.h"

typedef IDirectSound3DBuffer Self;

#define MEMBER(name) SPAN(DS3DBUFFER, name, name)
#define ALL_MEMBERS SPAN(DS3DBUFFER, vPosition, dwMode)

static bool is_valid(const DS3DBUFFER *space) {
	return is_vector(space->vPosition) && is_vector(space->vVelocity) &&
	       is_vector(space->vConeOrientation) &&
	       space->dwInsideConeAngle <= DS3D_MAXCONEANGLE &&
	       space->dwOutsideConeAngle <= DS3D_MAXCONEANGLE &&
	       space->lConeOutsideVolume >= DSBVOLUME_MIN &&
	       space->lConeOutsideVolume <= DSBVOLUME_MAX && space->flMinDistance >= 0 &&
	       space->flMaxDistance >= 0 && space->dwMode <= DS3DMODE_DISABLE;
}

static HRESULT get(Self *self, struct span span, void *value) {
	HOLD_LOCK;
	return span_read(span, &buffer_of(self)->space, value);
}

static HRESULT set(Self *self, struct span span, const void *value, DWORD apply) {
	HOLD_LOCK;
	struct sound_buffer *buffer = buffer_of(self);
	DS3DBUFFER space = buffer->space;
	span_write(span, &space, value);
	if (!is_valid(&space)) {
		return DSERR_INVALIDPARAM;
	}
	buffer->space = space;
	if (apply == DS3D_IMMEDIATE) {
		span_write(span, &playback_change(&buffer->playback)->space, value);
	} else {
		buffer->space_is_deferred = true;
	}
	return DS_OK;
}

static HRESULT WINAPI get_all(Self *self, DS3DBUFFER *all) {
	return all && all->dwSize >= sizeof(*all) ? get(self, ALL_MEMBERS, &all->vPosition)
						  : DSERR_INVALIDPARAM;
}

static HRESULT WINAPI set_all(Self *self, const DS3DBUFFER *all, DWORD apply) {
	return all && all->dwSize >= sizeof(*all) ? set(self, ALL_MEMBERS, &all->vPosition, apply)
						  : DSERR_INVALIDPARAM;
}

static HRESULT WINAPI get_cone_angles(Self *self, DWORD *inside, DWORD *outside) {
	HRESULT result = get(self, MEMBER(dwInsideConeAngle), inside);
	return FAILED(result) ? result : get(self, MEMBER(dwOutsideConeAngle), outside);
}

static HRESULT WINAPI set_cone_angles(Self *self, DWORD inside, DWORD outside, DWORD apply) {
	return set(self, SPAN(DS3DBUFFER, dwInsideConeAngle, dwOutsideConeAngle),
		   (DWORD[]){inside, outside}, apply);
}

ACCESS_VECTOR(position, vPosition)
ACCESS_VECTOR(velocity, vVelocity)
ACCESS_VECTOR(cone_orientation, vConeOrientation)
ACCESS_SCALAR(cone_volume, lConeOutsideVolume, LONG)
ACCESS_SCALAR(min_distance, flMinDistance, D3DVALUE)
ACCESS_SCALAR(max_distance, flMaxDistance, D3DVALUE)
ACCESS_SCALAR(mode, dwMode, DWORD)

const IDirectSound3DBufferVtbl buffer3d_methods = {
	UNKNOWN_METHODS,
	.GetAllParameters = get_all,
	.GetConeAngles = get_cone_angles,
	.GetConeOrientation = get_cone_orientation,
	.GetConeOutsideVolume = get_cone_volume,
	.GetMaxDistance = get_max_distance,
	.GetMinDistance = get_min_distance,
	.GetMode = get_mode,
	.GetPosition = get_position,
	.GetVelocity = get_velocity,
	.SetAllParameters = set_all,
	.SetConeAngles = set_cone_angles,
	.SetConeOrientation = set_cone_orientation,
	.SetConeOutsideVolume = set_cone_volume,
	.SetMaxDistance = set_max_distance,
	.SetMinDistance = set_min_distance,
	.SetMode = set_mode,
	.SetPosition = set_position,
	.SetVelocity = set_velocity,
};
