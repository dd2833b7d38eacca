// Parses ffsndd's command line.
#ifndef FFSND_FLAGS_H
#define FFSND_FLAGS_H

#include "output/output.h"
#include "settings/settings.h"

// Texts point into argv, and are NULL where the flag was not given.
struct flags {
	bool help, version, check, autostart;
	const char *socket, *config;
	enum output_kind output_kind;
	const char *output_path;
	uint64_t skip_frames;
	bool manual_clock;
	const char *settings[SETTING_COUNT]; // unchecked; settings_set_flag() validates them
};

extern const char flags_help[];

bool flags_parse(struct flags *flags, int argc, char *argv[], struct fault *fault);

#endif
