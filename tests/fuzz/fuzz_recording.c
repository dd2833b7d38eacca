// WAV, MS-ADPCM, AIFF and VOC, and the recognising of every other recording.
#include "decoding.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct input input = input_from_bytes(data, size);
	struct fault fault;
	check_decoder(decoder_open(&input, NULL, &fault));
	return 0;
}
