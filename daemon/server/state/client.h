// A game, or the operator: what a connection founds and others may join.
#ifndef FFSND_CLIENT_H
#define FFSND_CLIENT_H

#include <sys/types.h>

#include "protocol/args.h"
#include "protocol/pack.h"
#include "server/state/command.h"
#include "server/state/job.h"
#include "server/state/names.h"
#include "server/state/precedence.h"

#define OPERATOR_NAME "operator"
#define FIRST_OWN_VOICE (UINT32_C(1) << 31)

struct client_music {
	unsigned last_channel;
	uint64_t last_tag;                 // of the start that set that; 0 before the first
	uint64_t tags[MIX_MUSIC_CHANNELS]; // of its last start on each channel; 0 after a stop
};

struct client_ff8 {
	unsigned master;                      // of the effects, 0..100
	unsigned volumes[MIX_MUSIC_CHANNELS]; // each music channel's last, 0..127
	unsigned turn;                        // plays with mask 0 since the one on channel 24
	uint64_t opened;                      // a serial: pieces with lower tags are another game's
};

// What handlers change besides the mixer. A batch that fails puts it back, so it holds no pointer.
struct client_state {
	uint32_t next_voice;
	struct client_music music;
	struct client_ff8 ff8;
	struct listener_params listener;
	struct bus_params buses[BUS_COUNT];
	struct duck_params ducks[BUS_COUNT][BUS_COUNT]; // by bus, then by what it is under
};

struct client {
	struct server *server;
	struct list link;
	unsigned holds;
	bool has_left; // it lives on until its jobs and orders are back
	uint32_t id;
	pid_t pid;
	struct name name;
	uint64_t traced_in; // the serial of the trace that last introduced it

	struct mix_client *mix;
	struct client_state state;
	struct names names;
	uint32_t *group_covers; // by slot: how many of its groups hold it
	struct list streams;
	struct list resume_points; // where its music was left, oldest first
	unsigned resume_point_count;
	struct ff8_game *ff8_game;

	struct list scheduled; // orders that wait for their frame or their data
	unsigned scheduled_count, command_count, command_weight;
	uint64_t recounted_at;
	bool is_reminded;
	unsigned call_count; // accepted and not yet complete
	struct precedence precedence;
	struct job_queue job_queues[JOB_KINDS];
	unsigned job_count;
};

// The first client is the operator. A NULL name becomes "client-ID".
struct client *client_create(struct server *server, const char *name, pid_t pid);
// Fades its sounds, frees what it holds and closes the connections that joined it.
void client_leave(struct client *client);
void client_destroy(struct client *client);

struct client *client_find_id(struct server *server, uint64_t id);
// The newest of that name.
struct client *client_find_name(struct server *server, const char *name);
struct client *client_find_mix(struct server *server, const struct mix_client *mix);
// Writes the field `client`, which is nil for 0.
void client_pack_id(struct pack *pack, uint32_t id);
bool client_is_operator(const struct client *client);

static inline struct client *client_hold(struct client *client) {
	client->holds++;
	return client;
}

static inline void client_release(struct client *client) {
	if (--client->holds == 0) {
		client_destroy(client);
	}
}

#endif
