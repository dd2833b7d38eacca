#include "ff8/units.h"

#include <math.h>
#include <string.h>

#define MASK_BITS 28
#define ROTATING_LAST (FF8_ROTATING_FIRST + FF8_ROTATING_CHANNELS - 1)
#define RAMP_MIN_MS 50
#define GROUP_SIZE 10000
#define AKAO_SONG_AT 4

bool ff8_check_mask(uint32_t mask, struct fault *fault) {
	return ffs((int)mask) <= MASK_BITS ||
	       fault_set(fault, FAULT_BAD_ARGUMENT,
			 "mask: 0x%x picks no channel; expected 0, or one of the lowest %d bits",
			 mask, MASK_BITS);
}

unsigned ff8_play_channel(uint32_t mask, unsigned turn) {
	// Counting bits from 1 is what keeps channel 0 reserved.
	return mask ? (unsigned)ffs((int)mask) : FF8_ROTATING_FIRST + turn % FF8_ROTATING_CHANNELS;
}

struct slot_set ff8_mask_channels(uint32_t mask) {
	struct slot_set channels = {0};
	for (unsigned bit = 0; bit < MASK_BITS; bit++) {
		if (mask >> bit & 1) {
			slot_set_add(&channels, bit + 1);
		}
	}
	return channels;
}

struct slot_set ff8_all_channels(void) {
	struct slot_set channels = ff8_mask_channels(UINT32_MAX);
	slot_set_add(&channels, ROTATING_LAST);
	return channels;
}

uint64_t ff8_effect_id(uint64_t script_number) {
	static const uint16_t first_ids[] = {
		[1] = 2150,  [21] = 150,  [22] = 180,  [24] = 370,  [30] = 710,  [35] = 980,
		[40] = 1230, [41] = 1510, [42] = 1920, [50] = 2784, [69] = 1960,
	};
	// The only number that does not follow its group's base.
	enum {
		ODD_NUMBER = 690000,
		ODD_ID = 2060
	};
	if (script_number == ODD_NUMBER) {
		return ODD_ID;
	}
	uint64_t group = script_number / GROUP_SIZE;
	return (group < COUNT_OF(first_ids) ? first_ids[group] : 0) + script_number % GROUP_SIZE;
}

double ff8_ramp_ms(unsigned steps, unsigned step_ms) {
	return steps ? fmax(RAMP_MIN_MS, (double)steps * step_ms) : 0;
}

bool ff8_akao_song(const uint8_t *akao, size_t size, unsigned *song, struct fault *fault) {
	if (size <= AKAO_SONG_AT || memcmp(akao, "AKAO", AKAO_SONG_AT) != 0) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "akao: expected \"AKAO\" and then a song's byte");
	}
	if (akao[AKAO_SONG_AT] == 0) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "akao: byte 4 is 0, expected the song plus 1");
	}
	*song = akao[AKAO_SONG_AT] - 1U;
	return true;
}

unsigned ff8_concert_parts(uint32_t mask) {
	// Tap, flute, fiddle, acoustic guitar, sax, piano, electric guitar, bass. A part needs all
	// of its bits.
	static const uint32_t part_masks[FF8_CONCERT_PARTS] = {
		0x000002, 0x000004, 0x000008, 0x000ff0, 0x001000, 0x07e000, 0x380000, 0x400000,
	};
	unsigned parts = 0;
	for (unsigned part = 0; part < FF8_CONCERT_PARTS; part++) {
		if ((mask & part_masks[part]) == part_masks[part]) {
			parts |= 1U << part;
		}
	}
	return parts;
}
