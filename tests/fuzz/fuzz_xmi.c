// XMI files.
#include "fuzz.h"
#include "scoring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	if (size >= 12 && data[8] == 'X') {
		try_score(data, size);
	}
	return 0;
}
