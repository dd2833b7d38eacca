// The game's volume, pan and file-name tables. They are the publisher's, so they come from the
// user's own FF8_EN.exe or are approximated.
#ifndef FFSND_FF8_TABLES_H
#define FFSND_FF8_TABLES_H

#include "formats/input.h"
#include "mixer/values/params.h"

#define FF8_SONGS 117
#define FF8_NAME_SIZE 64

struct ff8_tables {
	bool exact;
	struct curves curves;
	char stems[FF8_SONGS][FF8_NAME_SIZE]; // of each song's file; empty where unknown
};

void ff8_tables_approximate(struct ff8_tables *tables);
// Fails, and leaves the tables as they were, unless the executable is the known English build.
bool ff8_tables_read(struct ff8_tables *tables, const struct input *program, struct fault *fault);

#endif
