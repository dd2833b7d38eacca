#include "result.h"

#include <stdlib.h>
#include <sys/param.h>

#include "status.h"
#include "terminal.h"

#define COLUMNS_MAX 16
#define INDENT 2

static void spell(FILE *out, json_t *value, bool nested) {
	if (json_is_string(value)) {
		fputs(json_string_value(value), out);
	} else if (json_is_integer(value)) {
		fprintf(out, "%lld", json_integer_value(value));
	} else if (json_is_real(value)) {
		fprintf(out, "%.10g", json_real_value(value));
	} else if (json_is_boolean(value)) {
		fputs(json_is_true(value) ? "true" : "false", out);
	} else if (json_array_size(value) + json_object_size(value) == 0) {
		fputc('-', out);
	} else {
		fputs(nested ? "(" : "", out);
		const char *key = NULL;
		size_t index = 0;
		json_t *item = NULL;
		json_object_foreach(value, key, item) {
			fprintf(out, "%s%s=", index++ ? "," : "", key);
			spell(out, item, true);
		}
		json_array_foreach(value, index, item) {
			fputs(index ? "," : "", out);
			spell(out, item, true);
		}
		fputs(nested ? ")" : "", out);
	}
}

char *result_spell(json_t *value) {
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));
	spell(out, value, false);
	fclose(out);
	return must(text);
}

struct column {
	const char *name;
	int width;
};

static char *cell_text(json_t *row, const char *name) {
	char *text = result_spell(json_object_get(row, name)), *escaped = terminal_escape(text);
	free(text);
	return escaped;
}

// Without a row, the heading.
static void print_row(const struct column *columns, size_t count, json_t *row, int indent) {
	for (size_t i = 0; i < count; i++) {
		char *text =
			row ? cell_text(row, columns[i].name) : terminal_escape(columns[i].name);
		printf("%*s", indent, "");
		terminal_write(stdout, row ? STYLE_PLAIN : STYLE_BOLD, "%s", text);
		indent = columns[i].width - terminal_width(text) + INDENT;
		free(text);
	}
	putchar('\n');
}

void result_print_table(json_t *rows, int indent) {
	struct column columns[COLUMNS_MAX];
	size_t count = 0, index = 0;
	const char *name = NULL;
	json_t *row = NULL, *ignored = NULL;
	json_object_foreach(json_array_get(rows, 0), name, ignored) {
		if (count == COLUMNS_MAX) {
			break;
		}
		int width = (int)strlen(name);
		json_array_foreach(rows, index, row) {
			char *text = cell_text(row, name);
			width = MAX(width, terminal_width(text));
			free(text);
		}
		columns[count++] = (struct column){name, width};
	}
	print_row(columns, count, NULL, indent);
	json_array_foreach(rows, index, row) {
		print_row(columns, count, row, indent);
	}
}

static void print_map(json_t *map, int indent) {
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach(map, key, value) {
		if (json_object_size(value) > 0) {
			terminal_line(stdout, "%*s%s:", indent, "", key);
			print_map(value, indent + INDENT);
		} else if (json_object_size(json_array_get(value, 0)) > 0) {
			terminal_line(stdout, "%*s%s:", indent, "", key);
			result_print_table(value, indent + INDENT);
		} else {
			char *text = result_spell(value);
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
