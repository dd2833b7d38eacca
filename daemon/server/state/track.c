#include "server/state/track.h"

#include "server/methods/music.h"
#include "server/state/banks.h"
#include "server/state/resume_point.h"
#include "server/state/setting_changes.h"
#include "server/trace/command_log.h"
#include "server/trace/trace.h"

struct track_reader {
	struct job job;
	struct track *track;
	struct list link; // in its piece's `unopened`, then in its `reels`
	struct call *call;
	struct command *command; // a start, a seek or a branch, held until the reel is open
	uint64_t tag;            // of a seek
	struct music_request request;
	struct player *player;
};

struct track *track_of(struct mix_command *start) {
	return command_of(start)->subject;
}

static struct track *hold(struct track *track) {
	track->holds++;
	return track;
}

static void release(struct track *track) {
	if (--track->holds > 0) {
		return;
	}
	for (unsigned i = 0; i < track->request.path_count; i++) {
		free((char *)track->request.paths[i]);
	}
	free((char *)track->request.instruments);
	free((char *)track->request.prelude);
	budget_release(&track->server->budget, track->reserved);
	creating_call_release(&track->creating_call);
	client_release(track->client);
	free(track);
}

static void track_reader_free(struct job *job, const struct fault *fault) {
	(void)fault;
	struct track_reader *reader = CONTAINER_OF(job, struct track_reader, job);
	release(reader->track);
	free(reader);
}

static bool close_work(struct job *job, struct fault *fault) {
	(void)fault;
	player_close(CONTAINER_OF(job, struct track_reader, job)->player);
	return true;
}

// Takes NULL.
static void track_reader_close(struct track_reader *reader) {
	if (!reader) {
		return;
	}
	struct track *track = reader->track;
	track->playing = track->playing == reader ? NULL : track->playing;
	list_remove(&reader->link);
	if (reader->player) {
		reader->job = (struct job){close_work, track_reader_free};
		job_start(&reader->job, track->server, NULL, JOB_UPKEEP);
	} else {
		track_reader_free(&reader->job, NULL);
	}
}

static struct track_reader *track_reader_of(const struct track *track,
					    const struct track_buffer *identity) {
	list_for_each(link, &track->readers) {
		struct track_reader *reader = CONTAINER_OF(link, struct track_reader, link);
		if (player_track(reader->player) == identity) {
			return reader;
		}
	}
	return NULL;
}

double track_left_at_ms(const struct track *track) {
	return track->playing ? player_track(track->playing->player)->left_at_ms : 0;
}

void track_note_files(const struct track *track) {
	const struct music_request *request = &track->request;
	for (unsigned i = 0; i < request->path_count; i++) {
		trace_note_file(track->server, request->paths[i]);
	}
	if (track->server->trace && track->playing && player_has_sequence(track->playing->player)) {
		trace_note_file(track->server, request->prelude);
		trace_note_file(track->server, request->instruments ? request->instruments
								    : music_default_instruments());
	}
}

bool track_is_endless(const struct track *track) {
	return track->playing &&
	       player_is_endless(track->playing->player, track->request.loop_as_written);
}

static bool open_work(struct job *job, struct fault *fault) {
	struct track_reader *reader = CONTAINER_OF(job, struct track_reader, job);
	reader->player = player_open(job->server->music, &reader->request, fault);
	return reader->player;
}

static void give_buffer(struct track_reader *reader) {
	struct track *track = reader->track;
	struct mix_command *mix = &reader->command->mix;
	if (mix->op == MIX_MUSIC_PLAY) {
		mix->music_play.track = player_track(reader->player);
		mix->music_play.from_top = reader->request.offset_ms == 0;
		track->playing = reader;
		track_note_files(track);
	} else {
		mix->music_seek.track = player_track(reader->player);
	}
	list_append(&track->readers, &reader->link);
}

static void undo_start(struct track *track) {
	struct client_music *music = &track->client->state.music;
	unsigned *volume = &track->client->state.ff8.volumes[track->channel];
	track->has_failed = true;
	if (track->song.is_set && *volume == track->song.volume) {
		*volume = track->song.volume_before;
	}
	*music = music->last_tag == track->tag ? track->before : *music;
	list_for_each(link, &track->server->tracks) {
		struct track *later = CONTAINER_OF(link, struct track, link);
		later->before =
			later->before.last_tag == track->tag ? track->before : later->before;
	}
}

static void finish_opening(struct track_reader *reader, const struct fault *fault) {
	struct command *command = reader->command;
	struct call *call = reader->call;
	list_remove(&reader->link);
	if (fault && command->mix.op == MIX_MUSIC_PLAY) {
		undo_start(reader->track);
	}
	// A batch's results were packed before its files were opened.
	if (reader->player && player_warning(reader->player) &&
	    command->mix.op == MIX_MUSIC_PLAY && call->route->method == call->method) {
		pack_text(call_result(call), "warning", player_warning(reader->player));
	}
	if (reader->player && !command->has_returned) {
		give_buffer(reader);
	} else {
		track_reader_close(reader);
	}
	command_release(command);
	call_resume(call, fault);
}

static bool check_branch(const struct track *track, unsigned branch, struct fault *fault) {
	return !track->playing || player_has_branch(track->playing->player, branch) ||
	       fault_set(fault, FAULT_NOT_FOUND, "branch: the sequence has no branch %u", branch);
}

static void open_next(struct track *track);

static void open_done(struct job *job, const struct fault *fault) {
	struct track_reader *reader = CONTAINER_OF(job, struct track_reader, job);
	struct track *track = hold(reader->track);
	finish_opening(reader, fault);
	open_next(track);
	release(track);
}

// The caller holds the piece.
static void open_next(struct track *track) {
	list_for_each(link, &track->unopened) {
		struct track_reader *reader = CONTAINER_OF(link, struct track_reader, link);
		struct mix_command *mix = &reader->command->mix;
		if (mix->op != MIX_MUSIC_BRANCH) {
			reader->job = (struct job){open_work, open_done};
			job_start(&reader->job, track->server, reader->call->client, JOB_OPEN);
			return;
		}
		struct fault fault;
		finish_opening(reader, check_branch(track, mix->music_change.branch, &fault)
					       ? NULL
					       : &fault);
	}
}

static struct track_reader *queue_track_reader(struct call *call, struct track *track,
					       struct command *command, double offset_ms) {
	struct track_reader *reader = calloc(1, sizeof(*reader));
	if (!reader) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	reader->track = hold(track);
	reader->call = call;
	reader->command = command_hold(command);
	reader->request = track->request;
	reader->request.offset_ms = offset_ms;
	list_append(&track->unopened, &reader->link);
	call_wait(call, WAIT_FOR_RESULT);
	return reader;
}

static void on_start_returned(struct command *command) {
	struct track *track = command->subject;
	const struct mix_command *start = &command->mix;
	list_remove(&track->link);
	if (command->is_refused) {
		undo_start(track);
	}
	if (command->accepted && !track->has_failed) {
		resume_point_leave(track, start->ending == MIX_FINISHED);
		music_tell_ending(track, start);
	}
	track_reader_close(track_reader_of(track, start->music_play.track));
	release(track);
}

static void on_start_notice(struct command *command, const struct mix_notice *notice) {
	struct track *track = command->subject;
	track->has_started = true;
	music_tell_notice(track, notice);
}

static void on_resume_point_known(struct command *command) {
	struct track_reader *reader = command->subject;
	struct track *track = hold(reader->track);
	reader->request.offset_ms = resume_point_of(track);
	command_log_resume(reader->call, reader->request.offset_ms);
	open_next(track);
	release(track);
}

// The stop that left the place may still be on its way to the mixer.
static void open_at_resume_point(struct call *call, struct track_reader *reader) {
	static const struct command_hooks hooks = {on_resume_point_known};
	struct command *command = command_create_or_die(call->server, call->client, MIX_MARK);
	command->hooks = &hooks;
	command->subject = reader;
	command->mix.urgent = true;
	command_send(command);
}

static bool copy_text(const char **copy, const char *text) {
	*copy = text ? strdup(text) : NULL;
	return *copy || !text;
}

static bool copy_request(struct call *call, struct track *track, const struct music_request *from) {
	struct music_request *request = &track->request;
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
	if (!call_keep(call, &track->creating_call) ||
	    !banks_reserve(call->server, from->size, &call->fault)) {
		return false;
	}
	track->reserved = from->size;
	if (from->bytes) {
		request->bytes = call_kept(call, &track->creating_call,
					   (struct span){from->bytes, from->size});
	}
	track->identity = resume_point_key(request);
	return true;
}

static struct track *create(struct call *call, const struct track_start *start) {
	struct track *track = malloc(sizeof(*track));
	if (!track) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	*track = (struct track){
		.server = call->server,
		.client = client_hold(call->client),
		.holds = 1,
		.tag = server_serial(call->server),
		.at = call->at,
		.channel = start->channel,
		.is_cued = start->on != ON_NOW,
		.is_crossfade = start->crossfade,
		.resumes = start->resume,
		.leaves_resume_point = true,
		.before = call->client->state.music,
	};
	list_init(&track->readers);
	list_init(&track->unopened);
	if (!copy_request(call, track, start->request)) {
		release(track);
		return NULL;
	}
	return track;
}

// Each holds a thread and its buffers from the moment that it is opened.
static bool has_room(struct call *call) {
	unsigned count = 0;
	list_for_each(link, &call->server->tracks) {
		const struct track *track = CONTAINER_OF(link, struct track, link);
		count += track->client == call->client && !track->has_started;
	}
	return count < TRACKS_WAITING_MAX ||
	       fault_set(&call->fault, FAULT_LIMIT,
			 "a client may have %d starts of music pending or scheduled at most",
			 TRACKS_WAITING_MAX);
}

struct mix_command *track_start(struct call *call, const struct track_start *start) {
	static const struct command_hooks hooks = {on_start_returned, on_start_notice};
	struct command *command = has_room(call) ? call_command(call, MIX_MUSIC_PLAY) : NULL;
	struct track *track = command ? create(call, start) : NULL;
	if (!track) {
		return NULL;
	}
	list_append(&call->server->tracks, &track->link);
	command->hooks = &hooks;
	command->subject = track;
	command->mix.tag = track->tag;
	command->mix.announce = true;
	command->mix.music_play = (struct mix_music_play){.channel = start->channel,
							  .crossfade = start->crossfade,
							  .on = start->on,
							  .bus = BUS_MUSIC};
	struct track_reader *reader =
		queue_track_reader(call, track, command, start->request->offset_ms);
	if (!reader) {
		return NULL;
	}
	if (start->resume) {
		open_at_resume_point(call, reader);
	} else {
		open_next(track);
	}
	struct client_music *music = &call->client->state.music;
	music->last_channel = start->channel;
	music->last_tag = music->tags[start->channel] = track->tag;
	music->tags[!start->channel] = start->crossfade ? 0 : music->tags[!start->channel];
	return &command->mix;
}

static void on_seek_returned(struct command *command) {
	struct track *track = command->subject;
	track_reader_close(track_reader_of(track, command->mix.music_seek.track));
	release(track);
}

static void on_seek_applied(struct command *command, const struct mix_notice *notice) {
	(void)notice;
	struct track *track = command->subject;
	list_for_each(link, &track->readers) {
		struct track_reader *reader = CONTAINER_OF(link, struct track_reader, link);
		track->playing = reader->tag == command->mix.tag ? reader : track->playing;
	}
}

bool track_seek(struct call *call, struct track *track, double position_ms) {
	static const struct command_hooks hooks = {on_seek_returned, on_seek_applied};
	struct command *command = call_command(call, MIX_MUSIC_SEEK);
	bool is_next = list_empty(&track->unopened);
	struct track_reader *reader =
		command ? queue_track_reader(call, track, command, position_ms) : NULL;
	if (!reader) {
		return false;
	}
	command->hooks = &hooks;
	command->subject = hold(track);
	command->mix.tag = reader->tag = server_serial(call->server);
	command->mix.announce = command->mix.urgent = true;
	command->mix.music_seek = (struct mix_music_seek){track->tag};
	if (is_next) {
		open_next(track);
	}
	return true;
}

bool track_branch(struct call *call, struct track *track, unsigned branch) {
	struct command *command = call_command(call, MIX_MUSIC_BRANCH);
	if (!command) {
		return false;
	}
	command->mix.music_change = (struct mix_music_change){
		.channel = (int)track->channel, .stem = MIX_ANY, .branch = branch};
	return list_empty(&track->unopened) ? check_branch(track, branch, &call->fault)
					    : queue_track_reader(call, track, command, 0) != NULL;
}

struct track *track_last_started(const struct client *client, unsigned channel) {
	list_for_each(link, &client->server->tracks) {
		struct track *track = CONTAINER_OF(link, struct track, link);
		if (track->tag == client->state.music.tags[channel] && !track->has_failed) {
			return track;
		}
	}
	return NULL;
}

struct track *track_targeted(const struct call *call, unsigned channel) {
	uint64_t now = mixer_frame(call->server->mixer), frame = call->at > now ? call->at : now;
	struct track *newest = NULL;
	list_for_each(link, &call->server->tracks) {
		struct track *track = CONTAINER_OF(link, struct track, link);
		bool is_due = track->has_started || (!track->is_cued && track->at <= frame);
		if (track->channel == channel && is_due && !track->has_failed) {
			newest = track;
		}
	}
	bool may_reach =
		newest && (newest->client == call->client || client_is_operator(call->client));
	return may_reach ? newest : NULL;
}

bool track_is_reached(const struct track *track, const struct client *client, unsigned channel,
		      uint64_t serial) {
	return track->channel == channel && !track->has_failed &&
	       (track->client == client || client_is_operator(client)) &&
	       (track->has_started || track->tag < serial);
}

unsigned track_other_channel(const struct client *client) {
	const struct client_music *music = &client->state.music;
	if (!music->last_tag) {
		return !client->server->last_music_channel;
	}
	// What is heard must fade and not be replaced, even if it is not what was started last.
	unsigned channel = music->last_channel;
	const struct track *last = track_last_started(client, channel);
	bool is_free = last ? last->is_crossfade && last->is_cued && !last->has_started
			    : track_last_started(client, !channel) != NULL;
	return is_free ? channel : !channel;
}
