// OpenAL's constants by name.
#ifndef FFSND_OPENAL_ENUMS_H
#define FFSND_OPENAL_ENUMS_H

// 0 for a name that is unknown, or of something that is not supported.
int enum_value(const char *name);

#endif
