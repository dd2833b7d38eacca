// A MessagePack map that can be edited: the last value of each parameter. All zeros is empty.
#ifndef FFSND_FIELDS_H
#define FFSND_FIELDS_H

#include "client-lib/base/pack.h"

#define FIELD_NUMBERS_MAX 3

struct fields {
	struct buffer bytes;
};

// `key` is the name's own bytes. A value of the same size as before is replaced where it lies.
void fields_set(struct fields *fields, struct ffsnd_value key, struct ffsnd_value value);
void fields_set_int(struct fields *fields, const char *key, int64_t number);
// More than one number makes a list.
void fields_set_numbers(struct fields *fields, const char *key, const double *numbers,
			unsigned count);
// Takes all of a map but its nils.
void fields_merge(struct fields *fields, struct ffsnd_value map);
struct ffsnd_value fields_get(const struct fields *fields, const char *key);
int64_t fields_int(const struct fields *fields, const char *key);
void fields_remove(struct fields *fields, const char *key);
void fields_clear(struct fields *fields);
// Appends them as one map.
void fields_pack(const struct fields *fields, struct buffer *buffer);

#endif
