// A thread that drives the mixer by the system's clock, where no device does.
#ifndef FFSND_TICKER_H
#define FFSND_TICKER_H

#include "common/fault.h"
#include "output/driver.h"

struct ticker;

// Without a sink the frames are discarded.
struct ticker *ticker_create(struct driver *driver, unsigned quantum, mix_sink *sink, void *context,
			     struct fault *fault);
void ticker_destroy(struct ticker *ticker);

// Appoints it. It stops by itself when another holder is appointed.
void ticker_start(struct ticker *ticker);

#endif
