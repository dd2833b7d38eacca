// Converts Final Fantasy VIII's units: channel masks, script sound numbers, ramp steps, AKAO blobs.
#ifndef FFSND_FF8_UNITS_H
#define FFSND_FF8_UNITS_H

#include "common/fault.h"
#include "mixer/values/params.h"

#define FF8_LEVEL_MAX 127 // of volume and of pan
#define FF8_PAN_CENTRE 64
#define FF8_MASTER_MAX 100
#define FF8_ROTATING_FIRST 24
#define FF8_ROTATING_CHANNELS 6
#define FF8_CONCERT_PARTS 8
// The length of one step of a ramp. docs/ff8.md gives the evidence for each.
#define FF8_EFFECT_STEP_MS 10
#define FF8_MUSIC_STEP_MS 20

// Fails if the mask's lowest bit is past the last channel that a mask can pick.
bool ff8_check_mask(uint32_t mask, struct fault *fault);
// The channel that a play takes. `turn` counts the plays with mask 0 before this one.
unsigned ff8_play_channel(uint32_t mask, unsigned turn);
// The channel of each bit.
struct slot_set ff8_mask_channels(uint32_t mask);
struct slot_set ff8_all_channels(void);

uint64_t ff8_effect_id(uint64_t script_number);
double ff8_ramp_ms(unsigned steps, unsigned step_ms);
bool ff8_akao_song(const uint8_t *akao, size_t size, unsigned *song, struct fault *fault);
// Bit N of the result is part 'a' + N.
unsigned ff8_concert_parts(uint32_t mask);

#endif
