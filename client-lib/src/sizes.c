#include "client-lib/src/sizes.h"

#include <string.h>
#include <sys/param.h>

static bool is_possible(size_t size, size_t first_size) {
	return size >= first_size && size <= STRUCT_SIZE_MAX && size % _Alignof(size_t) == 0;
}

bool options_copy(void *copy, const void *options, size_t size, size_t first_size) {
	memset(copy, 0, size);
	if (!options) {
		return true;
	}
	size_t given = *(const size_t *)options;
	if (given && !is_possible(given, first_size)) {
		return false;
	}
	for (size_t i = size; i < given; i++) {
		if (((const char *)options)[i]) {
			return false;
		}
	}
	memcpy(copy, options, given ? MIN(given, size) : first_size);
	return true;
}

// A `size` that is impossible counts as 0, since every caller has the first release's members.
void result_copy(void *result, const void *whole, size_t size, size_t first_size) {
	if (result) {
		size_t given = *(size_t *)result;
		size_t end = is_possible(given, first_size) ? MIN(given, size) : first_size;
		memcpy((size_t *)result + 1, (const size_t *)whole + 1, end - sizeof(size_t));
	}
}
