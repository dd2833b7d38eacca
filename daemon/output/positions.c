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

static void assign(struct positions *positions, enum speaker speaker, unsigned channel) {
	if (!(positions->speakers & SPEAKER_BIT(speaker))) {
		positions->speakers |= SPEAKER_BIT(speaker);
		positions->channels[speaker] = channel;
	}
}

struct positions positions_from_format(const struct spa_pod *format) {
	struct positions positions = {0};
	struct spa_audio_info_raw info = {0};
	if (!format || spa_format_audio_raw_parse(format, &info) < 0) {
		return positions;
	}
	for (unsigned channel = 0; channel < SPA_MIN(info.channels, COUNT_OF(info.position));
	     channel++) {
		for (size_t i = 0; i < COUNT_OF(labels); i++) {
			if (info.position[channel] == labels[i].position) {
				assign(&positions, labels[i].speaker, channel);
			}
		}
	}
	if (!positions.speakers && info.channels == 1) {
		assign(&positions, SPEAKER_FC, 0);
	} else if (!positions.speakers && info.channels > 1) {
		assign(&positions, SPEAKER_FL, 0);
		assign(&positions, SPEAKER_FR, 1);
	}
	return positions;
}
