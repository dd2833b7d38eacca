// What the daemon and ffsnd-chip say to each other. libgme runs the code in a file, and a damaged
// one can make it abort or spin, so this module is a program, with a process for each open song.
//
// Its argument is the version of ffsnd, and its standard input a socket:
//   in   the file's size as a uint64_t, and its bytes
//   out  struct chip_file
//   in   struct chip_start
//   out  16-bit stereo, for ever
#ifndef FFSND_CHIP_H
#define FFSND_CHIP_H

#include <stdint.h>

#include "common/fault.h"

#define CHIP_FILE_MAX (64 << 20) // packed or unpacked
#define CHIP_SONGS_MAX 256
#define CHIP_SECONDS_MAX (2 * 3600)
#define CHIP_FADE_SECONDS_MAX 60
// SIGPROF ends a process that takes this much CPU time to open, to seek, or to play a second.
#define CHIP_CPU_SECONDS 2
#define CHIP_EXIT_VERSION 3

// Times are frames.
struct chip_song {
	uint32_t length;     // of one pass; 0 if the file does not say
	uint32_t loop_start; // if `has_loop`; the loop ends with the pass
	uint8_t has_loop;
};

struct chip_file {
	struct fault fault;
	char format[8];
	char warning[256];
	char tags[4][256]; // the title, the artist, the game and the copyright
	uint32_t size;     // unpacked
	uint32_t rate;
	uint32_t fade;  // frames after the last pass; 0 if the file does not say
	uint8_t is_log; // of register writes, and so it ends or loops. A program only plays on
	uint32_t song_count;
	struct chip_song songs[CHIP_SONGS_MAX];
};

struct chip_start {
	uint32_t song, frame;
};

#endif
