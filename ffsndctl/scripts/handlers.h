// The handlers of the subcommands that run scripts and traces.
#ifndef FFSNDCTL_SCRIPTS_HANDLERS_H
#define FFSNDCTL_SCRIPTS_HANDLERS_H

#include "ffsndctl/support/request.h"

command_handler render_command;
command_handler run_command;
command_handler trace_dump_command;
command_handler trace_replay_command;

#endif
