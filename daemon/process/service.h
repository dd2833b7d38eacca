// Life as a service: signals, and what systemd is told. Without systemd, the telling does nothing.
#ifndef FFSND_SERVICE_H
#define FFSND_SERVICE_H

#include "server/server.h"

// Call before any thread starts. Signals then wait for service_run().
void service_hold_signals(void);
// Runs the server's loop until `quit`, SIGTERM or SIGINT. The loop must run once more afterwards.
bool service_run(struct server *server, struct fault *fault);

#endif
