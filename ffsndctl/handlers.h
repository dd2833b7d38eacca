// What the rows of the command table run.
#ifndef FFSNDCTL_HANDLERS_H
#define FFSNDCTL_HANDLERS_H

#include "request.h"

command_handler call_command;
command_handler doctor_command;
command_handler hello_command;
command_handler method_command;
command_handler monitor_command;
command_handler play_command;
command_handler render_command;
command_handler run_command;
command_handler speaker_test_command;
command_handler top_command;
command_handler trace_dump_command;
command_handler trace_replay_command;

#endif
