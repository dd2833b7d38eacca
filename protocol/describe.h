// Writes the method table as MessagePack, for the method `describe`.
#ifndef FFSND_DESCRIBE_H
#define FFSND_DESCRIBE_H

#include "protocol/pack.h"
#include "protocol/schema.h"

// Write entries of the result of `describe` into a map that is open.
void describe_method(struct pack *pack, const struct method *method);
void describe_events(struct pack *pack, const char *key, const struct event *events);

#endif
