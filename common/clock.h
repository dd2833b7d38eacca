// CLOCK_MONOTONIC, which the daemon and its local clients share.
#ifndef FFSND_COMMON_CLOCK_H
#define FFSND_COMMON_CLOCK_H

#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

int64_t now_ns(void);

#endif
