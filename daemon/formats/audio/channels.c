#include "formats/audio/channels.h"

#include <string.h>

#include "common/util.h"

struct channel_map channels_from_mask(unsigned count, uint32_t mask) {
	// By bit. Places that no layout has go to the speaker beside or below them.
	static const uint8_t speakers[] = {
		SPEAKER_FL, SPEAKER_FR, SPEAKER_FC, SPEAKER_LFE, SPEAKER_RL, SPEAKER_RR,
		SPEAKER_FL, SPEAKER_FR, SPEAKER_RC, SPEAKER_SL,  SPEAKER_SR, SPEAKER_FC,
		SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_RL,  SPEAKER_RC, SPEAKER_RR,
	};
	struct channel_map map = {0};
	for (size_t bit = 0; bit < COUNT_OF(speakers) && map.count < count; bit++) {
		if (mask >> bit & 1) {
			map.speakers[map.count++] = speakers[bit];
		}
	}
	// Writers label a mono file as front left as often as centre.
	return map.count == count && count > 1 ? map : channel_map_default(count);
}

struct channel_map channels_of_vorbis(unsigned count) {
	static const uint8_t orders[CHANNELS_MAX][CHANNELS_MAX] = {
		{SPEAKER_FC},
		{SPEAKER_FL, SPEAKER_FR},
		{SPEAKER_FL, SPEAKER_FC, SPEAKER_FR},
		{SPEAKER_FL, SPEAKER_FR, SPEAKER_RL, SPEAKER_RR},
		{SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_RL, SPEAKER_RR},
		{SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_RL, SPEAKER_RR, SPEAKER_LFE},
		{SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_SL, SPEAKER_SR, SPEAKER_RC,
		 SPEAKER_LFE},
		{SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_SL, SPEAKER_SR, SPEAKER_RL, SPEAKER_RR,
		 SPEAKER_LFE},
	};
	struct channel_map map = {.count = count};
	memcpy(map.speakers, orders[count - 1], sizeof(map.speakers));
	return map;
}
