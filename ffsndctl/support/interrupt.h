// Lets a command that runs for long end tidily on SIGINT, SIGTERM or SIGHUP.
#ifndef FFSNDCTL_INTERRUPT_H
#define FFSNDCTL_INTERRUPT_H

#include <poll.h>
#include <stdbool.h>

// The same signal a second time ends the process, in case it is stuck.
void interrupt_catch(void);
bool interrupted(void);
// As poll(), but it cannot sleep through an interrupt that came just before.
int interrupt_poll(struct pollfd *descriptors, nfds_t count, int timeout_ms);

double monotonic_ms(void);

#endif
