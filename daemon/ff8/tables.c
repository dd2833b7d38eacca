#include "ff8/tables.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ff8/units.h"
#include "formats/exe.h"

// Addresses in the English executable of 2000 and 2013.
#define EFFECT_VOLUMES 0xb7eb10
#define PANS 0xb7ed10
#define SONG_NAMES 0xb7f758
#define SONG_VOLUMES 0xb7f92c

// Hundredths of a decibel.
#define DIRECTSOUND_SILENCE (-10000)
#define DIRECTMUSIC_SILENCE (-20000)

void ff8_tables_approximate(struct ff8_tables *tables) {
	*tables = (struct ff8_tables){0};
	struct curves *curves = &tables->curves;
	for (int i = 0; i < CURVE_STEPS; i++) {
		curves->effect[i] = curves->song[i] = (float)i / FF8_LEVEL_MAX;
		curves->left[i] =
			fminf(1, (float)(FF8_LEVEL_MAX - i) / (FF8_LEVEL_MAX - FF8_PAN_CENTRE));
		curves->right[i] = fminf(1, (float)i / FF8_PAN_CENTRE);
	}
}

// A table is plausible if it climbs, never falling, from within `first` to exactly `last`.
struct table_rule {
	const char *name;
	uint32_t address;
	int32_t first_min, first_max, last;
};

static bool read_table(const struct exe *exe, struct table_rule rule, int32_t values[CURVE_STEPS],
		       struct fault *fault) {
	uint8_t bytes[CURVE_STEPS * sizeof(int32_t)];
	struct reader reader = exe_read(exe, rule.address, bytes, sizeof(bytes), fault);
	bool climbs = true;
	for (int i = 0; i < CURVE_STEPS; i++) {
		values[i] = (int32_t)reader_le32(&reader);
		climbs &= i == 0 || values[i] >= values[i - 1];
	}
	if (reader_ok(&reader) &&
	    (!climbs || values[0] < rule.first_min || values[0] > rule.first_max ||
	     values[CURVE_STEPS - 1] != rule.last)) {
		fault_set(fault, FAULT_UNSUPPORTED, "has no %s table at address 0x%x", rule.name,
			  rule.address);
	}
	return reader_ok(&reader);
}

static float gain_of(int32_t hundredths_db) {
	return hundredths_db <= DIRECTSOUND_SILENCE
		       ? 0
		       : fminf(1, powf(10, (float)hundredths_db / 2000));
}

// Takes only what looks like the name of a song's file. Any other song is found by its number.
static void read_stem(const struct exe *exe, uint32_t address, char stem[FF8_NAME_SIZE]) {
	char name[FF8_NAME_SIZE] = "";
	struct fault ignored;
	exe_read(exe, address, (uint8_t *)name, sizeof(name) - 1, &ignored);
	const char *backslash = strrchr(name, '\\');
	const char *start = backslash ? backslash + 1 : name, *dot = strrchr(start, '.');
	if (dot && (strcasecmp(dot, ".sgt") == 0 || strcasecmp(dot, ".wav") == 0)) {
		snprintf(stem, FF8_NAME_SIZE, "%.*s", (int)(dot - start), start);
	}
}

static void read_stems(const struct exe *exe, struct ff8_tables *tables) {
	uint8_t bytes[FF8_SONGS * sizeof(uint32_t)];
	struct fault ignored;
	struct reader pointers = exe_read(exe, SONG_NAMES, bytes, sizeof(bytes), &ignored);
	for (int song = 0; song < FF8_SONGS; song++) {
		read_stem(exe, reader_le32(&pointers), tables->stems[song]);
	}
}

bool ff8_tables_read(struct ff8_tables *tables, const struct input *program, struct fault *fault) {
	enum {
		EFFECT,
		PAN,
		SONG,
		TABLE_COUNT
	};
	static const struct table_rule rules[TABLE_COUNT] = {
		[EFFECT] = {"effect volume", EFFECT_VOLUMES, DIRECTSOUND_SILENCE,
			    DIRECTSOUND_SILENCE, 0},
		[PAN] = {"pan", PANS, DIRECTSOUND_SILENCE, DIRECTSOUND_SILENCE,
			 -DIRECTSOUND_SILENCE},
		[SONG] = {"music volume", SONG_VOLUMES, DIRECTMUSIC_SILENCE, -1, 0},
	};
	struct exe exe;
	int32_t values[TABLE_COUNT][CURVE_STEPS];
	if (!exe_open(&exe, program, fault)) {
		return false;
	}
	for (int table = 0; table < TABLE_COUNT; table++) {
		if (!read_table(&exe, rules[table], values[table], fault)) {
			return false;
		}
	}
	*tables = (struct ff8_tables){.exact = true};
	struct curves *curves = &tables->curves;
	for (int i = 0; i < CURVE_STEPS; i++) {
		curves->effect[i] = gain_of(values[EFFECT][i]);
		curves->song[i] = gain_of(values[SONG][i]);
		// A positive pan cuts the left side by that much, and a negative one the right.
		curves->left[i] = gain_of(-values[PAN][i]);
		curves->right[i] = gain_of(values[PAN][i]);
	}
	read_stems(&exe, tables);
	return true;
}
