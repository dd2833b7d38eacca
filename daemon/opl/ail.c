// Plays as the FM drivers of the Audio Interface Library 2 did: the AdLib's with an OPL2's nine
// voices, and the Sound Blaster Pro 2's with an OPL3's.
#include <math.h>

#include "opl/driver.h"

#define BEND_SEMITONES 12
#define PITCH_STEPS 16 // in a semitone
#define DEEP_TREMOLO_AND_VIBRATO 0xc0
#define FASTEST_RELEASE 0x0f
#define PAN_RIGHT_MAX 27
#define PAN_LEFT_MIN 100

// Four operators take one of the first three voices of either nine, and the third after it.
#define PARTNER_OFFSET 3
#define JOINTS 6
#define NO_VOICE OPL3_VOICES

enum update {
	UPDATE_VIBRATO = 1,
	UPDATE_LEVEL = 2,
	UPDATE_SHAPES = 4,
	UPDATE_PAN = 8,
	UPDATE_PITCH = 16,
	UPDATE_ALL = 31,
};

struct channel {
	uint8_t volume, expression, pan;
	bool has_vibrato, is_sustained, is_protected;
	uint16_t bend;
	int note_count;
};

struct slot {
	struct opl_note note; // the slot is free while that has no timbre
	unsigned voice;
	bool awaits_pedal;
};

struct ail {
	struct opl_driver driver;
	struct channel channels[OPL_CHANNELS];
	struct slot slots[OPL3_VOICES + 1]; // a note takes its slot before it steals a voice
	struct slot *owners[OPL3_VOICES];
	unsigned next_voice, next_joint; // where the search for a free one begins
	unsigned joined;                 // REGISTER_FOUR_OPERATORS
};

#define ail_of(pointer) CONTAINER_OF(pointer, struct ail, driver)
#define for_each_slot(slot, ail) \
	for (struct slot * (slot) = (ail)->slots; (slot) < (ail)->slots + COUNT_OF((ail)->slots); \
	     (slot)++)

static bool has_four_operators(const struct slot *slot) {
	return slot->note.timbre->pair_count == 2;
}

static bool plays_on(const struct slot *slot, unsigned channel) {
	return slot->note.timbre && slot->note.channel == channel;
}

// JOINTS for a voice that is always alone.
static unsigned joint_of(unsigned voice) {
	unsigned index = voice % OPL2_VOICES;
	return index < 2 * PARTNER_OFFSET
		       ? voice / OPL2_VOICES * PARTNER_OFFSET + index % PARTNER_OFFSET
		       : JOINTS;
}

static unsigned first_voice_of(unsigned joint) {
	return joint / PARTNER_OFFSET * OPL2_VOICES + joint % PARTNER_OFFSET;
}

// Rounds up, so that only 0 gives 0 and 127 changes little.
static unsigned scale(unsigned value, unsigned factor) {
	unsigned product = value * factor >> 7;
	return product + (product > 0);
}

static unsigned level_at(unsigned level, unsigned volume) {
	unsigned loudness = (LEVEL_SILENT - (level & LEVEL_SILENT)) * volume / MIDI_MAX;
	return (level & ~LEVEL_SILENT) | (LEVEL_SILENT - loudness);
}

// Only operators that are heard follow the volume. The level of the others is the tone.
static void write_levels(struct ail *ail, const struct slot *slot, unsigned index) {
	const struct channel *channel = &ail->channels[slot->note.channel];
	const struct opl_pair *pairs = slot->note.timbre->pairs, *pair = &pairs[index];
	bool first_adds = pairs[0].connection & CONNECTION_ADDITIVE;
	bool second_adds = pairs[1].connection & CONNECTION_ADDITIVE;
	bool hears_modulator = first_adds && (index == 0 || second_adds);
	bool hears_carrier =
		index + 1 == slot->note.timbre->pair_count || (second_adds && !first_adds);
	// Velocity has sixteen steps, from about two thirds of full.
	unsigned volume = scale(scale(channel->volume, channel->expression),
				82 + 3 * (slot->note.velocity >> 3));
	chip_write_operators(&ail->driver.chip, slot->voice + index * PARTNER_OFFSET,
			     REGISTER_LEVEL,
			     level_at(pair->modulator.level, hears_modulator ? volume : MIDI_MAX),
			     level_at(pair->carrier.level, hears_carrier ? volume : MIDI_MAX));
}

// The sides are the MT-32's, the reverse of General MIDI's.
static unsigned sides_of(const struct ail *ail, unsigned pan) {
	if (!ail->driver.chip.is_opl3) {
		return 0;
	}
	return (pan > PAN_RIGHT_MAX ? CONNECTION_LEFT : 0) |
	       (pan < PAN_LEFT_MIN ? CONNECTION_RIGHT : 0);
}

static double pitch_of(struct opl_note note, unsigned bend) {
	int key =
		note.is_drum ? note.timbre->fixed_note : note.key + note.timbre->pairs[0].transpose;
	// The wheel counts in 256ths of its range. Adding before the division keeps that positive.
	int bent = ((int)(bend >> 5) * BEND_SEMITONES + 8) / 16 - BEND_SEMITONES * PITCH_STEPS;
	int steps = chip_fold_pitch(key - LOWEST_NOTE, 12) * PITCH_STEPS + bent;
	return LOWEST_NOTE + (double)chip_fold_pitch(steps, 12 * PITCH_STEPS) / PITCH_STEPS;
}

static void update(struct ail *ail, const struct slot *slot, enum update what) {
	struct chip *chip = &ail->driver.chip;
	const struct channel *channel = &ail->channels[slot->note.channel];
	for (unsigned index = slot->note.timbre->pair_count; index-- > 0;) {
		const struct opl_pair *pair = &slot->note.timbre->pairs[index];
		unsigned voice = slot->voice + index * PARTNER_OFFSET;
		if (what & UPDATE_VIBRATO) {
			unsigned vibrato = channel->has_vibrato ? CHARACTER_VIBRATO : 0;
			chip_write_operators(chip, voice, REGISTER_CHARACTER,
					     pair->modulator.character | vibrato,
					     pair->carrier.character | vibrato);
		}
		if (what & UPDATE_LEVEL) {
			write_levels(ail, slot, index);
		}
		if (what & UPDATE_SHAPES) {
			chip_write_shapes(chip, voice, pair);
		}
		if (what & UPDATE_PAN) {
			chip_write_voice(chip, voice, REGISTER_CONNECTION,
					 pair->connection | sides_of(ail, channel->pan));
		}
	}
	if (what & UPDATE_PITCH) {
		chip_press(chip, slot->voice, pitch_of(slot->note, channel->bend), round);
	}
}

static void update_channel(struct ail *ail, unsigned channel, enum update what) {
	for_each_slot(slot, ail) {
		if (plays_on(slot, channel)) {
			update(ail, slot, what);
		}
	}
}

static void set_owner(struct ail *ail, const struct slot *slot, struct slot *owner) {
	ail->owners[slot->voice] = owner;
	if (has_four_operators(slot)) {
		ail->owners[slot->voice + PARTNER_OFFSET] = owner;
	}
	ail->channels[slot->note.channel].note_count += owner ? 1 : -1;
}

// The voice is free at once, so a later note cuts its release short. Takes NULL.
static void release(struct ail *ail, struct slot *slot) {
	if (slot) {
		chip_release(&ail->driver.chip, slot->voice);
		set_owner(ail, slot, NULL);
		slot->note.timbre = NULL;
	}
}

// Voices are taken in a circle, which leaves releases the most time.
static unsigned find_free_voice(struct ail *ail, bool for_four) {
	unsigned *next = for_four ? &ail->next_joint : &ail->next_voice;
	unsigned voices = ail->driver.chip.is_opl3 ? OPL3_VOICES : OPL2_VOICES;
	unsigned count = for_four ? JOINTS : voices;
	for (unsigned tried = 0; tried < count; tried++) {
		unsigned voice = for_four ? first_voice_of(*next) : *next;
		*next = (*next + 1) % count;
		if (!ail->owners[voice] && !(for_four && ail->owners[voice + PARTNER_OFFSET])) {
			return voice;
		}
	}
	return NO_VOICE;
}

static int priority_of(const struct ail *ail, const struct slot *slot) {
	const struct channel *channel = &ail->channels[slot->note.channel];
	return (channel->is_protected ? 2 * OPL3_VOICES : 0) - channel->note_count;
}

// The channel that holds the most voices loses one, unless it is protected.
static unsigned steal_voice(struct ail *ail, const struct slot *thief) {
	bool for_four = has_four_operators(thief);
	struct slot *victim = NULL;
	for_each_slot(slot, ail) {
		if (slot != thief && slot->note.timbre &&
		    (!for_four || joint_of(slot->voice) < JOINTS) &&
		    (!victim || priority_of(ail, slot) <= priority_of(ail, victim))) {
			victim = slot;
		}
	}
	if (!victim || (ail->channels[victim->note.channel].is_protected &&
			priority_of(ail, victim) > priority_of(ail, thief))) {
		return NO_VOICE;
	}
	unsigned voice = for_four ? first_voice_of(joint_of(victim->voice)) : victim->voice;
	release(ail, ail->owners[voice]);
	if (for_four) {
		release(ail, ail->owners[voice + PARTNER_OFFSET]);
	}
	return voice;
}

// Joins a voice to its partner, or parts them and silences what the partner was left with.
static void connect(struct ail *ail, const struct slot *slot) {
	struct chip *chip = &ail->driver.chip;
	unsigned joint = joint_of(slot->voice);
	if (joint == JOINTS || (ail->joined >> joint & 1) == has_four_operators(slot)) {
		return;
	}
	ail->joined ^= 1U << joint;
	chip_write(chip, REGISTER_FOUR_OPERATORS, ail->joined);
	if (!has_four_operators(slot)) {
		unsigned first = first_voice_of(joint);
		unsigned partner = slot->voice == first ? first + PARTNER_OFFSET : first;
		chip_write_operators(chip, partner, REGISTER_SUSTAIN_RELEASE, FASTEST_RELEASE,
				     FASTEST_RELEASE);
		chip_write_voice(chip, partner, REGISTER_KEY, 0);
	}
}

static void ail_start_note(struct opl_driver *driver, struct opl_note note) {
	struct ail *ail = ail_of(driver);
	struct slot *slot = ail->slots;
	while (slot->note.timbre) {
		slot++;
	}
	*slot = (struct slot){.note = note};
	slot->voice = find_free_voice(ail, has_four_operators(slot));
	if (slot->voice == NO_VOICE && (slot->voice = steal_voice(ail, slot)) == NO_VOICE) {
		slot->note.timbre = NULL;
		return;
	}
	set_owner(ail, slot, slot);
	connect(ail, slot);
	update(ail, slot, UPDATE_ALL);
}

static void ail_end_note(struct opl_driver *driver, unsigned channel, unsigned key) {
	struct ail *ail = ail_of(driver);
	for_each_slot(slot, ail) {
		if (plays_on(slot, channel) && (key == ANY_KEY || key == slot->note.key)) {
			slot->awaits_pedal = true;
			if (!ail->channels[channel].is_sustained) {
				release(ail, slot);
			}
		}
	}
}

static void lift_pedal(struct ail *ail, unsigned channel) {
	for_each_slot(slot, ail) {
		if (plays_on(slot, channel) && slot->awaits_pedal) {
			release(ail, slot);
		}
	}
}

static void ail_control(struct opl_driver *driver, unsigned index, unsigned number,
			unsigned value) {
	struct ail *ail = ail_of(driver);
	struct channel *channel = &ail->channels[index];
	switch (number) {
	case CONTROL_MODULATION:
		channel->has_vibrato = value >= MIDI_CENTRE;
		update_channel(ail, index, UPDATE_VIBRATO);
		break;
	case CONTROL_VOLUME:
	case CONTROL_EXPRESSION:
		*(number == CONTROL_VOLUME ? &channel->volume : &channel->expression) = value;
		update_channel(ail, index, UPDATE_LEVEL);
		break;
	case CONTROL_PAN:
		channel->pan = value;
		update_channel(ail, index, UPDATE_PAN);
		break;
	case CONTROL_SUSTAIN:
		channel->is_sustained = value >= MIDI_CENTRE;
		if (!channel->is_sustained) {
			lift_pedal(ail, index);
		}
		break;
	case CONTROL_AIL_PROTECT:
		channel->is_protected = value >= MIDI_CENTRE;
		break;
	default:
		break;
	}
}

static void ail_bend(struct opl_driver *driver, unsigned channel, unsigned value) {
	ail_of(driver)->channels[channel].bend = value;
	update_channel(ail_of(driver), channel, UPDATE_PITCH);
}

static void ail_init(struct opl_driver *driver) {
	struct ail *ail = ail_of(driver);
	for (unsigned i = 0; i < OPL_CHANNELS; i++) {
		ail->channels[i] = (struct channel){.volume = MIDI_MAX,
						    .expression = MIDI_MAX,
						    .pan = MIDI_CENTRE,
						    .bend = MIDI_WIDE_CENTRE};
	}
	chip_write(&driver->chip, REGISTER_DEPTH, DEEP_TREMOLO_AND_VIBRATO);
}

const struct driver_class ail_class = {
	.size = sizeof(struct ail),
	.init = ail_init,
	.start_note = ail_start_note,
	.end_note = ail_end_note,
	.control = ail_control,
	.bend = ail_bend,
};
