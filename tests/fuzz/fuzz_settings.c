// The input is ffsnd.conf. Whatever it sets must be spelt in a way that reads back the same.
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "settings/file.h"

static void check_spelling(const struct setting_entry *entry) {
	enum setting setting = entry->key.setting;
	struct setting_value again;
	char first[PATH_MAX], buffer[PATH_MAX], second[PATH_MAX];
	setting_format(setting, entry->value, first);
	bool parsed = setting_parse(setting, first, "/", &again, buffer, &(struct fault){0});
	assert(parsed);
	setting_format(setting, again, second);
	assert(strcmp(first, second) == 0);
}

static void check_bad_line(void *path, const struct fault *fault) {
	assert(strstr(fault->message, path));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	int file = memfd_create("ffsnd.conf", 0);
	ssize_t written = write(file, data, size);
	assert(written == (ssize_t)size);
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);

	struct setting_layer layer = {0};
	struct fault fault = {0};
	bool parsed = setting_file_read_config(path, &layer, check_bad_line, path, &fault);
	assert(parsed || strstr(fault.message, path));
	for (unsigned i = 0; i < layer.count; i++) {
		check_spelling(&layer.entries[i]);
	}
	layer_release(&layer);
	close(file);
	return 0;
}
