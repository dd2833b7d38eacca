// Speakers by name, and the layouts made of them.
#ifndef FFSND_SPEAKERS_H
#define FFSND_SPEAKERS_H

#include <stdint.h>

// In WAVE channel order.
enum speaker {
	SPEAKER_FL,
	SPEAKER_FR,
	SPEAKER_FC,
	SPEAKER_LFE,
	SPEAKER_RL,
	SPEAKER_RR,
	SPEAKER_SL,
	SPEAKER_SR,
	SPEAKER_COUNT,
	// Only a file's channel can be one of these.
	SPEAKER_RC = SPEAKER_COUNT, // rear centre
	SPEAKER_NONE,
};

typedef unsigned speaker_set;
#define SPEAKER_BIT(speaker) (1U << (speaker))

enum layout {
	LAYOUT_MONO, // FC alone
	LAYOUT_STEREO,
	LAYOUT_HEADPHONES,
	LAYOUT_QUAD,
	LAYOUT_5_1,
	LAYOUT_7_1,
	LAYOUT_COUNT,
};

#define CHANNELS_MAX 8

// The speaker that each channel of a file or stream is meant for.
struct channel_map {
	unsigned count;
	uint8_t speakers[CHANNELS_MAX]; // enum speaker
};

const char *speaker_name(enum speaker speaker);
const char *layout_name(enum layout layout);
// 5.1 is given with RL and RR; a device may call that pair SL and SR.
speaker_set layout_speakers(enum layout layout);
// The layout that suits a device with these speakers. Never headphones.
enum layout layout_for_speakers(speaker_set speakers);
// As in WAVEFORMATEXTENSIBLE's dwChannelMask.
uint32_t speakers_wave_mask(speaker_set speakers);
// The order that WAVE and FLAC assume for 1 to CHANNELS_MAX unlabelled channels.
struct channel_map channel_map_default(unsigned count);

#endif
