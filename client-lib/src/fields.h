// The latest value of each parameter of something: maps merged into one. All zeros is empty.
#ifndef FFSND_FIELDS_H
#define FFSND_FIELDS_H

#include "client-lib/src/pack.h"

struct fields {
	struct buffer bytes;
};

// `key` is the name's own bytes. A value of the same size as before is replaced where it lies.
void fields_set(struct fields *fields, struct ffsnd_value key, struct ffsnd_value value);
// Takes all of a map but its nils and the keys in `except`, which ends with NULL.
void fields_merge(struct fields *fields, struct ffsnd_value map, const char *const *except);
struct ffsnd_value fields_get(const struct fields *fields, const char *key);
void fields_remove(struct fields *fields, const char *key);
int64_t fields_int(const struct fields *fields, const char *key);
void fields_clear(struct fields *fields);
// Adds all but the field called `except` to a map.
void fields_pack(const struct fields *fields, struct container *map, const char *except);

#endif
