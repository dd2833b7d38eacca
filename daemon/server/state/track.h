// One start of music, from its call until its ending.
//
// A piece plays from a reel: a player opened at some offset. A seek opens another reel, which the
// mixer swaps in. Reels open one at a time, so seeks land in the order they were made.
#ifndef FFSND_TRACK_H
#define FFSND_TRACK_H

#include "server/rpc/call.h"

#define TRACKS_WAITING_MAX 64 // for each client

struct track {
	struct server *server;
	struct client *client;
	struct list link; // in the server's pieces, until it has ended
	unsigned holds;
	uint64_t tag, at;
	uint64_t identity; // the same for every piece of one track
	unsigned channel;
	bool is_cued; // waits for a beat, a bar or an end
	bool is_crossfade, resumes;
	bool has_started, has_failed;
	bool leaves_resume_point; // for `resume`

	struct music_request request;       // its strings are the piece's own
	struct creating_call creating_call; // holds the request's bytes
	size_t reserved;                    // of the budget

	struct list readers, unopened;
	struct track_reader *playing;
	struct client_music before; // what to put back if it cannot be opened

	struct {
		bool is_set; // it was started by an ff8 method
		unsigned id, volume, volume_before;
	} song;
};

struct track_start {
	const struct music_request *request; // copied; its bytes, if any, lie in the call's message
	unsigned channel;
	bool crossfade, resume;
	enum mix_cue on;
};

// Orders a start on the music bus, for the caller to adjust. The answer waits until it is open.
struct mix_command *track_start(struct call *call, const struct track_start *start);
bool track_seek(struct call *call, struct track *track, double position_ms);
bool track_branch(struct call *call, struct track *track, unsigned branch);

struct track *track_of(struct mix_command *start);
// What the client last started on a channel, unless it has stopped it since or it has ended.
struct track *track_last_started(const struct client *client, unsigned channel);
// What a command of the call's would find on the channel, or NULL.
struct track *track_targeted(const struct call *call, unsigned channel);
// Whether a set finds it, playing or waiting. `serial` is from when the set was made.
bool track_is_reached(const struct track *track, const struct client *client, unsigned channel,
		      uint64_t serial);
// The channel that a crossfade would start on.
unsigned track_other_channel(const struct client *client);
// Tells a trace what it is playing from.
void track_note_files(const struct track *track);
// Whether it repeats until it is stopped, while the mixer lets it loop.
bool track_is_endless(const struct track *track);
// Where it would resume from.
double track_left_at_ms(const struct track *track);

#endif
