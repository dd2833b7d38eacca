#include "ffsndctl/support/table.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/text.h"

#define COLUMNS_MAX 16
#define COLUMN_GAP 2

static void write_value(FILE *out, json_t *value, bool nested) {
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
			write_value(out, item, true);
		}
		json_array_foreach(value, index, item) {
			fputs(index ? "," : "", out);
			write_value(out, item, true);
		}
		fputs(nested ? ")" : "", out);
	}
}

char *table_format_value(json_t *value) {
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));
	write_value(out, value, false);
	fclose(out);
	return must(text);
}

struct column {
	const char *name;
	int width;
};

static char *cell_text(json_t *row, const char *name) {
	char *text = table_format_value(json_object_get(row, name)),
	     *escaped = terminal_escape(text);
	free(text);
	return escaped;
}

// Prints the heading if `row` is NULL.
static void print_row(const struct column *columns, size_t count, json_t *row, int indent) {
	for (size_t i = 0; i < count; i++) {
		char *text =
			row ? cell_text(row, columns[i].name) : terminal_escape(columns[i].name);
		printf("%*s", indent, "");
		terminal_write(stdout, row ? STYLE_PLAIN : STYLE_BOLD, "%s", text);
		indent = columns[i].width - terminal_width(text) + COLUMN_GAP;
		free(text);
	}
	putchar('\n');
}

void table_print(json_t *rows, int indent) {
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
