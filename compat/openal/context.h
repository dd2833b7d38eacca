// Makes and destroys devices and contexts. It is the only part that waits for the daemon.
#ifndef FFSND_OPENAL_CONTEXT_H
#define FFSND_OPENAL_CONTEXT_H

#include "compat/openal/state.h"

// Records an ALC error, of the device or with NULL of none. With the lock held.
void device_fail(struct device *device, ALCenum error);

#endif
