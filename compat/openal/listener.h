// The listener, and the state that a context has for all its sources.
#ifndef FFSND_OPENAL_LISTENER_H
#define FFSND_OPENAL_LISTENER_H

#include "compat/openal/state.h"

void listener_init(struct listener *listener);
bool is_distance_model(double number);

ALenum listener_set(struct context *context, ALenum name, struct values values);
ALenum listener_get(struct context *context, ALenum name, struct values values);
// For alGetFloat() and its like.
ALenum global_get(struct context *context, ALenum name, struct values values);

#endif
