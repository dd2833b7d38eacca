// The synthesiser behind a MIDI port. It renders silence, and queues its messages for the mixer.
#ifndef FFSND_PORT_H
#define FFSND_PORT_H

#include "music/synthesiser.h"

extern const struct synthesiser_class port_class;

#endif
