// Whatever the program holds, no gain that comes of it is above 1.
#include <assert.h>
#include <string.h>

#include "ff8/tables.h"
#include "fuzz.h"

static void check_gains(const float gains[CURVE_STEPS]) {
	for (int i = 0; i < CURVE_STEPS; i++) {
		assert(gains[i] >= 0 && gains[i] <= 1);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	static struct ff8_tables tables;
	struct input program = input_from_bytes(data, size);
	struct fault fault;
	ff8_tables_approximate(&tables);
	bool exact = ff8_tables_read(&tables, &program, &fault);
	assert(tables.exact == exact);
	check_gains(tables.curves.effect);
	check_gains(tables.curves.song);
	check_gains(tables.curves.left);
	check_gains(tables.curves.right);
	for (int song = 0; song < FF8_SONGS; song++) {
		assert(memchr(tables.stems[song], '\0', FF8_NAME_SIZE));
	}
	return 0;
}
