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
#define SAVED_FORMAT "1"

struct reading {
	const char *next;
	int line;
	const char *folder;
	bool wants_format;
	struct setting_layer *layer;
	struct fault *fault;
	bool has_failed;
};

// inih does not tell its handler the line, so the lines are counted here.
static char *give_line(char *line, int size, void *context) {
	struct reading *reading = context;
	if (reading->has_failed || !*reading->next) {
		return NULL;
	}
	reading->line++;
	size_t length = strcspn(reading->next, "\r\n");
	if (length >= (size_t)size - 1) {
		fault_set(reading->fault, FAULT_LIMIT, "the line is too long");
		reading->has_failed = true;
		return NULL;
	}
	*(char *)mempcpy(line, reading->next, length) = '\0';
	reading->next += length;
	reading->next += *reading->next == '\r';
	reading->next += *reading->next == '\n';
	return line;
}

static bool is_comment_or_end(const char *text) {
	return strchr(";#", text[strspn(text, " \t")]);
}

// Takes away the quotes and the comment. inih would cut a comment even inside quotes.
static bool unwrap_value(const char *text, char *value, struct fault *fault) {
	char quote = *text;
	if (quote != '"' && quote != '\'') {
		const char *end = text;
		while (*end &&
		       !((end == text || isblank((unsigned char)*end)) && is_comment_or_end(end))) {
			end++;
		}
		*(char *)mempcpy(value, text, (size_t)(end - text)) = '\0';
		return true;
	}
	for (text++; *text && *text != quote; text++) {
		text += text[0] == '\\' && (text[1] == quote || text[1] == '\\');
		*value++ = *text;
	}
	*value = '\0';
	return (*text && is_comment_or_end(text + 1)) ||
	       fault_set(fault, FAULT_BAD_ARGUMENT, "expected the value to end with a quote");
}

static bool take_format(struct reading *reading, const char *key, const char *value) {
	reading->wants_format = false;
	return (strcmp(key, "format") == 0 && strcmp(value, SAVED_FORMAT) == 0) ||
	       fault_set(reading->fault, FAULT_UNSUPPORTED,
			 "expected format = " SAVED_FORMAT ", got %.20s = %.20s", key, value);
}

static bool take_setting(struct reading *reading, const char *section, const char *key,
			 const char *text) {
	enum setting setting = 0;
	char value[LINE_BYTES_MAX];
	char heading[64] = "";
	sscanf(section, " %63[^]]", heading); // inih leaves the spaces of "[ output ]"
	for (size_t end = strlen(heading); end > 0 && isblank((unsigned char)heading[end - 1]);) {
		heading[--end] = '\0';
	}
	if (!setting_find(heading, key, &setting, reading->fault)) {
		return false;
	}
	return (unwrap_value(text, value, reading->fault) &&
		layer_parse(reading->layer, setting, value, reading->folder, reading->fault)) ||
	       fault_prefix(reading->fault, "%s", setting_name(setting).full);
}

static int take_pair(void *context, const char *section, const char *key, const char *text) {
	struct reading *reading = context;
	reading->has_failed = reading->wants_format ? !take_format(reading, key, text)
						    : !take_setting(reading, section, key, text);
	return !reading->has_failed;
}

static bool parse(struct reading *reading, const char *path) {
	ini_allow_multiline = false; // an indented line is a line like any other
	ini_allow_inline_comments = false;
	ini_max_line = LINE_BYTES_MAX;
	int line = ini_parse_stream(give_line, reading, take_pair, reading);
	if (line > 0 && (!reading->has_failed || line < reading->line)) {
		return fault_set(reading->fault, FAULT_BAD_ARGUMENT,
				 "%s:%d: expected KEY = VALUE, [SECTION] or a comment", path, line);
	}
	return !reading->has_failed || fault_prefix(reading->fault, "%s:%d", path, reading->line);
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

bool setting_file_read(const char *path, enum setting_file_kind kind, struct setting_layer *layer,
		       struct fault *fault) {
	*layer = (struct setting_layer){0};
	char *text = read_text(path, fault);
	if (!text) {
		return false;
	}
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s", path);
	struct reading reading = {
		.next = text,
		.folder = dirname(folder),
		.wants_format = kind == SETTING_FILE_SAVED,
		.layer = layer,
		.fault = fault,
	};
	bool parsed = parse(&reading, path);
	free(text);
	return parsed;
}

static void print_quoted(FILE *file, const char *text) {
	fputc('"', file);
	for (; *text; text++) {
		fprintf(file, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
	}
	fputc('"', file);
}

static void print_layer(FILE *file, const struct setting_layer *layer) {
	fputs("# Written by ffsndd; `ffsndctl settings reset` forgets it. See ffsnd.conf(5).\n"
	      "format = " SAVED_FORMAT "\n",
	      file);
	const char *section = "";
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (!layer->given[setting]) {
			continue;
		}
		struct setting_name name = setting_name(setting);
		if (strcmp(name.section, section) != 0) {
			section = name.section;
			fprintf(file, "\n[%s]\n", section);
		}
		char value[PATH_MAX];
		layer_format(layer, setting, value);
		fprintf(file, "%s = ", name.key);
		if (setting < SETTING_TEXT_COUNT) {
			print_quoted(file, value);
		} else {
			fputs(value, file);
		}
		fputc('\n', file);
	}
}

// Errors are ignored here, since opening the file reports them.
static void make_folders_above(char *path) {
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

// Gives an errno value, or 0.
static int write_temporary(char *temporary, const struct setting_layer *layer) {
	make_folders_above(temporary);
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
