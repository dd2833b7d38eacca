// The launch command: runs an unchanged game on the drop-in libraries.
#ifndef FFSNDCTL_LAUNCH_H
#define FFSNDCTL_LAUNCH_H

#include "ffsndctl/support/request.h"

command_handler launch_command;

#endif
