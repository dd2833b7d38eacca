// The limits on the voices that play under one name: how many at once, and how close together.
#ifndef FFSND_COMMANDS_INSTANCES_H
#define FFSND_COMMANDS_INSTANCES_H

#include "mixer/state/state.h"

// Each of these takes a start with no limits too.

bool instances_is_too_soon(const struct mixer *mixer, const struct mix_command *start);
// The voice that would have to give way to the start, or NULL.
struct source *instances_victim(const struct mix_command *start);
// Counts a start that has begun, and stops the oldest voices that are then too many.
void instances_add(struct mixer *mixer, struct mix_command *start);

#endif
