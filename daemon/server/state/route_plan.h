// Puts the operator's routes into effect. Each device that they name takes one of the mixer's
// outputs, and each bus of each client is sent to one of those, or to the main one.
#ifndef FFSND_STATE_ROUTE_PLAN_H
#define FFSND_STATE_ROUTE_PLAN_H

#include "server/state/client.h"

// After speaker_plan_update(). Gives true if an HRTF should now be loaded.
bool route_plan_update(struct engine *engine);
// For a new client, and one that has a new bus.
void route_plan_place(struct client *client);
// Whether a bus has been on another device at any time since that engine_serial().
bool route_plan_was_used_since(const struct engine *engine, uint64_t serial);

// The output that is kept for a device, whether or not it plays; MAIN_OUTPUT for none.
unsigned route_plan_find(const struct engine *engine, const char *device);
// "playing", "diverted", "waiting", "absent" or "main".
const char *route_plan_state(const struct engine *engine, const char *device);
// Of the output that the client's master bus is on.
const struct speaker_setup *route_plan_setup(const struct client *client);
// NULL for a device that is not in use.
const struct speaker_setup *route_plan_setup_of_device(struct engine *engine, const char *device);

#endif
