#include "serving.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "dsp/isa.h"
#include "formats/path.h"
#include "server/server.h"
#include "server/state/job.h"
#include "server/trace/trace_file.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
// No path that the fuzzer makes up may reach the disk.
char *__wrap_path_find(const char *path, struct fault *fault);
int __wrap_trace_file_create(const char *path, struct fault *fault);
struct recorder *__wrap_recorder_open(const struct recorder_config *config, struct fault *fault);

struct recorder *__wrap_recorder_open(const struct recorder_config *config, struct fault *fault) {
	fault_set(fault, FAULT_IO, "%s: not written", config->path);
	return NULL;
}

char *__wrap_path_find(const char *path, struct fault *fault) {
	fault_set(fault, FAULT_NOT_FOUND, "%s: no such file", path);
	return NULL;
}

int __wrap_trace_file_create(const char *path, struct fault *fault) {
	(void)path;
	(void)fault;
	return memfd_create("trace", MFD_CLOEXEC);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void require(bool condition) {
	if (!condition) {
		abort();
	}
}

static struct sockaddr_un address = {AF_UNIX};
static socklen_t address_size = sizeof(address);

struct engine *serving_start(bool manual_clock) {
	static struct settings settings;
	struct fault fault;
	setlocale(LC_CTYPE, "C.UTF-8");
	signal(SIGPIPE, SIG_IGN);
	settings_release(&settings);
	struct server_config config = {.socket = socket(AF_UNIX, SOCK_STREAM, 0),
				       .settings = &settings,
				       .output_kind = OUTPUT_NONE,
				       .manual_clock = manual_clock};
	// Binding to no name makes the kernel choose an abstract one.
	require(bind(config.socket, (struct sockaddr *)&address, sizeof(sa_family_t)) == 0 &&
		getsockname(config.socket, (struct sockaddr *)&address, &address_size) == 0 &&
		isa_choose(NULL, &fault) &&
		settings_set_flag(&settings, SETTING_VOICES, "4", &fault) &&
		settings_set_flag(&settings, SETTING_RATE, "8000", &fault) &&
		settings_set_flag(&settings, SETTING_MEMORY_MIB, "16", &fault));
	struct server *server = server_create(uv_default_loop(), &config, &fault);
	require(server);
	return server_engine(server);
}

int serving_connect(void) {
	int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	require(connect(peer, (struct sockaddr *)&address, address_size) == 0);
	return peer;
}

void serving_run(struct engine *engine, int peer, unsigned rounds) {
	for (unsigned round = 0; round < rounds; round++) {
		uv_run(engine->loop, jobs_are_busy(engine->jobs) ? UV_RUN_ONCE : UV_RUN_NOWAIT);
		engine->quitting = false;
		char answers[1 << 16];
		while (read(peer, answers, sizeof(answers)) > 0) {
		}
	}
}
