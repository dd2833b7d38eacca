// Which calls concern the same thing, for the rule in pending.h.
#ifndef FFSND_STATE_RELATION_H
#define FFSND_STATE_RELATION_H

#include "server/state/call.h"

// What a later command does about a pending one. Of several, the highest counts.
enum relation {
	PASSES,
	SENDS_AHEAD,
	FOLLOWS,
};

enum relation relation_of_calls(const struct call *pending, const struct call *later);
// Whether it can concern another client's calls.
bool relation_reaches_others(const struct command *command);
// 0 unless the call is one command for one voice. Such a call passes those for other voices, unless
// it is a start that names its slots.
uint64_t relation_sole_voice(const struct call *call);
bool relation_names_slots(const struct call *call);

#endif
