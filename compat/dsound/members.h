// Getting and setting a run of members of DS3DBUFFER or DS3DLISTENER, which is all that the
// methods of the two 3D interfaces do.
#ifndef FFSND_DSOUND_MEMBERS_H
#define FFSND_DSOUND_MEMBERS_H

#include <stddef.h>
#include <string.h>

#include "compat/dsound/api.h"

struct span {
	size_t offset, size;
};

#define SPAN(type, first, last) \
	((struct span){offsetof(type, first), \
		       offsetof(type, last) + sizeof((type){0}.last) - offsetof(type, first)})

static inline HRESULT span_read(struct span span, const void *whole, void *value) {
	if (!value) {
		return DSERR_INVALIDPARAM;
	}
	memcpy(value, (const char *)whole + span.offset, span.size);
	return DS_OK;
}

static inline void span_write(struct span span, void *whole, const void *value) {
	memcpy((char *)whole + span.offset, value, span.size);
}

static inline bool is_vector(D3DVECTOR vector) {
	return !isnan(vector.x) && !isnan(vector.y) && !isnan(vector.z);
}

// Each defines get_NAME() and set_NAME(), from the including file's Self, MEMBER(), get() and
// set(). NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define ACCESS_GETTER(name, member, type) \
	static HRESULT WINAPI get_##name(Self *self, type *value) { \
		return get(self, MEMBER(member), value); \
	}
#define ACCESS_SCALAR(name, member, type) \
	ACCESS_GETTER(name, member, type) \
	static HRESULT WINAPI set_##name(Self *self, type value, DWORD apply) { \
		return set(self, MEMBER(member), &value, apply); \
	}
#define ACCESS_VECTOR(name, member) \
	ACCESS_GETTER(name, member, D3DVECTOR) \
	static HRESULT WINAPI set_##name(Self *self, float x, float y, float z, DWORD apply) { \
		return set(self, MEMBER(member), &(D3DVECTOR){x, y, z}, apply); \
	}
// NOLINTEND(bugprone-macro-parentheses)

#endif
