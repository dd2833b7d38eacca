// Runs a program so that signals and its exit status pass as if no launcher stood in between.
#ifndef FFSNDCTL_LAUNCH_CHILD_H
#define FFSNDCTL_LAUNCH_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct child_end {
	bool started; // if not, the reason has been printed, and the status is a shell's
	int status;   // as from waitpid()
};

typedef bool process_test(pid_t pid);

// Waits for the program's end. `words` end with NULL. The processes that it leaves behind and that
// pass `is_its_part`, which may be NULL, are waited for and get signals too.
struct child_end child_run(char *const *words, process_test *is_its_part);
// Exits with the same code, or dies of the same signal.
_Noreturn void child_exit_alike(int status);

#endif
