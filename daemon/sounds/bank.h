// A bank of sounds: a folder of recordings, an audio.fmt or an .hd. Opening lists the sounds, and
// each is decoded when it is first wanted.
#ifndef FFSND_BANK_H
#define FFSND_BANK_H

#include <limits.h>

#include "formats/folder.h"
#include "sounds/load.h"

#define BANK_SOUNDS_MAX FOLDER_FILES_MAX

// Never changes once it is open, so any thread may read it.
struct bank;

// For worker threads.
struct bank *bank_open(const char *path, struct fault *fault);
// While the bank is still its opener's alone: a recording in `folder` whose stem is an id takes
// the place of that entry of an audio.fmt, even an empty one. The first to replace an entry stays.
bool bank_replace(struct bank *bank, const struct folder *folder, struct fault *fault);
struct sample *bank_load(const struct bank *bank, size_t index, const struct load_context *context,
			 struct fault *fault);

// Takes NULL.
void bank_close(struct bank *bank);
// How many file descriptors it holds.
unsigned bank_open_files(const struct bank *bank);
// Sounds that can be played; an audio.fmt's empty entries are not among them.
size_t bank_count(const struct bank *bank);
// A file's stem, or an entry's id in decimal.
const char *bank_name(const struct bank *bank, size_t index);
// The file that holds its samples.
void bank_path(const struct bank *bank, size_t index, char path[PATH_MAX]);
// Matches exactly, else without case. Does not touch the disk.
bool bank_find(const struct bank *bank, const char *name, size_t *index);

#endif
