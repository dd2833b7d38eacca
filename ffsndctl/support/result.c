#include "ffsndctl/support/result.h"

#include <stdlib.h>

#include "ffsndctl/support/status.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/terminal.h"

#define INDENT 2

static void print_map(json_t *map, int indent) {
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach(map, key, value) {
		if (json_object_size(value) > 0) {
			terminal_line(stdout, "%*s%s:", indent, "", key);
			print_map(value, indent + INDENT);
		} else if (json_object_size(json_array_get(value, 0)) > 0) {
			terminal_line(stdout, "%*s%s:", indent, "", key);
			table_print(value, indent + INDENT);
		} else {
			char *text = table_format_value(value);
			terminal_line(stdout, "%*s%s: %s", indent, "", key, text);
			free(text);
		}
	}
}

static void print_names(const json_t *names) {
	size_t index = 0;
	const json_t *name = NULL;
	json_array_foreach(names, index, name) {
		terminal_line(stdout, "%s", json_string_value(name));
	}
}

// Gives each row the number that --sequence takes.
static void print_music_info(json_t *info) {
	json_auto_t *rows = must(json_array());
	size_t index = 0;
	json_t *sequence = NULL;
	json_array_foreach(json_object_get(info, "sequences"), index, sequence) {
		json_t *row = must(json_pack("{sI}", "sequence", (json_int_t)index));
		json_object_update(row, sequence);
		json_array_append_new(rows, row);
	}
	json_object_set(info, "sequences", rows);
	print_map(info, 0);
}

void result_print(const struct request *request, const char *method, json_t *result) {
	if (request_wants_json(request)) {
		json_print_line(result);
	} else if (text_is(method, "status")) {
		status_print(result);
	} else if (text_is(method, "sound.list")) {
		print_names(json_object_get(result, "sounds"));
	} else if (text_is(method, "music.info")) {
		print_music_info(result);
	} else {
		print_map(result, 0);
	}
}
