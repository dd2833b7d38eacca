#include "server/state/track.h"

#include <stdlib.h>
#include <string.h>

#include "mixer/playback/midi_out.h"
#include "server/state/banks.h"
#include "server/state/job.h"
#include "server/state/pending.h"
#include "server/state/waiters.h"

struct track_reader {
	struct job job;
	struct track *track;
	struct client *payer; // whose limits it counts towards
	bool is_waiting;      // for its start or seek to take effect
	struct list link;     // in its track's readers, once it is open
	struct call *call;
	struct command *command; // its start or seek, held until it is open
	uint64_t tag;            // of that command
	struct music_request request;
	struct player *player;
	struct blob_waiter waiter; // of a start, for its data
};

#define reader_of(pointer) CONTAINER_OF(pointer, struct track_reader, link)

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
	midi_out_release(track->request.port.out);
	budget_release(&track->engine->budget, track->reserved);
	creating_call_release(&track->creating_call);
	client_release(track->client);
	free(track);
}

static void stop_waiting(struct track_reader *reader) {
	reader->payer->waiting_readers -= reader->is_waiting;
	reader->is_waiting = false;
}

static void reader_free(struct job *job, const struct fault *fault) {
	(void)fault;
	struct track_reader *reader = CONTAINER_OF(job, struct track_reader, job);
	client_release(reader->payer);
	release(reader->track);
	free(reader);
}

static bool close_work(struct job *job, struct fault *fault) {
	(void)fault;
	player_close(CONTAINER_OF(job, struct track_reader, job)->player);
	return true;
}

static void reader_close(struct track_reader *reader) {
	struct track *track = reader->track;
	track->playing = track->playing == reader ? NULL : track->playing;
	list_remove(&reader->link);
	stop_waiting(reader);
	reader->payer->open_files -= reader->request.path_count;
	if (reader->player) {
		reader->job = (struct job){close_work, reader_free};
		job_start(&reader->job, track->engine, NULL, JOB_UPKEEP);
	} else {
		reader_free(&reader->job, NULL);
	}
}

// A command comes back with the buffer that the mixer no longer needs, if it was given one.
static void close_reader_of(struct track *track, const struct track_buffer *buffer) {
	list_for_each(link, &track->readers) {
		if (player_track(reader_of(link)->player) == buffer) {
			reader_close(reader_of(link));
			return;
		}
	}
}

// A start or a seek has taken effect.
static void switch_reader(struct track *track, uint64_t tag) {
	list_for_each(link, &track->readers) {
		if (reader_of(link)->tag == tag) {
			track->playing = reader_of(link);
			stop_waiting(track->playing);
		}
	}
}

const struct player *track_player(const struct track *track) {
	return track->playing ? track->playing->player : NULL;
}

// A track that would be playing by now, but is still opening, is at its offset.
static bool has_position(const struct track *track) {
	const struct mixer *mixer = track->client->out->mixer;
	bool is_due =
		track->has_started || (mixer && !track->is_cued && track->at <= mixer_frame(mixer));
	return track->leaves_resume_point && !track->has_failed &&
	       ((track->has_started && track->playing) || (is_due && !track->resumes));
}

static double position_of(const struct track *track) {
	return track->has_started && track->playing
		       ? player_track(track->playing->player)->left_at_ms
		       : track->request.offset_ms;
}

double track_resume_point(const struct track *track) {
	double position_ms = resume_point_get(&track->client->resume_points, track->resume_key);
	// One that is still playing, or fading, has left no resume point yet.
	list_for_each(link, &track->engine->tracks) {
		const struct track *other = track_in_list(link);
		if (other != track && other->client == track->client &&
		    other->resume_key == track->resume_key &&
		    (other->has_started || other->tag < track->tag) && has_position(other)) {
			position_ms = position_of(other);
		}
	}
	return position_ms;
}

void tracks_forget_resume_points(struct client *client) {
	resume_points_clear(&client->resume_points);
	list_for_each(link, &client->engine->tracks) {
		track_in_list(link)->leaves_resume_point &= track_in_list(link)->client != client;
	}
}

// Later calls without `channel` then mean what they would have meant without this start.
static void undo_start(struct track *track) {
	struct client_music *music = &track->client->state.music;
	if (track->has_failed) {
		return;
	}
	track->has_failed = true;
	*music = music->last_tag == track->tag ? track->before : *music;
	list_for_each(link, &track->engine->tracks) {
		struct track *later = track_in_list(link);
		later->before =
			later->before.last_tag == track->tag ? track->before : later->before;
	}
	if (track->hooks->undone) {
		track->hooks->undone(track);
	}
}

static bool open_work(struct job *job, struct fault *fault) {
	struct track_reader *reader = CONTAINER_OF(job, struct track_reader, job);
	reader->player = player_open(job->engine->music, &reader->request, fault);
	return reader->player;
}

static void give_buffer(struct track_reader *reader) {
	struct track *track = reader->track;
	struct mix_command *mix = &reader->command->mix;
	list_append(&track->readers, &reader->link);
	if (mix->op == MIX_MUSIC_SEEK) {
		mix->music_seek.track = player_track(reader->player);
		return;
	}
	mix->music_play.track = player_track(reader->player);
	mix->music_play.from_top = reader->request.offset_ms == 0;
	track->playing = reader;
	if (track->has_started) {
		stop_waiting(reader);
	}
	track->hooks->opened(reader->call, reader->player);
}

static void open_done(struct job *job, const struct fault *fault) {
	struct track_reader *reader = CONTAINER_OF(job, struct track_reader, job);
	struct track *track = hold(reader->track);
	struct command *command = reader->command;
	struct call *call = reader->call;
	bool is_start = command->mix.op == MIX_MUSIC_PLAY;
	if (fault || command->has_returned) {
		reader_close(reader);
	} else {
		give_buffer(reader);
	}
	if (fault && is_start) {
		undo_start(track);
	}
	command_release(command);
	call_resume(call, fault);
	if (is_start) {
		track->is_opening = false;
		waiters_finish(&track->waiters, track, fault);
	}
	release(track);
}

static void reader_open(struct track_reader *reader) {
	reader->job = (struct job){open_work, open_done, reader->track->creating_call.params.blob};
	job_start(&reader->job, reader->track->engine, reader->payer, JOB_OPEN);
}

// Each holds buffers and files from the moment that it is opened.
static struct track_reader *reader_create(struct call *call, struct track *track,
					  struct command *command) {
	struct client *client = call->client;
	if (client->waiting_readers == READERS_WAITING_MAX) {
		fault_set(&call->fault, FAULT_LIMIT,
			  "a client may have %d starts and seeks of music pending or scheduled at "
			  "most",
			  READERS_WAITING_MAX);
		return NULL;
	}
	struct track_reader *reader = malloc(sizeof(*reader));
	if (!reader) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	if (!client_take_files(client, track->request.path_count, &call->fault)) {
		free(reader);
		return NULL;
	}
	*reader = (struct track_reader){
		.track = hold(track),
		.payer = client_hold(client),
		.is_waiting = true,
		.call = call,
		.command = command_hold(command),
		.tag = command->mix.tag,
		.request = track->request,
	};
	list_init(&reader->link);
	client->waiting_readers++;
	call_wait(call, WAIT_FOR_RESULT);
	return reader;
}

// A play with a chosen id ends even if it fails. Any other has only its error.
static void on_start_failed(struct command *command) {
	struct track *track = command->subject;
	const struct mixer *mixer = track->client->out->mixer;
	if (track->id < FIRST_OWN_VOICE && !track->has_ended) {
		struct mix_command ended = {.frame = mixer ? mixer_frame(mixer) : 0,
					    .ending = MIX_FAILED};
		track->has_ended = true;
		track->hooks->ended(track, &ended, true);
	}
}

static void on_start_returned(struct command *command) {
	struct track *track = command->subject;
	const struct mix_command *start = &command->mix;
	list_remove(&track->link);
	if (!command->is_accepted || track->has_failed || track->has_ended) {
		if (command->is_accepted) {
			on_start_failed(command);
		}
		undo_start(track);
	} else {
		if (has_position(track) && (track->has_started || start->ending != MIX_FAILED)) {
			resume_point_set(&track->client->resume_points, track->resume_key,
					 start->ending == MIX_FINISHED ? 0 : position_of(track));
		}
		track->hooks->ended(track, start, start->is_loading);
	}
	close_reader_of(track, start->music_play.track);
	release(track);
}

static void on_start_notice(struct command *command, const struct mix_notice *notice) {
	struct track *track = command->subject;
	if (notice->kind != NOTICE_APPLIED) {
		if (notice->cue.passes_left) { // for a seek, which opens the track afresh
			track->request.loop_count = notice->cue.passes_left;
		}
		track->hooks->noticed(track, notice);
		return;
	}
	track->has_started = true;
	track->client->partition->last_music_channel = track->channel;
	switch_reader(track, track->tag);
}

static void open_at_resume_point(struct command *mark) {
	struct track_reader *reader = mark->subject;
	reader->request.offset_ms =
		call_choose(reader->call, CHOICE_OFFSET_MS, track_resume_point(reader->track));
	reader_open(reader);
}

static void open_start(struct blob_waiter *waiter) {
	static const struct command_hooks resume_hooks = {open_at_resume_point};
	struct track_reader *reader = CONTAINER_OF(waiter, struct track_reader, waiter);
	struct track *track = reader->track;
	track->resume_key = resume_point_key(&track->request);
	if (track->resumes) {
		// The stop that left the resume point may still be on its way to the mixer.
		command_send_mark(track->engine, &resume_hooks, reader);
	} else {
		reader_open(reader);
	}
}

const char *track_operator_bank(const struct engine *engine, enum synth_choice synth) {
	switch (synth) {
	case SYNTH_BY_INSTRUMENTS:
	case SYNTH_WAVETABLE:
		return settings_text(engine->settings, SETTING_INSTRUMENTS);
	case SYNTH_OPL:
		return settings_text(engine->settings, SETTING_OPL_BANK);
	case SYNTH_SPU:
	case SYNTH_PORT:
		break;
	}
	return NULL;
}

static bool copy_text(const char **copy, const char *text) {
	*copy = text ? strdup(text) : NULL;
	return *copy || !text;
}

static bool copy_request(struct track *track, const struct music_request *from,
			 struct fault *fault) {
	struct music_request *request = &track->request;
	const char *font = track_operator_bank(track->engine, from->synth);
	*request = *from;
	midi_out_hold(request->port.out);
	bool copied = copy_text(&request->prelude, from->prelude);
	copied &= copy_text(&request->instruments, from->instruments ? from->instruments : font);
	for (unsigned i = 0; i < from->path_count; i++) {
		copied &= copy_text(&request->paths[i], from->paths[i]);
	}
	if (!(copied || fault_no_memory(fault)) ||
	    !banks_reserve(track->engine, from->size, fault)) {
		return false;
	}
	track->reserved = from->size;
	return true;
}

static uint32_t choose_id(struct call *call) {
	uint32_t id = FIRST_OWN_VOICE | call->client->state.tracks_named++;
	return (uint32_t)call_choose(call, CHOICE_TRACK, id);
}

static struct track *create(struct call *call, const struct track_start *start) {
	struct track *track = malloc(sizeof(*track));
	if (!track) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	*track = (struct track){
		.engine = call->engine,
		.client = client_hold(call->client),
		.hooks = start->hooks,
		.holds = 1,
		.tag = engine_serial(call->engine),
		.id = start->id ? start->id : choose_id(call),
		.at = call->at,
		.channel = start->channel,
		.is_cued = start->on != ON_NOW,
		.is_crossfade = start->crossfade,
		.resumes = start->resume,
		.is_opening = true,
		.leaves_resume_point = true,
		.creating_call = creating_call_hold(start->creating_call),
		.before = call->client->state.music,
	};
	list_init(&track->readers);
	list_init(&track->waiters);
	if (!copy_request(track, start->request, &call->fault)) {
		release(track);
		return NULL;
	}
	return track;
}

struct mix_command *track_start(struct call *call, const struct track_start *start) {
	static const struct command_hooks hooks = {on_start_returned, on_start_notice,
						   on_start_failed};
	struct command *command = call_command(call, MIX_MUSIC_PLAY);
	struct track *track = command ? create(call, start) : NULL;
	if (!track) {
		return NULL;
	}
	list_append(&call->engine->tracks, &track->link);
	command->hooks = &hooks;
	command->subject = track;
	command->mix.tag = track->tag;
	command->mix.on = start->on;
	command->mix.announce = true;
	command->mix.music_play = (struct mix_music_play){.id = track->id,
							  .channel = start->channel,
							  .crossfade = start->crossfade,
							  .bus = BUS_MUSIC};

	struct track_reader *reader = reader_create(call, track, command);
	if (!reader) {
		return NULL;
	}
	reader->waiter.resume = open_start;
	blob_await(track->creating_call.params.blob, &reader->waiter);
	struct client_music *music = &call->client->state.music;
	music->last_channel = start->channel;
	music->last_tag = music->tags[start->channel] = track->tag;
	music->tags[!start->channel] = start->crossfade ? 0 : music->tags[!start->channel];
	return &command->mix;
}

static void on_seek_returned(struct command *command) {
	close_reader_of(command->subject, command->mix.music_seek.track);
	release(command->subject);
}

static void on_seek_applied(struct command *command, const struct mix_notice *notice) {
	(void)notice;
	switch_reader(command->subject, command->mix.tag);
}

static bool check_branch(struct call *call, struct command *command, void *track) {
	const struct player *player = track_player(track);
	const struct mix_music_change *change = &command->mix.music_change;
	return command->mix.op != MIX_MUSIC_BRANCH || !player ||
	       player_has_branch(player, change->branch) ||
	       fault_set(&call->fault, FAULT_NOT_FOUND, "branch: the sequence has no branch %u",
			 change->branch);
}

// The mixer can jump only within a track that it has.
static bool jump_when_open(struct call *call, struct command *command, struct track *track) {
	return track->is_opening
		       ? waiters_add(&track->waiters, call, WAIT_FOR_RESULT, check_branch, command)
		       : check_branch(call, command, track);
}

bool track_seek(struct call *call, struct track *track, double position_ms) {
	static const struct command_hooks hooks = {on_seek_returned, on_seek_applied};
	struct command *command = call_command(call, MIX_MUSIC_SEEK);
	if (!command) {
		return false;
	}
	command->hooks = &hooks;
	command->subject = hold(track);
	command->mix.tag = engine_serial(call->engine);
	command->mix.announce = command->mix.urgent = true;
	command->mix.music_seek = (struct mix_music_seek){track->tag, track->channel};
	struct track_reader *reader = reader_create(call, track, command);
	if (!reader) {
		return false;
	}
	reader->request.offset_ms = position_ms;
	reader->request.loop = call_choose(call, CHOICE_OTHER, reader->request.loop) != 0;
	if (reader->request.loop_count) {
		reader->request.loop_count =
			(unsigned)call_choose(call, CHOICE_VALUE, reader->request.loop_count);
	}
	reader_open(reader);
	return jump_when_open(call, command, track);
}

bool track_branch(struct call *call, struct track *track, unsigned branch, uint32_t id) {
	struct command *command = call_command(call, MIX_MUSIC_BRANCH);
	if (!command) {
		return false;
	}
	command->mix.music_change = (struct mix_music_change){
		.channel = (int)track->channel, .stem = MIX_ANY, .id = id, .branch = branch};
	return jump_when_open(call, command, track);
}
