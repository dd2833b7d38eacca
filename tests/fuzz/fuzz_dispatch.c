// The wire and dispatch: the input is what a peer writes to a real server's socket.
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "dsp/isa.h"
#include "formats/path.h"
#include "fuzz.h"
#include "server/server.h"
#include "server/state/job.h"
#include "server/trace/trace_file.h"

#define ROUNDS 16
#define TIDY_ROUNDS 4

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
// No path that the fuzzer makes up may reach the disk.
char *__wrap_path_find(const char *path, struct fault *fault);
int __wrap_trace_file_create(const char *path, struct fault *fault);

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

static void require(bool condition) {
	if (!condition) {
		abort();
	}
}

static struct sockaddr_un address = {AF_UNIX};
static socklen_t address_size = sizeof(address);

// One server takes every input, as a daemon takes one game after another.
static struct engine *start_server(void) {
	static struct settings settings;
	struct fault fault;
	setlocale(LC_CTYPE, "C.UTF-8");
	signal(SIGPIPE, SIG_IGN);
	settings_init(&settings);
	struct server_config config = {.socket = socket(AF_UNIX, SOCK_STREAM, 0),
				       .settings = &settings,
				       .output_kind = OUTPUT_NONE,
				       .manual_clock = true};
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

static void converse(struct engine *engine, const void *bytes, size_t size, unsigned rounds) {
	int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	require(connect(peer, (struct sockaddr *)&address, address_size) == 0 &&
		write(peer, bytes, size) >= 0);
	for (unsigned round = 0; round < rounds; round++) {
		uv_run(engine->loop, jobs_are_busy(engine->jobs) ? UV_RUN_ONCE : UV_RUN_NOWAIT);
		engine->quitting = false;
		char answers[1 << 16];
		while (read(peer, answers, sizeof(answers)) > 0) {
		}
	}
	close(peer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	// As the operator: stop all, and let the last client's sounds fade so that they are freed.
	static const char tidy[] = "\x93\x02\xa5hello\x91\x81\xa4join\x01"
				   "\x93\x02\xa5reset\x90"
				   "\x93\x02\xad"
				   "clock.advance\x91\x81\xa6"
				   "frames\xcd\x02\x00";
	static struct engine *engine;
	engine = engine ? engine : start_server();
	converse(engine, data, size, ROUNDS);
	converse(engine, tidy, sizeof(tidy) - 1, TIDY_ROUNDS);
	return 0;
}
