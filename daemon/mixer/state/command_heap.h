// The commands that wait for a frame, in order of `frame` and then of submission.
//
// A pairing heap, linked through the commands themselves.
#ifndef FFSND_COMMAND_HEAP_H
#define FFSND_COMMAND_HEAP_H

#include "mixer/state/command.h"

struct command_heap {
	struct mix_command *first;
};

void command_heap_add(struct command_heap *scheduled, struct mix_command *command);
void command_heap_remove(struct command_heap *scheduled, struct mix_command *command);

#endif
