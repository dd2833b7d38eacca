// The PlayStation 2's sequences.
#include "fuzz.h"
#include "scoring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	if (size > 0 && data[0] == 'I') {
		try_score(data, size);
	}
	return 0;
}
