// Runs the main loop as a service: handles signals, and sends systemd its readiness and watchdog
// notifications. Without systemd, the notifications do nothing.
#ifndef FFSND_SERVICE_H
#define FFSND_SERVICE_H

#include "server/state/engine.h"

// Call before any thread starts. It blocks the signals, which service_run() then reads.
void service_hold_signals(void);
// Runs the server's loop until `quit`, SIGTERM or SIGINT. The loop must run once more afterwards.
bool service_run(struct engine *engine, bool autostarted, struct fault *fault);

#endif
