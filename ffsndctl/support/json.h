// ffsndctl holds every parameter and result as a Jansson value. This converts, reads and prints.
#ifndef FFSNDCTL_JSON_H
#define FFSNDCTL_JSON_H

#include <jansson.h>

#include "protocol/pack.h"

// Binary data becomes a list of its bytes, and what JSON cannot hold becomes null.
json_t *json_from_msgpack(const void *bytes, size_t size);
// A string that is not UTF-8, such as a file's bytes, is packed as binary data.
bool json_to_msgpack(struct pack *pack, json_t *value, struct fault *fault);
// A string in which each byte that is not UTF-8 has become '?'.
json_t *json_mended_string(const char *text, size_t size);

// One line of ASCII on standard output.
void json_print_line(const json_t *value);

// An object's members. What is absent or of another type gives "", 0 or false.
const char *json_text_at(const json_t *object, const char *key);
double json_number_at(const json_t *object, const char *key);
json_int_t json_integer_at(const json_t *object, const char *key);
bool json_true_at(const json_t *object, const char *key);
// True if the member is there, and not null.
bool json_has(const json_t *object, const char *key);
bool json_lists_text(const json_t *array, const char *text);

#endif
