// Words for what happens to the mix on its way out, which status and top share. The caller frees
// each text; one that has nothing to tell is empty.
#ifndef FFSNDCTL_OUTPUT_WORDS_H
#define FFSNDCTL_OUTPUT_WORDS_H

#include "ffsndctl/support/json.h"

// Of an output or a route record. Such as "trim RL -4 dB, RR -4.5 dB; FC disabled".
char *output_describe_calibration(const json_t *record);
// The buses that the operator has muted or set to 0. Such as "ui, music of doom".
char *output_describe_mutes(const json_t *status);
// Such as "bus speech on NAME (headphones)".
char *output_describe_route(const json_t *route);
// False if its sound is not on the device that it names.
bool output_route_works(const json_t *route);

#endif
