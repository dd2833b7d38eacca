// What the library uses of glibc and mingw lacks. The build puts it before every file.
#ifndef FFSND_WINDOWS_GLIBC_H
#define FFSND_WINDOWS_GLIBC_H

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ffs __builtin_ffs
#define strerror_r(error, text, size) ((void)(text), strerror(error))

#endif
