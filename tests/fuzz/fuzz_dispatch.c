// The wire and dispatch: the input is what a peer writes to a real server's socket.
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "formats/path.h"
#include "fuzz.h"
#include "server/trace_file.h"

#define ROUNDS 24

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

// Binding to no name makes the kernel choose an abstract one.
static int connect_to_new_listener(int *listener) {
	struct sockaddr_un address = {AF_UNIX};
	socklen_t size = sizeof(address);
	*listener = socket(AF_UNIX, SOCK_STREAM, 0);
	int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	require(bind(*listener, (struct sockaddr *)&address, sizeof(sa_family_t)) == 0 &&
		listen(*listener, 1) == 0 &&
		getsockname(*listener, (struct sockaddr *)&address, &size) == 0 &&
		connect(peer, (struct sockaddr *)&address, size) == 0);
	return peer;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	static struct settings settings;
	struct fault fault;
	setlocale(LC_CTYPE, "C.UTF-8");
	signal(SIGPIPE, SIG_IGN);
	settings_init(&settings);
	require(settings_set_flag(&settings, SETTING_VOICES, "4", &fault) &&
		settings_set_flag(&settings, SETTING_RATE, "8000", &fault) &&
		settings_set_flag(&settings, SETTING_MEMORY_MIB, "16", &fault));
	struct server_config config = {
		.settings = &settings, .output_kind = OUTPUT_NONE, .manual_clock = true};
	int peer = connect_to_new_listener(&config.socket);
	uv_loop_t *loop = uv_default_loop();
	struct server *server = server_create(loop, &config, &fault);
	require(server && write(peer, data, size) >= 0);

	for (unsigned round = 0; round < ROUNDS && !server->quitting; round++) {
		uv_run(loop, jobs_are_busy(&server->jobs) ? UV_RUN_ONCE : UV_RUN_NOWAIT);
		char answers[1 << 16];
		while (read(peer, answers, sizeof(answers)) > 0) {
		}
	}
	close(peer);
	require(server_destroy(server, &fault));
	return 0;
}
