// base/system.h and common/clock.h under Wine.
#include "client-lib/base/system.h"

#include <errno.h>

#include "client-lib/windows/unix_path.h"
#include "common/clock.h"

// This is CLOCK_MONOTONIC_RAW, and so not the daemon's clock.
int64_t now_ns(void) {
	LARGE_INTEGER count, frequency;
	QueryPerformanceCounter(&count);
	QueryPerformanceFrequency(&frequency);
	return (int64_t)((double)count.QuadPart * (NS_PER_SECOND / (double)frequency.QuadPart));
}

void *system_map(int descriptor, const char *path, size_t size, bool writable) {
	(void)descriptor;
	HANDLE file =
		unix_path_open(unix_path(path, ""), GENERIC_READ | (writable ? GENERIC_WRITE : 0));
	if (file == INVALID_HANDLE_VALUE || GetFileSize(file, NULL) != size) {
		CloseHandle(file);
		return NULL;
	}
	HANDLE mapping = CreateFileMappingA(file, NULL, writable ? PAGE_READWRITE : PAGE_READONLY,
					    0, 0, NULL);
	CloseHandle(file);
	if (!mapping) {
		return NULL;
	}
	void *memory =
		MapViewOfFile(mapping, writable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, size);
	CloseHandle(mapping);
	return memory;
}

void system_unmap(const void *memory, size_t size) {
	(void)size;
	UnmapViewOfFile(memory);
}

// It is the launcher's relay that starts a daemon.
int starter_spawn(struct starter *starter, const char *socket_path, const char **program) {
	(void)starter, (void)socket_path;
	*program = "ffsndd";
	return ENOSYS;
}

bool starter_reap(struct starter *starter, char *complaint, size_t capacity) {
	(void)starter, (void)capacity;
	*complaint = '\0';
	return true;
}

void starter_cancel(struct starter *starter) {
	(void)starter;
}
