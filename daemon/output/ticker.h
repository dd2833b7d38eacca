// A thread that runs the mixer from the system's clock when no device sets the pace.
#ifndef FFSND_TICKER_H
#define FFSND_TICKER_H

#include "common/fault.h"
#include "output/driver.h"

struct ticker;

// Without a sink the frames are discarded.
struct ticker *ticker_create(struct driver *driver, unsigned quantum, mix_sink *sink, void *context,
			     struct fault *fault);
void ticker_destroy(struct ticker *ticker);

// Gives the mixer to the ticker, which stops when another holder is appointed.
void ticker_start(struct ticker *ticker);

#endif
