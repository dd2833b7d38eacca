// Reads an HRTF from a SOFA file. It takes a while, so call it on a worker.
#ifndef FFSND_SOFA_H
#define FFSND_SOFA_H

#include "common/fault.h"
#include "dsp/hrtf.h"

// The set that comes with libmysofa.
const char *sofa_default_path(void);

// `path` names a regular file; NULL or "" is the default set. `rate` is the mixer's.
// Free the result with hrtf_destroy().
struct hrtf *sofa_load(const char *path, unsigned rate, struct fault *fault);

#endif
