#include "output/positions.h"

#include <spa/param/audio/format-utils.h>

#include "common/util.h"

static const struct {
	enum spa_audio_channel position;
	enum speaker speaker;
} labels[] = {
	{SPA_AUDIO_CHANNEL_MONO, SPEAKER_FC}, {SPA_AUDIO_CHANNEL_FL, SPEAKER_FL},
	{SPA_AUDIO_CHANNEL_FR, SPEAKER_FR},   {SPA_AUDIO_CHANNEL_FC, SPEAKER_FC},
	{SPA_AUDIO_CHANNEL_LFE, SPEAKER_LFE}, {SPA_AUDIO_CHANNEL_RL, SPEAKER_RL},
	{SPA_AUDIO_CHANNEL_RR, SPEAKER_RR},   {SPA_AUDIO_CHANNEL_SL, SPEAKER_SL},
	{SPA_AUDIO_CHANNEL_SR, SPEAKER_SR},
};

static enum speaker speaker_at(uint32_t position) {
	for (size_t i = 0; i < COUNT_OF(labels); i++) {
		if (position == labels[i].position) {
			return labels[i].speaker;
		}
	}
	return SPEAKER_NONE;
}

static void guess_wave_order(struct wiring *wiring) {
	struct channel_map map =
		channel_map_default(SPA_MIN(wiring->count, (unsigned)CHANNELS_MAX));
	wiring->source = WIRING_WAVE_ORDER;
	for (unsigned channel = 0; channel < map.count; channel++) {
		enum speaker speaker = map.speakers[channel];
		wiring->speakers[channel] = speaker < SPEAKER_COUNT ? speaker : SPEAKER_NONE;
	}
}

struct positions positions_to_name(const struct spa_pod *format) {
	struct positions positions = {0};
	struct spa_audio_info_raw info = {0};
	if (!format || spa_format_audio_raw_parse(format, &info) < 0) {
		return positions;
	}
	bool is_unpositioned = false;
	for (; positions.count < SPA_MIN(info.channels, (unsigned)DEVICE_CHANNELS_MAX);
	     positions.count++) {
		uint32_t label = positions.labels[positions.count] = info.position[positions.count];
		is_unpositioned |= label == SPA_AUDIO_CHANNEL_UNKNOWN ||
				   (label >= SPA_AUDIO_CHANNEL_START_Aux &&
				    label <= SPA_AUDIO_CHANNEL_LAST_Aux);
	}
	return is_unpositioned ? positions : (struct positions){0};
}

struct wiring positions_from_format(const struct spa_pod *format) {
	struct wiring wiring = {0};
	struct spa_audio_info_raw info = {0};
	if (!format || spa_format_audio_raw_parse(format, &info) < 0) {
		return wiring;
	}
	while (wiring.count < SPA_MIN(info.channels, (unsigned)DEVICE_CHANNELS_MAX)) {
		enum speaker speaker = speaker_at(info.position[wiring.count]);
		bool is_taken = wiring_speakers(&wiring) & SPEAKER_BIT(speaker);
		wiring.speakers[wiring.count++] = is_taken ? SPEAKER_NONE : speaker;
	}
	if (wiring.count && !wiring_speakers(&wiring)) {
		guess_wave_order(&wiring);
	}
	return wiring;
}
