// IKsPropertySet, through which any buffer reaches EAX's listener, and a secondary one its own
// EAX properties.
#include "compat/dsound/client.h"
#include "compat/dsound/sound_buffer.h"

static struct eax_property property_of(IKsPropertySet *self, const GUID *set, ULONG id) {
	struct sound_buffer *buffer = buffer_of(self);
	return (struct eax_property){&device.eax, is_primary(buffer) ? NULL : &buffer->eax, set,
				     id};
}

// A property that is not deferred brings with it those of every object that were.
static void commit(void) {
	if (!eax_listeners_are_equal(&playback_scene()->eax, &device.eax)) {
		playback_change_scene()->eax = device.eax;
	}
	list_for_each(link, &device.secondaries) {
		struct sound_buffer *buffer = CONTAINER_OF(link, struct sound_buffer, link);
		if (buffer->eax_is_deferred) {
			playback_change(&buffer->playback)->eax = buffer->eax;
			buffer->eax_is_deferred = false;
		}
	}
}

static HRESULT WINAPI get(IKsPropertySet *self, REFGUID set, ULONG id, void *instance,
			  ULONG instance_size, void *data, ULONG size, ULONG *written) {
	(void)instance, (void)instance_size;
	HOLD_LOCK;
	struct eax_property property = property_of(self, set, id);
	return set ? eax_get(&property, data, size, written ? written : &(ULONG){0})
		   : DSERR_INVALIDPARAM;
}

static HRESULT WINAPI set(IKsPropertySet *self, REFGUID set, ULONG id, void *instance,
			  ULONG instance_size, void *data, ULONG size) {
	(void)instance, (void)instance_size;
	HOLD_LOCK;
	struct eax_property property = property_of(self, set, id);
	HRESULT result = set ? eax_set(&property, data, size) : DSERR_INVALIDPARAM;
	if (SUCCEEDED(result)) {
		buffer_of(self)->eax_is_deferred = true;
		if (!(id & EAX_DEFERRED)) {
			commit();
		}
	}
	return result;
}

static HRESULT WINAPI query_support(IKsPropertySet *self, REFGUID set, ULONG id, ULONG *support) {
	if (!set || !support) {
		return DSERR_INVALIDPARAM;
	}
	struct eax_property property = property_of(self, set, id);
	HRESULT result = eax_query(&property);
	*support = SUCCEEDED(result) ? KSPROPERTY_SUPPORT_GET | KSPROPERTY_SUPPORT_SET : 0;
	return result;
}

const IKsPropertySetVtbl property_methods = {
	UNKNOWN_METHODS,
	.Get = get,
	.Set = set,
	.QuerySupport = query_support,
};
