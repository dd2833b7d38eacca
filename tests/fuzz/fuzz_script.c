// Any text, as an ffsndctl script. What is accepted must also be fit to send.
#include <locale.h>
#include <stdlib.h>

#include "ffsndctl/commands/list.h"
#include "ffsndctl/scripts/script.h"
#include "ffsndctl/support/terminal.h"
#include "fuzz.h"

// Stands in for text_read_file(), so that no --data reaches the machine's own files.
char *__wrap_text_read_file(const char *path, size_t limit, size_t *size, struct fault *fault);

char *__wrap_text_read_file(const char *path, size_t limit, size_t *size, struct fault *fault) {
	*size = strlen(path);
	if (*size > limit || *size % 2) {
		fault_set(fault, FAULT_NOT_FOUND, "%s: no such file", path);
		return NULL;
	}
	return strdup(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	static bool ready;
	if (!ready) {
		register_commands();
		ready = setlocale(LC_CTYPE, "C.UTF-8") && freopen("/dev/null", "r", stdin);
	}

	struct script script = {.name = "fuzz"};
	struct fault fault = {0};
	if (script_parse(&script, (const char *)data, size, "/nowhere", &fault)) {
		for (size_t i = 0; i < script.count; i++) {
			struct pack pack = {0};
			if (json_to_msgpack(&pack, script.steps[i].params, &fault)) {
				json_decref(json_from_msgpack(pack.buffer.data, pack.buffer.size));
			}
			pack_release(&pack);
		}
	} else {
		char *shown = terminal_escape(fault.message);
		if (!text_starts_with(shown, "fuzz:") || strpbrk(shown, "\033\r\n")) {
			abort();
		}
		free(shown);
	}
	script_release(&script);
	return 0;
}
