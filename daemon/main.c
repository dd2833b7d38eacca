#include <locale.h>
#include <malloc.h>
#include <stdlib.h>

#include "base/log.h"
#include "dsp/isa.h"
#include "process/flags.h"
#include "process/listener.h"
#include "process/service.h"

#define EXIT_USAGE 2
#define OWN_MAPPING_BYTES (256 << 10)

static void prepare_process(void) {
	setlocale(LC_CTYPE, "C.UTF-8");
	service_hold_signals();
	char workers[16];
	snprintf(workers, sizeof(workers), "%d", JOB_POOL_SIZE);
	setenv("UV_THREADPOOL_SIZE", workers, true);
	// Left to itself, glibc raises this as sounds are freed, and then keeps their memory.
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
	mallopt(M_ARENA_MAX, 2);
}

static bool take_flags(struct settings *settings, const struct flags *flags, struct fault *fault) {
	settings_init(settings);
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (flags->settings[setting] &&
		    !settings_set_flag(settings, setting, flags->settings[setting], fault)) {
			return false;
		}
	}
	return true;
}

static bool serve(const struct flags *flags, struct settings *settings, struct fault *fault) {
	struct listener listener;
	if (!listener_open(&listener, flags->socket, fault)) {
		return false;
	}
	struct server_config config = {
		.socket = listener.socket,
		.settings = settings,
		.output_kind = flags->output_kind,
		.output_path = flags->output_path,
		.skip_frames = flags->skip_frames,
		.manual_clock = flags->manual_clock,
	};
	struct server *server = server_create(uv_default_loop(), &config, fault);
	bool served = server && service_run(server, fault);
	listener_remove(&listener);
	served = server && server_destroy(server, served ? fault : &(struct fault){0}) && served;
	uv_loop_close(uv_default_loop());
	return served;
}

int main(int argc, char *argv[]) {
	static struct settings settings;
	struct flags flags;
	struct fault fault;
	if (!flags_parse(&flags, argc, argv, &fault) || !take_flags(&settings, &flags, &fault)) {
		log_error("%s; see ffsndd --help", fault.message);
		return EXIT_USAGE;
	}
	if (flags.help || flags.version) {
		fputs(flags.help ? flags_help : "ffsndd " FFSND_VERSION "\n", stdout);
		return EXIT_SUCCESS;
	}
	prepare_process();
	if (!isa_choose(getenv("FFSND_ISA"), &fault) ||
	    !settings_read_files(&settings, flags.config, flags.output_kind == OUTPUT_PIPEWIRE,
				 &fault) ||
	    !serve(&flags, &settings, &fault)) {
		log_error("%s", fault.message);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
