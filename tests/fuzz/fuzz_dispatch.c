// The wire and dispatch: the input is what a peer writes to a real server's socket.
#include <unistd.h>

#include "fuzz.h"
#include "serving.h"

#define ROUNDS 16
#define TIDY_ROUNDS 4

static void converse(struct engine *engine, const void *bytes, size_t size, unsigned rounds) {
	int peer = serving_connect();
	require(write(peer, bytes, size) >= 0);
	serving_run(engine, peer, rounds);
	close(peer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	// As the operator: stop all, and let the last client's sounds fade so that they are freed.
	static const char tidy[] = "\x93\x02\xa5hello\x91\x81\xa4join\x01"
				   "\x93\x02\xa5reset\x90"
				   "\x93\x02\xad"
				   "clock.advance\x91\x81\xa6"
				   "frames\xcd\x02\x00";
	static struct engine *engine;
	engine = engine ? engine : serving_start(true);
	converse(engine, data, size, ROUNDS);
	converse(engine, tidy, sizeof(tidy) - 1, TIDY_ROUNDS);
	return 0;
}
