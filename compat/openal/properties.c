#include "compat/openal/properties.h"

#include <stdint.h>

#define INT64_BELOW_MAX 0x1.fffffffffffffp62

static ALenum check(struct values values, unsigned count) {
	if (!values.data) {
		return AL_INVALID_VALUE;
	}
	return values.count && values.count != count ? AL_INVALID_ENUM : AL_NO_ERROR;
}

ALenum values_read(struct values values, unsigned count, double *numbers) {
	ALenum error = check(values, count);
	for (unsigned i = 0; i < count; i++) {
		numbers[i] = error                        ? 0
			     : values.type == VALUE_FLOAT ? ((const float *)values.data)[i]
			     : values.type == VALUE_INT   ? (double)((const int *)values.data)[i]
			     : values.type == VALUE_INT64
				     ? (double)((const int64_t *)values.data)[i]
				     : ((const double *)values.data)[i];
	}
	return error;
}

static double limit(double number, double least, double most) {
	return number > most ? most : number > least ? number : least;
}

ALenum values_write(struct values values, unsigned count, const double *numbers) {
	ALenum error = check(values, count);
	for (unsigned i = 0; !error && i < count; i++) {
		switch (values.type) {
		case VALUE_BOOLEAN:
			((ALboolean *)values.data)[i] = (ALboolean)(numbers[i] != 0);
			break;
		case VALUE_INT:
			((int *)values.data)[i] = (int)limit(numbers[i], INT32_MIN, INT32_MAX);
			break;
		case VALUE_INT64:
			((int64_t *)values.data)[i] =
				(int64_t)limit(numbers[i], -INT64_BELOW_MAX, INT64_BELOW_MAX);
			break;
		case VALUE_FLOAT:
			((float *)values.data)[i] = (float)numbers[i];
			break;
		case VALUE_DOUBLE:
			((double *)values.data)[i] = numbers[i];
			break;
		}
	}
	return error;
}

ALenum value_write(struct values values, double number) {
	return values_write(values, 1, &number);
}

ALuint value_name(double number) {
	return number >= 0 && number <= INT32_MAX ? (ALuint)number : UINT32_MAX;
}

static const struct property *find(const struct property *table, ALenum name) {
	while (table->count && table->name != name) {
		table++;
	}
	return table->count ? table : NULL;
}

void properties_init(const struct property *table, void *object) {
	for (; table->count; table++) {
		for (unsigned i = 0; i < table->count; i++) {
			((float *)object)[table->offset / sizeof(float) + i] = table->initial;
		}
	}
}

ALenum property_set(const struct property *table, void *object, ALenum name, struct values values) {
	const struct property *row = find(table, name);
	if (!row) {
		return AL_INVALID_ENUM;
	}
	double numbers[VALUES_MAX];
	ALenum error = values_read(values, row->count, numbers);
	for (unsigned i = 0; !error && i < row->count; i++) {
		error = numbers[i] >= row->least && numbers[i] <= row->most ? 0 : AL_INVALID_VALUE;
	}
	for (unsigned i = 0; !error && i < row->count; i++) {
		((float *)object)[row->offset / sizeof(float) + i] =
			(float)(row->is_whole ? (int)numbers[i] : numbers[i]);
	}
	return error;
}

ALenum property_get(const struct property *table, const void *object, ALenum name,
		    struct values values) {
	const struct property *row = find(table, name);
	if (!row) {
		return AL_INVALID_ENUM;
	}
	double numbers[VALUES_MAX];
	for (unsigned i = 0; i < row->count; i++) {
		numbers[i] = ((const float *)object)[row->offset / sizeof(float) + i];
	}
	return values_write(values, row->count, numbers);
}
