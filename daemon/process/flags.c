#include "process/flags.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "common/nearest.h"

const char flags_help[] =
	"usage: ffsndd [OPTION...]\n"
	"Mixes games' effects and music, and plays them through PipeWire.\n"
	"\n"
	"  --socket PATH     listen there ($FFSND_SOCKET, else $XDG_RUNTIME_DIR/ffsnd.sock)\n"
	"  --config FILE     read settings only there, not in /etc/ffsnd and ~/.config/ffsnd\n"
	"  --output OUTPUT   pipewire (the default), none, or FILE.wav\n"
	"  --manual-clock    with none or a file: move only as far as clock.advance says\n"
	"  --skip-frames N   leave the clock's first N frames out of the file\n"
	"  --layout LAYOUT   auto (the default), mono, stereo, headphones, 2.1, quad, 4.1,\n"
	"                    5.1 or 7.1\n"
	"  --rate HZ         frames a second (48000)\n"
	"  --quantum FRAMES  the period to ask PipeWire for (256)\n"
	"  --voices N        how many shared effects can sound at once (32)\n"
	"  --hrtf FILE       the SOFA file for headphones\n"
	"  --autostart       go into the background, and exit after the last client\n"
	"  --check           only read the settings, and say what is wrong with them\n"
	"  --help            show this\n"
	"  --version         show the version\n"
	"\n"
	"See ffsndd(1) and ffsnd.conf(5).\n";

enum flag {
	FLAG_HELP = 'h',
	FLAG_VERSION = 256, // past every short flag
	FLAG_CHECK,
	FLAG_AUTOSTART,
	FLAG_SOCKET,
	FLAG_CONFIG,
	FLAG_OUTPUT,
	FLAG_MANUAL_CLOCK,
	FLAG_SKIP_FRAMES,
	FLAG_FIRST_SETTING,
};

static const struct option options[] = {
	{"help", no_argument, NULL, FLAG_HELP},
	{"version", no_argument, NULL, FLAG_VERSION},
	{"check", no_argument, NULL, FLAG_CHECK},
	{"autostart", no_argument, NULL, FLAG_AUTOSTART},
	{"socket", required_argument, NULL, FLAG_SOCKET},
	{"config", required_argument, NULL, FLAG_CONFIG},
	{"output", required_argument, NULL, FLAG_OUTPUT},
	{"manual-clock", no_argument, NULL, FLAG_MANUAL_CLOCK},
	{"skip-frames", required_argument, NULL, FLAG_SKIP_FRAMES},
	{"layout", required_argument, NULL, FLAG_FIRST_SETTING + SETTING_LAYOUT},
	{"rate", required_argument, NULL, FLAG_FIRST_SETTING + SETTING_RATE},
	{"quantum", required_argument, NULL, FLAG_FIRST_SETTING + SETTING_QUANTUM},
	{"voices", required_argument, NULL, FLAG_FIRST_SETTING + SETTING_VOICES},
	{"hrtf", required_argument, NULL, FLAG_FIRST_SETTING + SETTING_HRTF},
	{0},
};

static const char *name_of(int flag) {
	const struct option *option = options;
	while (option->name && option->val != flag) {
		option++;
	}
	return option->name;
}

static bool refuse_unknown(const char *word, struct fault *fault) {
	const char *typed = word + strspn(word, "-");
	struct nearest nearest = nearest_begin(typed, strcspn(typed, "="));
	for (const struct option *option = options; option->name; option++) {
		nearest_offer(&nearest, option->name);
	}
	return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: no such option; the nearest is --%s", word,
			 nearest.best);
}

// A bare word is more likely a mistyped "pipewire" than the name of a file.
static bool parse_output(struct flags *flags, const char *text, struct fault *fault) {
	const char *extension = strrchr(text, '.');
	flags->output_path = NULL;
	if (strcmp(text, "pipewire") == 0) {
		flags->output_kind = OUTPUT_PIPEWIRE;
	} else if (strcmp(text, "none") == 0) {
		flags->output_kind = OUTPUT_NONE;
	} else if (strchr(text, '/') || (extension && strcasecmp(extension, ".wav") == 0)) {
		flags->output_kind = OUTPUT_FILE;
		flags->output_path = text;
	} else {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "--output: expected pipewire, none or FILE.wav, got \"%s\"", text);
	}
	return true;
}

static bool parse_skip_frames(struct flags *flags, const char *text, struct fault *fault) {
	char *end;
	errno = 0;
	flags->skip_frames = strtoull(text, &end, 10);
	return (isdigit((unsigned char)*text) && !*end && !errno) ||
	       fault_set(fault, FAULT_BAD_ARGUMENT,
			 "--skip-frames: expected a number of frames, got \"%s\"", text);
}

static bool take_flag(struct flags *flags, int flag, const char *value, struct fault *fault) {
	switch (flag) {
	case FLAG_HELP:
		flags->help = true;
		return true;
	case FLAG_VERSION:
		flags->version = true;
		return true;
	case FLAG_CHECK:
		flags->check = true;
		return true;
	case FLAG_AUTOSTART:
		flags->autostart = true;
		return true;
	case FLAG_SOCKET:
		flags->socket = value;
		return true;
	case FLAG_CONFIG:
		flags->config = value;
		return true;
	case FLAG_OUTPUT:
		return parse_output(flags, value, fault);
	case FLAG_MANUAL_CLOCK:
		flags->manual_clock = true;
		return true;
	case FLAG_SKIP_FRAMES:
		return parse_skip_frames(flags, value, fault);
	default:
		flags->settings[flag - FLAG_FIRST_SETTING] = value;
		return true;
	}
}

static bool check_together(const struct flags *flags, struct fault *fault) {
	if (flags->manual_clock && flags->output_kind == OUTPUT_PIPEWIRE) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "--manual-clock needs --output none or --output FILE.wav");
	}
	const char *paths[] = {flags->socket, flags->config, flags->output_path};
	for (size_t i = 0; flags->autostart && i < COUNT_OF(paths); i++) {
		if (paths[i] && *paths[i] != '/') {
			return fault_set(fault, FAULT_BAD_ARGUMENT,
					 "%s: --autostart needs absolute paths", paths[i]);
		}
	}
	if (flags->skip_frames && flags->output_kind != OUTPUT_FILE) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "--skip-frames needs --output FILE.wav");
	}
	return true;
}

bool flags_parse(struct flags *flags, int argc, char *argv[], struct fault *fault) {
	*flags = (struct flags){.output_kind = OUTPUT_PIPEWIRE};
	// "+" stops getopt from reordering arguments, and ":" from printing its own errors.
	for (int word = optind, flag; (flag = getopt_long(argc, argv, "+:h", options, NULL)) != -1;
	     word = optind) {
		if (flag == '?' && name_of(optopt)) {
			return fault_set(fault, FAULT_BAD_ARGUMENT, "--%s takes no value",
					 name_of(optopt));
		}
		if (flag == '?') {
			return refuse_unknown(argv[word], fault);
		}
		if (flag == ':' || (optarg && !*optarg)) {
			return fault_set(fault, FAULT_BAD_ARGUMENT, "--%s needs a value",
					 name_of(flag == ':' ? optopt : flag));
		}
		if (!take_flag(flags, flag, optarg ? optarg : "", fault)) {
			return false;
		}
	}
	if (optind < argc) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "%s: not an option; ffsndctl(1) plays files and sends commands",
				 argv[optind]);
	}
	return check_together(flags, fault);
}
