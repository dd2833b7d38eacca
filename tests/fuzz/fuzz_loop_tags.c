// The input is Vorbis comments, one to a line.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "formats/audio/loop.h"
#include "fuzz.h"

#define RATE 44100
#define FRAMES 1000000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	char *text = strndup((const char *)data, size);
	struct loop_tags tags = {0};
	for (char *rest = text; rest;) {
		loop_tags_add(&tags, strsep(&rest, "\n"), RATE);
	}
	free(text);
	struct loop loop = loop_from_tags(&tags, FRAMES);
	assert(loop.end <= FRAMES && (loop.start < loop.end || !loop.end));
	return 0;
}
