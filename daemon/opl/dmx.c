// Plays as the DMX library did in Doom 1.9: on an OPL2's nine voices, in mono.
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "opl/driver.h"

#define PITCH_STEPS 32 // in a semitone; also in the wheel's high byte
#define DRUM_KEY 60    // what a drum plays, unless it has a fixed note
#define NOTE_SELECT 0x40

struct channel {
	uint8_t volume;
	int8_t bend; // steps
};

struct voice {
	struct opl_note note; // the voice is free while that has no timbre
	unsigned pair;        // of the timbre
	unsigned number;      // in the chip
};

struct dmx {
	struct opl_driver driver;
	struct channel channels[OPL_CHANNELS];
	struct voice queue[OPL2_VOICES]; // the one longest free, or longest sounding, comes first
};

#define dmx_of(pointer) CONTAINER_OF(pointer, struct dmx, driver)

// DMX's curve for velocity and volume, which these straight lines follow within 1.
static unsigned loudness_of(unsigned value) {
	static const struct {
		unsigned x, y;
	} points[] = {{0, 0},   {16, 25},  {24, 36},  {32, 50},   {40, 63},  {48, 73},
		      {64, 89}, {80, 101}, {96, 112}, {112, 120}, {127, 127}};
	unsigned i = 0;
	while (value > points[i + 1].x) {
		i++;
	}
	unsigned run = points[i + 1].x - points[i].x, rise = points[i + 1].y - points[i].y;
	return points[i].y + ((value - points[i].x) * rise + run / 2) / run;
}

// The carrier's own attenuation is ignored.
static void write_levels(struct dmx *dmx, const struct voice *voice) {
	const struct opl_pair *pair = &voice->note.timbre->pairs[voice->pair];
	unsigned volume = loudness_of(dmx->channels[voice->note.channel].volume) + 1;
	unsigned carrier = LEVEL_SILENT - (loudness_of(voice->note.velocity) * volume >> 8);
	unsigned modulator = pair->modulator.level & LEVEL_SILENT;
	if (pair->connection & CONNECTION_ADDITIVE) {
		modulator = MAX(modulator, carrier);
	}
	chip_write_operators(&dmx->driver.chip, voice->number, REGISTER_LEVEL,
			     (pair->modulator.level & ~LEVEL_SILENT) | modulator,
			     (pair->carrier.level & ~LEVEL_SILENT) | carrier);
}

static void press(struct dmx *dmx, struct voice *voice) {
	const struct opl_timbre *timbre = voice->note.timbre;
	int key = (voice->note.is_drum ? DRUM_KEY : voice->note.key) +
		  timbre->pairs[voice->pair].transpose;
	int steps = dmx->channels[voice->note.channel].bend + (voice->pair ? timbre->detune : 0);
	chip_press(&dmx->driver.chip, voice->number,
		   LOWEST_NOTE +
			   chip_fold_pitch(timbre->has_fixed_note ? timbre->fixed_note : key, 12) +
			   (double)steps / PITCH_STEPS,
		   floor);
}

// Gives its new place.
static struct voice *move_to_back(struct dmx *dmx, struct voice *voice) {
	struct voice moved = *voice, *last = &dmx->queue[OPL2_VOICES - 1];
	memmove(voice, voice + 1, (size_t)(last - voice) * sizeof(*voice));
	*last = moved;
	return last;
}

static void release(struct dmx *dmx, struct voice *voice) {
	chip_release(&dmx->driver.chip, voice->number);
	voice->note.timbre = NULL;
}

// Acts on the voices of a key, or with ANY_KEY of a channel, and sends each to the back.
static void requeue(struct dmx *dmx, unsigned channel, unsigned key,
		    void (*act)(struct dmx *, struct voice *)) {
	struct voice *voice = dmx->queue;
	for (unsigned seen = 0; seen < OPL2_VOICES; seen++) {
		if (voice->note.timbre && voice->note.channel == channel &&
		    (key == ANY_KEY || key == voice->note.key)) {
			act(dmx, move_to_back(dmx, voice));
		} else {
			voice++;
		}
	}
}

static struct voice *find_free_voice(struct dmx *dmx) {
	for (struct voice *voice = dmx->queue; voice < dmx->queue + OPL2_VOICES; voice++) {
		if (!voice->note.timbre) {
			return voice;
		}
	}
	return NULL;
}

// The channel's number in MUS, where drums come last.
static unsigned rank_of(const struct voice *voice) {
	if (voice->note.is_drum) {
		return OPL_CHANNELS;
	}
	return voice->note.channel == MIDI_CHANNELS - 1 ? MIDI_DRUM_CHANNEL : voice->note.channel;
}

static struct voice *choose_victim(struct dmx *dmx) {
	struct voice *victim = dmx->queue;
	for (struct voice *voice = dmx->queue; voice < dmx->queue + OPL2_VOICES; voice++) {
		if (voice->pair > 0 || rank_of(voice) >= rank_of(victim)) {
			victim = voice;
		}
	}
	return victim;
}

// A second voice never steals.
static void dmx_start_note(struct opl_driver *driver, struct opl_note note) {
	struct dmx *dmx = dmx_of(driver);
	if (!find_free_voice(dmx)) {
		release(dmx, choose_victim(dmx));
	}
	struct voice *voice;
	for (unsigned i = 0; i < note.timbre->pair_count && (voice = find_free_voice(dmx)); i++) {
		const struct opl_pair *pair = &note.timbre->pairs[i];
		voice = move_to_back(dmx, voice);
		voice->note = note;
		voice->pair = i;
		chip_write_operators(&driver->chip, voice->number, REGISTER_CHARACTER,
				     pair->modulator.character, pair->carrier.character);
		chip_write_shapes(&driver->chip, voice->number, pair);
		chip_write_voice(&driver->chip, voice->number, REGISTER_CONNECTION,
				 pair->connection);
		write_levels(dmx, voice);
		press(dmx, voice);
	}
}

static void dmx_end_note(struct opl_driver *driver, unsigned channel, unsigned key) {
	requeue(dmx_of(driver), channel, key, release);
}

static void dmx_control(struct opl_driver *driver, unsigned channel, unsigned number,
			unsigned value) {
	struct dmx *dmx = dmx_of(driver);
	if (number != CONTROL_VOLUME) {
		return;
	}
	dmx->channels[channel].volume = value;
	for (struct voice *voice = dmx->queue; voice < dmx->queue + OPL2_VOICES; voice++) {
		if (voice->note.timbre && voice->note.channel == channel) {
			write_levels(dmx, voice);
		}
	}
}

// A bend makes the channel's voices the newest.
static void dmx_bend(struct opl_driver *driver, unsigned channel, unsigned value) {
	dmx_of(driver)->channels[channel].bend = (int8_t)((int)(value >> 7) - MIDI_CENTRE);
	requeue(dmx_of(driver), channel, ANY_KEY, press);
}

static void dmx_init(struct opl_driver *driver) {
	struct dmx *dmx = dmx_of(driver);
	for (unsigned i = 0; i < OPL_CHANNELS; i++) {
		dmx->channels[i].volume = MIDI_DEFAULT_VOLUME;
	}
	for (unsigned i = 0; i < OPL2_VOICES; i++) {
		dmx->queue[i].number = i;
	}
	chip_write(&driver->chip, REGISTER_NOTE_SELECT, NOTE_SELECT);
}

const struct driver_class dmx_class = {
	.size = sizeof(struct dmx),
	.init = dmx_init,
	.start_note = dmx_start_note,
	.end_note = dmx_end_note,
	.control = dmx_control,
	.bend = dmx_bend,
};
