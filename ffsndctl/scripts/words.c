#include "ffsndctl/scripts/words.h"

#include <ctype.h>
#include <string.h>

// Lines may end as on Unix, Windows or the old Macintosh.
static bool take_line_end(struct words *words) {
	if (*words->next != '\r' && *words->next != '\n') {
		return false;
	}
	words->next += words->next[0] == '\r' && words->next[1] == '\n' ? 2 : 1;
	words->line++;
	return true;
}

static bool take_continuation(struct words *words) {
	if (words->next[0] != '\\' || (words->next[1] != '\r' && words->next[1] != '\n')) {
		return false;
	}
	words->next++;
	return take_line_end(words);
}

static bool read_quoted(struct words *words, char **out, struct fault *fault) {
	char quote = *words->next++;
	while (*words->next != quote) {
		if (quote == '"' && take_continuation(words)) {
			continue;
		}
		if (strchr("\r\n", *words->next)) {
			return fault_set(fault, FAULT_CORRUPT, "the quote %c is not closed", quote);
		}
		if (quote == '"' && words->next[0] == '\\' && words->next[1] &&
		    strchr("\"\\$`", words->next[1])) {
			words->next++;
		}
		*(*out)++ = *words->next++;
	}
	words->next++;
	return true;
}

static bool read_word(struct words *words, char **out, struct fault *fault) {
	while (!strchr(" \t\r\n", *words->next)) {
		if (*words->next == '"' || *words->next == '\'') {
			if (!read_quoted(words, out, fault)) {
				return false;
			}
		} else if (!take_continuation(words)) {
			// A shell would silently drop the backslash of sounds\laser.wav.
			if (words->next[0] == '\\' && isalnum((unsigned char)words->next[1])) {
				return fault_set(fault, FAULT_CORRUPT,
						 "a backslash is an escape; write paths with /");
			}
			words->next += words->next[0] == '\\' && words->next[1];
			*(*out)++ = *words->next++;
		}
	}
	*(*out)++ = '\0';
	return true;
}

bool words_read_line(struct words *words, struct fault *fault) {
	char *out = words->storage;
	words->count = 0;
	while (*words->next && !take_line_end(words)) {
		if (*words->next == ' ' || *words->next == '\t') {
			words->next++;
		} else if (*words->next == '#') {
			words->next += strcspn(words->next, "\r\n");
		} else if (!take_continuation(words)) {
			if (words->count == WORDS_MAX) {
				return fault_set(fault, FAULT_LIMIT,
						 "a line may have %d words at most", WORDS_MAX);
			}
			words->list[words->count++] = out;
			if (!read_word(words, &out, fault)) {
				return false;
			}
		}
	}
	return true;
}
