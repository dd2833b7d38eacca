// Draws the screen of the top command, with curses.
#ifndef FFSNDCTL_SCREEN_H
#define FFSNDCTL_SCREEN_H

#include "ffsndctl/support/json.h"

struct top_view {
	json_t *status;      // NULL while there is no daemon
	json_t *meters;      // the latest event, or NULL in silence
	const char *trouble; // why there is no daemon
	int first_slot;      // drawing brings it back into range
	int page;            // how many slots were drawn
};

// After ncurses has been started.
void top_screen_init(void);
void top_screen_draw(struct top_view *view);

#endif
