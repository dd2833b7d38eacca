// Decides when to start a daemon, so that one that cannot run is not started over and over.
#ifndef FFSND_AUTOSTART_H
#define FFSND_AUTOSTART_H

#include <stdint.h>

#include "client-lib/base/system.h"

struct autostart {
	bool on;
	struct starter starter;
	unsigned starts; // since a connection last lasted
	bool unproven;   // the last start has not yet led to a connection
	int64_t allowed_ns, opened_ns;
	char complaint[512]; // why the last start failed, or ""
};

// Nothing listens at the socket. True if a daemon is on its way, and worth looking for soon.
bool autostart_try(struct autostart *autostart, const char *socket_path);
void autostart_note_open(struct autostart *autostart);
void autostart_note_lost(struct autostart *autostart);
// Collects the starter, if it has ended.
void autostart_reap(struct autostart *autostart);

#endif
