// Looks things up in PipeWire's graph, as pw-dump(1) prints it. What is absent gives NULL or "".
#ifndef FFSNDCTL_DOCTOR_GRAPH_H
#define FFSNDCTL_DOCTOR_GRAPH_H

#include "ffsndctl/support/json.h"

// The array of objects. It fails as subprocess_read() does, or with FAULT_CORRUPT.
json_t *graph_read(struct fault *fault);

json_t *graph_properties(const json_t *object);
const char *graph_text(const json_t *object, const char *property);
// `type` is such as "Node" or "Port".
bool graph_is(const json_t *object, const char *type);

json_t *graph_object(const json_t *graph, json_int_t id);
// The first object that has this property.
json_t *graph_find(const json_t *graph, const char *property, const char *value);
// The node's name under a key of the metadata "default", such as default.audio.sink.
const char *graph_default(const json_t *graph, const char *key);

// `direction` is "in" or "out".
bool graph_is_port_of(const json_t *object, const json_t *node, const char *direction);
// The first sink that this node or port is linked to.
json_t *graph_sink_fed_by(const json_t *graph, const json_t *source);

#endif
