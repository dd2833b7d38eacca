// A client: a game, or the operator. A connection creates one, and other connections may join it.
#ifndef FFSND_CLIENT_H
#define FFSND_CLIENT_H

#include <sys/types.h>

#include "protocol/args.h"
#include "server/state/engine.h"
#include "server/state/names.h"
#include "server/state/resume_point.h"
#include "server/state/shared_memory.h"

#define OPERATOR_NAME "operator"
#define PRIVATE_SLOTS_MAX 4096 // of all clients together
#define VOICE_BUCKETS 256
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
	uint64_t opened;                      // a serial: tracks with lower tags are another game's
};

struct client_duck {
	enum bus bus, under;
	struct duck_params params;
};

struct created_bus {
	struct name name;
	enum bus parent;
};

// What handlers change besides the mixer. A batch that fails puts it back, so it holds no pointer.
struct client_state {
	uint32_t next_voice;
	uint32_t tracks_named; // by the daemon
	struct client_music music;
	struct client_ff8 ff8;
	struct listener_params listener;
	struct bus_params buses[BUSES_MAX];
	unsigned duck_count;
	struct client_duck ducks[DUCKINGS_MAX];
};

enum job_kind {
	JOB_LOAD,   // decoding whole sounds
	JOB_OPEN,   // opening music, banks and game folders
	JOB_UPKEEP, // the daemon's own: saving, tracing, closing and freeing
	JOB_KINDS,
};

// A client's jobs of one kind. See job.h.
struct job_queue {
	struct list jobs; // that have yet to start
	struct list link; // among the queues that have any
	unsigned running;
};

// What a private client asks for.
struct private_options {
	unsigned slots;
	const struct hrtf *hrtf; // for headphones of its own, or NULL
};

struct client {
	struct engine *engine;
	struct list link;
	unsigned holds;
	bool has_left; // it lives on until its jobs and commands are back
	bool has_headphones;
	uint32_t id;
	pid_t pid;
	struct name name;
	uint64_t observer_note;
	struct mixer_output *out; // where its commands go
	struct mix_client *mix;
	struct status_table *status_table; // or NULL
	struct shared_memory moves;        // a struct move_ring, or none
	struct partition *partition;       // the shared one, or `own_partition`
	struct partition own_partition;
	uint8_t outputs[BUSES_MAX]; // of its buses, as the mixer was last told
	struct client_state state;

	struct names names;
	uint32_t *group_covers; // by slot: how many of its groups hold it
	unsigned bus_count;     // with the standard ones
	struct created_bus created_buses[CREATED_BUSES_MAX];
	struct list voices[VOICE_BUCKETS]; // starts that have not come back, by their id
	struct list streams;
	struct resume_points resume_points;
	unsigned open_files, decoder_count;
	unsigned waiting_readers; // of starts and seeks of music that have yet to take effect
	struct ff8_game *ff8_game;
	void (*close_ff8_game)(struct ff8_game *game);

	struct list pending;       // calls, oldest first. See pending.h
	unsigned pending_commands; // of those calls
	// The same calls: those for one voice by its id, and last all the others.
	struct list pending_by_voice[VOICE_BUCKETS + 1];
	struct list scheduled; // commands that wait in the mixer for their frame
	unsigned scheduled_count, command_count, command_weight;
	unsigned virtual_count; // of its commands, the plays with `virtual`
	uint64_t recounted_at;
	bool is_reminded;
	unsigned call_count; // accepted and not yet complete

	struct job_queue job_queues[JOB_KINDS];
	unsigned job_count;
};

// The first client is the operator. A NULL name becomes "client-ID". `own` is NULL unless it
// is private.
struct client *client_create(struct engine *engine, const char *name, pid_t pid,
			     const struct private_options *own);
// Fails with `limit` if a private client cannot have that many slots.
bool clients_check_slots(const struct engine *engine, unsigned slots, struct fault *fault);
unsigned clients_count_private(const struct engine *engine);
void client_destroy(struct client *client);

struct client *client_find_id(struct engine *engine, uint64_t id);
// The newest of that name.
struct client *client_find_name(struct engine *engine, const char *name);
struct client *client_find_mix(struct engine *engine, const struct mix_client *mix);
// Counts file descriptors that the client keeps open. Fails with `limit` past its share.
bool client_take_files(struct client *client, unsigned count, struct fault *fault);

bool client_is_operator(const struct client *client);

static inline bool client_is_private(const struct client *client) {
	return client->partition == &client->own_partition;
}

static inline struct list *client_voice_bucket(struct client *client, uint64_t voice) {
	return &client->voices[voice % VOICE_BUCKETS];
}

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
