// Wine's name for a file of the Linux side, which needs no drive letter.
#ifndef FFSND_WINDOWS_UNIX_PATH_H
#define FFSND_WINDOWS_UNIX_PATH_H

#include <stdio.h>
#include <windows.h>

struct unix_path {
	char text[MAX_PATH];
};

static inline struct unix_path unix_path(const char *start, const char *end) {
	struct unix_path path;
	snprintf(path.text, sizeof(path.text), "\\\\?\\unix%s%s", start, end);
	for (char *letter = path.text; *letter; letter++) {
		*letter = *letter == '/' ? '\\' : *letter;
	}
	return path;
}

static inline HANDLE unix_path_open(struct unix_path path, DWORD access) {
	return CreateFileA(path.text, access,
			   FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
			   OPEN_EXISTING, 0, NULL);
}

#endif
