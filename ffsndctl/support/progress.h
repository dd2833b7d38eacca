// A progress bar on standard error, if that is a terminal.
#ifndef FFSNDCTL_PROGRESS_H
#define FFSNDCTL_PROGRESS_H

#include <stdbool.h>

// Zeroed, it is ready.
struct progress {
	double drawn_ms; // when
	bool visible;
};

// Both times are of the sound being made. Cheap enough to call for every block.
void progress_show(struct progress *progress, double done_ms, double total_ms);
// Call before printing anything else.
void progress_hide(struct progress *progress);

#endif
