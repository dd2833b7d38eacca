// Puts the drop-in dsound.dll into a Wine prefix's system folders while a game runs. Only there do
// both LoadLibrary() and CoCreateInstance() find it, with the registry as it is.
//
// The DLL that was there is renamed, never deleted. If the launcher is killed, the drop-in stays
// and passes every call on to that DLL, and the next launch puts it back.
#ifndef FFSNDCTL_LAUNCH_PREFIX_H
#define FFSNDCTL_LAUNCH_PREFIX_H

#include "common/fault.h"

struct prefix;

// Whether Wine has set this folder up.
bool prefix_exists(const char *path);
// `dlls` is the folder that holds win32/ and win64/. After a failure the prefix is as it was.
struct prefix *prefix_install(const char *path, const char *dlls, struct fault *fault);
// Leaves the work to another launcher, if one is still using the prefix.
void prefix_restore(struct prefix *prefix);

#endif
