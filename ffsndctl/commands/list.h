// The list of subcommands: ffsndctl's own, then one for each method of the protocol.
#ifndef FFSNDCTL_COMMANDS_LIST_H
#define FFSNDCTL_COMMANDS_LIST_H

// Call it once, before any command line or script is parsed.
void register_commands(void);

#endif
