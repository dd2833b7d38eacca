// The control thread: everything between the socket and the mixer.
//
// libuv's callbacks only note what has happened. Before the loop sleeps, the server gives each
// connection a turn, exchanges commands with the mixer, and writes the answers.
#ifndef FFSND_SERVER_H
#define FFSND_SERVER_H

#include "server/state/engine.h"

struct server;

struct server_config {
	int socket; // listening; the server takes it over
	struct settings *settings;
	enum output_kind output_kind;
	const char *output_path;
	uint64_t skip_frames;
	bool manual_clock;
};

struct server *server_create(uv_loop_t *loop, const struct server_config *config,
			     struct fault *fault);
// Setting its `quitting` ends uv_run(), once the answers that are ready have been written.
struct engine *server_engine(struct server *server);
// Fails if the output file could not be completed. Work that is stuck on a disk is left behind.
bool server_destroy(struct server *server, struct fault *fault);

#endif
