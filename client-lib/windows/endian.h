// Stands in for glibc's header of this name. Windows is little-endian.
#ifndef FFSND_WINDOWS_ENDIAN_H
#define FFSND_WINDOWS_ENDIAN_H

#define be32toh __builtin_bswap32

#endif
