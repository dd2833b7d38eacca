// The doctor command: queries the daemon, runs the checks and prints their findings.
#ifndef FFSNDCTL_DOCTOR_DOCTOR_H
#define FFSNDCTL_DOCTOR_DOCTOR_H

#include "ffsndctl/support/request.h"

command_handler doctor_command;

#endif
