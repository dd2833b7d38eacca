// Plays MIDI messages on an .hd bank by the rules of the PlayStation 2's synthesiser: which samples
// a note sounds, at what pitch and volumes, and on which of the chip's voices.
#ifndef FFSND_SPU_DRIVER_H
#define FFSND_SPU_DRIVER_H

#include "formats/instruments/hd.h"
#include "formats/score/score.h"
#include "music/spu_voice.h"
#include "synth/synth.h"

#define SPU_VOICES 48

struct spu_driver {
	const struct hd *hd;
	const uint8_t *bd;
	size_t bd_size;
	struct spu_interpolation interpolation;

	struct spu_channel {
		uint8_t program, volume, expression, pan;
		bool sustains;
		int bend; // from the centre
	} channels[SCORE_CHANNELS_MAX];

	struct spu_note {
		struct spu_voice voice;
		const struct hd_zone *zone;
		uint8_t channel, key, velocity;
		// In the order in which their voices are taken.
		enum {
			NOTE_RELEASED,
			NOTE_SUSTAINED,
			NOTE_HELD
		} state;
		bool is_new; // it has not been rendered yet
		float gains[HD_ROUTES];
	} notes[SPU_VOICES];
};

// The bank is borrowed.
void spu_driver_init(struct spu_driver *driver, const struct hd *hd, const uint8_t *bd,
		     size_t bd_size);
void spu_driver_send(struct spu_driver *driver, unsigned channel, unsigned status, unsigned first,
		     unsigned second);
// At SPU_RATE. A frame has a sample for each hd_route.
void spu_driver_render(struct spu_driver *driver, float out[HD_ROUTES * SYNTH_BLOCK]);

#endif
