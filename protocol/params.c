#include "protocol/params.h"

#include <sys/param.h>

#include "protocol/args.h"
#include "protocol/pack.h"
#include "protocol/table.h"

// The square of a distance must still fit in a float.
#define NUMBER_MAX 1e15F

// clang-format off
#define VALUES_DEFAULT(...) __VA_ARGS__
#define VALUES_MAIN_DEFAULT(...) __VA_ARGS__
#define VALUES_DIRECTION(...) __VA_ARGS__
#define VALUES_NO_DEFAULT 0
#define INITIAL_BOOLEAN(value) value
#define INITIAL_CHOICE(value) value
#define INITIAL_INTEGER(value) value
#define INITIAL_NUMBER(value) value
#define INITIAL_VECTOR(...) {__VA_ARGS__}
#define INITIAL_SPEAKER_MAP(...) {__VA_ARGS__}
#define AS_DEFAULT(name, bit, type, treatment, initial, ...) .name = INITIAL_##type(VALUES_##initial),

const struct voice_params voice_defaults = {VOICE_ROWS(AS_DEFAULT) .stems = {1, 1, 1, 1, 1, 1, 1, 1}};
const struct listener_params listener_defaults = {LISTENER_PARAMS(AS_DEFAULT)};
const struct bus_params bus_defaults = {BUS_PARAMS(AS_DEFAULT)};
const struct duck_params duck_defaults = {DUCK_PARAMS(AS_DEFAULT)};
const struct reverb_params reverb_defaults = {REVERB_PARAMS(AS_DEFAULT)};

// OWNER is the struct that is being described.
#define PLACE(name) offsetof(OWNER, name), sizeof(((OWNER *)0)->name)
#define AS_INTERNAL(name, ...) {PLACE(name)},
#define AS_PUBLIC(name, bit, type, treatment, initial, ...) \
	{PLACE(name), &(const struct param)PARAM(name, type, __VA_ARGS__, initial)},
#define AS_KEY(name, bit, ...) [KEY_##name] = bit##_INDEX + 1,
#define DESCRIBE(type, ROWS, ...) \
	static const struct param_member type##_members[] = {ROWS(AS_PUBLIC) __VA_ARGS__}; \
	const struct params_type type = {type##_members, COUNT_OF(type##_members), {ROWS(AS_KEY)}}

#define OWNER struct voice_params
DESCRIBE(voice_params_type, VOICE_PARAMS, VOICE_INTERNAL_PARAMS(AS_INTERNAL)
	 {PLACE(stems[0])}, {PLACE(stems[1])}, {PLACE(stems[2])}, {PLACE(stems[3])},
	 {PLACE(stems[4])}, {PLACE(stems[5])}, {PLACE(stems[6])}, {PLACE(stems[7])});
#undef OWNER
#define OWNER struct listener_params
DESCRIBE(listener_params_type, LISTENER_PARAMS, );
#undef OWNER
#define OWNER struct bus_params
DESCRIBE(bus_params_type, BUS_PARAMS, );
#undef OWNER
#define OWNER struct duck_params
DESCRIBE(duck_params_type, DUCK_PARAMS, );
#undef OWNER
#define OWNER struct reverb_params
DESCRIBE(reverb_params_type, REVERB_PARAMS, );
// clang-format on

static enum placement placement_of(uint64_t bit) {
	if (bit == VOICE_POSITION) {
		return PLACED_BY_POSITION;
	}
	return bit == VOICE_PAN ? PLACED_BY_PAN : PLACED_BY_SPEAKERS;
}

static void read_member(void *place, enum param_type type, const union arg *arg) {
	float *numbers = place;
	if (type == PARAM_VECTOR) {
		// One at a time, as they were just stored: a wider load would wait for the cache.
		for (size_t axis = 0; axis < COUNT_OF(arg->vector); axis++) {
			numbers[axis] = arg->vector[axis];
		}
	} else if (type == PARAM_NUMBER) {
		*numbers = MIN((float)arg->number, NUMBER_MAX);
	} else if (type == PARAM_SPEAKER_MAP) {
		memcpy(numbers, arg->speakers.values, sizeof(arg->speakers.values));
	} else if (type == PARAM_INTEGER) {
		*(unsigned *)place = (unsigned)arg->number;
	} else {
		*(uint8_t *)place = (uint8_t)arg->number;
	}
}

void params_read_as(const struct params_type *type, void *params, const struct args *args) {
	uint64_t named = 0;
	for (unsigned i = 0; i < args->count; i++) {
		unsigned index = type->index_of_key[args->keys[i]];
		if (index-- == 0) {
			continue;
		}
		const struct param_member *member = &type->members[index];
		uint64_t bit = UINT64_C(1) << index;
		read_member((char *)params + member->offset, member->param->type,
			    &args->values[args->keys[i]]);
		named |= bit;
		if (type == &voice_params_type && bit & VOICE_PLACINGS) {
			((struct voice_params *)params)->placement = placement_of(bit);
			named |= VOICE_PLACEMENT;
		}
	}
	*(uint64_t *)params = named;
}

void params_merge_as(const struct params_type *type, void *params, const void *changes) {
	uint64_t named = *(const uint64_t *)changes;
	*(uint64_t *)params |= named;
	for (; named; named &= named - 1) {
		const struct param_member *member = &type->members[__builtin_ctzll(named)];
		memcpy((char *)params + member->offset, (const char *)changes + member->offset,
		       member->size);
	}
}

static void pack_member(struct pack *pack, const struct param *param, const void *place) {
	const float *numbers = place;
	if (param->type == PARAM_NUMBER) {
		pack_float(pack, param->name, *numbers);
	} else if (param->type == PARAM_VECTOR) {
		pack_vector(pack, param->name, numbers);
	} else if (param->type == PARAM_BOOLEAN) {
		pack_boolean(pack, param->name, *(const bool *)place);
	} else if (param->type == PARAM_INTEGER) {
		pack_unsigned(pack, param->name, *(const unsigned *)place);
	} else if (param->type == PARAM_CHOICE) {
		pack_text(pack, param->name, param->choices[*(const uint8_t *)place]);
	} else {
		pack_map(pack, param->name);
		for (unsigned speaker = 0; speaker < SPEAKER_CHOICES; speaker++) {
			if (numbers[speaker] != 0) {
				pack_float(pack, speaker_choices[speaker], numbers[speaker]);
			}
		}
		pack_end(pack);
	}
}

void params_pack_as(const struct params_type *type, struct pack *pack, const void *params,
		    uint64_t wanted) {
	for (unsigned index = 0; index < type->count; index++) {
		const struct param_member *member = &type->members[index];
		uint64_t bit = UINT64_C(1) << index;
		bool is_displaced =
			type == &voice_params_type && bit & VOICE_PLACINGS &&
			placement_of(bit) != ((const struct voice_params *)params)->placement;
		if (wanted & bit && member->param && !is_displaced) {
			pack_member(pack, member->param, (const char *)params + member->offset);
		}
	}
}
