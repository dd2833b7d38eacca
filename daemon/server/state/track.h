// One start of music, from its call until its ending.
//
// A track plays from a reader: a player opened at some offset. A seek opens another reader, which
// the mixer swaps in.
#ifndef FFSND_STATE_TRACK_H
#define FFSND_STATE_TRACK_H

#include "server/state/call.h"

#define READERS_WAITING_MAX 64 // starts and seeks that have yet to take effect, for each client

struct track;

struct track_hooks {
	void (*opened)(struct call *call, const struct player *player);
	void (*noticed)(const struct track *track, const struct mix_notice *notice);
	void (*ended)(const struct track *track, const struct mix_command *start, bool is_pending);
	void (*undone)(const struct track *track); // its start has failed; may be NULL
};

struct track {
	struct engine *engine;
	struct client *client;
	struct list link; // in the engine's tracks, until it has ended
	const struct track_hooks *hooks;
	unsigned holds;
	uint64_t tag, at;
	uint32_t id; // its client's name for it
	uint64_t resume_key;
	unsigned channel;
	bool is_cued; // waits for a beat, a bar or an end
	bool is_crossfade, resumes;
	bool has_started, has_failed, has_ended, is_opening;
	bool leaves_resume_point;

	struct music_request request;       // its strings are the track's own
	struct creating_call creating_call; // holds the request's bytes
	size_t reserved;                    // of the budget

	struct list readers;
	struct track_reader *playing;
	struct list waiters;        // seeks and branches, while it is opening
	struct client_music before; // what to put back if it cannot be opened
	struct {
		bool is_set;
		unsigned id, volume, volume_before;
	} song; // the FF8 methods' own
};

struct track_start {
	const struct music_request *request;       // its strings are copied
	const struct creating_call *creating_call; // is held, and holds the request's bytes
	const struct track_hooks *hooks;
	uint32_t id; // 0: the daemon gives it one
	unsigned channel;
	bool crossfade, resume;
	enum mix_cue on;
};

#define track_in_list(pointer) CONTAINER_OF(pointer, struct track, link)

static inline struct track *track_of(const struct mix_command *start) {
	return command_of(start)->subject;
}

// Makes a start on the music bus, for the caller to adjust. The answer waits until it is open.
struct mix_command *track_start(struct call *call, const struct track_start *start);
bool track_seek(struct call *call, struct track *track, double position_ms);
// `id` is 0 unless the call named the track by it.
bool track_branch(struct call *call, struct track *track, unsigned branch, uint32_t id);

// NULL until it is open.
const struct player *track_player(const struct track *track);
// Where `resume` would start its music. The mixer must have applied the client's earlier commands.
double track_resume_point(const struct track *track);
void tracks_forget_resume_points(struct client *client);

// The instruments that the operator has set for a synthesiser, or NULL.
const char *track_operator_bank(const struct engine *engine, enum synth_choice synth);

#endif
