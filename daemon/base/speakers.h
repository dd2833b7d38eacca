// Speakers by name, and the layouts made of them.
#ifndef FFSND_SPEAKERS_H
#define FFSND_SPEAKERS_H

#include <stdbool.h>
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
	LAYOUT_2_1,
	LAYOUT_QUAD,
	LAYOUT_4_1,
	LAYOUT_5_1,
	LAYOUT_7_1,
	LAYOUT_COUNT,
};

#define CHANNELS_MAX 8

// The speaker that each channel of a file or stream is meant for.
struct channel_map {
	unsigned count;
	uint8_t speakers[CHANNELS_MAX]; // enum speaker
	bool has_own_send; // its second half is what the first half sends to the reverb
};

// Those of its channels that are heard directly.
static inline struct channel_map channel_map_direct(struct channel_map map) {
	map.count /= map.has_own_send ? 2 : 1;
	map.has_own_send = false;
	return map;
}

#define DEVICE_CHANNELS_MAX 64

enum wiring_source {
	WIRING_DEVICE,     // its channels are labelled
	WIRING_WAVE_ORDER, // they are not, so this is a guess
	WIRING_SETTING,
	WIRING_TEST,
};

// The speaker that is plugged into each channel of a device, or SPEAKER_NONE. None comes twice.
struct wiring {
	enum wiring_source source;
	unsigned count;
	uint8_t speakers[DEVICE_CHANNELS_MAX];
};

// A wiring in one word, which threads can share. Each speaker has a byte: its channel plus 1.
typedef uint64_t packed_wiring;

// More than any channel if the speaker has none.
static inline unsigned wiring_channel(packed_wiring wiring, enum speaker speaker) {
	return (uint8_t)((wiring >> 8 * speaker) - 1);
}

packed_wiring wiring_pack(const struct wiring *wiring);
speaker_set wiring_speakers(const struct wiring *wiring);
// One channel for each, in WAVE order.
struct wiring wiring_of_speakers(speaker_set speakers);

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
