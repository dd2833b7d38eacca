// MUS files.
#include "fuzz.h"
#include "scoring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	if (size >= 4 && data[1] == 'U') {
		try_score(data, size);
	}
	return 0;
}
