// A process of ffsnd-chip, with one file open. These calls block, and their messages do not name
// the file.
#ifndef FFSND_CHIP_PROCESS_H
#define FFSND_CHIP_PROCESS_H

#include <sys/types.h>

#include "chip/chip.h"

// Starts zeroed.
struct chip_process {
	pid_t pid; // 0 while there is none
	int socket;
	bool is_seeking;
	uint8_t buffer[16 << 10]; // for few system calls
	size_t taken, received;
};

// After a failure of any of these there is no process.
bool chip_process_open(struct chip_process *process, const uint8_t *bytes, uint64_t size,
		       struct chip_file *file, struct fault *fault);
// Once for each opening.
bool chip_process_start(struct chip_process *process, struct chip_start start, struct fault *fault);
bool chip_process_read(struct chip_process *process, int16_t *stereo, size_t frames,
		       struct fault *fault);
// Takes one that is not open.
void chip_process_close(struct chip_process *process);

#endif
