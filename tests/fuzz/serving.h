// A real server in the fuzzer's own process, which no made-up path lets reach the disk.
#ifndef FFSND_TESTS_SERVING_H
#define FFSND_TESTS_SERVING_H

#include "server/state/engine.h"

void require(bool condition);
// One server takes every input, as a daemon takes one game after another.
struct engine *serving_start(bool manual_clock);
// A socket that does not block.
int serving_connect(void);
// Runs the server's loop, and discards what it sends to `peer`.
void serving_run(struct engine *engine, int peer, unsigned rounds);

#endif
