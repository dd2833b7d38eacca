#include "ffsndctl/support/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/text.h"

#define REDRAW_MS 100
#define BAR "##############################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)

void progress_show(struct progress *progress, double done_ms, double total_ms) {
	double now_ms = monotonic_ms();
	if (now_ms - progress->drawn_ms < REDRAW_MS) {
		return;
	}
	progress->drawn_ms = now_ms;
	progress->visible = isatty(STDERR_FILENO);
	if (progress->visible) {
		double share = done_ms / fmax(1, fmax(done_ms, total_ms));
		fprintf(stderr, "\r[%-*.*s] %3.0f%%  %s", BAR_WIDTH, (int)(share * BAR_WIDTH), BAR,
			floor(100 * share), label_of_time(done_ms).text);
	}
}

void progress_hide(struct progress *progress) {
	if (progress->visible) {
		fputs("\r\033[K", stderr);
	}
	progress->visible = false;
}
