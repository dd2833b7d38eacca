#include "server/state/pending.h"

#include "server/state/job.h"
#include "server/state/status_table.h"

#define call_of(pointer, member) CONTAINER_OF(pointer, struct call, member)

// What a later command does about a pending one. Of several, the highest counts.
enum relation {
	PASSES,
	SENDS_AHEAD,
	FOLLOWS,
};

static enum relation of_sets(uint64_t pending, uint64_t later) {
	return pending & later ? FOLLOWS : PASSES;
}

static bool is_voice_command(const struct mix_command *command) {
	return command->op == MIX_VOICE_PLAY || mix_command_changes_voices(command);
}

// 0 for a command that reaches many.
static uint64_t voice_of(const struct mix_command *command) {
	if (command->op == MIX_VOICE_PLAY) {
		return command->voice_play.voice;
	}
	return command->voice_change.target == TARGET_VOICE ? command->voice_change.voice : 0;
}

// The slots that a start is bound for. False if it may get any.
static bool slots_of(const struct mix_voice_play *play, unsigned *first, unsigned *last) {
	*first = play->grouped ? play->first : (unsigned)play->slot;
	*last = play->grouped ? play->last : (unsigned)play->slot;
	return play->grouped || play->slot != MIX_ANY;
}

static bool may_share_a_voice(const struct mix_command *a, const struct mix_command *b) {
	unsigned a_first, a_last, b_first, b_last;
	if (!voice_of(a) || !voice_of(b) || voice_of(a) == voice_of(b)) {
		return true;
	}
	return a->op == MIX_VOICE_PLAY && b->op == MIX_VOICE_PLAY &&
	       slots_of(&a->voice_play, &a_first, &a_last) &&
	       slots_of(&b->voice_play, &b_first, &b_last) && a_first <= b_last &&
	       b_first <= a_last;
}

static enum relation of_voices(const struct mix_command *pending, const struct mix_command *later) {
	if (!may_share_a_voice(pending, later)) {
		return PASSES;
	}
	if (later->op == MIX_VOICE_SEEK) {
		return pending->op == MIX_VOICE_PLAY || pending->op == MIX_VOICE_SEEK ? FOLLOWS
										      : PASSES;
	}
	if (later->op != MIX_VOICE_SET) {
		return SENDS_AHEAD;
	}
	if (pending->op == MIX_VOICE_PLAY) {
		return voice_of(later) ? FOLLOWS : SENDS_AHEAD;
	}
	uint64_t named = later->voice_change.params.named;
	return of_sets(pending->voice_change.params.named,
		       named & VOICE_PLACINGS ? named | VOICE_PLACINGS : named);
}

static bool is_music_command(const struct mix_command *command) {
	return command->op >= MIX_MUSIC_PLAY && command->op <= MIX_MUSIC_BRANCH;
}

static bool is_jump(const struct mix_command *command) {
	return command->op == MIX_MUSIC_SEEK || command->op == MIX_MUSIC_BRANCH;
}

static bool is_cued(const struct mix_command *command) {
	return command->op == MIX_MUSIC_PLAY && command->on != ON_NOW;
}

// A bit for each. With `others` it includes one that a start fades out or takes its time from.
static unsigned channels_of(const struct mix_command *command, bool others) {
	int channel = command->op == MIX_MUSIC_PLAY   ? (int)command->music_play.channel
		      : command->op == MIX_MUSIC_SEEK ? (int)command->music_seek.channel
						      : command->music_change.channel;
	bool is_both = others && command->op == MIX_MUSIC_PLAY &&
		       (command->music_play.crossfade || is_cued(command));
	return channel == MIX_ANY || is_both ? ~0U : 1U << channel;
}

// 0 for a command that names a channel instead.
static uint32_t track_id_of(const struct mix_command *command) {
	return command->op == MIX_MUSIC_PLAY   ? command->music_play.id
	       : command->op == MIX_MUSIC_SEEK ? 0
					       : command->music_change.id;
}

static bool may_share_a_track(const struct mix_command *pending, const struct mix_command *later,
			      bool adjusts) {
	uint32_t a = track_id_of(pending), b = track_id_of(later);
	if (a && b && (a == b || later->op != MIX_MUSIC_PLAY)) {
		return a == b;
	}
	return channels_of(pending, !adjusts) & channels_of(later, true);
}

static enum relation of_music(const struct mix_command *pending, const struct mix_command *later) {
	bool adjusts = later->op == MIX_MUSIC_SET || is_jump(later);
	if (!may_share_a_track(pending, later, adjusts)) {
		return PASSES;
	}
	if (is_jump(later)) {
		return pending->op == MIX_MUSIC_PLAY || is_jump(pending) ? FOLLOWS : PASSES;
	}
	if (pending->op == MIX_MUSIC_PLAY && (adjusts || is_cued(later))) {
		// Until its cue, what plays now must be reached as well.
		return adjusts && is_cued(pending) ? SENDS_AHEAD : FOLLOWS;
	}
	if (!adjusts) {
		return SENDS_AHEAD;
	}
	return pending->op != MIX_MUSIC_SET ? PASSES
					    : of_sets(pending->music_change.params.named,
						      later->music_change.params.named);
}

static bool blocks_start(const struct mix_command *bus_set, const struct mix_command *start) {
	return bus_set->op == MIX_BUS && (bus_set->bus.params.named & BUS_BLOCKED) &&
	       mix_command_is_start(start);
}

static enum relation of_commands(const struct mix_command *pending,
				 const struct mix_command *later) {
	if (pending->op == MIX_MUSIC_PLAY && later->on && later->op != MIX_MUSIC_PLAY) {
		// Until its cue, what plays now gives the beats.
		return is_cued(pending) ? SENDS_AHEAD : FOLLOWS;
	}
	if (is_voice_command(pending) && is_voice_command(later)) {
		return of_voices(pending, later);
	}
	if (is_music_command(pending) && is_music_command(later)) {
		return of_music(pending, later);
	}
	if (later->op == MIX_RESET || blocks_start(pending, later) ||
	    blocks_start(later, pending)) {
		return SENDS_AHEAD;
	}
	switch (pending->op == later->op ? later->op : MIX_MARK) {
	case MIX_LISTENER:
		return of_sets(pending->listener.named, later->listener.named);
	case MIX_BUS:
		return pending->bus.bus == later->bus.bus
			       ? of_sets(pending->bus.params.named, later->bus.params.named)
			       : PASSES;
	case MIX_DUCK:
		return pending->duck.bus == later->duck.bus &&
				       pending->duck.under == later->duck.under
			       ? FOLLOWS
			       : PASSES;
	case MIX_REVERB:
		return pending->reverb.unit == later->reverb.unit ? FOLLOWS : PASSES;
	case MIX_EFFECT_MASTER:
		return FOLLOWS;
	default:
		return PASSES;
	}
}

// A partition's music channels are all its clients', and the operator reaches everyone's sounds.
static bool reaches_others(const struct command *command) {
	const struct mix_command *mix = &command->mix;
	return mix->op == MIX_MUSIC_PLAY ||
	       (client_is_operator(command->client) &&
		(is_music_command(mix) || (is_voice_command(mix) && !voice_of(mix))));
}

static enum relation of_calls(const struct call *pending, const struct call *later) {
	enum relation relation = PASSES;
	bool is_own = pending->client == later->client;
	bool is_in_reach = pending->client->partition == later->client->partition ||
			   client_is_operator(later->client);
	for (const struct command *b = later->commands; b; b = b->next) {
		for (const struct command *a = pending->commands;
		     a && (is_own || (is_in_reach && reaches_others(b))); a = a->next) {
			enum relation pair = of_commands(&a->mix, &b->mix);
			relation = pair > relation ? pair : relation;
		}
	}
	// No call waits for another client's, or for one that is due later than itself.
	return relation == FOLLOWS && (!is_own || later->at < pending->at) ? SENDS_AHEAD : relation;
}

// The newest of the earlier calls that this one follows, or NULL.
static struct call *find_leader(const struct call *call) {
	const struct list *calls = &call->client->pending;
	for (struct list *link = (call->is_pending ? &call->pending_link : calls)->previous;
	     link != calls; link = link->previous) {
		if (of_calls(call_of(link, pending_link), call) == FOLLOWS) {
			return call_of(link, pending_link);
		}
	}
	return NULL;
}

static void set_awaited(struct call *call, bool is_awaited) {
	call->engine->awaited_count += is_awaited - call->is_awaited;
	call->is_awaited = is_awaited;
}

static void become_pending(struct call *call) {
	call->is_pending = true;
	call->serial = engine_serial(call->engine);
	list_append(&call->client->pending, &call->pending_link);
	list_init(&call->followers);
	call->client->pending_commands += call->command_count;
	call->engine->pending_count++;
	set_awaited(call, !call->is_held);
}

static void make_ready(struct call *call, struct list *ready) {
	list_remove(&call->follower_link);
	list_append(ready, &call->follower_link);
}

// Its commands have been sent or discarded, so its followers are free to go.
static void cease_pending(struct call *call, struct list *ready) {
	if (call->is_pending) {
		call->is_pending = false;
		list_remove(&call->pending_link);
		call->client->pending_commands -= call->command_count;
		call->engine->pending_count--;
		list_for_each(link, &call->followers) {
			make_ready(call_of(link, follower_link), ready);
		}
	}
}

static void send_call(struct call *call, struct list *ready);

// A seek is left behind: without its data it can do nothing, and it finds its track by a tag.
static void send_ahead(const struct call *later, const struct client *client, struct list *ready) {
	list_for_each(link, &client->pending) {
		struct call *call = call_of(link, pending_link);
		if (later->is_pending && call->serial >= later->serial) {
			return;
		}
		if (call->commands->mix.op != MIX_MUSIC_SEEK && of_calls(call, later) != PASSES) {
			send_call(call, ready);
			if (call->waits == 0) {
				make_ready(call, ready);
			}
		}
	}
}

// Leaves in the call only the starts that still need their data.
static void send_call(struct call *call, struct list *ready) {
	struct engine *engine = call->engine;
	bool is_wide = false;
	for (const struct command *command = call->commands; engine->pending_count && command;
	     command = command->next) {
		is_wide |= reaches_others(command);
	}
	if (is_wide) {
		list_for_each(link, &engine->clients) {
			send_ahead(call, CONTAINER_OF(link, struct client, link), ready);
		}
	} else if (engine->pending_count) {
		send_ahead(call, call->client, ready);
	}
	if (call->note) {
		engine->observer->sent(call);
	}
	call->is_sent = true;
	for (struct command **next = &call->commands, *command = NULL; (command = *next);) {
		command->mix.is_loading = call->waits > 0 && mix_command_is_start(&command->mix);
		if (command->mix.is_loading) {
			next = &command_hold(command)->next;
		} else {
			*next = command->next;
		}
		command_send(command);
	}
	cease_pending(call, ready);
}

static void release_start(struct command *supply) {
	command_release(supply->subject);
}

// Nobody's command, because the start's client may have left the mixer by now.
static void supply(struct command *start, bool failed) {
	static const struct command_hooks hooks = {release_start};
	struct command *command = command_create_or_die(start->engine, NULL, MIX_SUPPLY);
	command->hooks = &hooks;
	command->subject = start;
	command->mix.urgent = true;
	command->mix.supply.start = &start->mix;
	command->mix.supply.failed = failed;
	command_send(command);
}

// Supplies the starts that were sent ahead, or discards commands that never will be sent.
static void settle_commands(struct call *call, enum mix_ending ending) {
	for (struct command *command = NULL; (command = call->commands);) {
		call->commands = command->next;
		if (call->has_failed && command->is_accepted && !command->has_returned &&
		    command->hooks && command->hooks->failed) {
			command->hooks->failed(command);
		}
		command->is_accepted &= !(call->has_failed && call->answers_late);
		if (call->is_sent) {
			supply(command, call->has_failed);
		} else {
			command_discard(command, ending);
		}
	}
}

// For a call that has no wait left.
static void proceed(struct call *call, struct list *ready) {
	if (call->commands && !call->is_sent && !call->has_failed) {
		struct call *leader = call->is_pending ? find_leader(call) : NULL;
		if (leader) {
			list_append(&leader->followers, &call->follower_link);
			return;
		}
		send_call(call, ready);
	}
	cease_pending(call, ready);
	settle_commands(call, MIX_FAILED);
	if (call->note) {
		call->engine->observer->finished(call);
	}
	call->on_complete(call);
}

static void proceed_all(struct list *ready) {
	while (!list_empty(ready)) {
		struct call *call = call_of(ready->next, follower_link);
		list_remove(&call->follower_link);
		proceed(call, ready);
	}
}

bool call_follows(const struct call *call) {
	return call->commands && find_leader(call);
}

static bool must_wait(const struct call *call) {
	return (call->commands && call->waits > 1) || call_follows(call);
}

static bool has_room(struct call *call, bool waits) {
	bool is_scheduled = call->at && call->at > mixer_frame(call->client->out->mixer);
	for (const struct command *command = call->commands; command; command = command->next) {
		is_scheduled |= command->mix.on != ON_NOW;
	}
	return commands_check_room(call->client, call->command_count, waits || is_scheduled,
				   &call->fault);
}

bool call_has_room(struct call *call) {
	return has_room(call, must_wait(call));
}

bool call_accept(struct call *call, bool succeeded) {
	list_init(&call->follower_link);
	bool waits = succeeded && must_wait(call);
	if (succeeded && call->commands && !has_room(call, waits)) {
		succeeded = fault_prefix(&call->fault, "%s", call->method->name);
	}
	if (!succeeded) {
		call->has_failed = true;
		settle_commands(call, MIX_FAILED);
		return false;
	}
	for (struct command *command = call->commands; command; command = command->next) {
		command->is_accepted = true;
		if (mix_command_is_start(&command->mix)) {
			status_table_add(call->client->status_table, &command->mix);
		}
	}
	if (waits) {
		become_pending(call);
	}
	call->engine->observer->accepted(call);
	return true;
}

void call_resume(struct call *call, const struct fault *fault) {
	if (fault && !call->has_failed) {
		call->has_failed = true;
		call->fault = *fault;
		fault_prefix(&call->fault, "%s", call->method->name);
	}
	if (--call->waits > 0) {
		return;
	}
	if (call->is_awaited) {
		set_awaited(call, false);
	}
	if (call->note) {
		call->engine->observer->loaded(call);
	}
	struct list ready;
	list_init(&ready);
	proceed(call, &ready);
	proceed_all(&ready);
}

void call_start_job(struct call *call, struct job *job, enum job_kind kind, enum wait wait) {
	call_wait(call, wait);
	if (call->is_held) {
		job->kind = kind;
		call->held_job = job;
	} else {
		job_start(job, call->engine, call->client, kind);
	}
}

void call_hold(struct call *call) {
	call->is_held = true;
	call->held_job = NULL;
	call_wait(call, WAIT_FOR_DATA);
}

void call_release(struct call *call, const struct fault *fault) {
	call->is_held = false;
	if (call->held_job) {
		job_start(call->held_job, call->engine, call->client, call->held_job->kind);
	}
	call_resume(call, fault);
}

bool pending_has_start(const struct client *client, enum mix_op op, uint64_t voice_or_channel) {
	list_for_each(link, &client->pending) {
		for (const struct command *each = call_of(link, pending_link)->commands; each;
		     each = each->next) {
			const struct mix_command *mix = &each->mix;
			if (mix->op == op &&
			    voice_or_channel == (op == MIX_VOICE_PLAY ? mix->voice_play.voice
								      : mix->music_play.channel)) {
				return true;
			}
		}
	}
	return false;
}

void pending_abandon(struct client *client) {
	struct list ready;
	list_init(&ready);
	list_for_each(link, &client->pending) {
		struct call *call = call_of(link, pending_link);
		set_awaited(call, false);
		cease_pending(call, &ready);
		settle_commands(call, MIX_STOPPED);
	}
	proceed_all(&ready);
}
