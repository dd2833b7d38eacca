// The handlers of the subcommands in this folder.
#ifndef FFSNDCTL_COMMANDS_HANDLERS_H
#define FFSNDCTL_COMMANDS_HANDLERS_H

#include "ffsndctl/support/request.h"

command_handler call_command;
command_handler hello_command;
command_handler method_command;
command_handler monitor_command;
command_handler play_command;
command_handler speaker_test_command;

#endif
