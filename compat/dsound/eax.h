// The property sets of EAX 1 and 2, and what they mean to the daemon. EAX 1's properties are kept
// for reading back, and act through those of EAX 2.
#ifndef FFSND_DSOUND_EAX_H
#define FFSND_DSOUND_EAX_H

#include "client-lib/ffsnd.h"
#include "compat/dsound/api.h"

// These structs are EAX's own. Levels are in millibels, and times in seconds.

struct eax1_listener {
	DWORD environment;
	float volume, decay, damping;
};

struct eax2_listener {
	LONG room, room_hf;
	float room_rolloff, decay, decay_hf_ratio;
	LONG reflections;
	float reflections_delay;
	LONG tail;
	float tail_delay;
	DWORD environment;
	float size, diffusion, air_absorption;
	DWORD flags;
};

struct eax2_buffer {
	LONG direct, direct_hf, room, room_hf;
	float room_rolloff;
	LONG obstruction;
	float obstruction_lf_ratio;
	LONG occlusion;
	float occlusion_lf_ratio, occlusion_room_ratio;
	LONG outside_hf;
	float air_absorption;
	DWORD flags;
};

struct eax_listener {
	bool is_used; // until the game sets a property, there is no reverb and no air
	struct eax1_listener version1;
	struct eax2_listener version2;
};

struct eax_buffer {
	float mix; // all of EAX 1
	struct eax2_buffer version2;
};

// One property of one object. `buffer` is NULL for an object that has no buffer properties.
struct eax_property {
	struct eax_listener *listener;
	struct eax_buffer *buffer;
	const GUID *set;
	ULONG id;
};

#ifndef E_PROP_ID_UNSUPPORTED
#define E_PROP_ID_UNSUPPORTED ((HRESULT)0x80070490)
#endif
#define EAX_DEFERRED 0x80000000 // a flag of a property's id

void eax_listener_init(struct eax_listener *listener);
void eax_buffer_init(struct eax_buffer *buffer);
bool eax_listeners_are_equal(const struct eax_listener *a, const struct eax_listener *b);

// Each gives E_PROP_ID_UNSUPPORTED for what is not EAX's. A failure changes nothing.
HRESULT eax_query(const struct eax_property *property);
HRESULT eax_get(const struct eax_property *property, void *data, ULONG size, ULONG *written);
HRESULT eax_set(const struct eax_property *property, const void *data, ULONG size);

// Returns the preset, and fills in what replaces its figures.
const char *eax_describe_reverb(const struct eax_listener *listener,
				struct ffsnd_reverb_options *options);
void eax_describe_voice(const struct eax_listener *listener, const struct eax_buffer *buffer,
			struct ffsnd_voice_options *options);

#endif
