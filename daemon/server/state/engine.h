// The control thread's state: the clients, what they have loaded and started, and the output.
// The modules of this folder work on it. None of them reads or writes MessagePack.
#ifndef FFSND_STATE_ENGINE_H
#define FFSND_STATE_ENGINE_H

#include <uv.h>

#include "base/log.h"
#include "common/list.h"
#include "music/player.h"
#include "output/output.h"
#include "server/state/hrtf_store.h"
#include "sounds/load.h"

struct call;
struct command;
struct engine;

// Decisions that depend on timing, and so must be recorded for a call to be repeated exactly.
enum choice {
	CHOICE_VOICE,     // the id of a voice that is started
	CHOICE_TRACK,     // and of a track, if the daemon gives it
	CHOICE_OFFSET_MS, // where `resume` starts
	CHOICE_VALUE,     // a whole number of up to 32 bits
	CHOICE_OTHER,     // up to 255
	CHOICE_KINDS,
};

// The one point at which commands can be watched. The hooks of a call come in this order.
struct observer {
	// Gives the decision to use: `own`, unless the call is a recorded one.
	double (*choose)(struct call *call, enum choice kind, double own);
	void (*accepted)(struct call *call);
	// These three only for a call that the observer has given a `note`.
	void (*loaded)(struct call *call); // its waits are over; it may have failed
	void (*sent)(struct call *call);   // may also come before `loaded`
	void (*finished)(struct call *call);
	// Before a MIX_SETUP, MIX_VOLUME, MIX_JOIN or MIX_LEAVE, which no call makes.
	void (*own_command)(struct command *command);
	// Instead of that, once for all the clients of a name, of which there may be none.
	void (*client_volume)(struct engine *engine, const char *name, enum bus bus);
	// Whether it wants to see every call, now or in a moment.
	bool (*is_watching)(const struct engine *engine);
};

// One of the mixer's outputs that is not the main one. See route_plan.h.
struct routed_output {
	char name[OUTPUT_NAME_MAX]; // of its device; empty while it is spare
	bool is_usable;
	struct speaker_setup setup; // as the mixer was last told
	const char *logged_state;
};

// One output, with the mixer that feeds it and the commands on their way to that mixer.
struct mixer_output {
	struct mixer *mixer; // NULL once the daemon is ending
	struct output *output;
	struct mix_command *unsent, *last_unsent;
	unsigned voice_count; // starts that have been sent, and are not back
	bool has_unsent_news; // one of those may make the mixer report something

	struct speaker_setup setup; // as the mixer was last told
	// As it describes itself. While there is none, the last one without its name.
	struct output_device device;
	char last_name[OUTPUT_NAME_MAX];
	uint32_t testing_client; // or 0; see output.test
	unsigned tested_channel;
	char logged[2][LOG_LINE_MAX]; // the two lines that the log last had about the speakers

	struct routed_output routed[MIX_OUTPUTS]; // the main one's is never used
	unsigned recorder_jobs;                   // that open or close a file
};

// What music.status still tells of a track that has reached its end.
struct finished_music {
	char *path;
	uint32_t client;
};

// Voice slots, music channels and reverb units: those that clients share, or a private client's.
struct partition {
	unsigned slots;
	struct finished_music finished_music[MIX_MUSIC_CHANNELS];
	unsigned last_music_channel; // that anyone in it started
};

// What decides the size of the mixer's cache of copies; see copy_pool.h.
struct copy_pool {
	size_t shares, fillable; // pages, over the sounds that have been played
	bool is_shrinking;
};

struct engine {
	uv_loop_t *loop;
	struct settings *settings;
	unsigned rate;
	enum output_kind output_kind;
	bool manual_clock, quitting;
	bool moves_are_closed; // see client_moves.h
	char instance[17];
	uint64_t last_serial;
	uint64_t last_route_serial; // taken when a bus last changed its output

	struct mixer_output out;
	struct hrtf_store hrtfs;
	float volumes[BUS_COUNT];    // the operator's, as the mixer was last told
	struct list setting_changes; // waiting their turn to be saved
	bool has_failed_to_claim;    // so that it is not tried for ever; see settings/saved.h
	void (*speakers_changed)(struct engine *engine);

	struct budget budget;
	struct load_context loading;
	struct copy_pool copy_pool;
	struct music *music;
	struct jobs *jobs;
	unsigned client_files_max; // file descriptors that one client may keep open

	struct partition shared;
	struct list clients;
	uint32_t last_client_id;
	struct client *operator_client;
	struct command *spare_commands;
	unsigned spare_count;
	unsigned pending_count; // calls of all clients
	unsigned awaited_count; // those of them that a manual clock waits for
	struct list advances;   // clock.advance calls under way

	struct list bank_sounds; // least recently used first
	struct list tracks;      // oldest first

	// The layers above.
	struct rpc *rpc;
	struct observer *observer;
	const char *recording_to; // the observer's file, for `status`; or NULL
};

// Never 0, and never the same twice.
static inline uint64_t engine_serial(struct engine *engine) {
	return ++engine->last_serial;
}

static inline uint64_t engine_frames(const struct engine *engine, double milliseconds) {
	return (uint64_t)(int64_t)(milliseconds * engine->rate / 1000 + 0.5);
}

void partition_release(struct partition *partition);

// How many frames the mixer is ahead of what is being heard.
uint64_t engine_unheard_frames(const struct engine *engine);

#endif
