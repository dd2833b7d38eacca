// OpenAL sets and gets each property through functions for several types and counts. Here all of
// them become doubles, and the properties that are only stored are rows of a table.
#ifndef FFSND_OPENAL_PROPERTIES_H
#define FFSND_OPENAL_PROPERTIES_H

#include <AL/al.h>
#include <float.h>
#include <stdbool.h>
#include <stddef.h>

#define VALUES_MAX 6

enum value_type {
	VALUE_BOOLEAN,
	VALUE_INT,
	VALUE_INT64,
	VALUE_FLOAT,
	VALUE_DOUBLE,
};

// The caller's numbers.
struct values {
	void *data;
	enum value_type type;
	unsigned count; // 0 for as many as the property has
};

// These, and all that return an ALenum, give an OpenAL error.
ALenum values_read(struct values values, unsigned count, double *numbers);
ALenum values_write(struct values values, unsigned count, const double *numbers);
ALenum value_write(struct values values, double number);
// The name of an object, which a game passes as a signed integer.
ALuint value_name(double number);

// A member of floats. A table ends with a row of zeros.
struct property {
	ALenum name;
	unsigned offset, count;
	float least, most, initial;
	bool is_whole;
};

enum {
	FLOAT_SIZE = sizeof(float)
};
#define MEMBER(type, member) offsetof(type, member), sizeof(((type *)0)->member) / FLOAT_SIZE
#define FINITE -FLT_MAX, FLT_MAX, 0
#define BOOLEAN(initial) 0, 1, initial, true

void properties_init(const struct property *table, void *object);
ALenum property_set(const struct property *table, void *object, ALenum name, struct values values);
ALenum property_get(const struct property *table, const void *object, ALenum name,
		    struct values values);

#endif
