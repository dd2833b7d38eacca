// Finds out, before a program runs, whether the dynamic loader will pass the drop-ins by.
#ifndef FFSNDCTL_LAUNCH_BYPASS_H
#define FFSNDCTL_LAUNCH_BYPASS_H

// Prints a warning if so. The environment must be the program's already.
void bypass_warn(const char *program, const char *folder);

#endif
