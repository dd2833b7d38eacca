#include "ffsndctl/support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void *must(void *allocated) {
	if (!allocated) {
		fputs("ffsndctl: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocated;
}

char *text_vformat(const char *format, va_list arguments) {
	char *text = NULL;
	return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	char *text = text_vformat(format, arguments);
	va_end(arguments);
	return text;
}

static bool copy_file(FILE *in, FILE *out, const char *path, size_t limit, struct fault *fault) {
	char block[BUFSIZ];
	for (size_t total = 0, size = 0; (size = fread(block, 1, sizeof(block), in));) {
		total += size;
		if (total > limit) {
			return fault_set(fault, FAULT_LIMIT, "%s: larger than the limit of %zu MiB",
					 path, limit >> 20);
		}
		if (fwrite(block, 1, size, out) != size) {
			return fault_no_memory(fault);
		}
	}
	return !ferror(in) || fault_from_errno(fault, errno, path);
}

char *text_read_file(const char *path, size_t limit, size_t *size, struct fault *fault) {
	FILE *in = text_is(path, "-") ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
	if (!in) {
		fault_from_errno(fault, errno, path);
		return NULL;
	}
	char *text = NULL;
	FILE *out = must(open_memstream(&text, size));
	bool whole = copy_file(in, out, path, limit, fault);
	fclose(out);
	fclose(in);
	if (!whole) {
		free(text);
		return NULL;
	}
	return text;
}

char *text_absolute_path(const char *path, const char *folder) {
	// A shell leaves the tilde in --path=~/x alone, and a script has no shell.
	if (text_starts_with(path, "~/") && getenv("HOME")) {
		return text_format("%s%s", getenv("HOME"), path + 1);
	}
	char *here = folder ? NULL : getcwd(NULL, 0);
	folder = folder ? folder : here;
	if (text_starts_with(path, "./")) {
		path += 1 + strspn(path + 1, "/");
	}
	bool keep = *path == '/' || !folder;
	char *absolute = keep ? must(strdup(path))
			      : text_format("%s/%s", text_is(folder, "/") ? "" : folder, path);
	free(here);
	return absolute;
}

void text_append(char **list, const char *separator, const char *item) {
	char *longer = text_format("%s%s%s", *list ? *list : "", *list ? separator : "", item);
	free(*list);
	*list = longer;
}

bool text_is_same_file(const char *path, const char *other) {
	struct stat first, second;
	return stat(path, &first) == 0 && stat(other, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool text_is(const char *text, const char *other) {
	return strcmp(text, other) == 0;
}

bool text_starts_with(const char *text, const char *start) {
	return strncmp(text, start, strlen(start)) == 0;
}

struct label label_format(const char *format, ...) {
	struct label label;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(label.text, sizeof(label.text), format, arguments);
	va_end(arguments);
	return label;
}

struct label label_of_time(double milliseconds) {
	long long tenths = (long long)(milliseconds / 100);
	return label_format("%lld:%02lld.%lld", tenths / 600, tenths / 10 % 60, tenths % 10);
}

struct label label_of_name(const char *name) {
	struct label label = label_format("%s", name);
	for (char *letter = label.text; (letter = strpbrk(letter, "._"));) {
		*letter = *letter == '.' ? ' ' : '-';
	}
	return label;
}
