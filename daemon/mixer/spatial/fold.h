// Downmixing: where a channel goes when its own speaker is missing.
#ifndef FFSND_FOLD_H
#define FFSND_FOLD_H

#include "mixer/values/params.h"

// Fills in how much of `speaker` each speaker of `onto` plays; the other gains are 0.
// This is the ITU-R BS.775 downmix: a side and a rear speaker stand in for each other at full
// level, each step towards the front or the centre costs 3 dB, and a missing LFE is dropped.
// Takes SPEAKER_RC too, and SPEAKER_NONE, which is silent. `onto` may be any set.
void fold_gains(enum speaker speaker, speaker_set onto, float gains[SPEAKER_COUNT]);
// Those of the device's speakers that a sound can be sent to alone, through the layout.
speaker_set fold_separate_speakers(const struct speaker_setup *setup);

// Where the layout and the device have one surround pair, an operator may call it rear or side.
// This gives such a speaker's other name, and SPEAKER_NONE for any other speaker.
enum speaker fold_other_name(const struct speaker_setup *setup, enum speaker speaker);
// Copies what was set under one name (`disabled`, trim, delay) to the other.
void fold_match_surrounds(struct speaker_setup *setup);

#endif
