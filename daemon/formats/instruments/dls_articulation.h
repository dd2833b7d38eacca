// Turns the connections of a DLS articulation into the generators and modulators of a zone.
#ifndef FFSND_DLS_ARTICULATION_H
#define FFSND_DLS_ARTICULATION_H

#include "formats/instruments/font.h"
#include "formats/reader.h"

#define DLS_CONNECTIONS 34

// The value of each connection that ffsnd plays.
struct dls_articulation {
	float values[DLS_CONNECTIONS];
};

// What a region sets besides its articulation.
struct dls_voicing {
	int cents;
	float gain_db;
	enum font_loop_mode loop_mode;
	unsigned key_group;
};

struct dls_articulation dls_articulation_default(void);
// Replaces all of `articulation`, if the region or instrument `parent` has one.
void dls_articulation_read(struct dls_articulation *articulation, struct reader parent,
			   struct warning *warning);
bool dls_articulation_apply(const struct dls_articulation *articulation, struct dls_voicing voicing,
			    struct font *font, struct font_zone *zone, struct fault *fault);

#endif
