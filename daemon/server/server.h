// The control thread: everything between the socket and the mixer.
//
// libuv's callbacks only note what has happened. Before the loop sleeps, the server gives each
// connection a turn, trades commands with the mixer, and writes the answers.
#ifndef FFSND_SERVER_H
#define FFSND_SERVER_H

#include <uv.h>

#include "music/player.h"
#include "output/output.h"
#include "protocol/pack.h"
#include "server/rpc/dispatch.h"
#include "server/rpc/log_relay.h"
#include "server/state/command.h"
#include "server/state/job.h"
#include "server/state/speaker_plan.h"
#include "settings/settings.h"
#include "sounds/load.h"

// What music.status still tells of a track that has reached its end.
struct finished_music {
	char *path;
	uint32_t client;
};

struct server {
	uv_loop_t *loop;
	uv_pipe_t listener;
	uv_prepare_t pump;
	uv_idle_t stay_awake;
	uv_async_t wake;
	bool quitting;
	char instance[17];

	struct settings *settings;
	unsigned rate, slots;
	enum output_kind output_kind;
	bool manual_clock;
	const char *output_path;

	struct budget budget;
	struct load_context loading;
	struct mixer *mixer;
	struct output *output;
	struct music *music;
	struct speaker_plan plan;

	struct dispatch dispatch;
	struct jobs jobs;
	struct commands commands;
	struct log_relay log_relay;
	struct pack event; // the one being built
	struct trace *trace;
	bool is_creating_trace;
	float volumes[BUS_COUNT]; // the operator's, as the mixer was last told
	struct call *spare_call;

	struct list connections, clients;
	unsigned connection_count;
	unsigned newcomers; // in this turn of the loop
	uint64_t last_refusal_second;
	size_t input_bytes; // held by all connections
	unsigned topics;    // that anyone subscribes to
	uint32_t last_client_id;
	struct client *operator_client;
	uint64_t last_serial;

	struct list bank_sounds; // least recently used first
	struct list tracks;      // of music, oldest first
	struct finished_music finished_music[MIX_MUSIC_CHANNELS];
	unsigned last_music_channel; // that anyone started
	struct list advances;        // clock.advance calls under way
	struct list setting_changes; // waiting their turn to be saved
};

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
// Ends uv_run(), once the answers that are ready have been written.
void server_quit(struct server *server);
// Fails if the output file could not be completed.
bool server_destroy(struct server *server, struct fault *fault);

// Never 0, and never the same twice.
static inline uint64_t server_serial(struct server *server) {
	return ++server->last_serial;
}

static inline uint64_t server_frames(const struct server *server, double milliseconds) {
	return (uint64_t)(int64_t)(milliseconds * server->rate / 1000 + 0.5);
}

// How many frames the mixer is ahead of what is being heard.
uint64_t server_unheard_frames(struct server *server);

#endif
