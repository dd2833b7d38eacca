// ffsndd: reads the flags and the settings, takes the socket, and runs the server.
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>

#include "base/log.h"
#include "dsp/isa.h"
#include "process/autostart.h"
#include "process/endpoint.h"
#include "process/flags.h"
#include "process/service.h"
#include "server/server.h"
#include "settings/config.h"
#include "settings/saved.h"

#define EXIT_USAGE 2
#define OWN_MAPPING_BYTES (128 * 1024)
#define KEPT_HEAP_BYTES (3 * 1024 * 1024)

// All of this must come before the first thread.
static bool prepare_process(struct fault *fault) {
	// File names are matched without case beyond ASCII, whatever the user's locale.
	setlocale(LC_CTYPE, "C.UTF-8");
	// Left alone, glibc raises this threshold, and keeps the memory of unloaded sounds.
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
	// Otherwise a flood of commands would trim the heap and fault it in again every period.
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
	// With an arena for each worker thread, each would hold on to its freed memory.
	mallopt(M_ARENA_MAX, 2);
	service_hold_signals();
	return isa_choose(getenv("FFSND_ISA"), fault);
}

static bool apply_flags(struct settings *settings, const struct flags *flags, struct fault *fault) {
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		const char *text = flags->settings[setting];
		if (text && !settings_set_flag(settings, setting, text, fault)) {
			return false;
		}
	}
	return true;
}

static bool read_config(struct settings *settings, const struct flags *flags, struct fault *fault) {
	return (!flags->config || config_choose(settings, flags->config, fault)) &&
	       config_read(settings, fault);
}

static int check(struct settings *settings) {
	config_check_log_file(settings);
	for (const char *error = NULL; (error = settings_next_error(settings, error));) {
		log_error("%s", error);
	}
	return settings_next_error(settings, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}

// The socket comes first, so that a second daemon is refused before it empties the first one's
// file.
static bool serve(const struct flags *flags, struct settings *settings, struct fault *fault) {
	struct endpoint endpoint;
	if (!endpoint_open(&endpoint, flags->socket, fault) ||
	    (flags->autostart && !autostart_detach(fault))) {
		return false;
	}
	if (flags->output_kind == OUTPUT_PIPEWIRE) {
		saved_open(settings);
	}
	struct server_config config = {
		.socket = endpoint.socket,
		.settings = settings,
		.output_kind = flags->output_kind,
		.output_path = flags->output_path,
		.skip_frames = flags->skip_frames,
		.manual_clock = flags->manual_clock,
	};
	struct server *server = server_create(uv_default_loop(), &config, fault);
	bool ran = server && service_run(server_engine(server), flags->autostart, fault);
	endpoint_remove(&endpoint);
	return server && server_destroy(server, fault) && ran;
}

int main(int argc, char *argv[]) {
	static struct settings settings;
	struct flags flags;
	struct fault fault;
	if (!flags_parse(&flags, argc, argv, &fault) || !apply_flags(&settings, &flags, &fault)) {
		log_error("%s (see ffsndd --help)", fault.message);
		return EXIT_USAGE;
	}
	if (flags.help || flags.version) {
		fputs(flags.help ? flags_help : "ffsndd " FFSND_VERSION "\n", stdout);
		return EXIT_SUCCESS;
	}
	if (!prepare_process(&fault) || !read_config(&settings, &flags, &fault) ||
	    (!flags.check && !serve(&flags, &settings, &fault))) {
		log_error("%s", fault.message);
		return EXIT_FAILURE;
	}
	return flags.check ? check(&settings) : EXIT_SUCCESS;
}
