#include "ffsndctl/launch/prefix.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/wine.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/text.h"

#define DLL "dsound.dll"
#define DLL_UNFINISHED "dsound.dll.ffsnd-new"
#define DLL_BYTES_MAX (64 << 20)
#define PE_HEADER_POINTER 0x3c
#define PE_MACHINE 4 // from the start of that header
#define PE_MACHINE_I386 0x14c

static const char *const system_names[] = {"system32", "syswow64"};

// Launchers take turns by a lock on `windows`. Each holds a shared lock on system32 for its run.
struct prefix {
	char *path; // of `windows`
	int windows, systems[COUNT_OF(system_names)];
};

// 32 or 64, by the Windows that the folder holds; 0 if it holds none.
static int word_size(int folder, const char *kernel) {
	int file = openat(folder, kernel, O_RDONLY | O_CLOEXEC);
	if (file < 0) {
		return 0;
	}
	uint32_t header = 0;
	uint16_t machine = 0;
	bool is_read =
		pread(file, &header, sizeof(header), PE_HEADER_POINTER) > 0 &&
		pread(file, &machine, sizeof(machine), (off_t)le32toh(header) + PE_MACHINE) > 0;
	close(file);
	return !is_read ? 0 : le16toh(machine) == PE_MACHINE_I386 ? 32 : 64;
}

bool prefix_exists(const char *path) {
	char *kernel = text_format("%s/drive_c/windows/system32/kernel32.dll", path);
	bool exists = word_size(AT_FDCWD, kernel);
	free(kernel);
	return exists;
}

static bool has_entry(int folder, const char *name) {
	return faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool has_drop_in(const struct prefix *prefix, size_t system) {
	char *path = text_format("%s/%s/" DLL, prefix->path, system_names[system]);
	size_t size;
	char *bytes = text_read_file(path, DLL_BYTES_MAX, &size, &(struct fault){0});
	bool is_ours = bytes && memmem(bytes, size, DSOUND_SIGNATURE, strlen(DSOUND_SIGNATURE));
	free(bytes);
	free(path);
	return is_ours;
}

// A DLL may have been put in after a launcher was killed, so that there are two to keep.
static bool displace(int folder) {
	struct label older;
	for (int i = 1;
	     older = label_format(DSOUND_DISPLACED ".%d", i), has_entry(folder, older.text); i++) {
	}
	return (renameat(folder, DSOUND_DISPLACED, folder, older.text) == 0 || errno == ENOENT) &&
	       renameat(folder, DLL, folder, DSOUND_DISPLACED) == 0;
}

static bool write_unfinished(int folder, const char *bytes, size_t size) {
	unlinkat(folder, DLL_UNFINISHED, 0);
	int file = openat(folder, DLL_UNFINISHED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (file < 0) {
		return false;
	}
	errno = ENOSPC; // what a short write means
	bool is_written = write(file, bytes, size) == (ssize_t)size;
	return close(file) == 0 && is_written;
}

// It is a copy, since a link would break the prefix if ffsnd were then removed.
static bool install(const struct prefix *prefix, size_t system, const char *dlls,
		    struct fault *fault) {
	int folder = prefix->systems[system], bits = word_size(folder, "kernel32.dll");
	if (!bits) {
		return true;
	}
	char *source = text_format("%s/win%d/" DLL, dlls, bits);
	size_t size;
	char *bytes = text_read_file(source, DLL_BYTES_MAX, &size, fault);
	bool done = bytes && write_unfinished(folder, bytes, size) &&
		    (!has_entry(folder, DLL) || has_drop_in(prefix, system) || displace(folder)) &&
		    renameat(folder, DLL_UNFINISHED, folder, DLL) == 0;
	if (bytes && !done) {
		fault_from_errno(fault, errno, prefix->path);
		unlinkat(folder, DLL_UNFINISHED, 0);
	}
	free(bytes);
	free(source);
	return done;
}

// A DLL that somebody put in during the run stays.
static void restore(const struct prefix *prefix, size_t system) {
	int folder = prefix->systems[system];
	if (folder < 0 || (has_entry(folder, DLL) && !has_drop_in(prefix, system))) {
		return;
	}
	if (!has_entry(folder, DSOUND_DISPLACED)) {
		unlinkat(folder, DLL, 0);
	} else if (renameat(folder, DSOUND_DISPLACED, folder, DLL) < 0) {
		terminal_line(stderr,
			      "ffsndctl: warning: cannot rename %s/%s/" DSOUND_DISPLACED " to " DLL
			      ": %s",
			      prefix->path, system_names[system], strerror(errno));
	}
}

void prefix_restore(struct prefix *prefix) {
	flock(prefix->windows, LOCK_EX);
	bool is_last = flock(prefix->systems[0], LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
	for (size_t i = 0; i < COUNT_OF(system_names); i++) {
		if (is_last) {
			restore(prefix, i);
		}
		if (prefix->systems[i] >= 0) {
			close(prefix->systems[i]);
		}
	}
	close(prefix->windows);
	free(prefix->path);
	free(prefix);
}

struct prefix *prefix_install(const char *path, const char *dlls, struct fault *fault) {
	struct prefix *prefix = must(malloc(sizeof(*prefix)));
	prefix->path = text_format("%s/drive_c/windows", path);
	prefix->windows = open(prefix->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (prefix->windows < 0) {
		fault_from_errno(fault, errno, prefix->path);
		free(prefix->path);
		free(prefix);
		return NULL;
	}
	flock(prefix->windows, LOCK_EX);
	bool done = true;
	for (size_t i = 0; i < COUNT_OF(system_names); i++) {
		prefix->systems[i] = openat(prefix->windows, system_names[i],
					    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		done = done && install(prefix, i, dlls, fault);
	}
	if (!done) {
		prefix_restore(prefix);
		return NULL;
	}
	flock(prefix->systems[0], LOCK_SH);
	flock(prefix->windows, LOCK_UN);
	return prefix;
}
