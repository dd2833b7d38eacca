#include "base/speakers.h"

#include <stdbool.h>

#define FRONT_PAIR (SPEAKER_BIT(SPEAKER_FL) | SPEAKER_BIT(SPEAKER_FR))
#define REAR_PAIR (SPEAKER_BIT(SPEAKER_RL) | SPEAKER_BIT(SPEAKER_RR))
#define SIDE_PAIR (SPEAKER_BIT(SPEAKER_SL) | SPEAKER_BIT(SPEAKER_SR))
#define CENTRE SPEAKER_BIT(SPEAKER_FC)
#define BASS SPEAKER_BIT(SPEAKER_LFE)

static const struct {
	const char *name;
	speaker_set speakers;
} layouts[LAYOUT_COUNT] = {
	[LAYOUT_MONO] = {"mono", CENTRE},
	[LAYOUT_STEREO] = {"stereo", FRONT_PAIR},
	[LAYOUT_HEADPHONES] = {"headphones", FRONT_PAIR},
	[LAYOUT_2_1] = {"2.1", FRONT_PAIR | BASS},
	[LAYOUT_QUAD] = {"quad", FRONT_PAIR | REAR_PAIR},
	[LAYOUT_4_1] = {"4.1", FRONT_PAIR | BASS | REAR_PAIR},
	[LAYOUT_5_1] = {"5.1", FRONT_PAIR | CENTRE | BASS | REAR_PAIR},
	[LAYOUT_7_1] = {"7.1", FRONT_PAIR | CENTRE | BASS | REAR_PAIR | SIDE_PAIR},
};

const char *speaker_name(enum speaker speaker) {
	static const char *const names[] = {"FL", "FR", "FC", "LFE", "RL",
					    "RR", "SL", "SR", "RC",  "none"};
	return names[speaker];
}

const char *layout_name(enum layout layout) {
	return layouts[layout].name;
}

speaker_set layout_speakers(enum layout layout) {
	return layouts[layout].speakers;
}

enum layout layout_for_speakers(speaker_set speakers) {
	bool rear = (speakers & REAR_PAIR) == REAR_PAIR, side = (speakers & SIDE_PAIR) == SIDE_PAIR;
	if ((speakers & FRONT_PAIR) != FRONT_PAIR) {
		return LAYOUT_MONO;
	}
	if (!rear && !side) {
		return speakers & BASS ? LAYOUT_2_1 : LAYOUT_STEREO;
	}
	if (!(speakers & CENTRE)) {
		return speakers & BASS ? LAYOUT_4_1 : LAYOUT_QUAD;
	}
	return rear && side ? LAYOUT_7_1 : LAYOUT_5_1;
}

struct channel_map channel_map_default(unsigned count) {
	static const struct channel_map maps[CHANNELS_MAX] = {
		{1, {SPEAKER_FC}},
		{2, {SPEAKER_FL, SPEAKER_FR}},
		{3, {SPEAKER_FL, SPEAKER_FR, SPEAKER_FC}},
		{4, {SPEAKER_FL, SPEAKER_FR, SPEAKER_RL, SPEAKER_RR}},
		{5, {SPEAKER_FL, SPEAKER_FR, SPEAKER_FC, SPEAKER_RL, SPEAKER_RR}},
		{6, {SPEAKER_FL, SPEAKER_FR, SPEAKER_FC, SPEAKER_LFE, SPEAKER_RL, SPEAKER_RR}},
		{7,
		 {SPEAKER_FL, SPEAKER_FR, SPEAKER_FC, SPEAKER_LFE, SPEAKER_RC, SPEAKER_SL,
		  SPEAKER_SR}},
		{8,
		 {SPEAKER_FL, SPEAKER_FR, SPEAKER_FC, SPEAKER_LFE, SPEAKER_RL, SPEAKER_RR,
		  SPEAKER_SL, SPEAKER_SR}},
	};
	return maps[count - 1];
}

uint32_t speakers_wave_mask(speaker_set speakers) {
	static const uint32_t bits[SPEAKER_COUNT] = {0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x200, 0x400};
	uint32_t mask = 0;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		mask |= speakers & SPEAKER_BIT(speaker) ? bits[speaker] : 0;
	}
	return mask;
}

packed_wiring wiring_pack(const struct wiring *wiring) {
	packed_wiring packed = 0;
	for (unsigned channel = 0; channel < wiring->count; channel++) {
		unsigned speaker = wiring->speakers[channel];
		packed |= speaker < SPEAKER_COUNT ? (packed_wiring)(channel + 1) << 8 * speaker : 0;
	}
	return packed;
}

speaker_set wiring_speakers(const struct wiring *wiring) {
	speaker_set speakers = 0;
	for (unsigned channel = 0; channel < wiring->count; channel++) {
		speakers |= SPEAKER_BIT(wiring->speakers[channel]);
	}
	return speakers & (SPEAKER_BIT(SPEAKER_COUNT) - 1);
}

struct wiring wiring_of_speakers(speaker_set speakers) {
	struct wiring wiring = {0};
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (speakers & SPEAKER_BIT(speaker)) {
			wiring.speakers[wiring.count++] = speaker;
		}
	}
	return wiring;
}
