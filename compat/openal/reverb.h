// Plays EFX's reverb slots on the client's two reverb units.
#ifndef FFSND_OPENAL_REVERB_H
#define FFSND_OPENAL_REVERB_H

#include "compat/openal/state.h"

#define EFX_SPEED_OF_SOUND 343.3F // metres a second, whatever the game sets for Doppler

// The unit for a source's send, or -1 if the slot has no reverb. It may change the reverbs.
int reverb_unit_of(struct context *context, struct slot *slot);
// False if the library has no room for it now.
bool reverbs_send(struct context *context);

// A linear gain as the dB lost, from 0 to the daemon's 100.
float loss_of_gain(float gain);

#endif
