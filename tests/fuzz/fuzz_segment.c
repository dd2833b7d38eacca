// DirectMusic segments.
#include <string.h>

#include "fuzz.h"
#include "scoring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	if (size >= 12 && memcmp(data + 8, "DMSG", 4) == 0) {
		try_score(data, size);
	}
	return 0;
}
