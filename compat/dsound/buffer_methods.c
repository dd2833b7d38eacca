// IDirectSoundBuffer8, which begins with the methods of IDirectSoundBuffer.
#include <string.h>

#include "compat/dsound/client.h"
#include "compat/dsound/sound_buffer.h"

typedef IDirectSoundBuffer8 Self;

static struct samples *samples_of(Self *self) {
	return buffer_of(self)->playback.samples;
}

static HRESULT WINAPI get_caps(Self *self, DSBCAPS *caps) {
	if (!caps || caps->dwSize < sizeof(*caps)) {
		return DSERR_INVALIDPARAM;
	}
	HOLD_LOCK;
	*caps = (DSBCAPS){caps->dwSize, buffer_of(self)->flags, samples_of(self)->size};
	return DS_OK;
}

static HRESULT WINAPI get_position(Self *self, DWORD *play, DWORD *write) {
	HOLD_LOCK;
	struct cursors cursors = playback_cursors(&buffer_of(self)->playback);
	if (play) {
		*play = cursors.play;
	}
	if (write) {
		*write = cursors.write;
	}
	return DS_OK;
}

static HRESULT WINAPI set_position(Self *self, DWORD offset) {
	HOLD_LOCK;
	if (is_primary(buffer_of(self))) {
		return DSERR_INVALIDCALL;
	}
	if (offset >= samples_of(self)->size) {
		return DSERR_INVALIDPARAM;
	}
	playback_seek(&buffer_of(self)->playback, offset);
	return DS_OK;
}

static HRESULT WINAPI get_format(Self *self, WAVEFORMATEX *format, DWORD room, DWORD *written) {
	if (format ? room < sizeof(PCMWAVEFORMAT) : !written) {
		return DSERR_INVALIDPARAM;
	}
	HOLD_LOCK;
	DWORD size = wave_format_size(&samples_of(self)->format);
	if (format) {
		size = min(size, room);
		memcpy(format, &samples_of(self)->format.given, size);
	}
	if (written) {
		*written = size;
	}
	return DS_OK;
}

static HRESULT WINAPI set_format(Self *self, const WAVEFORMATEX *format) {
	HOLD_LOCK;
	struct playback *playback = &buffer_of(self)->playback;
	if (!is_primary(buffer_of(self)) ||
	    (device.cooperative_level == DSSCL_WRITEPRIMARY && playback_is_playing(playback))) {
		return DSERR_INVALIDCALL;
	}
	if (device.cooperative_level == DSSCL_NORMAL) {
		return DSERR_PRIOLEVELNEEDED;
	}
	return sound_buffer_set_primary_format(format);
}

static HRESULT check_control(Self *self, DWORD control, bool is_valid) {
	if (!is_valid) {
		return DSERR_INVALIDPARAM;
	}
	return buffer_of(self)->flags & control ? DS_OK : DSERR_CONTROLUNAVAIL;
}

// The primary buffer's volume and pan are those of all buffers.
static struct balance *change_balance(Self *self) {
	struct sound_buffer *buffer = buffer_of(self);
	return is_primary(buffer) ? &playback_change_scene()->balance
				  : &playback_change(&buffer->playback)->balance;
}

static struct balance balance_of(Self *self) {
	HOLD_LOCK;
	struct sound_buffer *buffer = buffer_of(self);
	return is_primary(buffer) ? playback_scene()->balance : buffer->playback.controls.balance;
}

static HRESULT WINAPI get_volume(Self *self, LONG *volume) {
	HRESULT result = check_control(self, DSBCAPS_CTRLVOLUME, volume);
	if (SUCCEEDED(result)) {
		*volume = balance_of(self).volume;
	}
	return result;
}

static HRESULT WINAPI set_volume(Self *self, LONG volume) {
	HOLD_LOCK;
	HRESULT result = check_control(self, DSBCAPS_CTRLVOLUME,
				       volume >= DSBVOLUME_MIN && volume <= DSBVOLUME_MAX);
	if (SUCCEEDED(result)) {
		change_balance(self)->volume = volume;
	}
	return result;
}

static HRESULT WINAPI get_pan(Self *self, LONG *pan) {
	HRESULT result = check_control(self, DSBCAPS_CTRLPAN, pan);
	if (SUCCEEDED(result)) {
		*pan = balance_of(self).pan;
	}
	return result;
}

static HRESULT WINAPI set_pan(Self *self, LONG pan) {
	HOLD_LOCK;
	HRESULT result =
		check_control(self, DSBCAPS_CTRLPAN, pan >= DSBPAN_LEFT && pan <= DSBPAN_RIGHT);
	if (SUCCEEDED(result)) {
		change_balance(self)->pan = pan;
	}
	return result;
}

static HRESULT WINAPI get_frequency(Self *self, DWORD *frequency) {
	HOLD_LOCK;
	if (!frequency) {
		return DSERR_INVALIDPARAM;
	}
	if (is_primary(buffer_of(self))) {
		return DSERR_CONTROLUNAVAIL;
	}
	*frequency = buffer_of(self)->playback.controls.frequency;
	return DS_OK;
}

static HRESULT WINAPI set_frequency(Self *self, DWORD frequency) {
	HOLD_LOCK;
	if (frequency == DSBFREQUENCY_ORIGINAL) {
		frequency = samples_of(self)->format.given.Format.nSamplesPerSec;
	}
	HRESULT result =
		check_control(self, is_primary(buffer_of(self)) ? 0 : DSBCAPS_CTRLFREQUENCY,
			      frequency >= DSBFREQUENCY_MIN && frequency <= DSBFREQUENCY_MAX);
	if (SUCCEEDED(result)) {
		playback_change(&buffer_of(self)->playback)->frequency = frequency;
	}
	return result;
}

static HRESULT WINAPI get_status(Self *self, DWORD *status) {
	if (!status) {
		return DSERR_INVALIDPARAM;
	}
	HOLD_LOCK;
	struct sound_buffer *buffer = buffer_of(self);
	*status = 0;
	if (playback_is_playing(&buffer->playback)) {
		*status = DSBSTATUS_PLAYING;
		*status |= buffer->playback.controls.is_looping ? DSBSTATUS_LOOPING : 0;
	}
	if (buffer->flags & DSBCAPS_LOCDEFER) {
		*status |= buffer->flags & DSBCAPS_LOCHARDWARE ? DSBSTATUS_LOCHARDWARE : 0;
		*status |= buffer->flags & DSBCAPS_LOCSOFTWARE ? DSBSTATUS_LOCSOFTWARE : 0;
	}
	return DS_OK;
}

static HRESULT WINAPI initialize(Self *self, IDirectSound *owner, const DSBUFFERDESC *description) {
	(void)self, (void)owner, (void)description;
	return DSERR_ALREADYINITIALIZED;
}

static HRESULT WINAPI lock(Self *self, DWORD offset, DWORD size, void **first, DWORD *first_size,
			   void **second, DWORD *second_size, DWORD flags) {
	if (!first || !first_size) {
		return DSERR_INVALIDPARAM;
	}
	HOLD_LOCK;
	struct sound_buffer *buffer = buffer_of(self);
	const struct samples *samples = samples_of(self);
	offset = flags & DSBLOCK_FROMWRITECURSOR ? playback_cursors(&buffer->playback).write
						 : offset;
	size = flags & DSBLOCK_ENTIREBUFFER ? samples->size : size;
	HRESULT result =
		offset < samples->size && size <= samples->size ? DS_OK : DSERR_INVALIDPARAM;
	if (is_primary(buffer) && device.cooperative_level != DSSCL_WRITEPRIMARY) {
		result = DSERR_PRIOLEVELNEEDED;
	}
	*first = SUCCEEDED(result) ? samples->bytes + offset : NULL;
	*first_size = SUCCEEDED(result) ? min(size, samples->size - offset) : 0;
	DWORD wrapped = SUCCEEDED(result) && second ? size - *first_size : 0;
	if (second) {
		*second = wrapped ? samples->bytes : NULL;
	}
	if (second_size) {
		*second_size = wrapped;
	}
	buffer->is_locked |= SUCCEEDED(result);
	return result;
}

static bool holds(const struct samples *samples, const void *start, DWORD size) {
	uintptr_t offset = (uintptr_t)start - (uintptr_t)samples->bytes;
	return !start || (offset < samples->size && size <= samples->size - offset);
}

static void send_span(struct samples *samples, const uint8_t *start, DWORD size) {
	if (start && size) {
		DWORD offset = start - samples->bytes, frame_size = samples->format.frame_size;
		DWORD first = offset / frame_size, last = (offset + size - 1) / frame_size;
		samples_send(samples, first, last - first + 1);
	}
}

static HRESULT WINAPI unlock(Self *self, void *first, DWORD first_size, void *second,
			     DWORD second_size) {
	HOLD_LOCK;
	struct samples *samples = samples_of(self);
	if (!holds(samples, first, first_size) ||
	    (second_size && !holds(samples, second, second_size))) {
		return DSERR_INVALIDPARAM;
	}
	buffer_of(self)->is_locked = false;
	send_span(samples, first, first_size);
	send_span(samples, second, second_size);
	ffsnd_flush(client.ffsnd);
	return DS_OK;
}

// A buffer with a deferred location gets one when it is needed. There is always room.
static HRESULT locate(struct sound_buffer *buffer, DWORD flags) {
	if ((flags & DSBPLAY_LOCHARDWARE) && (flags & DSBPLAY_LOCSOFTWARE)) {
		return DSERR_INVALIDPARAM;
	}
	if (buffer->flags & DSBCAPS_LOCDEFER) {
		bool is_hardware =
			(flags & DSBPLAY_LOCHARDWARE) ||
			((buffer->flags & DSBCAPS_CTRL3D) && !(flags & DSBPLAY_LOCSOFTWARE));
		buffer->flags &= ~DSBCAPS_LOCATIONS;
		buffer->flags |= is_hardware ? DSBCAPS_LOCHARDWARE : DSBCAPS_LOCSOFTWARE;
	}
	return DS_OK;
}

static HRESULT WINAPI play(Self *self, DWORD reserved, DWORD priority, DWORD flags) {
	(void)reserved, (void)priority;
	HOLD_LOCK;
	struct sound_buffer *buffer = buffer_of(self);
	if (is_primary(buffer) && !(flags & DSBPLAY_LOOPING)) {
		return DSERR_INVALIDPARAM;
	}
	HRESULT result = locate(buffer, flags);
	if (SUCCEEDED(result)) {
		buffer->playback.is_silent =
			is_primary(buffer) && device.cooperative_level != DSSCL_WRITEPRIMARY;
		playback_start(&buffer->playback, flags & DSBPLAY_LOOPING);
	}
	return result;
}

static HRESULT WINAPI stop(Self *self) {
	HOLD_LOCK;
	playback_stop(&buffer_of(self)->playback);
	return DS_OK;
}

// No buffer is ever lost.
static HRESULT WINAPI restore(Self *self) {
	(void)self;
	return DS_OK;
}

static bool is_busy(struct sound_buffer *buffer) {
	HOLD_LOCK;
	return buffer->is_locked || playback_is_playing(&buffer->playback);
}

// COM may load a DLL for an effect, so the lock is not held meanwhile.
static HRESULT WINAPI set_effects(Self *self, DWORD count, DSEFFECTDESC *descriptions,
				  DWORD *results) {
	struct sound_buffer *buffer = buffer_of(self);
	bool is_valid = count ? descriptions != NULL : !descriptions && !results;
	HRESULT result = check_control(self, DSBCAPS_CTRLFX, is_valid);
	if (FAILED(result) || is_busy(buffer)) {
		return FAILED(result) ? result : DSERR_INVALIDCALL;
	}
	effects_finish(&buffer->effects);
	return effects_create(&buffer->effects, descriptions, count, &samples_of(self)->format,
			      results);
}

static HRESULT WINAPI acquire_resources(Self *self, DWORD flags, DWORD count, DWORD *results) {
	HOLD_LOCK;
	struct sound_buffer *buffer = buffer_of(self);
	if (count && (count != buffer->effects.count || !results)) {
		return DSERR_INVALIDPARAM;
	}
	for (DWORD i = 0; i < count; i++) {
		results[i] = DSFXR_LOCSOFTWARE;
	}
	return locate(buffer, flags);
}

static HRESULT WINAPI get_effect(Self *self, REFGUID class, DWORD index, REFGUID iid,
				 void **object) {
	HRESULT result = check_control(self, DSBCAPS_CTRLFX, class && iid && object);
	return FAILED(result) ? result
			      : effects_query(&buffer_of(self)->effects, class, index, iid, object);
}

const IDirectSoundBuffer8Vtbl buffer_methods = {
	UNKNOWN_METHODS,
	.GetCaps = get_caps,
	.GetCurrentPosition = get_position,
	.GetFormat = get_format,
	.GetVolume = get_volume,
	.GetPan = get_pan,
	.GetFrequency = get_frequency,
	.GetStatus = get_status,
	.Initialize = initialize,
	.Lock = lock,
	.Play = play,
	.SetCurrentPosition = set_position,
	.SetFormat = set_format,
	.SetVolume = set_volume,
	.SetPan = set_pan,
	.SetFrequency = set_frequency,
	.Stop = stop,
	.Unlock = unlock,
	.Restore = restore,
	.SetFX = set_effects,
	.AcquireResources = acquire_resources,
	.GetObjectInPath = get_effect,
};
