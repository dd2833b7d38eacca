// Mixes every voice at once, on a worker and a mixer of its own, and logs the headroom.
#ifndef FFSND_SELF_TEST_H
#define FFSND_SELF_TEST_H

struct engine;

void self_test_start(struct engine *engine);

#endif
