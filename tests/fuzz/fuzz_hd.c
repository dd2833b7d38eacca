// The PlayStation 2's banks. The same bytes serve as the .bd and as the messages that are played.
#include <math.h>
#include <stdlib.h>

#include "fuzz.h"
#include "music/spu_driver.h"

#define MESSAGES 32

static void play(const struct hd *hd, const uint8_t *data, size_t size) {
	static struct spu_driver driver;
	spu_driver_init(&driver, hd, data, size);
	for (size_t i = 3; i <= size && i <= 3 * (size_t)MESSAGES; i += 3) {
		const uint8_t *message = data + size - i;
		spu_driver_send(&driver, message[0] & 1, MIDI_NOTE_OFF | (message[0] & 0x70),
				message[1] & MIDI_MAX, message[2] & MIDI_MAX);
		float block[HD_ROUTES * SYNTH_BLOCK];
		spu_driver_render(&driver, block);
		for (size_t k = 0; k < COUNT_OF(block); k++) {
			if (!(fabsf(block[k]) <= SPU_VOICES)) {
				abort();
			}
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct budget budget = {.limit = 256 << 10};
	struct input input = input_from_bytes(data, size);
	struct fault fault;
	struct hd hd;
	if (hd_load(&hd, &input, &budget, &fault)) {
		if (hd_check_samples(&hd, size, NULL, &fault)) {
			play(&hd, data, size);
		}
		hd_free(&hd);
	}
	if (budget.used != 0) {
		abort();
	}
	return 0;
}
