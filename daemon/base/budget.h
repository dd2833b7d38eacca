// The memory budget that sounds, music data and instruments share. Any thread may use it.
#ifndef FFSND_BUDGET_H
#define FFSND_BUDGET_H

#include <stdatomic.h>

#include "common/fault.h"

struct budget {
	atomic_size_t used, limit; // bytes
};

// Call before allocating. Fails with `limit`, and sets the fault's shortfall.
bool budget_reserve(struct budget *budget, size_t bytes, struct fault *fault);
void budget_release(struct budget *budget, size_t bytes);

#endif
