// A preloaded library that makes a file's disk stall: while the FIFO "PATH.held" exists, opening or
// reading PATH sleeps on it.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static void wait_while_held(const char *path) {
	char held[PATH_MAX + 8], byte = 0;
	snprintf(held, sizeof(held), "%s.held", path);
	long fifo = syscall(SYS_openat, AT_FDCWD, held, O_RDONLY | O_NONBLOCK);
	if (fifo >= 0) {
		syscall(SYS_fcntl, fifo, F_SETFL, 0);
		syscall(SYS_read, fifo, &byte, 1); // ends when the test closes its side
		syscall(SYS_close, fifo);
	}
}

int open64(const char *path, int flags, ...);
ssize_t pread64(int file, void *bytes, size_t size, off_t offset);

int open64(const char *path, int flags, ...) {
	va_list arguments;
	va_start(arguments, flags);
	mode_t mode = va_arg(arguments, mode_t);
	va_end(arguments);
	wait_while_held(path);
	// Not the system call: ThreadSanitizer must see that the descriptor is a new one.
	int (*next)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
	return next(path, flags, mode);
}

ssize_t pread64(int file, void *bytes, size_t size, off_t offset) {
	char link[32], path[PATH_MAX] = "";
	snprintf(link, sizeof(link), "/proc/self/fd/%d", file);
	if (readlink(link, path, sizeof(path) - 1) > 0) {
		wait_while_held(path);
	}
	return syscall(SYS_pread64, file, bytes, size, offset);
}
