#include "ffsnd.h"

const char *ffsnd_version(void) {
	return FFSND_VERSION;
}
