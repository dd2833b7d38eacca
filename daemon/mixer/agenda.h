// The commands that wait for a frame, in order of `frame` and then of submission.
//
// A pairing heap, linked through the commands themselves.
#ifndef FFSND_AGENDA_H
#define FFSND_AGENDA_H

#include "mixer/command.h"

struct agenda {
	struct mix_command *first;
};

void agenda_add(struct agenda *agenda, struct mix_command *command);
void agenda_remove(struct agenda *agenda, struct mix_command *command);

#endif
