#include "ffsndctl/support/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "ffsndctl/support/text.h"

#define WRAP_COLUMN 79

// The bytes of the printable character that the text starts with, or 0.
static size_t printable_size(const char *text, wchar_t *character) {
	size_t size = mbrtowc(character, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){0});
	return size <= MB_CUR_MAX && iswprint((wint_t)*character) ? size : 0;
}

char *terminal_escape(const char *text) {
	char *escaped = must(calloc(strlen(text) + 1, strlen("\\xNN"))), *end = escaped;
	while (*text) {
		size_t size = printable_size(text, &(wchar_t){0});
		if (size) {
			end = mempcpy(end, text, size);
			text += size;
		} else {
			end += sprintf(end, "\\x%02x", (unsigned char)*text++);
		}
	}
	return escaped;
}

int terminal_width(const char *text) {
	int width = 0;
	wchar_t character = 0;
	for (size_t size = 0; (size = printable_size(text, &character)); text += size) {
		width += wcwidth(character);
	}
	return width;
}

static void write_escaped(FILE *out, const char *format, va_list arguments) {
	char *text = text_vformat(format, arguments), *escaped = terminal_escape(text);
	fputs(escaped, out);
	free(escaped);
	free(text);
}

void terminal_line(FILE *out, const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	write_escaped(out, format, arguments);
	va_end(arguments);
	fputc('\n', out);
}

bool terminal_takes_colour(FILE *out) {
	const char *refusal = getenv("NO_COLOR"), *kind = getenv("TERM");
	return !(refusal && *refusal) && kind && !text_is(kind, "dumb") && isatty(fileno(out));
}

void terminal_write(FILE *out, enum style style, const char *format, ...) {
	bool styled = style != STYLE_PLAIN && terminal_takes_colour(out);
	if (styled) {
		fprintf(out, "\033[%dm", style);
	}
	va_list arguments;
	va_start(arguments, format);
	write_escaped(out, format, arguments);
	va_end(arguments);
	if (styled) {
		fputs("\033[0m", out);
	}
}

void terminal_wrap(FILE *out, int column, const char *text) {
	for (int reached = column; *text; text += strspn(text, " ")) {
		int length = (int)strcspn(text, " ");
		if (reached > column && reached + 1 + length > WRAP_COLUMN) {
			fprintf(out, "\n%*s", column, "");
			reached = column;
		} else if (reached > column) {
			fputc(' ', out);
			reached++;
		}
		terminal_write(out, STYLE_PLAIN, "%.*s", length, text);
		reached += length;
		text += length;
	}
	fputc('\n', out);
}
