// The commands that wait for a frame, in order of `frame` and then of submission.
//
// A pairing heap, linked through the commands themselves.
#ifndef FFSND_COMMAND_HEAP_H
#define FFSND_COMMAND_HEAP_H

#include "mixer/state/command.h"

struct agenda {
	struct mix_command *first;
};

void agenda_add(struct agenda *agenda, struct mix_command *command);
void agenda_remove(struct agenda *agenda, struct mix_command *command);

#endif
