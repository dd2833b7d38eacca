// Writes styled text to a terminal. It escapes control characters, since names come from games
// and files.
#ifndef FFSNDCTL_TERMINAL_H
#define FFSNDCTL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "common/util.h"

// The values are those of the terminal's escape codes.
enum style {
	STYLE_PLAIN = 0,
	STYLE_BOLD = 1,
	STYLE_RED = 31,
	STYLE_GREEN = 32,
	STYLE_YELLOW = 33,
};

// A copy in which whatever is not printable is spelt \xNN. The caller frees it.
char *terminal_escape(const char *text);
// The columns that escaped text takes.
int terminal_width(const char *text);

// True for a terminal, unless NO_COLOR is set.
bool terminal_takes_colour(FILE *out);

// Writes one line, escaped, and ends it.
void terminal_line(FILE *out, const char *format, ...) PRINTF_LIKE(2);
// Writes part of a line, escaped. The style shows only where colour does.
void terminal_write(FILE *out, enum style style, const char *format, ...) PRINTF_LIKE(3);
// Ends a line that has reached `column`, breaking between words and going on at that column.
void terminal_wrap(FILE *out, int column, const char *text);

#endif
