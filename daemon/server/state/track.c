#include "server/state/track.h"

#include "server/methods/music.h"
#include "server/state/banks.h"
#include "server/state/resume_point.h"
#include "server/state/setting_changes.h"
#include "server/trace/command_log.h"
#include "server/trace/trace.h"

struct reel {
	struct job job;
	struct piece *piece;
	struct list link; // in its piece's `unopened`, then in its `reels`
	struct call *call;
	struct order *order; // a start, a seek or a branch, held until the reel is open
	uint64_t tag;        // of a seek
	struct music_request request;
	struct player *player;
};

struct piece *piece_of(struct mix_command *start) {
	return order_of(start)->subject;
}

static struct piece *hold(struct piece *piece) {
	piece->holds++;
	return piece;
}

static void release(struct piece *piece) {
	if (--piece->holds > 0) {
		return;
	}
	for (unsigned i = 0; i < piece->request.path_count; i++) {
		free((char *)piece->request.paths[i]);
	}
	free((char *)piece->request.instruments);
	free((char *)piece->request.prelude);
	budget_release(&piece->server->budget, piece->reserved);
	origin_release(&piece->origin);
	client_release(piece->client);
	free(piece);
}

static void reel_free(struct job *job, const struct fault *fault) {
	(void)fault;
	struct reel *reel = CONTAINER_OF(job, struct reel, job);
	release(reel->piece);
	free(reel);
}

static bool close_work(struct job *job, struct fault *fault) {
	(void)fault;
	player_close(CONTAINER_OF(job, struct reel, job)->player);
	return true;
}

// Takes NULL.
static void reel_close(struct reel *reel) {
	if (!reel) {
		return;
	}
	struct piece *piece = reel->piece;
	piece->playing = piece->playing == reel ? NULL : piece->playing;
	list_remove(&reel->link);
	if (reel->player) {
		reel->job = (struct job){close_work, reel_free};
		job_start(&reel->job, piece->server, NULL, LANE_CHORE);
	} else {
		reel_free(&reel->job, NULL);
	}
}

static struct reel *reel_of(const struct piece *piece, const struct track *track) {
	list_for_each(link, &piece->reels) {
		struct reel *reel = CONTAINER_OF(link, struct reel, link);
		if (player_track(reel->player) == track) {
			return reel;
		}
	}
	return NULL;
}

double piece_left_at_ms(const struct piece *piece) {
	return piece->playing ? player_track(piece->playing->player)->left_at_ms : 0;
}

void piece_note_files(const struct piece *piece) {
	const struct music_request *request = &piece->request;
	for (unsigned i = 0; i < request->path_count; i++) {
		trace_note_file(piece->server, request->paths[i]);
	}
	if (piece->server->trace && piece->playing && player_has_sequence(piece->playing->player)) {
		trace_note_file(piece->server, request->prelude);
		trace_note_file(piece->server, request->instruments ? request->instruments
								    : music_default_instruments());
	}
}

bool piece_is_endless(const struct piece *piece) {
	return piece->playing &&
	       player_is_endless(piece->playing->player, piece->request.loop_as_written);
}

static bool open_work(struct job *job, struct fault *fault) {
	struct reel *reel = CONTAINER_OF(job, struct reel, job);
	reel->player = player_open(job->server->music, &reel->request, fault);
	return reel->player;
}

static void give_track(struct reel *reel) {
	struct piece *piece = reel->piece;
	struct mix_command *command = &reel->order->command;
	if (command->op == MIX_MUSIC_PLAY) {
		command->music_play.track = player_track(reel->player);
		command->music_play.from_top = reel->request.offset_ms == 0;
		piece->playing = reel;
		piece_note_files(piece);
	} else {
		command->music_seek.track = player_track(reel->player);
	}
	list_append(&piece->reels, &reel->link);
}

static void undo_start(struct piece *piece) {
	struct client_music *music = &piece->client->state.music;
	unsigned *volume = &piece->client->state.ff8.volumes[piece->channel];
	piece->has_failed = true;
	if (piece->song.is_set && *volume == piece->song.volume) {
		*volume = piece->song.volume_before;
	}
	*music = music->last_tag == piece->tag ? piece->before : *music;
	list_for_each(link, &piece->server->pieces) {
		struct piece *later = CONTAINER_OF(link, struct piece, link);
		later->before =
			later->before.last_tag == piece->tag ? piece->before : later->before;
	}
}

static void finish_opening(struct reel *reel, const struct fault *fault) {
	struct order *order = reel->order;
	struct call *call = reel->call;
	list_remove(&reel->link);
	if (fault && order->command.op == MIX_MUSIC_PLAY) {
		undo_start(reel->piece);
	}
	if (reel->player && !order->has_returned) {
		give_track(reel);
	} else {
		reel_close(reel);
	}
	order_release(order);
	call_resume(call, fault);
}

static bool check_branch(const struct piece *piece, unsigned branch, struct fault *fault) {
	return !piece->playing || player_has_branch(piece->playing->player, branch) ||
	       fault_set(fault, FAULT_NOT_FOUND, "branch: the sequence has no branch %u", branch);
}

static void open_next(struct piece *piece);

static void open_done(struct job *job, const struct fault *fault) {
	struct reel *reel = CONTAINER_OF(job, struct reel, job);
	struct piece *piece = hold(reel->piece);
	finish_opening(reel, fault);
	open_next(piece);
	release(piece);
}

// The caller holds the piece.
static void open_next(struct piece *piece) {
	list_for_each(link, &piece->unopened) {
		struct reel *reel = CONTAINER_OF(link, struct reel, link);
		struct mix_command *command = &reel->order->command;
		if (command->op != MIX_MUSIC_BRANCH) {
			reel->job = (struct job){open_work, open_done};
			job_start(&reel->job, piece->server, reel->call->client, LANE_OPEN);
			return;
		}
		struct fault fault;
		finish_opening(reel, check_branch(piece, command->music_change.branch, &fault)
					     ? NULL
					     : &fault);
	}
}

static struct reel *queue_reel(struct call *call, struct piece *piece, struct order *order,
			       double offset_ms) {
	struct reel *reel = calloc(1, sizeof(*reel));
	if (!reel) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	reel->piece = hold(piece);
	reel->call = call;
	reel->order = order_hold(order);
	reel->request = piece->request;
	reel->request.offset_ms = offset_ms;
	list_append(&piece->unopened, &reel->link);
	call_wait(call, WAIT_FOR_RESULT);
	return reel;
}

static void on_start_returned(struct order *order) {
	struct piece *piece = order->subject;
	const struct mix_command *start = &order->command;
	list_remove(&piece->link);
	if (order->is_refused) {
		undo_start(piece);
	}
	if (order->accepted && !piece->has_failed) {
		place_leave(piece, start->ending == MIX_FINISHED);
		music_tell_ending(piece, start);
	}
	reel_close(reel_of(piece, start->music_play.track));
	release(piece);
}

static void on_start_notice(struct order *order, const struct mix_notice *notice) {
	struct piece *piece = order->subject;
	piece->has_started = true;
	music_tell_notice(piece, notice);
}

static void on_place_known(struct order *order) {
	struct reel *reel = order->subject;
	struct piece *piece = hold(reel->piece);
	reel->request.offset_ms = place_of(piece);
	witness_resume(reel->call, reel->request.offset_ms);
	open_next(piece);
	release(piece);
}

// The stop that left the place may still be on its way to the mixer.
static void open_at_place(struct call *call, struct reel *reel) {
	static const struct order_hooks hooks = {on_place_known};
	struct order *order = order_create_or_die(call->server, call->client, MIX_MARK);
	order->hooks = &hooks;
	order->subject = reel;
	order->command.urgent = true;
	order_send(order);
}

static bool copy_text(const char **copy, const char *text) {
	*copy = text ? strdup(text) : NULL;
	return *copy || !text;
}

static bool copy_request(struct call *call, struct piece *piece, const struct music_request *from) {
	struct music_request *request = &piece->request;
	*request = *from;
	bool copied = copy_text(&request->prelude, from->prelude);
	copied &= copy_text(&request->instruments, from->instruments
							   ? from->instruments
							   : setting_instruments(call->server));
	for (unsigned i = 0; i < from->path_count; i++) {
		copied &= copy_text(&request->paths[i], from->paths[i]);
	}
	if (!copied) {
		return fault_no_memory(&call->fault);
	}
	if (!call_keep(call, &piece->origin) ||
	    !banks_reserve(call->server, from->size, &call->fault)) {
		return false;
	}
	piece->reserved = from->size;
	if (from->bytes) {
		request->bytes =
			call_kept(call, &piece->origin, (struct span){from->bytes, from->size});
	}
	piece->track = place_track_of(request);
	return true;
}

static struct piece *create(struct call *call, const struct piece_start *start) {
	struct piece *piece = malloc(sizeof(*piece));
	if (!piece) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	*piece = (struct piece){
		.server = call->server,
		.client = client_hold(call->client),
		.holds = 1,
		.tag = server_serial(call->server),
		.at = call->at,
		.channel = start->channel,
		.is_cued = start->on != ON_NOW,
		.is_crossfade = start->crossfade,
		.resumes = start->resume,
		.leaves_place = true,
		.before = call->client->state.music,
	};
	list_init(&piece->reels);
	list_init(&piece->unopened);
	if (!copy_request(call, piece, start->request)) {
		release(piece);
		return NULL;
	}
	return piece;
}

// Each holds a thread and its buffers from the moment that it is opened.
static bool has_room(struct call *call) {
	unsigned count = 0;
	list_for_each(link, &call->server->pieces) {
		const struct piece *piece = CONTAINER_OF(link, struct piece, link);
		count += piece->client == call->client && !piece->has_started;
	}
	return count < PIECES_WAITING_MAX ||
	       fault_set(&call->fault, FAULT_LIMIT,
			 "a client may have %d starts of music pending or scheduled at most",
			 PIECES_WAITING_MAX);
}

struct mix_command *piece_start(struct call *call, const struct piece_start *start) {
	static const struct order_hooks hooks = {on_start_returned, on_start_notice};
	struct order *order = has_room(call) ? call_order(call, MIX_MUSIC_PLAY) : NULL;
	struct piece *piece = order ? create(call, start) : NULL;
	if (!piece) {
		return NULL;
	}
	list_append(&call->server->pieces, &piece->link);
	order->hooks = &hooks;
	order->subject = piece;
	order->command.tag = piece->tag;
	order->command.announce = true;
	order->command.music_play = (struct mix_music_play){.channel = start->channel,
							    .crossfade = start->crossfade,
							    .on = start->on,
							    .bus = BUS_MUSIC};
	struct reel *reel = queue_reel(call, piece, order, start->request->offset_ms);
	if (!reel) {
		return NULL;
	}
	if (start->resume) {
		open_at_place(call, reel);
	} else {
		open_next(piece);
	}
	struct client_music *music = &call->client->state.music;
	music->last_channel = start->channel;
	music->last_tag = music->tags[start->channel] = piece->tag;
	music->tags[!start->channel] = start->crossfade ? 0 : music->tags[!start->channel];
	return &order->command;
}

static void on_seek_returned(struct order *order) {
	struct piece *piece = order->subject;
	reel_close(reel_of(piece, order->command.music_seek.track));
	release(piece);
}

static void on_seek_applied(struct order *order, const struct mix_notice *notice) {
	(void)notice;
	struct piece *piece = order->subject;
	list_for_each(link, &piece->reels) {
		struct reel *reel = CONTAINER_OF(link, struct reel, link);
		piece->playing = reel->tag == order->command.tag ? reel : piece->playing;
	}
}

bool piece_seek(struct call *call, struct piece *piece, double position_ms) {
	static const struct order_hooks hooks = {on_seek_returned, on_seek_applied};
	struct order *order = call_order(call, MIX_MUSIC_SEEK);
	bool is_next = list_empty(&piece->unopened);
	struct reel *reel = order ? queue_reel(call, piece, order, position_ms) : NULL;
	if (!reel) {
		return false;
	}
	order->hooks = &hooks;
	order->subject = hold(piece);
	order->command.tag = reel->tag = server_serial(call->server);
	order->command.announce = order->command.urgent = true;
	order->command.music_seek = (struct mix_music_seek){piece->tag};
	if (is_next) {
		open_next(piece);
	}
	return true;
}

bool piece_branch(struct call *call, struct piece *piece, unsigned branch) {
	struct order *order = call_order(call, MIX_MUSIC_BRANCH);
	if (!order) {
		return false;
	}
	order->command.music_change = (struct mix_music_change){
		.channel = (int)piece->channel, .stem = MIX_ANY, .branch = branch};
	return list_empty(&piece->unopened) ? check_branch(piece, branch, &call->fault)
					    : queue_reel(call, piece, order, 0) != NULL;
}

struct piece *piece_last_started(const struct client *client, unsigned channel) {
	list_for_each(link, &client->server->pieces) {
		struct piece *piece = CONTAINER_OF(link, struct piece, link);
		if (piece->tag == client->state.music.tags[channel] && !piece->has_failed) {
			return piece;
		}
	}
	return NULL;
}

struct piece *piece_targeted(const struct call *call, unsigned channel) {
	uint64_t now = mixer_frame(call->server->mixer), frame = call->at > now ? call->at : now;
	struct piece *newest = NULL;
	list_for_each(link, &call->server->pieces) {
		struct piece *piece = CONTAINER_OF(link, struct piece, link);
		bool is_due = piece->has_started || (!piece->is_cued && piece->at <= frame);
		if (piece->channel == channel && is_due && !piece->has_failed) {
			newest = piece;
		}
	}
	bool may_reach =
		newest && (newest->client == call->client || client_is_operator(call->client));
	return may_reach ? newest : NULL;
}

bool piece_is_reached(const struct piece *piece, const struct client *client, unsigned channel,
		      uint64_t serial) {
	return piece->channel == channel && !piece->has_failed &&
	       (piece->client == client || client_is_operator(client)) &&
	       (piece->has_started || piece->tag < serial);
}

unsigned piece_other_channel(const struct client *client) {
	const struct client_music *music = &client->state.music;
	if (!music->last_tag) {
		return !client->server->last_music_channel;
	}
	// What is heard must fade and not be replaced, even if it is not what was started last.
	unsigned channel = music->last_channel;
	const struct piece *last = piece_last_started(client, channel);
	bool is_free = last ? last->is_crossfade && last->is_cued && !last->has_started
			    : piece_last_started(client, !channel) != NULL;
	return is_free ? channel : !channel;
}
