// Plays a sequence on the OPL module, with an AIL or a DMX bank.
#ifndef FFSND_FM_H
#define FFSND_FM_H

#include "music/synthesiser.h"

extern const struct synthesiser_class fm_class;

#endif
