// The names of a client's buses, and their tree. A bus lasts as long as its client, and never
// moves.
#ifndef FFSND_STATE_BUS_H
#define FFSND_STATE_BUS_H

#include "server/state/call.h"

const char *bus_name(const struct client *client, enum bus bus);
// BUS_MASTER is its own parent.
enum bus bus_parent(const struct client *client, enum bus bus);
// The bus that a parameter of the call names, or that parameter's default.
bool bus_read(struct call *call, enum key key, enum bus *bus);
// Carries out bus.create.
bool bus_create(struct call *call);

#endif
