#include "compat/dsound/eax.h"

#include <string.h>

#include "common/eax_environments.h"
#include "common/util.h"
#include "protocol/choices.h"

#define SPEED_OF_SOUND 343.3F // metres a second
#define DECAY_LEVEL (-6000)   // what a tail loses in its decay time
#define MIX_BY_DISTANCE (-1)

// Which figures follow the environment's size, and whether the air limits the treble's decay.
enum {
	SCALES_DECAY = 1 << 0,
	SCALES_REFLECTIONS = 1 << 1,
	SCALES_REFLECTIONS_DELAY = 1 << 2,
	SCALES_TAIL = 1 << 3,
	SCALES_TAIL_DELAY = 1 << 4,
	LIMITS_HF_DECAY = 1 << 5,
	LISTENER_FLAGS = (1 << 6) - 1,
};

// Which of a buffer's levels follow its distance and cone.
enum {
	DIRECT_HF_AUTO = 1 << 0,
	ROOM_AUTO = 1 << 1,
	BUFFER_FLAGS = (1 << 3) - 1,
};

// Every member of EAX's structs is a LONG, a DWORD or a float.
union value {
	LONG integer;
	float real;
};

struct range {
	bool is_real;
	float low, high;
};

// clang-format off
#define LEVEL(high) {false, DSBVOLUME_MIN, high}
#define WHOLE(high) {false, 0, high}
#define REAL(low, high) {true, low, high}
#define ENVIRONMENT WHOLE(EAX_ENVIRONMENT_COUNT - 1)

// In the order of the structs' members.
static const struct range listener1_ranges[] = {ENVIRONMENT, REAL(0, 1), REAL(0.1F, 20), REAL(0, 2)};
static const struct range buffer1_ranges[] = {REAL(MIX_BY_DISTANCE, 1)};
static const struct range listener2_ranges[] = {
	LEVEL(0), LEVEL(0), REAL(0, 10), REAL(0.1F, 20), REAL(0.1F, 2), LEVEL(1000), REAL(0, 0.3F),
	LEVEL(2000), REAL(0, 0.1F), ENVIRONMENT, REAL(1, 100), REAL(0, 1), REAL(-100, 0),
	WHOLE(LISTENER_FLAGS),
};
static const struct range buffer2_ranges[] = {
	LEVEL(1000), LEVEL(0), LEVEL(1000), LEVEL(0), REAL(0, 10), LEVEL(0), REAL(0, 1), LEVEL(0),
	REAL(0, 1), REAL(0, 10), LEVEL(0), REAL(0, 10), WHOLE(BUFFER_FLAGS),
};

#define EAX1_GUID(first) {first, 0xc341, 0x11d1, {0xb7, 0x3a, 0x44, 0x45, 0x53, 0x54, 0, 0}}
#define EAX2_GUID(first) {first, 0xb224, 0x11d2, {0x99, 0xe5, 0, 0, 0xe8, 0xd8, 0xc7, 0x22}}
// clang-format on

enum set_index {
	LISTENER1,
	BUFFER1,
	LISTENER2,
	BUFFER2,
};

// The id after `all` is the struct's first member. An id before it has no value, and only commits.
static const struct set {
	GUID guid;
	ULONG all, count;
	const struct range *ranges;
} sets[] = {
	[LISTENER1] = {EAX1_GUID(0x4a4e6fc1), 0, COUNT_OF(listener1_ranges), listener1_ranges},
	[BUFFER1] = {EAX1_GUID(0x4a4e6fc0), 0, COUNT_OF(buffer1_ranges), buffer1_ranges},
	[LISTENER2] = {EAX2_GUID(0x0306a6a8), 1, COUNT_OF(listener2_ranges), listener2_ranges},
	[BUFFER2] = {EAX2_GUID(0x0306a6a7), 1, COUNT_OF(buffer2_ranges), buffer2_ranges},
};

// The members that a property stands for.
struct members {
	enum set_index set;
	void *start;
	const struct range *ranges;
	ULONG count, size;
};

static HRESULT find_members(const struct eax_property *property, struct members *members) {
	size_t index = 0;
	while (index < COUNT_OF(sets) && !IsEqualGUID(property->set, &sets[index].guid)) {
		index++;
	}
	struct eax_buffer *buffer = property->buffer;
	void *structs[COUNT_OF(sets) + 1] = {
		[LISTENER1] = &property->listener->version1,
		[BUFFER1] = buffer ? &buffer->mix : NULL,
		[LISTENER2] = &property->listener->version2,
		[BUFFER2] = buffer ? &buffer->version2 : NULL,
	};
	ULONG id = property->id & ~EAX_DEFERRED;
	if (!structs[index] || id > sets[index].all + sets[index].count) {
		return E_PROP_ID_UNSUPPORTED;
	}
	const struct set *set = &sets[index];
	ULONG first = id > set->all ? id - set->all - 1 : 0;
	ULONG count = id == set->all ? set->count : id > set->all;
	*members = (struct members){index, (union value *)structs[index] + first,
				    set->ranges + first, count, count * sizeof(union value)};
	return DS_OK;
}

static LONG level_of_gain(float gain) {
	return gain > 0 ? lrintf(fmaxf(2000 * log10f(gain), DSBVOLUME_MIN)) : DSBVOLUME_MIN;
}

// The ratio at which the treble decays by the air's absorption alone.
static float hf_ratio_limit(const struct eax2_listener *listener) {
	float loss = listener->air_absorption * SPEED_OF_SOUND * listener->decay;
	return loss < 0 ? DECAY_LEVEL / loss : INFINITY;
}

static void load_environment(struct eax_listener *listener, DWORD index) {
	const struct eax_environment *preset = &eax_environments[index];
	struct eax2_listener *loaded = &listener->version2;
	*loaded = (struct eax2_listener){
		.room = EAX_ROOM_MB,
		.room_hf = (LONG)preset->high_mb,
		.decay = preset->decay_ms / 1000,
		.decay_hf_ratio = preset->high_decay_ratio,
		.reflections = (LONG)preset->reflections_mb,
		.reflections_delay = preset->reflections_delay_ms / 1000,
		.tail = (LONG)preset->tail_mb,
		.tail_delay = preset->tail_delay_ms / 1000,
		.environment = index,
		.size = preset->size_metres,
		.diffusion = preset->diffusion,
		.air_absorption = -5,
		.flags = LISTENER_FLAGS,
	};
	if (loaded->decay_hf_ratio > hf_ratio_limit(loaded)) {
		loaded->flags &= ~LIMITS_HF_DECAY;
	}
	listener->version1 = (struct eax1_listener){index, gain_of_level(EAX_ROOM_MB),
						    loaded->decay, loaded->decay_hf_ratio};
}

static void scale_environment(struct eax2_listener *listener, float scale) {
	DWORD flags = listener->flags;
	if (flags & SCALES_DECAY) {
		listener->decay = clamp(listener->decay * scale, 0.1F, 20);
	}
	if ((flags & SCALES_REFLECTIONS) && (flags & SCALES_REFLECTIONS_DELAY)) {
		listener->reflections = lrintf(
			clamp(listener->reflections - 2000 * log10f(scale), DSBVOLUME_MIN, 1000));
	}
	if (flags & SCALES_REFLECTIONS_DELAY) {
		listener->reflections_delay = fminf(listener->reflections_delay * scale, 0.3F);
	}
	if (flags & SCALES_TAIL) {
		// A tail's energy goes with its decay time over the room's volume.
		float loss = (flags & SCALES_DECAY ? 2000 : 3000) * log10f(scale);
		listener->tail = lrintf(clamp(listener->tail - loss, DSBVOLUME_MIN, 2000));
	}
	if (flags & SCALES_TAIL_DELAY) {
		listener->tail_delay = fminf(listener->tail_delay * scale, 0.1F);
	}
}

static void follow_listener1(struct eax_listener *listener) {
	struct eax1_listener given = listener->version1;
	load_environment(listener, given.environment);
	listener->version1 = given;
	listener->version2.room = level_of_gain(given.volume);
	listener->version2.decay = given.decay;
	listener->version2.decay_hf_ratio = fmaxf(given.damping, 0.1F);
}

// A fixed mix keeps its ratio to the direct sound at any distance.
static void follow_buffer1(struct eax_buffer *buffer) {
	bool is_fixed = buffer->mix >= 0;
	buffer->version2.room = is_fixed ? level_of_gain(buffer->mix) : 0;
	buffer->version2.room_rolloff = is_fixed;
	buffer->version2.flags = is_fixed ? BUFFER_FLAGS & ~ROOM_AUTO : BUFFER_FLAGS;
}

void eax_listener_init(struct eax_listener *listener) {
	listener->is_used = false;
	load_environment(listener, 0);
}

void eax_buffer_init(struct eax_buffer *buffer) {
	*buffer = (struct eax_buffer){MIX_BY_DISTANCE,
				      {.occlusion_lf_ratio = 0.25F,
				       .occlusion_room_ratio = 0.5F,
				       .air_absorption = 1,
				       .flags = BUFFER_FLAGS}};
}

bool eax_listeners_are_equal(const struct eax_listener *a, const struct eax_listener *b) {
	// No member is NaN, and -0 may differ.
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
	return a->is_used == b->is_used && !memcmp(&a->version2, &b->version2, sizeof(a->version2));
}

HRESULT eax_query(const struct eax_property *property) {
	return find_members(property, &(struct members){0});
}

static HRESULT find_and_fit(const struct eax_property *property, struct members *members,
			    const void *data, ULONG size) {
	HRESULT result = find_members(property, members);
	if (result == DS_OK && members->size && (!data || size < members->size)) {
		return DSERR_INVALIDPARAM;
	}
	return result;
}

HRESULT eax_get(const struct eax_property *property, void *data, ULONG size, ULONG *written) {
	struct members members;
	HRESULT result = find_and_fit(property, &members, data, size);
	*written = result == DS_OK ? members.size : 0;
	if (*written) {
		memcpy(data, members.start, members.size);
	}
	return result;
}

static bool are_in_range(const struct members *members, const union value *values) {
	for (ULONG i = 0; i < members->count; i++) {
		const struct range *range = &members->ranges[i];
		float value = range->is_real ? values[i].real : (float)values[i].integer;
		if (!(value >= range->low && value <= range->high)) {
			return false;
		}
	}
	return true;
}

HRESULT eax_set(const struct eax_property *property, const void *data, ULONG size) {
	struct members members;
	HRESULT result = find_and_fit(property, &members, data, size);
	if (result != DS_OK || !members.count) {
		return result;
	}
	if (!are_in_range(&members, data)) {
		return DSERR_INVALIDPARAM;
	}
	struct eax_listener *listener = property->listener;
	float old_size = listener->version2.size;
	memcpy(members.start, data, members.size);
	listener->is_used |= members.set == LISTENER1 || members.set == LISTENER2;
	const void *only = members.count == 1 ? members.start : NULL;
	if (only == &listener->version1.environment || only == &listener->version2.environment) {
		load_environment(listener, *(const DWORD *)only);
	} else if (only == &listener->version2.size) {
		scale_environment(&listener->version2, listener->version2.size / old_size);
	} else if (members.set == LISTENER1) {
		follow_listener1(listener);
	} else if (members.set == BUFFER1) {
		follow_buffer1(property->buffer);
	}
	return DS_OK;
}

static struct ffsnd_optional_float decibels(LONG level) {
	return ffsnd_float((float)level / 100);
}

static struct ffsnd_optional_float milliseconds(float seconds, float low, float high) {
	return ffsnd_float(clamp(seconds * 1000, low, high));
}

// The protocol lists the environments in EAX's order.
static const char *preset_of(DWORD environment) {
	const char *const *first = preset_choices;
	while (strcmp(*first, "eax.generic") != 0) {
		first++;
	}
	return first[environment];
}

const char *eax_describe_reverb(const struct eax_listener *listener,
				struct ffsnd_reverb_options *options) {
	*options = (struct ffsnd_reverb_options){sizeof(*options)};
	if (!listener->is_used) {
		return "off";
	}
	const struct eax2_listener *given = &listener->version2;
	float limit = given->flags & LIMITS_HF_DECAY ? hf_ratio_limit(given) : INFINITY;
	options->decay_ms = milliseconds(given->decay, 100, 20000);
	options->decay_hf_ratio = ffsnd_float(clamp(limit, 0.1F, given->decay_hf_ratio));
	options->room_db = decibels(given->room);
	options->room_hf_db = decibels(given->room_hf);
	options->reflections_db = decibels(given->reflections);
	options->reflections_delay_ms = milliseconds(given->reflections_delay, 0, 300);
	options->tail_db = decibels(given->tail);
	options->tail_delay_ms = milliseconds(given->tail_delay, 0, 100);
	options->diffusion = ffsnd_float(given->diffusion);
	options->room_size = ffsnd_float(given->size);
	return preset_of(given->environment);
}

static struct ffsnd_optional_float loss(float level) {
	return ffsnd_float(clamp(level / -100, 0, 100));
}

// Obstruction and occlusion are levels at 5 kHz, of which a share also holds for the bass. The
// daemon has a gain for that share, and a low-pass for the rest.
void eax_describe_voice(const struct eax_listener *listener, const struct eax_buffer *buffer,
			struct ffsnd_voice_options *options) {
	const struct eax2_listener *room = &listener->version2;
	const struct eax2_buffer *given = &buffer->version2;
	float obstructed = (float)given->obstruction * given->obstruction_lf_ratio;
	float occluded = (float)given->occlusion * given->occlusion_lf_ratio;
	float send = given->room + occluded + (float)given->occlusion * given->occlusion_room_ratio;
	options->direct = ffsnd_float(gain_of_level(given->direct + obstructed + occluded));
	options->reverb = ffsnd_float(listener->is_used ? gain_of_level(send) : 0);
	options->occlusion = loss(given->occlusion - occluded);
	options->obstruction = loss(given->direct_hf + given->obstruction - obstructed);
	options->exclusion = loss((float)given->room_hf);

	bool hf_is_auto = given->flags & DIRECT_HF_AUTO;
	bool has_air = hf_is_auto && listener->is_used;
	options->cone_loss = loss(hf_is_auto ? (float)given->outside_hf : 0);
	options->air_absorption = loss(has_air ? room->air_absorption * given->air_absorption : 0);
	options->reverb_rolloff = ffsnd_float(room->room_rolloff + given->room_rolloff);
	// The tail has been decaying for as long as the sound took to arrive.
	options->reverb_absorption =
		loss(given->flags & ROOM_AUTO ? DECAY_LEVEL / (room->decay * SPEED_OF_SOUND) : 0);
}
