// The top command: a full-screen view of the voices, the music and the meters.
#ifndef FFSNDCTL_TOP_TOP_H
#define FFSNDCTL_TOP_TOP_H

#include "ffsndctl/support/request.h"

command_handler top_command;

#endif
