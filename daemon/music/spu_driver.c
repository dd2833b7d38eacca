#include "music/spu_driver.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/clamp.h"

#define OCTAVE_KEYS 12
#define OCTAVE (OCTAVE_KEYS * HD_FINE_STEPS)
#define PAN_REACH 63

// NOLINTBEGIN(bugprone-macro-parentheses)
#define for_each_note(note, driver) \
	for (struct spu_note *note = (driver)->notes; note < (driver)->notes + SPU_VOICES; note++)
// NOLINTEND(bugprone-macro-parentheses)

void spu_driver_init(struct spu_driver *driver, const struct hd *hd, const uint8_t *bd,
		     size_t bd_size) {
	*driver = (struct spu_driver){.hd = hd, .bd = bd, .bd_size = bd_size};
	spu_interpolation_init(&driver->interpolation);
	for (unsigned i = 0; i < COUNT_OF(driver->channels); i++) {
		driver->channels[i] = (struct spu_channel){
			.volume = MIDI_MAX, .expression = MIDI_MAX, .pan = MIDI_CENTRE};
	}
}

static bool is_sounding(const struct spu_note *note) {
	return note->voice.envelope.phase != SPU_OFF;
}

// The lowest is taken for a new note. One that has yet to sound is not thereby the quietest.
static unsigned claim_of(const struct spu_note *note) {
	if (!is_sounding(note)) {
		return 0;
	}
	unsigned level = note->is_new ? UINT16_MAX : (unsigned)note->voice.envelope.level;
	return (note->state + 1U) << 24 | (unsigned)note->zone->priority << 16 | level;
}

static void start_zone(struct spu_driver *driver, const struct hd_zone *zone, unsigned channel,
		       unsigned key, unsigned velocity) {
	struct spu_note *taken = driver->notes;
	for_each_note(note, driver) {
		taken = claim_of(note) < claim_of(taken) ? note : taken;
	}
	*taken = (struct spu_note){.zone = zone,
				   .channel = channel,
				   .key = key,
				   .velocity = velocity,
				   .state = NOTE_HELD,
				   .is_new = true};
	spu_voice_key_on(&taken->voice, driver->bd, driver->bd_size, zone->wave.offset, zone->adsr1,
			 zone->adsr2);
}

static void cut_group(struct spu_driver *driver, unsigned channel, unsigned group) {
	for_each_note(note, driver) {
		if (is_sounding(note) && note->channel == channel && note->zone->group == group) {
			note->state = NOTE_RELEASED;
			spu_voice_cut(&note->voice);
		}
	}
}

static void start_note(struct spu_driver *driver, unsigned channel, unsigned key,
		       unsigned velocity) {
	struct hd_program program = driver->hd->programs[driver->channels[channel].program];
	const struct hd_zone *layers[SPU_VOICES];
	unsigned count = 0;
	for (unsigned i = 0; i < program.zone_count && count < SPU_VOICES; i++) {
		const struct hd_zone *zone = &driver->hd->zones[program.first_zone + i];
		if (key >= zone->key_low && key <= zone->key_high &&
		    velocity >= zone->velocity_low && velocity <= zone->velocity_high) {
			layers[count++] = zone;
			if (zone->group) {
				cut_group(driver, channel, zone->group);
			}
		}
	}
	for (unsigned i = 0; i < count; i++) {
		start_zone(driver, layers[i], channel, key, velocity);
	}
}

static void release(struct spu_note *note) {
	note->state = NOTE_RELEASED;
	spu_voice_key_off(&note->voice);
}

static void end_note(struct spu_driver *driver, unsigned channel, unsigned key) {
	for_each_note(note, driver) {
		if (note->channel == channel && note->key == key && note->state == NOTE_HELD) {
			note->state = NOTE_SUSTAINED;
			if (!driver->channels[channel].sustains) {
				release(note);
			}
		}
	}
}

static void set_control(struct spu_driver *driver, unsigned number, unsigned control,
			unsigned value) {
	struct spu_channel *channel = &driver->channels[number];
	if (control == CONTROL_VOLUME) {
		channel->volume = value;
	} else if (control == CONTROL_EXPRESSION) {
		channel->expression = value;
	} else if (control == CONTROL_PAN) {
		channel->pan = value;
	} else if (control == CONTROL_SUSTAIN) {
		channel->sustains = value >= MIDI_CENTRE;
	}
	for_each_note(note, driver) {
		if (note->channel != number) {
			continue;
		}
		if (control == CONTROL_SOUND_OFF) {
			note->state = NOTE_RELEASED;
			spu_voice_cut(&note->voice);
		} else if ((note->state == NOTE_SUSTAINED && !channel->sustains) ||
			   (note->state != NOTE_RELEASED && control == CONTROL_NOTES_OFF)) {
			release(note);
		}
	}
}

void spu_driver_send(struct spu_driver *driver, unsigned channel, unsigned status, unsigned first,
		     unsigned second) {
	if (status == MIDI_NOTE_ON) {
		start_note(driver, channel, first, second);
	} else if (status == MIDI_NOTE_OFF) {
		end_note(driver, channel, first);
	} else if (status == MIDI_CONTROL) {
		set_control(driver, channel, first, second);
	} else if (status == MIDI_PROGRAM) {
		driver->channels[channel].program = first;
	} else if (status == MIDI_BEND) {
		driver->channels[channel].bend = (int)(second << 7 | first) - MIDI_WIDE_CENTRE;
	}
}

static unsigned pitch_of(const struct spu_note *note, const struct spu_channel *channel) {
	const struct hd_zone *zone = note->zone;
	int range = channel->bend < 0 ? zone->bend_down : zone->bend_up;
	int steps =
		note->key * HD_FINE_STEPS + zone->tuning + range * channel->bend / MIDI_WIDE_CENTRE;
	if (steps >= 3 * OCTAVE) { // the console never scales its table of ratios up
		steps = 2 * OCTAVE + steps % OCTAVE;
	}
	double pitch = round(SPU_PITCH_UNITY * exp2((double)steps / OCTAVE));
	return (unsigned)fmin(pitch * zone->wave.rate / SPU_RATE, SPU_PITCH_MAX);
}

static unsigned square(unsigned velocity) {
	return MAX(1, velocity * velocity / MIDI_MAX);
}

static unsigned apply_curve(unsigned curve, unsigned velocity) {
	switch (curve % 6) {
	case 1:
		return MIDI_VALUES - velocity;
	case 2:
		return square(velocity);
	case 3:
		return MIDI_VALUES - square(velocity);
	case 4:
		return MIDI_VALUES - square(MIDI_VALUES - velocity);
	case 5:
		return square(MIDI_VALUES - velocity);
	default:
		return velocity;
	}
}

static int pan_of(const struct spu_note *note, const struct spu_channel *channel) {
	int pan = note->zone->pan;
	for (unsigned i = 0; i < COUNT_OF(note->zone->pan_slopes); i++) {
		struct hd_pan_slope slope = note->zone->pan_slopes[i];
		pan += slope.per_octave * (note->key - slope.centre_key) / OCTAVE_KEYS;
	}
	pan = clamp_int(pan, 0, MIDI_MAX) - MIDI_CENTRE +
	      MAX(channel->pan - MIDI_CENTRE, -PAN_REACH);
	return clamp_int(pan, -PAN_REACH, PAN_REACH);
}

// Every factor is linear, and a pan turns only the far side down.
static void find_gains(const struct spu_note *note, const struct spu_channel *channel,
		       float gains[HD_ROUTES]) {
	const struct hd_zone *zone = note->zone;
	float gain = zone->gain * (float)apply_curve(zone->velocity_curve, note->velocity) /
		     MIDI_VALUES * (float)(channel->volume * channel->expression) /
		     (MIDI_MAX * MIDI_MAX);
	float pan = (float)pan_of(note, channel) / PAN_REACH;
	for (unsigned route = 0; route < HD_ROUTES; route++) {
		float side = fminf(1, route % 2 ? 1 + pan : 1 - pan);
		gains[route] = zone->routes >> route & 1 ? fminf(1, gain * side) : 0;
	}
}

static void mix_note(struct spu_driver *driver, struct spu_note *note, float *out) {
	const struct spu_channel *channel = &driver->channels[note->channel];
	float samples[SYNTH_BLOCK], goals[HD_ROUTES], gains[HD_ROUTES], steps[HD_ROUTES];
	note->voice.pitch = pitch_of(note, channel);
	spu_voice_render(&note->voice, &driver->interpolation, samples, SYNTH_BLOCK);
	find_gains(note, channel, goals);
	for (unsigned route = 0; route < HD_ROUTES; route++) {
		gains[route] = note->is_new ? goals[route] : note->gains[route];
		steps[route] = (goals[route] - gains[route]) / SYNTH_BLOCK;
		note->gains[route] = goals[route];
	}
	note->is_new = false;
	for (unsigned frame = 0; frame < SYNTH_BLOCK; frame++, out += HD_ROUTES) {
		for (unsigned route = 0; route < HD_ROUTES; route++) {
			out[route] += samples[frame] * (gains[route] + steps[route] * (float)frame);
		}
	}
}

void spu_driver_render(struct spu_driver *driver, float out[HD_ROUTES * SYNTH_BLOCK]) {
	memset(out, 0, sizeof(float[HD_ROUTES * SYNTH_BLOCK]));
	for_each_note(note, driver) {
		if (is_sounding(note)) {
			mix_note(driver, note, out);
		}
	}
}
