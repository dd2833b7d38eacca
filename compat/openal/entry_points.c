// OpenAL's functions that make, delete, set and read objects. They differ only in the kind of
// object and in the type and count of the numbers, so macros write them.
#include "compat/openal/buffer.h"
#include "compat/openal/effects.h"
#include "compat/openal/listener.h"
#include "compat/openal/source.h"
#include "compat/openal/unsupported.h"

static void delete_one(const struct kind *kind, struct context *context, ALuint name) {
	void *object = names_find(kind->names(context), name);
	if (object) {
		if (kind->finish) {
			kind->finish(context, object);
		}
		names_remove(kind->names(context), name);
	}
}

static ALenum generate(const struct kind *kind, struct context *context, ALsizei count,
		       ALuint *made) {
	struct names *names = kind->names(context);
	if (kind->limit && names->count + (ALuint)count > kind->limit(context)) {
		return AL_OUT_OF_MEMORY;
	}
	for (ALsizei i = 0; i < count; i++) {
		if (!(made[i] = names_add(names, kind->size))) {
			while (i--) {
				delete_one(kind, context, made[i]);
			}
			return AL_OUT_OF_MEMORY;
		}
		kind->init(names_find(names, made[i]), made[i]);
	}
	return AL_NO_ERROR;
}

// All of them, or none.
static ALenum delete_many(const struct kind *kind, struct context *context, ALsizei count,
			  const ALuint *names) {
	for (ALsizei i = 0; i < count; i++) {
		const void *object = names_find(kind->names(context), names[i]);
		if (!object && (names[i] || !kind->has_null)) {
			return AL_INVALID_NAME;
		}
		if (object && kind->is_in_use && kind->is_in_use(object)) {
			return AL_INVALID_OPERATION;
		}
	}
	for (ALsizei i = 0; i < count; i++) {
		delete_one(kind, context, names[i]);
	}
	return AL_NO_ERROR;
}

static ALboolean exists(const struct kind *kind, ALuint name) {
	struct context *context = context_enter();
	if (!context) {
		return AL_FALSE;
	}
	bool is_valid = name ? names_find(kind->names(context), name) != NULL : kind->has_null;
	context_leave(context, AL_NO_ERROR);
	return (ALboolean)is_valid;
}

enum access {
	SET,
	GET,
};

// `kind` is NULL for the listener. False if it failed.
static bool access_property(enum access access, const struct kind *kind, ALuint name, ALenum param,
			    struct values values) {
	struct context *context = context_enter();
	if (!context) {
		return false;
	}
	void *object = kind ? names_find(kind->names(context), name) : NULL;
	ALenum error =
		!kind     ? (access == SET ? listener_set : listener_get)(context, param, values)
		: !object ? AL_INVALID_NAME
			  : (access == SET ? kind->set : kind->get)(context, object, param, values);
	context_leave(context, error);
	return !error;
}

static void get_global(ALenum param, struct values values) {
	struct context *context = context_enter();
	if (context) {
		ALenum error = global_get(context, param, values);
		context_leave(context, error ? AL_INVALID_VALUE : AL_NO_ERROR);
	}
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(readability-non-const-parameter)
#define VALUES(type, data, count) ((struct values){(void *)(data), _Generic((type)0, \
	ALboolean: VALUE_BOOLEAN, ALint: VALUE_INT, ALint64SOFT: VALUE_INT64, ALfloat: VALUE_FLOAT, \
	ALdouble: VALUE_DOUBLE), count})

#define WITH_NAMES(action, kind, count, names) \
	struct context *context = context_enter(); \
	if (context) { \
		context_leave(context, count < 0 || (count && !names) \
			? AL_INVALID_VALUE : action(&kind, context, count, names)); \
	}

#define LIFE(Noun, kind) \
	void alGen##Noun##s(ALsizei count, ALuint *names) { \
		WITH_NAMES(generate, kind, count, names) \
	} \
	void alDelete##Noun##s(ALsizei count, const ALuint *names) { \
		WITH_NAMES(delete_many, kind, count, names) \
	} \
	ALboolean alIs##Noun(ALuint name) { \
		return exists(&kind, name); \
	}

// `OF` is NAMED or LISTENER, which say what the parameters begin with and what they address.
#define NAMED_PARAMETERS ALuint name, ALenum param
#define NAMED_TARGET(kind) &kind, name, param
#define LISTENER_PARAMETERS ALenum param
#define LISTENER_TARGET(kind) NULL, 0, param

#define SCALAR_AND_ARRAY(Noun, OF, kind, type, letter, suffix) \
	void al##Noun##letter##suffix(OF##_PARAMETERS, type value) { \
		access_property(SET, OF##_TARGET(kind), VALUES(type, &value, 1)); \
	} \
	void al##Noun##letter##v##suffix(OF##_PARAMETERS, const type *values) { \
		access_property(SET, OF##_TARGET(kind), VALUES(type, values, 0)); \
	} \
	void alGet##Noun##letter##suffix(OF##_PARAMETERS, type *value) { \
		access_property(GET, OF##_TARGET(kind), VALUES(type, value, 1)); \
	} \
	void alGet##Noun##letter##v##suffix(OF##_PARAMETERS, type *values) { \
		access_property(GET, OF##_TARGET(kind), VALUES(type, values, 0)); \
	}

#define ALL_FORMS(Noun, OF, kind, type, letter, suffix) \
	SCALAR_AND_ARRAY(Noun, OF, kind, type, letter, suffix) \
	void al##Noun##3##letter##suffix(OF##_PARAMETERS, type x, type y, type z) { \
		type xyz[] = {x, y, z}; \
		access_property(SET, OF##_TARGET(kind), VALUES(type, xyz, 3)); \
	} \
	void alGet##Noun##3##letter##suffix(OF##_PARAMETERS, type *x, type *y, type *z) { \
		type xyz[3] = {0}; \
		bool has_room = x && y && z; \
		if (access_property(GET, OF##_TARGET(kind), VALUES(type, has_room ? xyz : NULL, 3)) && \
		    has_room) { \
			*x = xyz[0], *y = xyz[1], *z = xyz[2]; \
		} \
	}

#define GLOBAL(Type, type, suffix) \
	void alGet##Type##v##suffix(ALenum param, type *values) { \
		get_global(param, VALUES(type, values, 0)); \
	} \
	type alGet##Type##suffix(ALenum param) { \
		type value = 0; \
		get_global(param, VALUES(type, &value, 1)); \
		return value; \
	}

LIFE(Source, source_kind)
ALL_FORMS(Source, NAMED, source_kind, ALfloat, f, )
ALL_FORMS(Source, NAMED, source_kind, ALint, i, )
ALL_FORMS(Source, NAMED, source_kind, ALdouble, d, SOFT)
ALL_FORMS(Source, NAMED, source_kind, ALint64SOFT, i64, SOFT)

LIFE(Buffer, buffer_kind)
ALL_FORMS(Buffer, NAMED, buffer_kind, ALfloat, f, )
ALL_FORMS(Buffer, NAMED, buffer_kind, ALint, i, )

ALL_FORMS(Listener, LISTENER, , ALfloat, f, )
ALL_FORMS(Listener, LISTENER, , ALint, i, )

LIFE(Filter, filter_kind)
SCALAR_AND_ARRAY(Filter, NAMED, filter_kind, ALfloat, f, )
SCALAR_AND_ARRAY(Filter, NAMED, filter_kind, ALint, i, )

LIFE(Effect, effect_kind)
SCALAR_AND_ARRAY(Effect, NAMED, effect_kind, ALfloat, f, )
SCALAR_AND_ARRAY(Effect, NAMED, effect_kind, ALint, i, )

LIFE(AuxiliaryEffectSlot, slot_kind)
SCALAR_AND_ARRAY(AuxiliaryEffectSlot, NAMED, slot_kind, ALfloat, f, )
SCALAR_AND_ARRAY(AuxiliaryEffectSlot, NAMED, slot_kind, ALint, i, )

GLOBAL(Boolean, ALboolean, )
GLOBAL(Integer, ALint, )
GLOBAL(Float, ALfloat, )
GLOBAL(Double, ALdouble, )
GLOBAL(Integer64, ALint64SOFT, SOFT)
// NOLINTEND(readability-non-const-parameter)
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
// clang-format on
