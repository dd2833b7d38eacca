#include "ffsndctl/launch/bypass.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "ffsndctl/support/subprocess.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/text.h"

static const char *const drop_ins[] = {"libopenal.so.1", "libSDL2_mixer-2.0.so.0",
				       "libSDL_mixer-1.2.so.0"};

// The file that execvp() will run, or NULL. The caller frees it.
static char *find_program(const char *program) {
	if (strchr(program, '/')) {
		return must(strdup(program));
	}
	for (const char *rest = getenv("PATH"); rest && *rest;) {
		int length = (int)strcspn(rest, ":");
		char *path =
			text_format("%.*s/%s", length ? length : 1, length ? rest : ".", program);
		if (access(path, X_OK) == 0) {
			return path;
		}
		free(path);
		rest += length + (rest[length] == ':');
	}
	return NULL;
}

// ld.so(8): a program that gains privileges ignores LD_LIBRARY_PATH.
static const char *privilege_of(const char *path) {
	struct stat file;
	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode)) {
		return NULL;
	}
	if ((file.st_mode & S_ISUID) && file.st_uid != getuid()) {
		return "is setuid";
	}
	if ((file.st_mode & S_ISGID) && file.st_gid != getgid()) {
		return "is setgid";
	}
	bool has_capabilities = getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0;
	return has_capabilities ? "has file capabilities" : NULL;
}

// The loader's own answer covers an RPATH, LD_PRELOAD and a program of another word size.
static void warn_of_other_copies(const char *program, const char *path, const char *folder) {
	struct fault ignored;
	char *listing = subprocess_read((const char *[]){"ldd", "--", path, NULL}, &ignored);
	for (size_t i = 0; listing && i < COUNT_OF(drop_ins); i++) {
		struct label start = label_format("\t%s => ", drop_ins[i]);
		const char *found = strstr(listing, start.text);
		found = found ? found + strlen(start.text) : NULL;
		if (found && *found == '/' && !text_starts_with(found, folder)) {
			terminal_line(
				stderr,
				"ffsndctl: warning: %s will pass the drop-in by, and load %.*s: "
				"it has an RPATH or another word size, or %s lacks that library",
				program, (int)(strstr(found, " (0x") - found), found, folder);
		}
	}
	free(listing);
}

void bypass_warn(const char *program, const char *folder) {
	char *path = find_program(program);
	const char *privilege = path ? privilege_of(path) : NULL;
	if (privilege) {
		terminal_line(stderr,
			      "ffsndctl: warning: %s %s, so it will pass the drop-ins by; launch a "
			      "plain copy of %s instead",
			      program, privilege, path);
	} else if (path) {
		warn_of_other_copies(program, path, folder);
	}
	free(path);
}
