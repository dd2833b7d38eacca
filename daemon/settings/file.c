#include "settings/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/input.h"

#define FILE_BYTES_MAX (1 << 20)
#define LINE_BYTES_MAX (2 * PATH_MAX)
#define BYTE_ORDER_MARK "\ufeff"
#define BLANKS " \t"
// Format 2 adds sections that have an owner, so it reads format 1. See settings/saved.h.
#define FIRST_FORMAT "1"
#define SAVED_FORMAT "2"

struct reading {
	const char *folder;
	bool wants_format;
	struct setting_layer *layer;
	struct fault *fault;

	// From the last heading: the section, or the owner in `scope`.
	enum setting_scope scope;
	char heading[LINE_BYTES_MAX];
};

static bool is_comment_or_end(const char *text) {
	return strchr(";#", text[strspn(text, " \t")]);
}

// Gives what follows the closing quote; NULL if the text is not in quotes.
static const char *unquote(const char *text, char *value) {
	char quote = *text;
	if (quote != '"' && quote != '\'') {
		return NULL;
	}
	for (text++; *text && *text != quote; text++) {
		text += text[0] == '\\' && (text[1] == quote || text[1] == '\\');
		*value++ = *text;
	}
	*value = '\0';
	return *text ? text + 1 : NULL;
}

// Takes away the quotes and the comment. inih would cut a comment even inside quotes.
static bool unwrap_value(const char *text, char *value, struct fault *fault) {
	if (*text != '"' && *text != '\'') {
		const char *end = text;
		while (*end &&
		       !((end == text || isblank((unsigned char)*end)) && is_comment_or_end(end))) {
			end++;
		}
		*(char *)mempcpy(value, text, (size_t)(end - text)) = '\0';
		return true;
	}
	const char *rest = unquote(text, value);
	return (rest && is_comment_or_end(rest)) ||
	       fault_set(fault, FAULT_BAD_ARGUMENT, "expected the value to end with a quote");
}

static bool take_format(struct reading *reading, const char *key, const char *value) {
	reading->wants_format = false;
	return (strcmp(key, "format") == 0 &&
		(strcmp(value, SAVED_FORMAT) == 0 || strcmp(value, FIRST_FORMAT) == 0)) ||
	       fault_set(reading->fault, FAULT_UNSUPPORTED,
			 "expected format = " SAVED_FORMAT ", got %.20s = %.20s", key, value);
}

static bool check_scope(struct setting_key key, struct fault *fault) {
	if (setting_has_scope(key.setting, key.scope)) {
		return !key.owner || setting_check_owner(key.owner, fault);
	}
	return key.owner
		       ? fault_set(fault, FAULT_BAD_ARGUMENT,
				   "a %s cannot have its own; put it under [%s]",
				   setting_scope_name(key.scope), setting_name(key.setting).section)
		       : fault_set(fault, FAULT_BAD_ARGUMENT,
				   "put it under [client NAME] or [bus NAME]");
}

static bool take_setting(struct reading *reading, const char *name, const char *text) {
	struct setting_key key = {
		.scope = reading->scope,
		.owner = reading->scope ? setting_owner_name(reading->scope, reading->heading)
					: NULL};
	char value[LINE_BYTES_MAX];
	if (!setting_find(key.owner ? "" : reading->heading, name, &key.setting, reading->fault)) {
		return false;
	}
	return (check_scope(key, reading->fault) && unwrap_value(text, value, reading->fault) &&
		layer_parse(reading->layer, key, value, reading->folder, reading->fault)) ||
	       fault_prefix(reading->fault, "%s", setting_name(key.setting).full);
}

static int take_pair(void *context, const char *section, const char *key, const char *text) {
	(void)section;
	struct reading *reading = context;
	return reading->wants_format ? take_format(reading, key, text)
				     : take_setting(reading, key, text);
}

static bool refuse_syntax(struct fault *fault) {
	return fault_set(fault, FAULT_BAD_ARGUMENT, "expected KEY = VALUE, [SECTION] or a comment");
}

// inih cuts a heading at 49 bytes, and sinks have longer names. One that lacks its bracket still
// begins a section, so that the lines below it do not go to the owner above.
static bool take_heading(struct reading *reading, const char *text) {
	text += strspn(text, BLANKS);
	size_t word = strcspn(text, BLANKS);
	const char *name = text + word + strspn(text + word, BLANKS);
	reading->scope = SCOPE_ALL;
	for (enum setting_scope scope = SCOPE_DEVICE; scope < SCOPE_COUNT; scope++) {
		const char *scope_name = setting_scope_name(scope);
		if (word == strlen(scope_name) && strncasecmp(text, scope_name, word) == 0) {
			reading->scope = scope;
		}
	}
	text = reading->scope ? name : text;
	const char *end = reading->scope ? unquote(text, reading->heading) : NULL;
	if (!end) {
		size_t length = strcspn(text, "]");
		end = text + length;
		while (length > 0 && isblank((unsigned char)text[length - 1])) {
			length--;
		}
		*(char *)mempcpy(reading->heading, text, length) = '\0';
	}
	return end[strspn(end, BLANKS)] == ']' || refuse_syntax(reading->fault);
}

static bool take_line(struct reading *reading, const char *text, size_t length) {
	char line[LINE_BYTES_MAX];
	if (length >= sizeof(line) - 1) {
		return fault_set(reading->fault, FAULT_LIMIT, "the line is too long");
	}
	*(char *)mempcpy(line, text, length) = '\0';
	const char *start = line + strspn(line, BLANKS);
	if (*start == '[') {
		return take_heading(reading, start + 1);
	}
	reading->fault->code = FAULT_NONE;
	return ini_parse_string(line, take_pair, reading) == 0 ||
	       (!reading->fault->code && refuse_syntax(reading->fault));
}

// Without `on_bad_line`, the first bad line ends it.
static bool parse(struct reading *reading, const char *path, const char *text,
		  bad_line_handler *on_bad_line, void *context) {
	ini_allow_inline_comments = false;
	ini_max_line = LINE_BYTES_MAX;
	size_t mark = strlen(BYTE_ORDER_MARK);
	text += strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
	for (int line = 1; *text; line++) {
		size_t length = strcspn(text, "\r\n");
		if (!take_line(reading, text, length)) {
			fault_prefix(reading->fault, "%s:%d", path, line);
			if (!on_bad_line) {
				return false;
			}
			on_bad_line(context, reading->fault);
		}
		text += length;
		text += *text == '\r';
		text += *text == '\n';
	}
	return true;
}

static char *read_text(const char *path, struct fault *fault) {
	struct input input;
	if (!input_open(&input, path, fault)) {
		return NULL;
	}
	char *text = (char *)input_read_all(&input, FILE_BYTES_MAX, fault);
	if (text && strlen(text) != input.size) {
		fault_set(fault, FAULT_UNSUPPORTED, "this is UTF-16 or not text; save it as UTF-8");
		free(text);
		text = NULL;
	}
	input_close(&input);
	if (!text) {
		fault_prefix(fault, "%s", path);
	}
	return text;
}

static bool read_file(const char *path, struct setting_layer *layer, bad_line_handler *on_bad_line,
		      void *context, struct fault *fault) {
	char *text = read_text(path, fault);
	if (!text) {
		return false;
	}
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s", path);
	struct reading reading = {
		.folder = dirname(folder),
		.wants_format = !on_bad_line,
		.layer = layer,
		.fault = fault,
	};
	bool parsed = parse(&reading, path, text, on_bad_line, context);
	free(text);
	return parsed;
}

bool setting_file_read_config(const char *path, struct setting_layer *layer,
			      bad_line_handler *on_bad_line, void *context, struct fault *fault) {
	return read_file(path, layer, on_bad_line, context, fault);
}

bool setting_file_read_saved(const char *path, struct setting_layer *layer, struct fault *fault) {
	return read_file(path, layer, NULL, NULL, fault);
}

static void print_quoted(FILE *file, const char *text) {
	fputc('"', file);
	for (; *text; text++) {
		fprintf(file, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
	}
	fputc('"', file);
}

static void print_heading(FILE *file, struct setting_key key, const struct setting_key *previous) {
	const char *section = setting_name(key.setting).section;
	if (previous && previous->scope == key.scope &&
	    (key.owner ? strcmp(key.owner, previous->owner)
		       : strcmp(section, setting_name(previous->setting).section)) == 0) {
		return;
	}
	fprintf(file, "\n[%s", key.owner ? setting_scope_name(key.scope) : section);
	if (key.owner) {
		fputc(' ', file);
		print_quoted(file, key.owner);
	}
	fputs("]\n", file);
}

static void print_layer(FILE *file, const struct setting_layer *layer) {
	fputs("# Written by ffsndd; `ffsndctl settings reset` forgets it. See ffsnd.conf(5).\n"
	      "format = " SAVED_FORMAT "\n",
	      file);
	for (unsigned i = 0; i < layer->count; i++) {
		const struct setting_entry *entry = &layer->entries[i];
		print_heading(file, entry->key, i ? &entry[-1].key : NULL);
		struct setting_name name = setting_name(entry->key.setting);
		char value[PATH_MAX];
		setting_format(entry->key.setting, entry->value, value);
		bool is_in_range = entry->key.setting >= SETTING_TRIM_DB;
		fprintf(file, "%s = ", entry->key.owner && is_in_range ? name.full : name.key);
		if (entry->value.text) {
			print_quoted(file, value);
		} else {
			fputs(value, file);
		}
		fputc('\n', file);
	}
}

void setting_file_make_folders(const char *file) {
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s", file);
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

// Gives an errno value, or 0.
static int write_temporary(const char *temporary, const struct setting_layer *layer) {
	setting_file_make_folders(temporary);
	FILE *file = fopen(temporary, "we");
	if (!file) {
		return errno;
	}
	print_layer(file, layer);
	int error = fflush(file) != 0 || ferror(file) || fsync(fileno(file)) != 0 ? errno : 0;
	fclose(file);
	return error;
}

// Machines lose power without a shutdown, so the rename must reach the disk too.
static void sync_folder_of(char *path) {
	int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
}

bool setting_file_write(const char *path, const struct setting_layer *layer, struct fault *fault) {
	char temporary[PATH_MAX + 16];
	snprintf(temporary, sizeof(temporary), "%s.%d", path, (int)getpid());
	int error = write_temporary(temporary, layer);
	if (!error && rename(temporary, path) != 0) {
		error = errno;
	}
	if (error) {
		unlink(temporary);
		return fault_set(fault, FAULT_IO, "cannot save %s: %s", path, strerror(error));
	}
	sync_folder_of(temporary);
	return true;
}
