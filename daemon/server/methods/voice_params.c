// Voice parameters, between their names in the protocol and their places in the mixer's struct.
#include <sys/param.h>

#include "server/methods/voice.h"

// Its square still fits in a float.
#define DISTANCE_MAX 1e15F

enum form {
	FORM_NONE,
	FORM_NUMBER,
	FORM_BOOLEAN,
	FORM_VECTOR,
	FORM_INDEX,
	FORM_SPEAKERS,
};

#define FIELD(key, form, bit) \
	[KEY_##key] = {#key, FORM_##form, VOICE_##bit, offsetof(struct voice_params, key)}

static const struct {
	const char *name;
	enum form form;
	uint32_t bit;
	size_t offset;
} fields[KEY_COUNT] = {
	FIELD(gain, NUMBER, GAIN),
	FIELD(pitch, NUMBER, PITCH),
	FIELD(paused, BOOLEAN, PAUSED),
	FIELD(loop, BOOLEAN, LOOP),
	FIELD(pan, NUMBER, PAN),
	FIELD(pan_law, INDEX, PAN_LAW),
	FIELD(speakers, SPEAKERS, SPEAKERS),
	FIELD(position, VECTOR, POSITION),
	FIELD(velocity, VECTOR, VELOCITY),
	FIELD(relative, BOOLEAN, RELATIVE),
	FIELD(min_distance, NUMBER, MIN_DISTANCE),
	FIELD(max_distance, NUMBER, MAX_DISTANCE),
	FIELD(mute_at_max, BOOLEAN, MUTE_AT_MAX),
	FIELD(direction, VECTOR, DIRECTION),
	FIELD(cone_inner, NUMBER, CONE_INNER),
	FIELD(cone_outer, NUMBER, CONE_OUTER),
	FIELD(cone_gain, NUMBER, CONE_GAIN),
	FIELD(occlusion, NUMBER, OCCLUSION),
	FIELD(obstruction, NUMBER, OBSTRUCTION),
	FIELD(reverb, NUMBER, REVERB),
	FIELD(reverb_unit, INDEX, REVERB_UNIT),
};

static const enum key placing_keys[] = {
	[PLACED_BY_PAN] = KEY_pan,
	[PLACED_BY_SPEAKERS] = KEY_speakers,
	[PLACED_BY_POSITION] = KEY_position,
};

static void read_field(void *place, enum form form, const union arg *arg) {
	switch (form) {
	case FORM_NUMBER:
		*(float *)place = MIN((float)arg->number, DISTANCE_MAX);
		break;
	case FORM_BOOLEAN:
		*(bool *)place = arg->number != 0;
		break;
	case FORM_VECTOR:
		// As they were just stored: a wider load would have to wait for the cache.
		for (size_t axis = 0; axis < COUNT_OF(arg->vector); axis++) {
			((float *)place)[axis] = arg->vector[axis];
		}
		break;
	case FORM_INDEX:
		*(uint8_t *)place = (uint8_t)arg->number;
		break;
	case FORM_SPEAKERS:
		for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
			bool named = arg->speakers.named & SPEAKER_BIT(speaker);
			((float *)place)[speaker] = named ? arg->speakers.values[speaker] : 0;
		}
		break;
	case FORM_NONE:
		break;
	}
}

void voice_params_read(struct voice_params *params, const struct args *args) {
	params->named = 0;
	for (unsigned i = 0; i < args->count; i++) {
		enum key key = args->keys[i];
		params->named |= fields[key].bit;
		read_field((char *)params + fields[key].offset, fields[key].form,
			   &args->values[key]);
		for (size_t placement = 0; placement < COUNT_OF(placing_keys); placement++) {
			if (key == placing_keys[placement]) {
				params->named |= VOICE_PLACEMENT;
				params->placement = (uint8_t)placement;
			}
		}
	}
}

static void pack_field(struct pack *pack, enum key key, const void *place) {
	const char *name = fields[key].name;
	switch (fields[key].form) {
	case FORM_NUMBER:
		pack_float(pack, name, *(const float *)place);
		break;
	case FORM_BOOLEAN:
		pack_boolean(pack, name, *(const bool *)place);
		break;
	case FORM_VECTOR:
		pack_vector(pack, name, place);
		break;
	case FORM_INDEX:
		if (key == KEY_pan_law) {
			pack_text(pack, name,
				  *(const uint8_t *)place == PAN_POWER ? "power" : "balance");
		} else {
			pack_unsigned(pack, name, *(const uint8_t *)place);
		}
		break;
	case FORM_SPEAKERS:
		pack_map(pack, name);
		for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
			if (((const float *)place)[speaker] != 0) {
				pack_float(pack, speaker_name(speaker),
					   ((const float *)place)[speaker]);
			}
		}
		pack_end(pack);
		break;
	case FORM_NONE:
		break;
	}
}

void voice_params_pack(struct pack *pack, const struct voice_params *params) {
	for (enum key key = 0; key < KEY_COUNT; key++) {
		if (!(fields[key].bit & VOICE_PLACINGS) || key == placing_keys[params->placement]) {
			pack_field(pack, key, (const char *)params + fields[key].offset);
		}
	}
}
