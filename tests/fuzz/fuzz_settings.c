// The input is ffsnd.conf. Whatever it sets must be spelt in a way that reads back the same.
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "settings/file.h"

static void check_spelling(const struct setting_layer *layer, enum setting setting) {
	static struct setting_layer again;
	char first[PATH_MAX], second[PATH_MAX];
	layer_format(layer, setting, first);
	bool parsed = layer_parse(&again, setting, first, "/", &(struct fault){0});
	layer_format(&again, setting, second);
	assert(parsed && strcmp(first, second) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	int file = memfd_create("ffsnd.conf", 0);
	ssize_t written = write(file, data, size);
	assert(written == (ssize_t)size);
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);

	static struct setting_layer layer;
	struct fault fault = {0};
	bool parsed = setting_file_read(path, SETTING_FILE_CONFIG, &layer, &fault);
	assert(parsed || strstr(fault.message, path));
	for (enum setting setting = 0; parsed && setting < SETTING_COUNT; setting++) {
		if (layer.given[setting]) {
			check_spelling(&layer, setting);
		}
	}
	close(file);
	return 0;
}
