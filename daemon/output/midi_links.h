// Keeps a sender linked to each MIDI port that is in use, whenever that port is there.
#ifndef FFSND_MIDI_LINKS_H
#define FFSND_MIDI_LINKS_H

#include "common/list.h"
#include "output/driver.h"
#include "output/midi_ports.h"

struct midi_links {
	struct driver *driver;
	struct list links;
	bool active;

	// Both NULL while there is no server.
	struct pw_core *core;
	struct midi_ports *ports;
};

void midi_links_init(struct midi_links *links, struct driver *driver);
// Silences the receivers, and waits for that, but briefly.
void midi_links_clear(struct midi_links *links);

bool midi_links_connect(struct midi_links *links, struct pw_core *core);
void midi_links_disconnect(struct midi_links *links);
// Call it after each batch of events. Gives when to call it again at the latest, or INT64_MAX.
int64_t midi_links_update(struct midi_links *links);
// Going inactive drops the links that no track holds.
void midi_links_set_active(struct midi_links *links, bool active);

// Gives it without a hold. NULL without memory.
struct midi_out *midi_links_open(struct midi_links *links, const char *name);
// Whether a port that a track holds is about to run.
bool midi_links_are_awaited(const struct midi_links *links);

#endif
