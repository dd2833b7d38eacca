// The 64-bit FNV-1a hash, for names and for file contents. It is not cryptographic.
#ifndef FFSND_HASH_H
#define FFSND_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
	for (size_t i = 0; i < size; i++) {
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
	}
	return hash;
}

#endif
