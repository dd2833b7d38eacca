// The input is the size of an audio.fmt in two bytes, that file, and then its audio.dat.
#include <sys/param.h>

#include "decoding.h"
#include "formats/audio/audio_fmt.h"
#include "fuzz.h"

#define ENTRIES_DECODED_MAX 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct fault fault;
	struct reader reader = reader_begin(data, size, &fault);
	struct reader index_file = reader_slice(&reader, reader_le16(&reader));
	struct input samples = input_from_bytes(data + reader.position, reader_left(&reader));
	struct audio_fmt index;
	if (audio_fmt_parse(&index, index_file.bytes, index_file.size, &fault)) {
		for (size_t i = 0; i < MIN(index.count, ENTRIES_DECODED_MAX); i++) {
			check_decoder(audio_fmt_open(&index, &index.entries[i], &samples, &fault));
		}
		audio_fmt_finish(&index);
	}
	return 0;
}
